#include <utility>
#include <weft/detail/sched/memory.hpp>
#include <weft/detail/sched/scheduler.hpp>

#include "sched/depot.hpp"
#include "sched/heap.hpp"
#include "sched/reserve.hpp"
#include "sched/size_class.hpp"

namespace weft::detail {

/// What the slow paths keep for a thread, for as long as it lives.
struct BlockCache::Annex {
  /// One class's free list. Its length and its room add up to a batch, once the thread has asked
  /// for that size. Until then, what it frees is of more use to the thread that allocated it.
  struct List {
    [[nodiscard]] bool in_use() const noexcept { return free != nullptr || room != 0; }

    Block*& free;
    std::uint32_t& room;
  };

  Annex() noexcept { block_cache.annex = this; }

  ~Annex() {
    for (std::size_t i = 0; i < kAllClasses; ++i) {
      return_list_to_heap(i, list(i).free);
      return_list_to_heap(i, spare[i]);
    }
    block_cache = {};
  }

  List list(std::size_t size_class) noexcept {
    if (size_class < kClasses) return {block_cache.free[size_class], block_cache.room[size_class]};
    return {coarse_free[size_class - kClasses], coarse_room[size_class - kClasses]};
  }

  void* take(std::size_t size_class) noexcept {
    const List own = list(size_class);
    if (own.free == nullptr) {
      own.free = std::exchange(spare[size_class], nullptr);
      if (own.free == nullptr) own.free = take_from_depot(size_class);
      own.room = own.free == nullptr ? blocks_per_batch(size_class) : 0;
      if (own.free == nullptr) return nullptr;
    }
    ++own.room;
    return std::exchange(own.free, own.free->next);
  }

  [[nodiscard]] bool keep(void* block, std::size_t size_class) noexcept {
    const List own = list(size_class);
    if (!own.in_use()) return false;
    if (own.room == 0) {
      Block* const surplus = std::exchange(spare[size_class], std::exchange(own.free, nullptr));
      if (surplus != nullptr) pass_on(*surplus, size_class);
      own.room = blocks_per_batch(size_class);
    }
    --own.room;
    own.free = ::new (block) Block{own.free};
    return true;
  }

  /// Only a thread that is running an executor will come back to tend the depot.
  void pass_on(Block& batch, std::size_t size_class) noexcept {
    if (thread_state.scheduler == nullptr) return return_list_to_heap(size_class, &batch);
    put_in_depot(size_class, batch);
    has_stocked_depot = true;
  }

  bool has_stocked_depot = false;
  std::array<Block*, kCoarseClasses> coarse_free{};
  std::array<std::uint32_t, kCoarseClasses> coarse_room{};
  /// A full batch or none, so that going to and fro at a list's limit does not reach the depot.
  std::array<Block*, kAllClasses> spare{};
};

namespace {

/// The depot gives back as much as the heap grows, so that blocks of one size do not lie idle while
/// those of another pile up.
void make_up_for(std::size_t bytes_from_heap) noexcept {
  thread_local constinit std::size_t owed = 0;
  for (owed += bytes_from_heap; owed >= kBatchBytes;) {
    owed = shrink_depot() ? owed - kBatchBytes : 0;
  }
}

}  // namespace

void enable_block_cache() noexcept {
  if (is_sanitized()) return;
  thread_local BlockCache::Annex annex;
}

void restock_block_cache() noexcept {
  enable_block_cache();
  for (std::size_t i = 0; i < BlockCache::kClasses; ++i) {
    if (block_cache.free[i] != nullptr || block_cache.room[i] == 0) continue;
    if (void* const block = allocate_slowly(block_size(i))) deallocate(block, block_size(i));
  }
}

void stop_tending_depot() noexcept {
  BlockCache::Annex* const annex = block_cache.annex;
  if (annex != nullptr && std::exchange(annex->has_stocked_depot, false)) empty_depot();
}

void* allocate_slowly(std::size_t size) noexcept {
  const std::size_t size_class = class_of(size);
  if (size_class < kAllClasses && !is_sanitized()) {
    if (block_cache.annex != nullptr) {
      if (void* const block = block_cache.annex->take(size_class)) return block;
    }
    size = block_size(size_class);
  }
  make_up_for(size);
  return take_from_heap(size);
}

void throw_bad_alloc() { throw std::bad_alloc(); }

void* allocate_essential(std::size_t size) noexcept {
  const std::size_t size_class = class_of(size);
  if (size_class < BlockCache::kClasses && block_cache.free[size_class] != nullptr) {
    return allocate(size);
  }
  void* const block = allocate_slowly(size);
  return block != nullptr ? block : take_from_reserve(size);
}

void deallocate_slowly(void* block, std::size_t size) noexcept {
  const std::size_t size_class = class_of(size);
  const bool kept = size_class < kAllClasses && block_cache.annex != nullptr &&
                    !is_from_reserve(block) && block_cache.annex->keep(block, size_class);
  if (!kept) return_to_heap(block, size);
}

}  // namespace weft::detail
