// Each dtype as it is stored, and its conversion to and from the vectors that do the arithmetic.
#pragma once

#include <cstdint>

#include "gumbel/cpu/vector_math.hpp"

namespace stgs::gumbel::STGS_ISA {

template <class RealType>
struct NativeFormat {
  using Real = RealType;
  using Stored = Real;
  using Packed = Vector<Real>;
  static Packed widen(Packed values) { return values; }
  static Packed narrow(Packed values) { return values; }
};

struct SixteenBits {
  using Real = float;
  using Stored = std::uint16_t;
  using Packed = Vector<Stored, VectorMath<float>::kLanes>;
  using Floats = Vector<float>;
  using Words = Vector<std::uint32_t>;
  using Integers = Vector<std::int32_t>;

  // Drops the low bits, rounding to the nearest and ties to even.
  template <int kDropped>
  static Words round_off(Words words) {
    return (words + ((1u << (kDropped - 1)) - 1) + (words >> kDropped & 1)) >> kDropped;
  }
};

struct Bfloat16Format : SixteenBits {
  static Floats widen(Packed packed) {
    return Floats(__builtin_convertvector(packed, Words) << 16);
  }

  static Packed narrow(Floats values) {
    const Words words = values == values ? round_off<16>(Words(values)) : 0x7fc0u;
    return __builtin_convertvector(words, Packed);
  }
};

struct Float16Format : SixteenBits {
  static constexpr std::uint32_t kRebias = (127 - 15) << 23;

  static Floats widen(Packed packed) {
    const Words words = __builtin_convertvector(packed, Words);
    const Words size = words & 0x7fff;
    const Words subnormal = Words(__builtin_convertvector(Integers(size), Floats) * 0x1p-24f);
    const Words finite = Integers(size) < 0x0400 ? subnormal : (size << 13) + kRebias;
    const Words wide = Integers(size) < 0x7c00 ? finite : size << 13 | 0x7f800000;
    return Floats(wide | (words & 0x8000) << 16);
  }

  static Packed narrow(Floats values) {
    const Floats size = Floats(Words(values) & 0x7fffffff);
    // The last place of 0.5f is worth 2^-24, as is that of a subnormal half.
    const Words subnormal = Words(size + 0.5f) - 0x3f000000;
    Words words = size < 0x1p-14f ? subnormal : round_off<13>(Words(size) - kRebias);
    words = size < 0x1p16f ? words : 0x7c00u;
    words = size == size ? words : 0x7e00u;
    return __builtin_convertvector(words | (Words(values) >> 16 & 0x8000), Packed);
  }
};

// Calls use(i, values) for each vector of `count` stored numbers. The last is padded with zeros.
template <class Format, class Use>
inline void read_each(const void* array, std::int64_t first, int count, Use use) {
  using Packed = typename Format::Packed;
  constexpr int kLanes = VectorMath<typename Format::Real>::kLanes;
  const auto* from = static_cast<const typename Format::Stored*>(array) + first;
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) use(i, Format::widen(load<Packed>(from + i)));
  if (i == count) return;
  Packed last{};
  __builtin_memcpy(&last, from + i, (count - i) * sizeof *from);
  use(i, Format::widen(last));
}

// `from` is padded to a whole vector, and `array` is not.
template <class Format, class Real = typename Format::Real>
inline void write_all(void* array, std::int64_t first, int count, const Real* from) {
  constexpr int kLanes = VectorMath<Real>::kLanes;
  auto* to = static_cast<typename Format::Stored*>(array) + first;
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    store(to + i, Format::narrow(load<Vector<Real>>(from + i)));
  }
  const auto last = Format::narrow(load<Vector<Real>>(from + i));
  __builtin_memcpy(to + i, &last, (count - i) * sizeof *to);
}

}  // namespace stgs::gumbel::STGS_ISA
