// Draws from a discrete distribution whose options are listed one by one.
#pragma once

#include <utility>
#include <vector>

#include "common/random.hpp"

namespace stgs::grammar {

template <class Option>
class Choice {
 public:
  void clear() { options_.clear(); }
  double total() const { return options_.empty() ? 0 : options_.back().first; }

  void offer(const Option& option, double weight) {
    if (weight > 0) options_.emplace_back(total() + weight, option);
  }

  // Needs total() > 0. Empties the list.
  Option draw(Random& random) {
    auto found = options_.begin();
    if (options_.size() > 1) {
      const double target = total() * random.uniform();
      while (found + 1 != options_.end() && found->first < target) ++found;
    }
    const Option option = found->second;
    clear();
    return option;
  }

 private:
  std::vector<std::pair<double, Option>> options_;  // with running totals
};

}  // namespace stgs::grammar
