#include "stress/round.hpp"

#include <system_error>
#include <thread>

#include "task/scarcity.hpp"

namespace weft::stress {
namespace {

constexpr int kLanes = 3;
constexpr int kPlainThreads = 2;
constexpr int kBatch = 64;

/// Each shortage may use some of the library's reserve for wake-ups, which is never refilled.
constexpr std::uint64_t kMostShortages = 20'000;

/// Each operation, as often as its weight says.
const std::vector<const Operation*>& lottery() {
  static const auto tickets = [] {
    std::vector<const Operation*> all;
    for (const auto group :
         {task_operations(), compose_operations(), sync_operations(), system_operations()}) {
      for (const Operation& operation : group) all.insert(all.end(), operation.weight, &operation);
    }
    return all;
  }();
  return tickets;
}

/// By weight; or evenly, so that the dear operations get their share of the disturbances.
const Operation& draw(Dice& dice, bool evenly = false) {
  const auto& tickets = lottery();
  for (;;) {
    const Operation& drawn = *tickets[dice.below(static_cast<int>(tickets.size()))];
    if (!evenly || dice.below(drawn.weight) < kDear) return drawn;
  }
}

/// While it lives, this thread soon runs out of memory and of threads. Its cache of free blocks
/// is set aside, or that would hide the shortage.
class Famine {
 public:
  explicit Famine(Dice& dice) : memory_(dice.below(12)) {
    test::refuse_thread_after(dice.below(3));
  }
  ~Famine() {
    test::refuse_thread_after(-1);
    detail::block_cache = cache_;
  }

 private:
  detail::BlockCache cache_ = std::exchange(detail::block_cache, {});
  test::MemoryShortage memory_;
};

bool is_shortage(const std::exception_ptr& exception) {
  const auto outcome = Outcome<>::from_exception(exception);
  return failed_with<std::bad_alloc>(outcome) || failed_with<std::system_error>(outcome);
}

class Round {
 public:
  Round(const RoundPlan& plan, Progress& progress, Commons& commons)
      : plan_(plan), progress_(progress), commons_(commons), pool_({.workers = plan.workers}) {
    std::vector<Executor> executors{pool_, driven_};
    for (int i = 0; i < kLanes; ++i) executors.push_back(lanes_.emplace_back(pool_).loop);
    for (const Executor& executor : executors) {
      executor.set_exception_handler([faults = plan.faults](const ExceptionReport& report) {
        const auto outcome = Outcome<>::from_exception(report.exception);
        require(failed_with<Planned>(outcome) || failed_with<BrokenPromise>(outcome) ||
                    failed_with<ExceptionGroup>(outcome) || failed_with<QueueShutDown>(outcome) ||
                    (faults && is_shortage(report.exception)),
                "only planned errors go unretrieved");
      });
    }
    progress.watch(std::move(executors));
  }

  void run(Dice dice) {
    std::vector<Task<>> actors;
    for (int left = 1 + dice.below(2 * static_cast<int>(plan_.workers) + 8); left > 0; --left) {
      const Executor home = dice.one_in(4) ? turn(dice).any_executor() : Executor(pool_);
      actors.push_back(home.create_task(act(dice.split()), {.name = "actor"}));
    }
    {
      std::vector<std::jthread> threads;
      for (int i = 0; i < kPlainThreads; ++i) {
        threads.emplace_back(&Round::meddle, this, dice.split());
      }
      driven_.run(act(dice.split()));
    }
    for (const Task<>& actor : actors) actor.get();
    // A callback that never runs shows as a hang.
    while (commons_.callbacks_owed != 0) driven_.run(sleep(std::chrono::microseconds(100)));
    for (Lane& lane : lanes_) {
      lane.loop.aclose().get();
      require(lane.visits == lane.expected_visits, "a loop runs one thing at a time");
    }
  }

 private:
  Turn turn(Dice& dice, bool disturbed = false) {
    return {commons_, pool_, lanes_, dice.split(), disturbed};
  }

  bool claim_batch() { return !progress_.stop && claimed_.fetch_add(kBatch) < plan_.operations; }

  Coro<> act(Dice dice) {
    while (claim_batch()) {
      Turn calm = turn(dice);
      for (int i = 1; i < kBatch; ++i) co_await draw(dice).run(calm);
      const bool starve = plan_.faults && progress_.shortages < kMostShortages && dice.one_in(2);
      Coro<> disturbed = starve ? run_in_famine(dice) : run_and_cancel(dice);
      co_await std::move(disturbed);
      progress_.operations += kBatch;
    }
  }

  Coro<> run_and_cancel(Dice& dice) {
    Turn disturbed = turn(dice, true);
    const Operation& operation = draw(dice, dice.one_in(4));
    const Task<> victim = disturbed.any_executor().create_task(operation.run(disturbed));
    co_await echo(0, dice.below(6));
    victim.cancel();
    judge(co_await settle(victim));
  }

  Coro<> run_in_famine(Dice& dice) {
    Turn disturbed = turn(dice, true);
    const Operation& operation = draw(dice, true);
    Task<> victim;
    ++progress_.shortages;
    try {
      const Famine famine(dice);
      victim = create_task(operation.run(disturbed), {.eager_start = true});
    } catch (const std::bad_alloc&) {
      ++progress_.refused;
      co_return;
    }
    const Outcome<> outcome = co_await settle(victim);
    require(outcome.ok() || is_shortage(outcome.exception()), "a shortage is an exception");
    if (!outcome.ok()) ++progress_.refused;
  }

  /// A plain thread hands operations in, and cancels most of them.
  void meddle(Dice dice) {
    while (claim_batch()) {
      for (int i = 0; i < kBatch; ++i) {
        Turn handed_in = turn(dice, !dice.one_in(4));
        const bool cancels = handed_in.disturbed;
        const Operation& operation = draw(dice, dice.one_in(4));
        const Task<> task = handed_in.any_executor().create_task(operation.run(handed_in));
        if (dice.one_in(2)) std::this_thread::yield();
        if (cancels) task.cancel();
        try {
          task.get();
        } catch (const CancelledError&) {
          require(cancels, "nothing is cancelled unasked");
          ++progress_.cancelled;
        }
      }
      if (dice.one_in(4)) make_a_pool(dice);
      progress_.operations += kBatch;
    }
  }

  void make_a_pool(Dice& dice) {
    std::atomic<int> running{0};
    std::optional<Pool> pool;
    try {
      std::optional<Famine> famine;
      if (plan_.faults) famine.emplace(dice);
      pool.emplace(PoolOptions{.workers = 1U + dice.below(3)});
    } catch (...) {
      require(plan_.faults && is_shortage(std::current_exception()), "a pool can be made");
      ++progress_.refused;
      return;
    }
    const auto left_behind = pool->create_task(gather(linger(running), linger(running)));
    require(pool->run(echo(1, dice.below(3))) == 1, "a new pool runs its tasks");
    pool.reset();
    require(running == 0 && left_behind.cancelled(), "a pool ends its tasks before it goes");
  }

  void judge(const Outcome<>& outcome) {
    if (outcome.cancelled()) {
      ++progress_.cancelled;
    } else {
      outcome.value();
    }
  }

  const RoundPlan& plan_;
  Progress& progress_;
  Commons& commons_;
  std::atomic<std::uint64_t> claimed_{0};
  Pool pool_;
  std::deque<Lane> lanes_;
  Loop driven_;
};

}  // namespace

Executor Turn::any_executor() {
  return dice.one_in(3) ? Executor(any_lane().loop) : Executor(pool);
}

void Progress::watch(std::vector<Executor> current) {
  const std::lock_guard lock(mutex_);
  executors_ = std::move(current);
}

std::string Progress::dump() {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const Executor& executor : executors_) text += dump_tasks(executor).text();
  return text;
}

void run_round(const RoundPlan& plan, Dice dice, Progress& progress) {
  Commons commons;
  Round(plan, progress, commons).run(dice);
  progress.watch({});
  commons.audit();
  require(commons.callbacks_owed == 0, "a callback runs once, unless it is taken back");
}

}  // namespace weft::stress
