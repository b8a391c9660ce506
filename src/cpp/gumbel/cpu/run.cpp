#include "gumbel/cpu/run.hpp"

#include <algorithm>
#include <vector>

#include "common/parallel.hpp"
#include "gumbel/cpu/kernel.hpp"

namespace stgs::gumbel {
namespace {

constexpr std::int64_t kChunkElements = 1024;      // Its scratch arrays stay in the L1 cache.
constexpr std::int64_t kTaskElements = 1 << 15;    // Tens of microseconds.
constexpr std::int64_t kThreadElements = 1 << 17;  // Repays starting a thread.

struct alignas(64) CacheLine {
  std::byte bytes[64];
};

// A multiple of the padding, so that all three scratch arrays are aligned alike.
constexpr std::size_t padded(std::int64_t elements) {
  return (elements / Scratch::kPadding + 2) * Scratch::kPadding;
}

constexpr std::size_t lines_for(std::size_t length, Dtype dtype) {
  return 3 * length * (dtype == Dtype::float64 ? 8 : 4) / sizeof(CacheLine);
}

std::int64_t rows_in(const Job& job, std::int64_t elements) {
  return std::clamp<std::int64_t>(elements / job.width, 1, job.rows);
}

void run_range(const Job& job, std::int64_t begin, std::int64_t end, std::vector<CacheLine>& heap) {
  const std::int64_t chunk = rows_in(job, kChunkElements);
  const std::size_t length = padded(chunk * job.width);
  const std::size_t lines = lines_for(length, job.dtype);
  CacheLine stack[lines_for(padded(kChunkElements), Dtype::float64)];
  CacheLine* memory = stack;
  if (lines <= std::size(stack)) {
    std::fill_n(stack, lines, CacheLine{});
  } else {
    heap.resize(lines);
    memory = heap.data();
  }
  const auto kernel = STGS_DISPATCH(run_rows);
  for (std::int64_t row = begin; row < end; row += chunk) {
    kernel(job, row, static_cast<int>(std::min(chunk, end - row)), {memory, length});
  }
}

}  // namespace

void run_on_cpu(const Job& job) {
  std::vector<CacheLine> heap;
  if (job.rows > 0 && job.width > 0) run_range(job, 0, job.rows, heap);
}

void run_on_cpu(const Job& job, int threads, Cancellation& cancellation) {
  const std::int64_t elements = job.rows * job.width;
  if (elements <= kTaskElements) return run_on_cpu(job);
  const std::int64_t task_rows = rows_in(job, kTaskElements);
  const auto workers = static_cast<int>(
      std::clamp<std::int64_t>(elements / kThreadElements, 1, std::max(threads, 1)));
  std::vector<std::vector<CacheLine>> heaps(workers);
  const auto run_task = [&](std::size_t task, int worker) {
    const std::int64_t begin = static_cast<std::int64_t>(task) * task_rows;
    run_range(job, begin, std::min(begin + task_rows, job.rows), heaps[worker]);
  };
  parallel_for(divide_up(job.rows, task_rows), workers, cancellation, run_task);
}

}  // namespace stgs::gumbel
