#include "games/hinge.hpp"

#include <algorithm>

namespace stgs::games {

Outcome hinge_loss(const Choices& choices, float* d_scores) {
  std::fill_n(d_scores, choices.messages * choices.stimuli, 0.0f);
  const double share = 1.0 / static_cast<double>(choices.messages);
  Outcome outcome{};
  for (std::size_t m = 0; m < choices.messages; ++m) {
    const std::int64_t* shown = choices.candidates + m * choices.shown;
    const float* scores = choices.scores + m * choices.stimuli;
    float* gradient = d_scores + m * choices.stimuli;
    const float own = scores[shown[0]];
    std::size_t violations = 0, better = 0, tied = 1;
    for (std::size_t k = 1; k < choices.shown; ++k) {
      const float other = scores[shown[k]];
      better += other > own;
      tied += other == own;
      const double violation = 1.0 - own + other;
      if (violation <= 0) continue;  // NaN goes on, into the loss.
      ++violations;
      outcome.loss += share * violation;
      gradient[shown[k]] += static_cast<float>(share);
    }
    gradient[shown[0]] -= static_cast<float>(share * static_cast<double>(violations));
    if (better == 0) outcome.accuracy += share / static_cast<double>(tied);
  }
  return outcome;
}

}  // namespace stgs::games
