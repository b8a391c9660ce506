// Many symbol sequences in one flat array. A view: it owns nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace stgs {

struct Sequences {
  const std::int32_t* symbols;  // each in [0, alphabet_size)
  const std::int64_t* offsets;  // count + 1 of them, rising from 0
  std::size_t count;
  std::int32_t alphabet_size;

  std::span<const std::int32_t> operator[](std::size_t i) const {
    return {symbols + offsets[i], symbols + offsets[i + 1]};
  }
};

}  // namespace stgs
