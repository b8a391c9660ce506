// Counts the elements that a set shares with each set of a strip.
#pragma once

#include "common/sequences.hpp"
#include "distance/masks.hpp"

namespace stgs::distance {

class OverlapScorer {
 public:
  OverlapScorer(const Sequences& sets, Job& job)
      : sets_(sets), kernels_(job.kernels()), holders_(kernels_), scratch_(kernels_) {}

  void load(std::size_t first, std::size_t count) {
    slots_.resize(sets_.alphabet_size);
    for (const std::int32_t element : loaded_) slots_[element] = 0;
    loaded_.clear();
    for (std::size_t c = 0; c < count; ++c) {
      for (const std::int32_t element : sets_[first + c]) {
        if (slots_[element] != 0) continue;
        loaded_.push_back(element);
        slots_[element] = static_cast<std::uint32_t>(loaded_.size());
      }
    }
    holders_.reset(loaded_.size() + 1, false);
    for (std::size_t c = 0; c < count; ++c) {
      for (const std::int32_t element : sets_[first + c]) holders_.flip(slots_[element], c);
    }
  }

  static std::int32_t least_score(std::int32_t, std::int32_t) { return 0; }
  std::span<const std::size_t> left_out() const { return {}; }

  void score_strip(std::size_t row, Digits& scores) {
    const auto elements = sets_[row];
    scratch_.grow_to(elements.size());
    kernels_.score_overlap(holders_[0], slots_.data(), elements.data(), elements.size(),
                           scratch_[0], scores);
  }

  std::int32_t score_pair(std::size_t i, std::size_t j) {
    marks_.resize(sets_.alphabet_size);
    std::int32_t shared = 0;
    for (const std::int32_t element : sets_[i]) marks_[element] = 1;
    for (const std::int32_t element : sets_[j]) shared += marks_[element];
    for (const std::int32_t element : sets_[i]) marks_[element] = 0;
    return shared;
  }

 private:
  Sequences sets_;
  const Kernels& kernels_;
  std::vector<std::int32_t> loaded_;  // the strip's elements
  std::vector<std::uint32_t> slots_;  // for each element, its mask in holders_; mask 0 is empty
  Masks holders_, scratch_;
  std::vector<std::uint8_t> marks_;
};

}  // namespace stgs::distance
