// The SIMD kernels, compiled once per instruction set from simd/.
//
// They work on a strip: as many items as a vector has bits. A mask holds one bit for each item of
// the strip, in `words` 32-bit words: item c is bit c / words of word c % words.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/instruction_set.hpp"

namespace stgs::distance {

constexpr std::size_t kMaxStrip = 512;
constexpr std::size_t kTileRows = 16;

enum class SequenceMetric { levenshtein, levenshtein_max, levenshtein_mean, hamming, jaccard };

struct Fraction {
  std::int32_t numerator, denominator;
};

// A fraction's code is (denominator - least_denominator) * stride + numerator.
struct FractionCoding {
  SequenceMetric metric;
  std::int32_t least_denominator, stride;
};

// One attribute's share of a distance: weight * min(|difference|, period - |difference|, cap).
struct Part {
  double weight, period, cap;
};

struct Kernels {
  std::size_t words;  // also the floats in a vector, and the doubles in a panel's row

  // `column` is one column of the edit table: for each of `length` positions, the mask of items
  // whose value rises there, then of those whose value falls. This moves it on by `count` symbols.
  // `differs[k]` holds, for each position, the mask of items that do not have symbol k there.
  void (*advance_edits)(std::uint32_t* column, std::size_t length,
                        const std::uint32_t* const* differs, std::size_t count, bool first);
  // Each item's two lengths added, less its edit distance. `present` masks out ended items.
  void (*score_edits)(std::uint32_t* column, const std::uint32_t* present, std::size_t length,
                      std::uint32_t* scores);
  // How many of the masks `table[slots[elements[k]]]` hold each item. `scratch` fits `count` masks.
  void (*score_overlap)(const std::uint32_t* table, const std::uint32_t* slots,
                        const std::int32_t* elements, std::size_t count, std::uint32_t* scratch,
                        std::uint32_t* scores);
  // Turns a whole strip's scores into codes, in place.
  void (*encode_scores)(FractionCoding coding, std::int32_t row_length, const std::int32_t* lengths,
                        std::uint32_t* scores);
  // Adds one to counts[((x * y_levels + y) << copy_bits) + some copy] for each pair of codes.
  void (*count_cells)(const std::uint32_t* x, const std::uint32_t* y, std::size_t count,
                      std::uint32_t y_levels, int copy_bits, std::uint64_t* counts);

  // Sums over dimensions, for kTileRows rows against panels laid out as [panel][dimension][words].
  // The terms are `parts`, or squared differences if that is null. `sums` is
  // [kTileRows][kMaxStrip].
  void (*sum_differences)(const double* rows, const double* panels, std::size_t panel_count,
                          std::size_t dimensions, const Part* parts, double* sums);

  // The sum of panel[order[k]][r] * rows[r][k] over r < words and k < size, a multiple of 4.
  double (*permuted_product)(const float* panel, const std::uint32_t* order,
                             const float* const* rows, std::size_t size);

  constexpr std::size_t strip() const { return 32 * words; }
};

STGS_DECLARE_PER_ISA(extern const Kernels kernels;)

}  // namespace stgs::distance
