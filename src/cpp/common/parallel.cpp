#include "common/parallel.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace stgs {

void parallel_for(std::size_t tasks, int threads, Cancellation& cancellation,
                  const std::function<void(std::size_t, int)>& body) {
  std::atomic<std::size_t> next_task{0};
  std::mutex mutex;
  std::condition_variable helper_finished;
  std::size_t finished = 0;
  std::exception_ptr failure;

  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      cancellation.request();
    }
  };
  const auto work = [&](int worker) {
    // A thread's first exception allocates its state, and glibc aborts if that fails. So have it
    // allocated now, before the work can use up the memory.
    [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
    guarded([&] {
      for (std::size_t task; (task = next_task.fetch_add(1)) < tasks;) {
        cancellation.check();
        body(task, worker);
      }
    });
  };

  const auto workers = static_cast<int>(std::min<std::size_t>(std::max(threads, 1), tasks));
  std::vector<std::thread> helpers;
  helpers.reserve(std::max(workers - 1, 0));
  for (int worker = 1; worker < workers; ++worker) {
    try {
      helpers.emplace_back([&, worker] {
        work(worker);
        const std::lock_guard lock(mutex);
        ++finished;
        helper_finished.notify_one();
      });
    } catch (const std::exception&) {
      break;  // The threads that did start share all the tasks.
    }
  }
  work(0);

  // Only this thread can notice Ctrl-C, so it keeps polling while the others finish.
  const auto all_finished = [&] {
    std::unique_lock lock(mutex);
    return helper_finished.wait_for(lock, Cancellation::kPollInterval,
                                    [&] { return finished == helpers.size(); });
  };
  while (!all_finished()) guarded([&] { cancellation.check(); });
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace stgs
