// Counter-based random numbers: a stream depends on its seed and its place in the work, never on
// the thread that draws it.
#pragma once

#include <cstdint>
#include <utility>

namespace stgs {

// SplitMix64's output function (Steele, Lea and Flood 2014): a bijection that scrambles all bits.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
  return x ^ (x >> 31);
}

class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream)
      : counter_(mix(mix(seed + kGolden) + mix(stream + 2 * kGolden))) {}

  std::uint64_t bits() { return mix(counter_ += kGolden); }

  // Strictly inside (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  // In [0, bound). The bias is under bound / 2^64.
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits()) * bound) >> 64);
  }

  // Our own, because std::shuffle differs between standard libraries.
  template <class Range>
  void shuffle(Range& items) {
    for (std::uint64_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  static constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15u;
  std::uint64_t counter_;
};

}  // namespace stgs
