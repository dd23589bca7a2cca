#pragma once

namespace weft::detail {

#if defined(__x86_64__)
template <class F>
[[gnu::target("avx2")]] void call_with_avx2(const F& loop) {
  loop();
}
#endif

/// Most programs are built for any x86-64, and so use half of their processor's vectors. A `loop`
/// that is small enough to inline gets a second copy for AVX2. That has no fused multiply-add, so
/// both copies round alike. Nothing is passed or returned, since vectors would cross differently.
template <class F>
void call_with_wide_vectors(const F& loop) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) return call_with_avx2(loop);
#endif
  loop();
}

}  // namespace weft::detail
