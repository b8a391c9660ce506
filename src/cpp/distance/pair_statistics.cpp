#include "distance/pair_statistics.hpp"

#include <map>
#include <stdexcept>

#include "distance/sweep.hpp"

namespace stgs::distance {
namespace {

constexpr std::size_t kHistogramBytes = 1 << 27;  // for all threads together

// As many copies of each cell as stay within the first-level cache, up to 16.
int copy_bits_for(std::size_t cells) {
  int bits = 0;
  while (bits < 4 && cells << bits <= 4096) ++bits;
  return bits;
}

// Counting a cell by its mask takes a few cycles for a whole strip, so this wins while one side has
// few values.
bool worth_slicing(const Run& run) {
  if (run.y == nullptr) return false;
  const std::int32_t fewer = std::min(run.x->sliced_values(), run.y->sliced_values());
  return fewer > 0 && fewer <= 24;
}

void count_sliced(const Run& run, std::int32_t y_levels, const Kernels& kernels,
                  std::uint64_t* counts) {
  SlicedCodes x, y;
  run.x->slice(run.row, x);
  run.y->slice(run.row, y);
  x.first_code *= y_levels;
  x.step *= y_levels;
  kernels.count_sliced(x, y, run.from, run.count, counts);
}

// The average rank of each value that occurs, from the number of pairs that have it.
class LevelRanks {
 public:
  void add(double value, double pairs) {
    table_[value] += pairs;
    total_ += pairs;
  }

  void finish() {
    double below = 0;
    for (auto& [value, entry] : table_) {
      const double pairs = entry;
      entry = (below + pairs / 2) / total_ - 0.5;
      below += pairs;
    }
  }

  double rank(double value) const { return table_.at(value); }

 private:
  std::map<double, double> table_;  // pairs, and after finish() ranks
  double total_ = 0;
};

}  // namespace

std::vector<std::uint64_t> count_codes(const Distances& x, const Distances* y,
                                       std::span<const std::uint32_t> copies, Job& job) {
  const auto y_levels = static_cast<std::uint32_t>(y != nullptr ? y->levels().size() : 1);
  const std::size_t cells = x.levels().size() * y_levels;
  if (cells == 0 || cells > kMostCells) throw std::invalid_argument("too many levels to count");
  if (!copies.empty() && copies.size() != x.size()) throw std::invalid_argument("the sizes differ");
  const int copy_bits = copies.empty() ? copy_bits_for(cells) : 0;
  job.limit_threads(kHistogramBytes / (sizeof(std::uint64_t) * cells));

  static constexpr std::uint32_t kZeros[kMaxStrip] = {};
  std::vector<Buffer<std::uint64_t>> histograms(job.threads());
  Sweep::triangle(x, y, job).run([&](const Run& run) {
    Buffer<std::uint64_t>& counts = histograms[run.worker];
    if (counts.empty()) counts.resize(cells << copy_bits);
    if (copies.empty() && worth_slicing(run)) {
      return count_sliced(run, y_levels, job.kernels(), counts.data());
    }
    alignas(64) std::uint32_t x_codes[kMaxStrip], y_buffer[kMaxStrip];
    run.x->codes(run.row, run.from, x_codes);
    if (run.y != nullptr) run.y->codes(run.row, run.from, y_buffer);
    const std::uint32_t* y_codes = run.y != nullptr ? y_buffer : kZeros;
    if (copies.empty()) {
      job.kernels().count_cells(x_codes + run.from, y_codes + run.from, run.count - run.from,
                                y_levels, cells, copy_bits, counts.data());
      return;
    }
    const std::uint64_t row_copies = copies[run.row];
    for (std::size_t c = run.from; c < run.count; ++c) {
      counts[x_codes[c] * y_levels + y_codes[c]] += row_copies * copies[run.first + c];
    }
  });

  std::vector<std::uint64_t> total(cells);
  for (const Buffer<std::uint64_t>& counts : histograms) {
    for (std::size_t k = 0; k < counts.size(); ++k) total[k % cells] += counts[k];
  }
  return total;
}

Moments Moments::of(const double* x, const double* y, std::size_t count) {
  double sum_x = 0, sum_y = 0, xx = 0, yy = 0, xy = 0;
#pragma omp simd reduction(+ : sum_x, sum_y)
  for (std::size_t k = 0; k < count; ++k) {
    sum_x += x[k];
    sum_y += y[k];
  }
  const auto n = static_cast<double>(count);
  const double mean_x = sum_x / n, mean_y = sum_y / n;
#pragma omp simd reduction(+ : xx, yy, xy)
  for (std::size_t k = 0; k < count; ++k) {
    const double dx = x[k] - mean_x, dy = y[k] - mean_y;
    xx += dx * dx;
    yy += dy * dy;
    xy += dx * dy;
  }
  return {n, mean_x, mean_y, xx, yy, xy};
}

// Pooling centred sums never subtracts two large numbers, as sums of raw squares would.
void Moments::merge(const Moments& other) {
  const double dx = other.mean_x - mean_x, dy = other.mean_y - mean_y;
  const double share = other.count / (count + other.count), weight = count * share;
  count += other.count;
  mean_x += dx * share;
  mean_y += dy * share;
  xx += other.xx + dx * dx * weight;
  yy += other.yy + dy * dy * weight;
  xy += other.xy + dx * dy * weight;
}

Moments moments(const Distances& x, const Distances& y, Job& job) {
  struct alignas(64) TaskMoments : Moments {};
  const Sweep sweep = Sweep::triangle(x, &y, job);
  std::vector<TaskMoments> parts(sweep.tasks());
  sweep.run([&](const Run& run) {
    alignas(64) double xs[kMaxStrip], ys[kMaxStrip];
    run.x->values(run.row, run.from, xs);
    run.y->values(run.row, run.from, ys);
    parts[run.task].merge(Moments::of(xs + run.from, ys + run.from, run.count - run.from));
  });
  Moments total;
  for (const Moments& part : parts) total.merge(part);
  return total;
}

Moments counted_moments(const Distances& x, const Distances& y,
                        std::span<const std::uint32_t> copies, bool ranked, Job& job) {
  const std::vector<std::uint64_t> counts = count_codes(x, &y, copies, job);
  std::vector<Moments> cells;
  for (std::size_t k = 0, width = y.levels().size(); k < counts.size(); ++k) {
    if (counts[k] == 0) continue;
    cells.push_back({static_cast<double>(counts[k]), x.levels()[k / width], y.levels()[k % width]});
  }
  Moments among_copies;  // These pairs are 0 apart on both sides.
  for (const std::uint32_t n : copies) among_copies.count += static_cast<double>(pair_count(n));
  if (among_copies.count > 0) cells.push_back(among_copies);

  if (ranked) {
    for (const auto side : {&Moments::mean_x, &Moments::mean_y}) {
      LevelRanks ranks;
      for (const Moments& cell : cells) ranks.add(cell.*side, cell.count);
      ranks.finish();
      for (Moments& cell : cells) cell.*side = ranks.rank(cell.*side);
    }
  }
  Moments total;
  for (const Moments& cell : cells) total.merge(cell);
  return total;
}

std::shared_ptr<Distances> with_ranked_levels(std::shared_ptr<Distances> distances, Job& job) {
  const std::vector<std::uint64_t> counts = count_codes(*distances, nullptr, {}, job);
  std::vector<double> levels = distances->levels();
  LevelRanks ranks;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    if (counts[k] > 0) ranks.add(levels[k], static_cast<double>(counts[k]));
  }
  ranks.finish();
  for (std::size_t k = 0; k < levels.size(); ++k) {
    levels[k] = counts[k] > 0 ? ranks.rank(levels[k]) : 0;
  }
  return with_levels(std::move(distances), std::move(levels));
}

}  // namespace stgs::distance
