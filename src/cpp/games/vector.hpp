// A register of floats. Only for the sources that are compiled once per instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/simd.hpp"

namespace stgs::games::STGS_ISA {

using namespace simd::STGS_ISA;

using Floats = Vector<float>;
using Integers = Vector<std::int32_t>;
constexpr std::size_t kLanes = sizeof(Floats) / sizeof(float);

inline void add_to(float* target, Floats value) { store(target, load(target) + value); }

inline float sum(Floats value) {
  using Quad = Vector<float, 4>;
  Quad quads[kLanes / 4];
  __builtin_memcpy(quads, &value, sizeof value);
  for (std::size_t i = 1; i < kLanes / 4; ++i) quads[0] += quads[i];
  const Quad pairs = quads[0] + Quad{quads[0][2], quads[0][3], quads[0][2], quads[0][3]};
  return pairs[0] + pairs[1];
}

}  // namespace stgs::games::STGS_ISA
