// A convolution over distinct patches: output[p] is the sum over taps of
// inputs[patches[p][tap]] * weights[tap]. Each tap multiplies each input that it meets only once.
#pragma once

#include <cstddef>
#include <cstdint>

#include "games/kernels.hpp"

namespace stgs::games {

struct Convolution {
  Matrix<const float> inputs;
  const std::int32_t* patches;  // patch_count x kTaps rows of `inputs`, or -1 for padding
  std::size_t patch_count;
  std::size_t output_width;
};

// `weights` is kTaps x input width x output width.
void convolve(const Convolution& convolution, const float* weights, float* outputs);

// `transposed_weights` is kTaps x output width x input width, and so is `d_weights`.
void convolve_backward(const Convolution& convolution, const float* transposed_weights,
                       const float* d_outputs, float* d_inputs, float* d_weights);

}  // namespace stgs::games
