// A register of floats. Only for the sources that are compiled once per instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stgs::games::STGS_ISA {

using Vector = float __attribute__((vector_size(STGS_VECTOR_BYTES)));
using Integers = std::int32_t __attribute__((vector_size(STGS_VECTOR_BYTES)));
constexpr std::size_t kLanes = STGS_VECTOR_BYTES / sizeof(float);

inline Vector load(const float* source) {
  Vector value;
  __builtin_memcpy(&value, source, sizeof value);
  return value;
}

inline void store(float* target, Vector value) { __builtin_memcpy(target, &value, sizeof value); }

inline void add_to(float* target, Vector value) { store(target, load(target) + value); }

inline float sum(Vector value) {
  using Quad = float __attribute__((vector_size(16)));
  Quad quads[kLanes / 4];
  __builtin_memcpy(quads, &value, sizeof value);
  for (std::size_t i = 1; i < kLanes / 4; ++i) quads[0] += quads[i];
  const Quad pairs = quads[0] + Quad{quads[0][2], quads[0][3], quads[0][2], quads[0][3]};
  return pairs[0] + pairs[1];
}

}  // namespace stgs::games::STGS_ISA
