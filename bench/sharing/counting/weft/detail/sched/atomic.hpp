#pragma once

// Stands in for the library's atomics header, and tells the benchmark of every write.

#define Atomic PlainAtomic
#include "../include/weft/detail/sched/atomic.hpp"
#undef Atomic

namespace weft::detail {

void note_write(const void* address) noexcept;

template <class T>
class Atomic : public PlainAtomic<T> {
 public:
  using PlainAtomic<T>::PlainAtomic;

#define WEFT_NOTE_WRITE(name)             \
  template <class... Args>                \
  auto name(Args&&... args) noexcept {    \
    note_write(this);                     \
    return PlainAtomic<T>::name(args...); \
  }
  WEFT_NOTE_WRITE(store)
  WEFT_NOTE_WRITE(exchange)
  WEFT_NOTE_WRITE(compare_exchange_weak)
  WEFT_NOTE_WRITE(compare_exchange_strong)
  WEFT_NOTE_WRITE(fetch_add)
  WEFT_NOTE_WRITE(fetch_sub)
  WEFT_NOTE_WRITE(fetch_and)
  WEFT_NOTE_WRITE(fetch_or)
#undef WEFT_NOTE_WRITE
};

}  // namespace weft::detail
