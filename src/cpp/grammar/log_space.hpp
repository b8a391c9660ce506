// Arithmetic on probabilities too small for a double.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace stgs::grammar {

constexpr double kLogZero = -std::numeric_limits<double>::infinity();

inline double log_add(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  return low == kLogZero ? high : high + std::log1p(std::exp(low - high));
}

// A long product that takes a logarithm only when it nears the end of a double's range.
class Product {
 public:
  void operator*=(double factor) {
    if (value_ < 1e-20 || value_ > 1e20) {
      log_ += std::log(value_);
      value_ = 1;
    }
    value_ *= factor;
  }

  void multiply_by_exp(double exponent) { log_ += exponent; }

  double log() const { return log_ + std::log(value_); }

 private:
  double value_ = 1;
  double log_ = 0;
};

}  // namespace stgs::grammar
