// Resampling without replacement (Fearnhead and Clifford 2003).
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "common/random.hpp"

namespace stgs::grammar {

// A threshold at which the sum of min(1, priority / threshold) is close to `target`. Any threshold
// keeps the estimate unbiased, so one pass over the priorities' exponents is precise enough.
template <class Item>
double resampling_threshold(const std::vector<Item>& items, std::size_t target) {
  constexpr int kBuckets = 128;
  double largest = 0;
  for (const Item& item : items) largest = std::max(largest, item.priority);
  const auto exponent = [](double x) {
    return static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 52);
  };
  std::size_t counts[kBuckets] = {};
  double mass[kBuckets] = {};
  for (const Item& item : items) {
    const int bucket = std::min(exponent(largest) - exponent(item.priority), kBuckets - 1);
    ++counts[bucket];
    mass[bucket] += item.priority;
  }
  for (int bucket = kBuckets - 2; bucket >= 0; --bucket) mass[bucket] += mass[bucket + 1];
  // Keeping the first buckets for certain bounds the threshold from above; take the least bound.
  double threshold = mass[0] / target;
  std::size_t certain = counts[0];
  for (int bucket = 1; bucket < kBuckets && certain < target; certain += counts[bucket++]) {
    threshold = std::min(threshold, mass[bucket] / (target - certain));
  }
  return threshold;
}

// Keeps each item with probability min(1, priority / threshold), in order, and divides its weight
// by that. There must be more than `target` items, all of positive priority.
template <class Item>
void resample(std::vector<Item>& items, std::size_t target, Random& random) {
  const double threshold = resampling_threshold(items, target);
  double gap = threshold * random.uniform();
  std::size_t kept = 0;
  for (Item item : items) {
    if (item.priority < threshold) {
      if ((gap -= item.priority) >= 0) continue;
      gap += threshold;
      item.weight *= threshold / item.priority;
    }
    items[kept++] = item;
  }
  items.resize(kept);
}

}  // namespace stgs::grammar
