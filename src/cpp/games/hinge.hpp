// The game's loss, its gradient and its accuracy, in one pass over the candidates.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stgs::games {

struct Choices {
  const float* scores;             // messages x stimuli
  const std::int64_t* candidates;  // messages x shown columns of `scores`, the target first
  std::size_t messages, stimuli, shown;
};

struct Outcome {
  double loss, accuracy;  // means over the messages
};

Outcome hinge_loss(const Choices& choices, float* d_scores);

}  // namespace stgs::games
