#pragma once

// Full free lists that their threads have no room for, kept for any thread that runs short. A
// program that ends a million tasks and starts a million more thus asks the heap, and the kernel,
// for nothing.
//
// Nobody waits for the depot: whoever finds it in use goes to the heap. A batch returns to the heap
// once it has lain here for a second or two, and sooner if the heap must grow.

#include <cstddef>
#include <weft/detail/sched/memory.hpp>
#include <weft/time.hpp>

namespace weft::detail {

/// `batch` is a list of `blocks_per_batch(size_class)` blocks.
void put_in_depot(std::size_t size_class, BlockCache::Block& batch) noexcept;

/// Null if there is none.
[[nodiscard]] BlockCache::Block* take_from_depot(std::size_t size_class) noexcept;

/// Returns at most one batch that has lain too long, and says when to call again.
TimePoint tend_depot() noexcept;

/// Returns one batch of any size and age. False if it found none.
bool shrink_depot() noexcept;

void empty_depot() noexcept;

void return_list_to_heap(std::size_t size_class, BlockCache::Block* list) noexcept;

}  // namespace weft::detail
