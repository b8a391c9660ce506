#include "games/kernels.hpp"

namespace stgs::games::STGS_ISA {

void adam_update(AdamStep step, float* __restrict parameters, const float* __restrict gradients,
                 float* __restrict means, float* __restrict squares, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    means[i] += step.mean_rate * (gradients[i] - means[i]);
    squares[i] += step.square_rate * (gradients[i] * gradients[i] - squares[i]);
    parameters[i] -= step.size * means[i] / (__builtin_sqrtf(squares[i]) + step.epsilon);
  }
}

}  // namespace stgs::games::STGS_ISA
