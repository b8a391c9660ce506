// A linear layer's weight gradient, transpose(d_outputs) * inputs, from a row for each token.
#pragma once

#include "games/kernels.hpp"

namespace stgs::games {

// `d_outputs` is inputs.rows x outputs, and `gradient` is outputs x inputs.columns.
void weight_gradient(const float* d_outputs, std::size_t outputs, Matrix<const float> inputs,
                     float* gradient, int threads);

}  // namespace stgs::games
