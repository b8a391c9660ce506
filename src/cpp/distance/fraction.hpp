// Every sequence distance, as a fraction of whole numbers, so that equal ones tie exactly.
#pragma once

#include "distance/kernels.hpp"

namespace stgs::distance {

// `a` and `b` are the lengths. `score` is a + b less the edit distance, or the shared elements.
// Static, so that no instruction set's copy can stand in for another's.
static inline Fraction fraction(SequenceMetric metric, std::int32_t score, std::int32_t a,
                                std::int32_t b) {
  const std::int32_t longer = a > b ? a : b;
  switch (metric) {
    case SequenceMetric::levenshtein:
      return {a + b - score, 1};
    case SequenceMetric::levenshtein_max:
      return {a + b - score, longer};
    case SequenceMetric::levenshtein_mean:
      return {a + b - score, a + b};  // half of the distance
    case SequenceMetric::hamming:
      return {longer - score, 1};
    case SequenceMetric::jaccard:
      break;
  }
  return {a + b - 2 * score, a + b - score};
}

static inline std::uint32_t code_of(FractionCoding coding, Fraction f) {
  return static_cast<std::uint32_t>(f.denominator - coding.least_denominator) *
             static_cast<std::uint32_t>(coding.stride) +
         static_cast<std::uint32_t>(f.numerator);
}

}  // namespace stgs::distance
