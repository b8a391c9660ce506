// Bit-sliced comparison of one sequence with a strip of others: each bit of a vector is a pair.
#pragma once

#include "distance/simd/digits.hpp"

namespace stgs::distance::STGS_ISA {

// Neighbours in the edit table differ by -1, 0 or 1, so a cell is a circuit of eight
// gates. Taking several columns in one pass keeps their horizontal differences in registers.
//
// Outside the band the table is taken to rise by one a step, which can only overstate a cell.
template <int kColumns, bool kFirst = false>
[[gnu::always_inline]] static inline void advance_columns(Bits* column, const Band& band,
                                                          const std::uint32_t* const* differs,
                                                          std::size_t done) {
  const std::size_t top = done > band.above ? done - band.above : 0;
  const std::size_t reach = done + kColumns + band.below;
  const std::size_t bottom = reach < band.rows ? reach : band.rows;
  const Bits* mismatch[kColumns];
  Bits h_plus[kColumns], h_minus[kColumns];
#pragma GCC unroll 4
  for (int k = 0; k < kColumns; ++k) {
    mismatch[k] = reinterpret_cast<const Bits*>(differs[k]);
    h_plus[k] = ~Bits{};
    h_minus[k] = Bits{};
  }
  for (std::size_t i = top; i < bottom; ++i) {
    Bits v_plus = kFirst ? ~Bits{} : column[2 * i];
    Bits v_minus = kFirst ? Bits{} : column[2 * i + 1];
#pragma GCC unroll 4
    for (int k = 0; k < kColumns; ++k) {
      const Bits diagonal_rises = without(without(mismatch[k][i], h_minus[k]), v_minus);
      const Bits next_v_plus = h_minus[k] | without(diagonal_rises, h_plus[k]);
      const Bits next_v_minus = without(h_plus[k], diagonal_rises);
      h_plus[k] = v_minus | without(diagonal_rises, v_plus);
      h_minus[k] = without(v_plus, diagonal_rises);
      v_plus = next_v_plus;
      v_minus = next_v_minus;
    }
    column[2 * i] = v_plus;
    column[2 * i + 1] = v_minus;
  }
}

static void advance_edits(std::uint32_t* words, const Band& given,
                          const std::uint32_t* const* differs, std::size_t done,
                          std::size_t count) {
  Bits* column = reinterpret_cast<Bits*>(words);
  const Band band = given;
  std::size_t k = 0;
  if (done == 0) {
    k = count >= 4 ? 4 : 0;  // A first pass sets the rows that it reaches.
    for (std::size_t i = k == 0 ? 0 : k + band.below; i < band.rows; ++i) {
      column[2 * i] = ~Bits{};
      column[2 * i + 1] = Bits{};
    }
    if (k == 4) advance_columns<4, true>(column, band, differs, 0);
  }
  for (; k + 4 <= count; k += 4) advance_columns<4>(column, band, differs + k, done + k);
  if (count - k == 3) advance_columns<3>(column, band, differs + k, done + k);
  if (count - k == 2) advance_columns<2>(column, band, differs + k, done + k);
  if (count - k == 1) advance_columns<1>(column, band, differs + k, done + k);
}

// Down the last column, an item scores one where its value stays and two where it falls.
static void score_edits(std::uint32_t* words, const std::uint32_t* present, std::size_t rows,
                        Digits& scores) {
  Bits* column = reinterpret_cast<Bits*>(words);
  Bits ones = {};
  for (std::size_t i = 0; i < rows; ++i) {
    const Bits here = reinterpret_cast<const Bits*>(present)[i];
    const Bits stays = without(here, column[2 * i] | column[2 * i + 1]);
    column[i] = (here & column[2 * i + 1]) | (ones & stays);
    ones ^= stays;
  }
  *reinterpret_cast<Bits*>(scores.masks) = ones;
  add_masks(column, rows, 1, scores);
}

static void score_overlap(const std::uint32_t* table, const std::uint32_t* slots,
                          const std::int32_t* elements, std::size_t count, std::uint32_t* scratch,
                          Digits& scores) {
  Bits* masks = reinterpret_cast<Bits*>(scratch);
  for (std::size_t k = 0; k < count; ++k) {
    masks[k] = reinterpret_cast<const Bits*>(table)[slots[elements[k]]];
  }
  add_masks(masks, count, 0, scores);
}

}  // namespace stgs::distance::STGS_ISA
