#include "distance/mantel.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "common/random.hpp"
#include "distance/distances.hpp"

namespace stgs::distance {
namespace {

using Order = std::vector<std::uint32_t>;

// A float sum of 64 rounded products errs by under 68 * 2^-24 of the products' total size, and that
// total is at most 1.
constexpr double kFloatError = 1e-5;
constexpr std::size_t kLeastForFloats = 16;

Order permutation(std::size_t size, std::optional<std::uint64_t> seed, std::uint64_t index) {
  Order order(size);
  std::iota(order.begin(), order.end(), 0);
  if (seed) {
    Random(*seed, index).shuffle(order);
    return order;
  }
  // The index's digits in the factorial base stand in for a shuffle's random choices.
  for (std::size_t i = size; i > 1; index /= i--) std::swap(order[i - 1], order[index % i]);
  return order;
}

double exact_correlation(const double* x, const double* y, const Order& order, Job& job) {
  const std::size_t size = order.size();
  double total = 0;
  for (std::size_t i = 0; i < size; ++i) {
    if (i % 256 == 255) job.check();
    double row = 0;
    for (std::size_t j = i + 1; j < size; ++j) {
      row += *x++ * y[pair_index(size, std::min(order[i], order[j]), std::max(order[i], order[j]))];
    }
    total += row;
  }
  return total;
}

// Both sides as square matrices of floats, padded with zeros: y by rows, x by panels of columns.
class FloatMatrices {
 public:
  FloatMatrices(const double* x, const double* y, std::size_t size, Job& job)
      : job_(job),
        width_(job.kernels().words),
        padded_(divide_up(size, width_) * width_),
        x_(padded_ * padded_),
        y_(padded_ * padded_) {
    for (std::size_t i = 0; i < size; ++i) {
      job.check();
      for (std::size_t j = i + 1; j < size; ++j) {
        x_[panel_place(i, j)] = x_[panel_place(j, i)] = static_cast<float>(*x++);
        y_[i * padded_ + j] = y_[j * padded_ + i] = static_cast<float>(*y++);
      }
    }
  }

  // The sum of x[i][j] y[p(i)][p(j)] is that of x[q(k)][i] y[p(i)][k], where q undoes p. Orders go
  // together so that a panel of x stays in the cache.
  void correlate(std::vector<Order> orders, double* out) const {
    std::vector<Order> inverses(orders.size(), Order(padded_));
    for (std::size_t b = 0; b < orders.size(); ++b) {
      for (auto i = static_cast<std::uint32_t>(orders[b].size()); i < padded_; ++i) {
        orders[b].push_back(i);
      }
      for (std::uint32_t i = 0; i < padded_; ++i) inverses[b][orders[b][i]] = i;
    }
    std::vector<double> sums(orders.size());
    for (std::size_t first = 0; first < padded_; first += width_) {
      if (padded_ > 2000) job_.check();
      for (std::size_t b = 0; b < orders.size(); ++b) {
        const float* rows[kMaxStrip / 32];
        for (std::size_t r = 0; r < width_; ++r) rows[r] = &y_[orders[b][first + r] * padded_];
        sums[b] += job_.kernels().permuted_product(&x_[first * padded_], inverses[b].data(), rows,
                                                   padded_);
      }
    }
    for (std::size_t b = 0; b < orders.size(); ++b) out[b] = sums[b] / 2;
  }

 private:
  std::size_t panel_place(std::size_t row, std::size_t column) const {
    const std::size_t lane = column & (width_ - 1);
    return (column - lane) * padded_ + row * width_ + lane;
  }

  Job& job_;
  std::size_t width_, padded_;
  Buffer<float> x_, y_;
};

}  // namespace

double permuted_correlations(std::span<const double> x, std::span<const double> y, std::size_t size,
                             std::optional<std::uint64_t> seed, std::span<double> out, Job& job) {
  if (size > INT32_MAX || x.size() != pair_count(size) || y.size() != x.size()) {
    throw std::invalid_argument("one value for each pair");
  }
  Order identity(size);
  std::iota(identity.begin(), identity.end(), 0);
  const double observed = exact_correlation(x.data(), y.data(), identity, job);

  std::optional<FloatMatrices> floats;
  if (size >= kLeastForFloats) floats.emplace(x.data(), y.data(), size, job);
  const std::size_t batch = size < 64 ? 256 : 16;
  job.run(divide_up(out.size(), batch), [&](std::size_t task, int) {
    const std::size_t first = task * batch, count = std::min(batch, out.size() - first);
    std::vector<Order> orders;
    for (std::size_t b = 0; b < count; ++b) orders.push_back(permutation(size, seed, first + b));
    if (floats) floats->correlate(orders, &out[first]);
    for (std::size_t b = 0; b < count; ++b) {
      if (floats && std::abs(out[first + b] - observed) > kFloatError) continue;
      out[first + b] = exact_correlation(x.data(), y.data(), orders[b], job);
    }
  });
  return observed;
}

}  // namespace stgs::distance
