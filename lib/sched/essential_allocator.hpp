#pragma once

#include <cstddef>
#include <vector>
#include <weft/detail/sched/memory.hpp>

namespace weft::detail {

/// For the containers of what cannot fail: handing in a job, a cancel, a shutdown.
template <class T>
struct EssentialAllocator {
  using value_type = T;

  EssentialAllocator() = default;
  template <class U>
  EssentialAllocator(EssentialAllocator<U> /*other*/) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_essential(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) noexcept {
    detail::deallocate(items, count * sizeof(T));
  }
  friend bool operator==(EssentialAllocator, EssentialAllocator) = default;
};

template <class T>
using EssentialVector = std::vector<T, EssentialAllocator<T>>;

}  // namespace weft::detail
