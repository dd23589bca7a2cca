#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <weft/detail/task/bindings.hpp>
#include <weft/detail/task/future_state.hpp>

namespace weft::detail {

/// Gives the exception being handled, which a callback threw, to the current executor's handler.
void report_callback_exception() noexcept;

template <class F, class... Args>
void call_plainly(F& function, Args&... args) {
  static_assert(
      !requires { typename std::invoke_result_t<F&, Args&...>::promise_type; },
      "weft: a callback cannot be a coroutine; start one with create_task");
  static_cast<void>(function(args...));
}

/// A user's function that runs at most once, and can be called off until then.
///
/// Whoever moves the phase to kStarted or kCancelled destroys the function. One word holds the
/// phase and the references, so a callback whose handle is gone runs without an atomic operation.
class Callback : public Cached, public Pinned {
 public:
  void retain() noexcept { word_.fetch_add(kReference, kRelaxed); }
  void release() noexcept {
    if (word_.fetch_sub(kReference, kAcqRel) < 2 * kReference) delete this;
  }

  /// `release`, for the carrier of the loop in whose queue the callback waits. If there is no other
  /// handle, no other thread can reach it.
  void release_while_queued_here() noexcept {
    word_.load(kAcquire) == 2 * kReference ? word_.store(kReference, kRelaxed) : release();
  }

  /// True if this call kept the function from running.
  bool cancel() noexcept;
  [[nodiscard]] bool cancelled() const noexcept {
    return phase(word_.load(kAcquire)) == kCancelled;
  }

 protected:
  using Word = std::uint32_t;
  static constexpr Word kWaiting = 0;
  static constexpr Word kCommitted = 1;  // A done callback whose future has scheduled it.
  static constexpr Word kStarted = 2;
  static constexpr Word kCancelled = 3;
  static constexpr Word kReference = 4;

  /// It starts with two references: one for whatever will run it, and one for a handle.
  Callback() noexcept : context_(current_context()) {}
  virtual ~Callback() = default;

  static Word phase(Word word) noexcept { return word % kReference; }

  [[nodiscard]] bool advance(Word from, Word to) noexcept {
    for (Word word = word_.load(kAcquire); phase(word) == from;) {
      if (word_.compare_exchange_weak(word, word - from + to, kAcqRel, kAcquire)) return true;
    }
    return false;
  }

  virtual void destroy_function() noexcept = 0;

  /// After a successful `cancel`: frees the place where the callback waits, if that is possible.
  virtual void withdraw() noexcept {}

  Atomic<Word> word_{2 * kReference};
  Ref<Bindings> context_;
};

/// Waits in a ready queue.
class SoonCallback : public Callback, public Job {
 protected:
  static constexpr Word kReady = kWaiting;
  explicit SoonCallback(Action on_turn) noexcept : Job(on_turn) {}
};

/// Waits in a timer queue.
class TimedCallback : public Callback, public Timer {
 protected:
  static constexpr Word kReady = kWaiting;
  TimedCallback(Action on_turn, Scheduler& executor) noexcept
      : Timer(on_turn, Kind::kOrdinary), executor_(executor.share()) {}

 private:
  void withdraw() noexcept override;

  SchedulerRef executor_;  // For the timer queue, which a late cancel looks into.
};

/// Waits in a future's list.
class DoneCallback : public Callback, public Watcher {
 public:
  [[nodiscard]] bool belongs_to(const FutureState& future) const noexcept {
    return future_ == &future;
  }

 protected:
  static constexpr Word kReady = kCommitted;
  DoneCallback(Action on_turn, Scheduler& executor, const FutureState& future) noexcept
      : Watcher(on_turn, nullptr), executor_(executor.share()), future_(&future) {}

 private:
  void notify() noexcept override;
  [[nodiscard]] bool leave_if_withdrawn() noexcept override;

  SchedulerRef executor_;
  const FutureState* future_;
};

/// One of the three kinds above, with its function.
template <class Kind, class F>
class CallbackWith final : public Kind {
 public:
  template <class G, class... Args>
  explicit CallbackWith(G&& function, Args&... args)
      : Kind(&take_turn, args...), function_(std::forward<G>(function)) {}
  ~CallbackWith() override {}  // NOLINT(modernize-use-equals-default): that would be deleted.

 private:
  static void take_turn(Job& job, Fate fate) noexcept {
    auto& self = static_cast<CallbackWith&>(job);
    if (self.word_.load(kAcquire) == Kind::kReference + Kind::kReady && fate == Fate::kRun)
        [[likely]] {
      self.invoke();
      self.destroy_function();
      delete &self;
    } else {
      self.take_watched_turn(fate);
    }
  }

  [[gnu::noinline]] void take_watched_turn(Fate fate) noexcept {
    if (this->advance(Kind::kReady, fate == Fate::kRun ? Kind::kStarted : Kind::kCancelled)) {
      if (fate == Fate::kRun) invoke();
      destroy_function();
    }
    this->release();
  }

  [[gnu::always_inline]] void invoke() noexcept {
    running.context = &this->context_;
    try {
      call_plainly(function_);
    } catch (...) {
      report_callback_exception();
    }
    running.context = nullptr;
  }

  void destroy_function() noexcept override { std::destroy_at(&function_); }

  union {
    F function_;
  };
};

}  // namespace weft::detail
