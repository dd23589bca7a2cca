#pragma once

namespace weft::detail {

/// Gives `word` in a register, where the optimiser knows nothing more about it.
template <class T>
[[nodiscard, gnu::always_inline]] inline T opaque(T word) noexcept {
  asm volatile("" : "+r"(word));
  return word;
}

/// For a move of a temporary of a `co_await`. g++ keeps those in the frame, and would read two
/// fields at once right after writing them one by one, which stalls the processor.
template <class T>
[[nodiscard, gnu::always_inline]] inline T* read_alone(T* pointer) noexcept {
#if defined(__clang__)
  return pointer;
#else
  return opaque(pointer);
#endif
}

}  // namespace weft::detail
