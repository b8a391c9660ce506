// Bit-sliced comparison of one sequence with a strip of others: each bit of a vector is a pair.
#pragma once

#if STGS_VECTOR_BYTES == 32
#include <immintrin.h>
#endif

#include "distance/simd/vectors.hpp"

namespace stgs::distance::STGS_ISA {

static inline Bits without(Bits a, Bits b) {
#if STGS_VECTOR_BYTES == 32
  // Spelt out, because GCC would share one NOT between two of these and so add a gate.
  return (Bits)_mm256_andnot_si256((__m256i)b, (__m256i)a);
#else
  return a & ~b;
#endif
}

// Neighbours in the edit table differ by -1, 0 or 1 (Myers 1999), so a cell is a circuit of eight
// gates. Taking several columns in one pass keeps their horizontal differences in registers.
template <int kColumns, bool kFirst>
[[gnu::always_inline]] static inline void advance_columns(Bits* column, std::size_t length,
                                                          const std::uint32_t* const* differs) {
  const Bits* mismatch[kColumns];
  Bits h_plus[kColumns], h_minus[kColumns];
#pragma GCC unroll 4
  for (int k = 0; k < kColumns; ++k) {
    mismatch[k] = reinterpret_cast<const Bits*>(differs[k]);
    h_plus[k] = ~Bits{};
    h_minus[k] = Bits{};
  }
  for (std::size_t i = 0; i < length; ++i) {
    Bits v_plus = kFirst ? ~Bits{} : column[2 * i];
    Bits v_minus = kFirst ? Bits{} : column[2 * i + 1];
#pragma GCC unroll 4
    for (int k = 0; k < kColumns; ++k) {
      const Bits diagonal_rises = without(mismatch[k][i], v_minus | h_minus[k]);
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

static void advance_edits(std::uint32_t* words, std::size_t length,
                          const std::uint32_t* const* differs, std::size_t count, bool first) {
  Bits* column = reinterpret_cast<Bits*>(words);
  std::size_t done = 0;
  if (first && count >= 4) {
    advance_columns<4, true>(column, length, differs);
    done = 4;
  } else if (first) {
    for (std::size_t i = 0; i < length; ++i) {
      column[2 * i] = ~Bits{};
      column[2 * i + 1] = Bits{};
    }
  }
  for (; done + 4 <= count; done += 4) advance_columns<4, false>(column, length, differs + done);
  if (count - done == 3) advance_columns<3, false>(column, length, differs + done);
  if (count - done == 2) advance_columns<2, false>(column, length, differs + done);
  if (count - done == 1) advance_columns<1, false>(column, length, differs + done);
}

// Adds the masks with carry-save adders. Returns the lowest binary digit of each item's sum, and
// leaves the carries, half as many, in their place.
static inline Bits take_lowest_digit(Bits* masks, std::size_t count) {
  Bits digit = count % 2 ? masks[count - 1] : Bits{};
  for (std::size_t k = 0; k < count / 2; ++k) {
    const Bits a = masks[2 * k], b = masks[2 * k + 1];
    masks[k] = (a & b) | (digit & (a ^ b));
    digit ^= a ^ b;
  }
  return digit;
}

// For each item, the number of masks that hold it. Overwrites the masks.
static inline void count_masks(Bits* masks, std::size_t count, std::uint32_t* counts) {
  Bits digits[32];
  int digit_count = 0;
  for (; count > 0; count /= 2) digits[digit_count++] = take_lowest_digit(masks, count);

  // Eight digits at a time, highest first, become a byte for each item; bytes then become words.
  Bits* out = reinterpret_cast<Bits*>(counts);
  const int top = digit_count == 0 ? 0 : (digit_count - 1) / 8 * 8;
  for (int low = top; low >= 0; low -= 8) {
    Bits bytes[8] = {};
    for (int d = (low == top ? digit_count : low + 8) - 1; d >= low; --d) {
#pragma GCC unroll 8
      for (int bit = 0; bit < 8; ++bit) bytes[bit] += bytes[bit] + (digits[d] >> bit & 0x01010101);
    }
#pragma GCC unroll 32
    for (int bit = 0; bit < 32; ++bit) {
      const Bits byte = bytes[bit % 8] >> (bit / 8 * 8) & 0xff;
      out[bit] = low == top ? byte : out[bit] << 8 | byte;
    }
  }
}

static void score_edits(std::uint32_t* words, const std::uint32_t* present, std::size_t length,
                        std::uint32_t* scores) {
  Bits* column = reinterpret_cast<Bits*>(words);
  for (std::size_t i = 0; i < length; ++i) {
    const Bits here = reinterpret_cast<const Bits*>(present)[i];
    column[2 * i] = here & ~column[2 * i];
    column[2 * i + 1] &= here;
  }
  count_masks(column, 2 * length, scores);
}

static void score_overlap(const std::uint32_t* table, const std::uint32_t* slots,
                          const std::int32_t* elements, std::size_t count, std::uint32_t* scratch,
                          std::uint32_t* scores) {
  Bits* masks = reinterpret_cast<Bits*>(scratch);
  for (std::size_t k = 0; k < count; ++k) {
    masks[k] = reinterpret_cast<const Bits*>(table)[slots[elements[k]]];
  }
  count_masks(masks, count, scores);
}

}  // namespace stgs::distance::STGS_ISA
