// What every long computation here is given: kernels, threads, a way to stop and a progress count.
#pragma once

#include <algorithm>
#include <atomic>
#include <new>
#include <vector>

#include "common/parallel.hpp"
#include "distance/kernels.hpp"

namespace stgs::distance {

class Job {
 public:
  // `poll` is told the fraction done now and then, on this thread, and stops the work by throwing.
  explicit Job(int threads, const std::function<void(double)>& poll = {})
      : threads_(std::max(threads, 1)), cancellation_([this, poll] {
          if (poll) poll(static_cast<double>(done_) / static_cast<double>(tasks_));
        }) {}

  const Kernels& kernels() const { return kernels_; }
  int threads() const { return threads_; }
  void limit_threads(std::size_t most) {
    threads_ = static_cast<int>(std::clamp<std::size_t>(most, 1, threads_));
  }
  void check() { cancellation_.check(); }

  void run(std::size_t tasks, const std::function<void(std::size_t task, int worker)>& body) {
    done_ = 0;
    tasks_ = std::max<std::size_t>(tasks, 1);
    parallel_for(tasks, threads_, cancellation_, [&](std::size_t task, int worker) {
      body(task, worker);
      ++done_;
    });
  }

 private:
  const Kernels& kernels_ = STGS_DISPATCH(kernels);
  int threads_;
  std::size_t tasks_ = 1;
  std::atomic<std::size_t> done_{0};
  Cancellation cancellation_;
};

// Starts on a cache line: no vector load straddles two, and no two threads' buffers start in one.
template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  LineAllocator() = default;
  template <class U>
  LineAllocator(const LineAllocator<U>&) {}
  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kLine));
  }
  void deallocate(T* values, std::size_t) { ::operator delete(values, kLine); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, LineAllocator<T>>;

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace stgs::distance
