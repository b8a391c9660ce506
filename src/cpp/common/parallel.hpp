// The one thread loop. Threads live for a call, because a pool would not survive fork().
#pragma once

#include <cstddef>
#include <functional>

#include "common/cancellation.hpp"

namespace stgs {

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

// Runs body(task, worker) for each task in [0, tasks), in rising order of start, with
// worker < max(1, threads). The calling thread is worker 0. Starting a thread costs about 60
// microseconds, so pass threads = 1 for small work. The first exception stops all and is rethrown.
void parallel_for(std::size_t tasks, int threads, Cancellation& cancellation,
                  const std::function<void(std::size_t task, int worker)>& body);

}  // namespace stgs
