#include "model/checker.hpp"

#include <algorithm>
#include <array>
#include <relacy/relacy.hpp>
#include <utility>

#undef new
#undef delete
#undef memory_order_relaxed
#undef memory_order_consume
#undef memory_order_acquire
#undef memory_order_release
#undef memory_order_acq_rel
#undef memory_order_seq_cst

// Relacy replaces new and delete with inline functions, and predates sized deletion. So that every
// file pairs them rightly, this one must emit them, and add the sized form.
[[gnu::used]] static void* (*const kEmittedNew)(std::size_t) = &operator new;
[[gnu::used]] static void (*const kEmittedDelete)(void*) noexcept = &operator delete;
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

namespace weft::model {
namespace {

using Word = std::uint64_t;

// Relacy takes any allocation that outlives an execution for a leak.
std::array<Site, 128> sites;
std::size_t site_count = 0;
std::array<rl::atomic<Word>*, 16> words;  // Those with a sequentially consistent write.
std::size_t word_count = 0;
const Check* current_check = nullptr;
const Weakening* current_weakening = nullptr;

struct Suite : rl::test_suite<Suite, Model::kThreads> {
  void thread(unsigned index) const { model->run(index); }
  void after() const { model->verify(); }

  std::unique_ptr<Model> model = current_check->make();
};

rl::debug_info info(Where where) {
  return {where.function_name(), where.file_name(), where.line()};
}

template <class T>
T& stored_in(std::byte* storage) {
  return *std::launder(reinterpret_cast<T*>(storage));
}

/// Notes the site, and gives the ordering that it has in this run.
Order effective(Site::Use use, Order order, Where where) {
  if (order == Order::relaxed) return order;
  const Site site{where.line(), use, order, where.file_name()};
  const auto known = sites_reached();
  if (std::ranges::find(known, site) == known.end()) sites.at(site_count++) = site;
  const bool weakened = current_weakening != nullptr && current_weakening->site == site;
  return weakened ? current_weakening->order : order;
}

rl::memory_order translate(Order order) {
  switch (order) {
    case Order::relaxed:
      return rl::mo_relaxed;
    case Order::release:
      return rl::mo_release;
    case Order::acq_rel:
      return rl::mo_acq_rel;
    case Order::seq_cst:
      return rl::mo_seq_cst;
    default:
      return rl::mo_acquire;
  }
}

/// Relacy draws a thread anew for each step, so by itself it hardly ever holds one back for long.
rl::memory_order prepare(Site::Use use, Order order, Where where) {
  if (choose(16) == 0) {
    for (unsigned steps = choose(48); steps > 0; --steps) rl::ctx().sched();
  }
  return translate(effective(use, order, where));
}

rl::memory_order prepare_write(rl::atomic<Word>& word, Site::Use use, Order order, Where where) {
  const rl::memory_order used = prepare(use, order, where);
  if (used == rl::mo_seq_cst &&
      std::ranges::count(std::span(words).first(word_count), &word) == 0) {
    words.at(word_count++) = &word;
  }
  return used;
}

}  // namespace

bool passes(const Check& check, const Weakening* weakening) {
  current_check = &check;
  current_weakening = weakening;
  site_count = 0;

  std::ostream nowhere(nullptr);
  rl::test_params params;
  params.iteration_count = check.executions;
  params.execution_depth_limit = 20'000;
  params.output_stream = params.progress_stream = &nowhere;
  rl::ostringstream state;
  const auto run = [&](bool replay) {
    word_count = 0;  // An execution that fails is not destroyed.
    return rl::run_test<Suite, rl::random_scheduler<Model::kThreads>>(params, state, replay);
  };
  if (run(false) == rl::test_result_success) return true;
  if (weakening == nullptr) {
    params.initial_state = state.str();
    params.collect_history = true;
    params.output_stream = &std::cout;
    run(true);
  }
  return false;
}

std::span<const Site> sites_reached() { return std::span(sites).first(site_count); }

void require(bool holds, const char* rule, Where where) {
  if (!holds) rl::ctx().fail_test(rule, rl::test_result_user_assert_failed, info(where));
}

unsigned choose(unsigned choices) { return rl::rand(choices); }

void yield() { rl::yield(1, RL_INFO); }

// In C++, a load after a sequentially consistent fence sees every such store from before the fence.
// Relacy lacks that rule, so here the fence looks at those words, and coherence does the rest.
void fence(Order order, Where where) {
  const rl::memory_order used = prepare(Site::Use::kFence, order, where);
  rl::atomic_thread_fence(used, info(where));
  if (used != rl::mo_seq_cst) return;
  const rl::preemption_disabler same_step(rl::ctx());
  for (rl::atomic<Word>* const word : std::span(words).first(word_count)) {
    word->load(rl::mo_seq_cst, info(where));
  }
}

void systemwide_fence(Where where) {
  if (prepare(Site::Use::kHeavyFence, Order::seq_cst, where) == rl::mo_relaxed) return;
  rl::ctx().sched();
  rl::systemwide_fence(info(where));
}

Cell::Cell(Word value) {
  static_assert(sizeof(rl::atomic<Word>) <= sizeof(storage_));
  ::new (storage_) rl::atomic<Word>(value);
}

Cell::~Cell() {
  auto* const word = &stored_in<rl::atomic<Word>>(storage_);
  word_count -= std::ranges::remove(std::span(words).first(word_count), word).size();
  std::destroy_at(word);
}

Word Cell::load(Order order, Where where) const {
  const rl::memory_order used = prepare(Site::Use::kLoad, order, where);
  return stored_in<rl::atomic<Word>>(storage_).load(used, info(where));
}

void Cell::store(Word value, Order order, Where where) {
  auto& word = stored_in<rl::atomic<Word>>(storage_);
  word.store(value, prepare_write(word, Site::Use::kStore, order, where), info(where));
}

Word Cell::update(Change change, Word operand, Order order, Where where) {
  auto& word = stored_in<rl::atomic<Word>>(storage_);
  const rl::memory_order used = prepare_write(word, Site::Use::kUpdate, order, where);
  switch (change) {
    case Change::kSet:
      return word.exchange(operand, used, info(where));
    case Change::kAdd:
      return word.fetch_add(operand, used, info(where));
    case Change::kAnd:
      return word.fetch_and(operand, used, info(where));
    default:
      return word.fetch_or(operand, used, info(where));
  }
}

bool Cell::compare_exchange(Word& expected, Word desired, bool weak, Order order,
                            const Order* on_failure, Where where) {
  auto& word = stored_in<rl::atomic<Word>>(storage_);
  const rl::memory_order used = prepare_write(word, Site::Use::kUpdate, order, where);
  const rl::debug_info at = info(where);
  if (on_failure == nullptr) {
    return weak ? word.compare_exchange_weak(expected, desired, used, at)
                : word.compare_exchange_strong(expected, desired, used, at);
  }
  if (weak ? word.compare_exchange_weak(expected, desired, used, at, rl::mo_relaxed, at)
           : word.compare_exchange_strong(expected, desired, used, at, rl::mo_relaxed, at)) {
    return true;
  }
  // Relacy predates failures that are stronger than the success, so the value is read once more.
  const rl::preemption_disabler same_step(rl::ctx());
  word.load(translate(effective(Site::Use::kFailedExchange, *on_failure, where)), at);
  return false;
}

Plain::Plain() {
  static_assert(sizeof(rl::var<Word>) <= sizeof(storage_));
  ::new (storage_) rl::var<Word>(0);
}

Plain::~Plain() { std::destroy_at(&stored_in<rl::var<Word>>(storage_)); }

Word Plain::read(Where where) const {
  return stored_in<rl::var<Word>>(storage_)(info(where)).load();
}

void Plain::write(Word value, Where where) {
  stored_in<rl::var<Word>>(storage_)(info(where)).store(value);
}

void Signal::raise() {
  rl::ctx().sched();
  raised_ = true;
  stir();
}

void Signal::stir() {
  for (unsigned thread = 0; thread < Model::kThreads; ++thread) {
    if ((waiters_ >> thread & 1) != 0) rl::ctx().unpark_thread(thread, false, RL_INFO);
  }
  waiters_ = 0;
}

void Signal::wait(const bool& or_else) {
  while (!raised_ && !or_else) {
    waiters_ |= 1U << rl::thread_index();
    rl::ctx().park_current_thread(false, false, false, RL_INFO);
  }
}

bool Signal::take() { return std::exchange(raised_, false); }

}  // namespace weft::model
