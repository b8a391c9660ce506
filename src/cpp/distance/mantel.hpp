// The permutations of a Mantel test.
#pragma once

#include <optional>
#include <span>

#include "distance/job.hpp"

namespace stgs::distance {

// `x` and `y` are condensed, each with mean 0 and sum of squares 1, so a sum of products is their
// correlation. Fills `out` with it under permutations of y's items, and returns the observed one.
// With no seed, the permutations are the first out.size() of a list of them all.
// Values within 1e-5 of the observed one have double precision; the others may have single.
double permuted_correlations(std::span<const double> x, std::span<const double> y, std::size_t size,
                             std::optional<std::uint64_t> seed, std::span<double> out, Job& job);

}  // namespace stgs::distance
