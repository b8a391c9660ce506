// Vectors of the instruction set being compiled. Each set's copy has a namespace of its own, so
// that the linker cannot put one in another's place.
#pragma once

namespace stgs::simd::STGS_ISA {

template <class T, int kLanes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(kLanes * sizeof(T))));
};
template <class T, int kLanes = STGS_VECTOR_BYTES / sizeof(T)>
using Vector = typename VectorOf<T, kLanes>::Type;

// Neither needs alignment.
template <class V = Vector<float>>
inline V load(const void* from) {
  V vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
inline void store(void* to, V vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

// Picks lanes from a and b laid end to end.
template <int... kFrom, class V>
inline auto shuffle(V a, V b) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, kFrom...);
#else  // GCC 11
  constexpr int kLanes = sizeof a / sizeof a[0];
  if constexpr (sizeof...(kFrom) == kLanes) {
    return __builtin_shuffle(a, b, decltype(a < b){kFrom...});
  } else {
    return Vector<decltype(+a[0]), sizeof...(kFrom)>{(kFrom < kLanes ? a : b)[kFrom % kLanes]...};
  }
#endif
}

}  // namespace stgs::simd::STGS_ISA
