// From scores to codes, and from pairs of codes to the cells of a histogram.
#pragma once

#include "distance/fraction.hpp"
#include "distance/simd/vectors.hpp"

namespace stgs::distance::STGS_ISA {

template <SequenceMetric kMetric>
static inline void encode_as(FractionCoding coding, std::int32_t row_length,
                             const std::int32_t* __restrict lengths,
                             std::uint32_t* __restrict scores) {
  for (std::size_t c = 0; c < kStrip; ++c) {
    scores[c] = code_of(coding, fraction(kMetric, scores[c], row_length, lengths[c]));
  }
}

static void encode_scores(FractionCoding coding, std::int32_t row_length,
                          const std::int32_t* lengths, std::uint32_t* scores) {
  using enum SequenceMetric;
  switch (coding.metric) {
    case levenshtein:
      return encode_as<levenshtein>(coding, row_length, lengths, scores);
    case levenshtein_max:
      return encode_as<levenshtein_max>(coding, row_length, lengths, scores);
    case levenshtein_mean:
      return encode_as<levenshtein_mean>(coding, row_length, lengths, scores);
    case hamming:
      return encode_as<hamming>(coding, row_length, lengths, scores);
    case jaccard:
      return encode_as<jaccard>(coding, row_length, lengths, scores);
  }
}

// Most pairs fall in a few cells. Neighbours use different copies of a cell, so that an increment
// does not wait for the one before it.
static void count_cells(const std::uint32_t* x, const std::uint32_t* y, std::size_t count,
                        std::uint32_t y_levels, std::uint32_t cells, int copy_bits,
                        std::uint64_t* counts) {
  alignas(kBytes) std::uint32_t places[kStrip];
  const std::uint32_t last_copy = (1u << copy_bits) - 1;
  for (std::uint32_t c = 0; c < static_cast<std::uint32_t>(count); ++c) {
    places[c] = x[c] * y_levels + y[c] + (c & last_copy) * cells;
  }
#pragma GCC unroll 8
  for (std::size_t c = 0; c < count; ++c) ++counts[places[c]];
}

}  // namespace stgs::distance::STGS_ISA
