#include "games/candidates.hpp"

namespace stgs::games {

// Floyd's algorithm, over the pool less its target.
std::vector<std::int64_t> draw_candidates(std::span<const std::int64_t> targets, std::size_t pool,
                                          std::size_t distractors, Random& random) {
  std::vector<std::int64_t> candidates;
  candidates.reserve(targets.size() * (distractors + 1));
  std::vector<bool> taken(pool);
  for (const std::int64_t target : targets) {
    const auto skipping_target = [&](std::int64_t other) { return other + (other >= target); };
    candidates.push_back(target);
    for (std::size_t last = pool - 1 - distractors; last < pool - 1; ++last) {
      std::int64_t item = skipping_target(random.below(last + 1));
      if (taken[item]) item = skipping_target(last);
      taken[item] = true;
      candidates.push_back(item);
    }
    for (const std::int64_t item : std::span(candidates).last(distractors)) taken[item] = false;
  }
  return candidates;
}

}  // namespace stgs::games
