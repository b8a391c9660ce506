// Arithmetic on bit-sliced numbers.
#pragma once

#include "distance/kernels.hpp"
#include "distance/simd/vectors.hpp"

namespace stgs::distance::STGS_ISA {

// Counts the masks that hold each item, into the digits from `digit` up. Each round of carry-save
// adders gives one digit, and leaves half as many carries in the masks' place.
static inline void add_masks(Bits* masks, std::size_t count, int digit, Digits& sums) {
  for (; count > 0; count /= 2, ++digit) {
    Bits sum = count % 2 ? masks[count - 1] : Bits{};
    for (std::size_t k = 0; k < count / 2; ++k) {
      const Bits a = masks[2 * k], b = masks[2 * k + 1];
      masks[k] = (a & b) | (sum & (a ^ b));
      sum ^= a ^ b;
    }
    reinterpret_cast<Bits*>(sums.masks)[digit] = sum;
  }
  sums.count = digit;
}

// Eight digits at a time, highest first, become a byte for each item; bytes then become words.
static void spread(const Digits& number, std::uint32_t* numbers) {
  const Bits* digits = reinterpret_cast<const Bits*>(number.masks);
  Bits* out = reinterpret_cast<Bits*>(numbers);
  const int count = number.count, top = count == 0 ? 0 : (count - 1) / 8 * 8;
  for (int low = top; low >= 0; low -= 8) {
    Bits bytes[8] = {};
    for (int d = (low == top ? count : low + 8) - 1; d >= low; --d) {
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

// The codes that occur in a strip, each with the mask of its items.
struct Occurring {
  alignas(kBytes) Bits items[kMostSlicedValues + 1];
  std::int32_t codes[kMostSlicedValues + 1];
};

static inline int find_codes(const SlicedCodes& codes, Bits among, Occurring& out) {
  static constexpr Bits kFlips[2] = {~Bits{}, Bits{}};
  int found = 0;
  const auto visit = [&, first = codes.first_code, step = codes.step](std::int32_t k, Bits items) {
    out.items[found] = items;
    out.codes[found] = first + k * step;
    found += any(items);
  };
  const Bits* digits = reinterpret_cast<const Bits*>(codes.scores.masks);
  const int count = codes.scores.count;
  const std::int32_t least = codes.least, end = least + codes.values;
  const Bits ones = count > 0 ? digits[0] : Bits{}, twos = count > 1 ? digits[1] : Bits{};
  for (std::int32_t base = least & ~3; base < end; base += 4) {
    Bits high = among;
    for (int d = 2; d < count; ++d) high &= digits[d] ^ kFlips[base >> d & 1];
    const Bits low_two = without(high, twos), high_two = high & twos;
    if (base >= least) visit(base - least, without(low_two, ones));
    if (base + 1 >= least && base + 1 < end) visit(base + 1 - least, low_two & ones);
    if (base + 2 >= least && base + 2 < end) visit(base + 2 - least, without(high_two, ones));
    if (base + 3 < end) visit(base + 3 - least, high_two & ones);
  }
  return found;
}

static inline Bits items_before(std::size_t end) {
  Bits mask;
  for (std::size_t w = 0; w < kWords; ++w) {
    mask[w] = static_cast<std::uint32_t>((std::uint64_t{1} << (end + kWords - 1 - w) / kWords) - 1);
  }
  return mask;
}

static void count_sliced(const SlicedCodes& x, const SlicedCodes& y, std::size_t from,
                         std::size_t end, std::uint64_t* counts) {
  typedef std::uint64_t Word __attribute__((may_alias));
  constexpr std::size_t kLongs = kBytes / 8;
  const bool whole = from == 0 && end == kStrip;
  const Bits among = whole ? ~Bits{} : without(items_before(end), items_before(from));

  Occurring xs, ys;
  const int x_count = find_codes(x, among, xs), y_count = find_codes(y, among, ys);
  for (int a = 0; a < x_count; ++a) {
    std::uint64_t own[kLongs];
    for (std::size_t w = 0; w < kLongs; ++w)
      own[w] = reinterpret_cast<const Word*>(xs.items + a)[w];
    std::uint64_t* row = counts + xs.codes[a];
    for (int b = 0; b < y_count; ++b) {
      std::uint64_t both = 0;
      for (std::size_t w = 0; w < kLongs; ++w) {
        both += __builtin_popcountll(own[w] & reinterpret_cast<const Word*>(ys.items + b)[w]);
      }
      row[ys.codes[b]] += both;
    }
  }
}

}  // namespace stgs::distance::STGS_ISA
