// Vector types of the instruction set being compiled. They need no more than scalar alignment.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stgs::distance::STGS_ISA {

constexpr std::size_t kBytes = STGS_VECTOR_BYTES;
constexpr std::size_t kWords = kBytes / 4;
constexpr std::size_t kStrip = 8 * kBytes;

typedef std::uint32_t Bits __attribute__((vector_size(kBytes), aligned(4), may_alias));
typedef std::int64_t Longs __attribute__((vector_size(kBytes)));
typedef float Floats __attribute__((vector_size(kBytes), aligned(4), may_alias));
typedef float FourFloats __attribute__((vector_size(16), aligned(4), may_alias));
typedef double Doubles __attribute__((vector_size(kBytes), aligned(8), may_alias));

}  // namespace stgs::distance::STGS_ISA
