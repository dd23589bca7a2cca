#pragma once

namespace weft::detail {

// Not with g++, which would also change how the inlined code passes and aligns 32-byte vectors.
#if defined(__x86_64__) && defined(__clang__)
template <class F>
[[gnu::target("avx2")]] void call_with_avx2(const F& loop) {
  loop();
}
#endif

/// Most programs are built for any x86-64, and so use half of their processor's vectors. A `loop`
/// that is small enough to inline gets a second copy for AVX2. That has no fused multiply-add, so
/// both copies round alike. It gives no result, since the two would return a vector differently.
template <class F>
void call_with_wide_vectors(const F& loop) {
#if defined(__x86_64__) && defined(__clang__)
  if (__builtin_cpu_supports("avx2")) return call_with_avx2(loop);
#endif
  loop();
}

}  // namespace weft::detail
