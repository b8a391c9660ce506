// Draws from a discrete distribution whose options are listed one by one.
#pragma once

#include <stdexcept>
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

  // Empties the list. Only underflow can leave nothing to draw.
  Option draw(Random& random) {
    if (options_.empty()) throw std::domain_error("this prior is too extreme to parse with");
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
