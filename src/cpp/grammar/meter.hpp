// Work is budgeted by a count, not by the clock, so that a run can be replayed exactly.
#pragma once

#include "common/cancellation.hpp"

namespace stgs::grammar {

class Meter {
 public:
  explicit Meter(Cancellation& cancellation, double spent = 0)
      : cancellation_(cancellation), spent_(spent) {}

  // A unit is about a nanosecond of one core. Throws if the work has been cancelled.
  void charge(double work) {
    spent_ += work;
    if (spent_ < next_check_) return;
    next_check_ = spent_ + 1e5;
    cancellation_.check();
  }

  double spent() const { return spent_; }

 private:
  Cancellation& cancellation_;
  double spent_;
  double next_check_ = 0;
};

}  // namespace stgs::grammar
