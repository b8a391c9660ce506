// Finds the distinct inputs of a 3 x 3 convolution of stride 2 and padding 1.
//
// Equal patches give equal outputs, so each need be computed only once. The patches' numbers form
// an image in turn, whose distinct patches are those of the next layer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stgs::games {

constexpr std::size_t kTaps = 9;

struct Images {
  const std::int32_t* words;  // count x height x width x channels, compared bit for bit
  const float* counts;        // how many copies each image stands for
  std::size_t count, height, width, channels;
};

struct Patches {
  std::vector<std::int32_t> numbers;  // count x ceil(height / 2) x ceil(width / 2)
  std::vector<std::int32_t> words;    // distinct patches x kTaps x channels
  std::vector<float> counts;          // how often each occurs, over all copies
};

Patches find_patches(const Images& images, std::int32_t padding);

}  // namespace stgs::games
