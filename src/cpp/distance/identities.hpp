// Numbers for equal things, rising from 0 in order of first appearance.
#pragma once

#include <stdexcept>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/sequences.hpp"

namespace stgs::distance {

// Writes the number of each value, which must lie in [0, bound). Returns the value of each number.
inline std::vector<std::int64_t> number_values(std::span<const std::int64_t> values,
                                               std::size_t bound, std::int32_t* numbers) {
  std::vector<std::int32_t> known(bound, -1);
  std::vector<std::int64_t> distinct;
  for (const std::int64_t value : values) {
    if (static_cast<std::size_t>(value) >= bound) {
      throw std::invalid_argument("values must lie in [0, bound)");
    }
    if (known[value] < 0) {
      known[value] = static_cast<std::int32_t>(distinct.size());
      distinct.push_back(value);
    }
    *numbers++ = known[value];
  }
  return distinct;
}

inline std::vector<std::int64_t> identities(const Sequences& sequences) {
  std::unordered_map<std::string_view, std::int64_t> seen(sequences.count);
  std::vector<std::int64_t> numbers(sequences.count);
  for (std::size_t i = 0; i < sequences.count; ++i) {
    const std::string_view bytes(reinterpret_cast<const char*>(sequences[i].data()),
                                 sequences[i].size_bytes());
    numbers[i] = seen.try_emplace(bytes, static_cast<std::int64_t>(seen.size())).first->second;
  }
  return numbers;
}

}  // namespace stgs::distance
