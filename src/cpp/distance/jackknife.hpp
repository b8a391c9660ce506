// What each item contributes to a correlation over pairs, from which the jackknife follows.
#pragma once

#include "distance/pair_statistics.hpp"
#include "distance/sweep.hpp"

namespace stgs::distance {

// Sums over one item's pairs. x and y are standardised over all pairs.
struct ItemSums {
  double pairs = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  // To first order, what these pairs add to the correlation by shifting other pairs' ranks, times
  // the number of all pairs.
  double reranking = 0;
  // The same for each pair's whole effect on the correlation, squared before it is summed.
  double squared_influence = 0;
};

struct Contributions {
  Moments moments;
  std::vector<ItemSums> items;
};

// If `ranked`, the values are ranks as rank_in_place scales them.
Contributions contributions(const Distances& x, const Distances& y, bool ranked, Job& job);

// The same over listed pairs of `size` items, whose values are x[k] and y[k].
Contributions contributions(std::span<const Pair> pairs, const double* x, const double* y,
                            std::size_t size, bool ranked, Job& job);

}  // namespace stgs::distance
