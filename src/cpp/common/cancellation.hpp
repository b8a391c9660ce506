// Lets the caller stop native work: Ctrl-C, a deadline, or a failure on another thread.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

namespace stgs {

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

class Cancellation {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPollInterval{50};

  // `poll` runs only on the constructing thread, and stops the work by throwing.
  explicit Cancellation(std::function<void()> poll = {}) : poll_(std::move(poll)) {}

  // Any thread may call this. It can read the clock, so leave 10 microseconds between calls.
  void check() {
    if (requested_.load(std::memory_order_relaxed)) throw Cancelled();
    if (!poll_ || std::this_thread::get_id() != owner_ || Clock::now() < next_poll_) return;
    poll_();
    next_poll_ = Clock::now() + kPollInterval;
  }

  void request() { requested_.store(true, std::memory_order_relaxed); }

 private:
  std::function<void()> poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  std::atomic<bool> requested_{false};
};

}  // namespace stgs
