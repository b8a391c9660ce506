#include "distance/sweep.hpp"

#include <stdexcept>

namespace stgs::distance {
namespace {

constexpr double kCyclesPerThread = 5e5;  // Less work than this does not pay for starting one.
constexpr double kCyclesPerCheck = 2e5;

std::size_t rows_per_task(std::size_t rows) { return std::max<std::size_t>(512, rows / 16); }

void read(const Run& run, double* out) { run.x->values(run.row, run.from, out); }
void read(const Run& run, std::uint32_t* out) { run.x->codes(run.row, run.from, out); }

template <class T, class Place>
void fill(const Sweep& sweep, const Distances& distances, Job& job, T* out, Place place) {
  sweep.run(distances, nullptr, job, [&](const Run& run) {
    alignas(64) T row[kMaxStrip];
    read(run, row);
    std::copy(row + run.from, row + run.count, out + place(run.row, run.first + run.from));
  });
}

template <class T>
void fill_triangle(const Distances& distances, Job& job, T* out) {
  const std::size_t size = distances.size();
  fill(Sweep::triangle(size, job), distances, job, out,
       [=](std::size_t i, std::size_t j) { return pair_index(size, i, j); });
}

template <class T>
void fill_rectangle(const Distances& distances, std::size_t rows, Job& job, T* out) {
  const std::size_t size = distances.size();
  fill(Sweep::rectangle(rows, rows, size, false, job), distances, job, out,
       [=](std::size_t i, std::size_t j) { return i * (size - rows) + (j - rows); });
}

}  // namespace

Sweep Sweep::triangle(std::size_t size, const Job& job) {
  Sweep sweep;
  sweep.triangular_ = true;
  // From the far end: the tallest strips start first, and the one partial strip is the shortest.
  for (std::size_t end = size; end > 0;) {
    const std::size_t count = std::min(job.kernels().strip(), end);
    sweep.add_strip(end - count, count, end - 1, rows_per_task(size));
    end -= count;
  }
  return sweep;
}

Sweep Sweep::rectangle(std::size_t rows, std::size_t first_column, std::size_t size,
                       bool whole_strips, const Job& job) {
  Sweep sweep;
  const std::size_t width = job.kernels().strip();
  for (std::size_t first = first_column; first < size; first += width) {
    sweep.add_strip(first, std::min(width, size - first), rows,
                    whole_strips ? rows : rows_per_task(rows));
  }
  return sweep;
}

void Sweep::add_strip(std::size_t first, std::size_t count, std::size_t rows,
                      std::size_t task_rows) {
  for (std::size_t row = 0; row < rows; row += task_rows) {
    tasks_.push_back({first, count, row, std::min(row + task_rows, rows)});
  }
  pairs_ += static_cast<double>(rows * count);
}

void Sweep::run(const Distances& x, const Distances* y, Job& job,
                const std::function<void(const Run&)>& visit) const {
  if (y != nullptr && y->size() != x.size()) throw std::invalid_argument("the sizes differ");
  const double cost = 2 + x.cost() + (y != nullptr ? y->cost() : 0);
  job.limit_threads(static_cast<std::size_t>(std::min(pairs_ * cost / kCyclesPerThread, 1e6)));
  const auto rows_per_check = static_cast<std::size_t>(kCyclesPerCheck / (256 * cost)) + 1;

  struct Worker {
    std::unique_ptr<Reader> x, y;
    std::size_t loaded = SIZE_MAX;
  };
  std::vector<Worker> workers(job.threads());
  job.run(tasks_.size(), [&](std::size_t index, int worker) {
    const Task& task = tasks_[index];
    Worker& own = workers[worker];
    if (!own.x) own.x = x.reader(job);
    if (!own.y && y != nullptr) own.y = y->reader(job);
    if (own.loaded != task.first) {
      own.x->load(task.first, task.count);
      if (own.y) own.y->load(task.first, task.count);
      own.loaded = task.first;
    }
    Run run{index, worker, task.first_row, task.first, 0, task.count, own.x.get(), own.y.get()};
    for (std::size_t until_check = rows_per_check; run.row < task.last_row; ++run.row) {
      if (triangular_ && run.row >= task.first) run.from = run.row - task.first + 1;
      visit(run);
      if (--until_check > 0) continue;
      job.check();
      until_check = rows_per_check;
    }
  });
}

void fill_condensed(const Distances& distances, Job& job, double* out) {
  fill_triangle(distances, job, out);
}

void fill_condensed(const Distances& distances, Job& job, std::uint32_t* out) {
  fill_triangle(distances, job, out);
}

void fill_cross(const Distances& distances, std::size_t rows, Job& job, double* out) {
  fill_rectangle(distances, rows, job, out);
}

void fill_cross(const Distances& distances, std::size_t rows, Job& job, std::uint32_t* out) {
  fill_rectangle(distances, rows, job, out);
}

void fill_pairs(const Distances& distances, std::span<const Pair> pairs, Job& job, double* out) {
  const auto batch = static_cast<std::size_t>(4096 / distances.cost()) + 1;
  std::vector<std::unique_ptr<Reader>> readers(job.threads());
  job.run(divide_up(pairs.size(), batch), [&](std::size_t task, int worker) {
    if (!readers[worker]) readers[worker] = distances.reader(job);
    for (std::size_t k = task * batch; k < std::min(pairs.size(), (task + 1) * batch); ++k) {
      out[k] = readers[worker]->between(pairs[k].i, pairs[k].j);
    }
  });
}

}  // namespace stgs::distance
