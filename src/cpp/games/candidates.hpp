// The stimuli that a listener chooses among.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/random.hpp"

namespace stgs::games {

// For each target, itself and then `distractors` other items of [0, pool), uniformly and without
// replacement. Needs distractors < pool.
std::vector<std::int64_t> draw_candidates(std::span<const std::int64_t> targets, std::size_t pool,
                                          std::size_t distractors, Random& random);

}  // namespace stgs::games
