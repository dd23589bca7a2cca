#include "sched/depot.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "sched/heap.hpp"
#include "sched/size_class.hpp"

namespace weft::detail {
namespace {

constexpr std::chrono::seconds kShelfLife{1};

/// What the first block of a batch holds while it is in the depot.
struct Batch : BlockCache::Block {
  Batch* below;
};

/// A stack of batches for each size class.
using Stacks = std::array<Batch*, kAllClasses>;

struct Depot {
  std::mutex mutex;
  Stacks fresh{};
  /// What was fresh `kShelfLife` before `due`.
  Stacks stale{};
  /// Changed under the mutex. It is `kNever` only if the depot is empty.
  alignas(kCacheLine) std::atomic<TimePoint> due{kNever};
};

constinit Depot depot;

using DepotLock = std::unique_lock<std::mutex>;

/// It owns nothing if the depot is empty, or in use.
DepotLock try_lock_stock() noexcept {
  return depot.due.load(std::memory_order_relaxed) == kNever
             ? DepotLock()
             : DepotLock(depot.mutex, std::try_to_lock);
}

Batch* pop_batch(Batch*& top) noexcept {
  return top != nullptr ? std::exchange(top, top->below) : nullptr;
}

/// False, with the lock still held, if there is none.
bool return_a_batch(Stacks& stacks, DepotLock& lock) noexcept {
  for (std::size_t size_class = 0; size_class < kAllClasses; ++size_class) {
    if (Batch* const batch = pop_batch(stacks[size_class])) {
      lock.unlock();
      return_list_to_heap(size_class, batch);
      return true;
    }
  }
  return false;
}

/// Whether most blocks of a batch's first few lie near the next. Blocks that were freed in no order
/// would each miss the cache when used again; the heap puts them back in order.
bool is_orderly(std::size_t size_class, const BlockCache::Block* block) noexcept {
  constexpr int kSample = 16;
  static_assert(kSample <= blocks_per_batch(kAllClasses - 1));
  const auto few_blocks = static_cast<std::intptr_t>(3 * block_size(size_class));
  int near = 0;
  for (int i = 1; i < kSample; ++i, block = block->next) {
    const auto gap =
        reinterpret_cast<std::intptr_t>(block) - reinterpret_cast<std::intptr_t>(block->next);
    if (std::abs(gap) <= few_blocks) ++near;
  }
  return 2 * near >= kSample;
}

}  // namespace

void put_in_depot(std::size_t size_class, BlockCache::Block& batch) noexcept {
  const DepotLock lock =
      is_orderly(size_class, &batch) ? DepotLock(depot.mutex, std::try_to_lock) : DepotLock();
  if (!lock) return return_list_to_heap(size_class, &batch);
  const BlockCache::Block first = batch;
  depot.fresh[size_class] = ::new (&batch) Batch{first, depot.fresh[size_class]};
  if (depot.due.load(std::memory_order_relaxed) == kNever) {
    depot.due.store(TimePoint(), std::memory_order_relaxed);
  }
}

BlockCache::Block* take_from_depot(std::size_t size_class) noexcept {
  const DepotLock lock = try_lock_stock();
  if (!lock) return nullptr;
  Batch* const batch = pop_batch(depot.fresh[size_class]);
  return batch != nullptr ? batch : pop_batch(depot.stale[size_class]);
}

TimePoint tend_depot() noexcept {
  TimePoint due = depot.due.load(std::memory_order_relaxed);
  if (due == kNever) return kNever;
  const TimePoint now = TimePoint::clock::now();
  if (now < due) return due;
  DepotLock lock = try_lock_stock();
  if (!lock) return now + kShelfLife;
  due = depot.due.load(std::memory_order_relaxed);
  if (now < due || return_a_batch(depot.stale, lock)) return due;
  depot.stale = std::exchange(depot.fresh, {});
  due = depot.stale == Stacks{} ? kNever : now + kShelfLife;
  depot.due.store(due, std::memory_order_relaxed);
  return due;
}

bool shrink_depot() noexcept {
  DepotLock lock = try_lock_stock();
  if (!lock) return false;
  if (return_a_batch(depot.stale, lock) || return_a_batch(depot.fresh, lock)) return true;
  depot.due.store(kNever, std::memory_order_relaxed);
  return false;
}

void empty_depot() noexcept {
  while (shrink_depot()) {
  }
}

void return_list_to_heap(std::size_t size_class, BlockCache::Block* list) noexcept {
  while (list != nullptr) return_to_heap(std::exchange(list, list->next), block_size(size_class));
}

}  // namespace weft::detail
