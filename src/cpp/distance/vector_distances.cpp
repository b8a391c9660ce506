#include <cmath>
#include <stdexcept>

#include "distance/distances.hpp"

namespace stgs::distance {
namespace {

// Unit vectors that point the same way are no further apart than this after rounding.
constexpr double kParallel = 1e-29;

double finish(VectorMetric metric, double sum) {
  if (metric == VectorMetric::euclidean) return std::sqrt(sum);
  if (metric == VectorMetric::half_squared) return sum < kParallel ? 0 : sum / 2;
  return sum;
}

struct Vectors {
  std::vector<double> values;
  std::size_t size, dimensions;
  VectorMetric metric;
  std::vector<Part> parts;

  const double* row(std::size_t i) const { return values.data() + i * dimensions; }

  double term(std::size_t dimension, double difference) const {
    if (metric != VectorMetric::sum_of_parts) return difference * difference;
    const Part& part = parts[dimension];
    const double gap = std::abs(difference);
    return part.weight * std::min({gap, part.period - gap, part.cap});
  }
};

class VectorReader final : public Reader {
 public:
  VectorReader(const Vectors& vectors, const Kernels& kernels)
      : vectors_(vectors), kernels_(kernels) {}

  void load(std::size_t first, std::size_t count) override {
    const std::size_t width = kernels_.words, dimensions = vectors_.dimensions;
    count_ = count;
    tile_ = SIZE_MAX;
    sums_.resize(kTileRows * kMaxStrip);
    panels_.assign(divide_up(count, width) * width * dimensions, 0);
    for (std::size_t c = 0; c < count; ++c) {
      double* column = panels_.data() + c / width * width * dimensions + c % width;
      for (std::size_t d = 0; d < dimensions; ++d) column[d * width] = vectors_.row(first + c)[d];
    }
  }

  void values(std::size_t row, std::size_t from, double* out) override {
    const double* sums = sums_of(row);
    for (std::size_t c = from; c < count_; ++c) out[c] = finish(vectors_.metric, sums[c]);
  }

  void codes(std::size_t row, std::size_t from, std::uint32_t* out) override {
    const double* sums = sums_of(row);
    for (std::size_t c = from; c < count_; ++c) out[c] = static_cast<std::int32_t>(sums[c]);
  }

  double between(std::size_t i, std::size_t j) override {
    double sum = 0;
    for (std::size_t d = 0; d < vectors_.dimensions; ++d) {
      sum += vectors_.term(d, vectors_.row(i)[d] - vectors_.row(j)[d]);
    }
    return finish(vectors_.metric, sum);
  }

 private:
  // Rows are asked for in order, so they are computed a tile at a time.
  const double* sums_of(std::size_t row) {
    if (row / kTileRows != tile_) {
      tile_ = row / kTileRows;
      const double* rows = vectors_.row(tile_ * kTileRows);
      if ((tile_ + 1) * kTileRows > vectors_.size) {
        last_rows_.assign(rows, vectors_.row(vectors_.size));
        last_rows_.resize(kTileRows * vectors_.dimensions);
        rows = last_rows_.data();
      }
      const bool by_parts = vectors_.metric == VectorMetric::sum_of_parts;
      kernels_.sum_differences(rows, panels_.data(), divide_up(count_, kernels_.words),
                               vectors_.dimensions, by_parts ? vectors_.parts.data() : nullptr,
                               sums_.data());
    }
    return sums_.data() + row % kTileRows * kMaxStrip;
  }

  const Vectors& vectors_;
  const Kernels& kernels_;
  std::size_t count_ = 0, tile_ = SIZE_MAX;
  Buffer<double> panels_, sums_, last_rows_;
};

class VectorDistances final : public Distances {
 public:
  explicit VectorDistances(Vectors vectors)
      : Distances(vectors.size), vectors_(std::move(vectors)) {
    cost_ = 1 + static_cast<double>(vectors_.dimensions) / 8;
    const double most = largest_whole_sum();
    if (!worth_listing(most + 1)) return;
    for (double sum = 0; sum <= most; ++sum) levels_.push_back(finish(vectors_.metric, sum));
  }

  std::unique_ptr<Reader> reader(Job& job) const override {
    return std::make_unique<VectorReader>(vectors_, job.kernels());
  }

 private:
  // Whole numbers give whole sums, which serve as codes. Infinity if the sums may be anything else.
  double largest_whole_sum() const {
    const auto whole = [](double value) { return value - std::floor(value) == 0; };
    const auto plain = [](const Part& part) {
      return part.weight == 1 && part.period == INFINITY && part.cap >= 0;
    };
    if (size_ == 0 || !std::ranges::all_of(vectors_.values, whole) ||
        !std::ranges::all_of(vectors_.parts, plain)) {
      return INFINITY;
    }
    double sum = 0;
    for (std::size_t d = 0; d < vectors_.dimensions; ++d) {
      double low = INFINITY, high = -INFINITY;
      for (std::size_t i = 0; i < size_; ++i) {
        low = std::min(low, vectors_.row(i)[d]);
        high = std::max(high, vectors_.row(i)[d]);
      }
      sum += vectors_.term(d, high - low);
    }
    return sum;
  }

  Vectors vectors_;
};

}  // namespace

std::shared_ptr<Distances> vector_distances(std::span<const double> values, std::size_t size,
                                            VectorMetric metric, std::vector<Part> parts) {
  const std::size_t dimensions = values.size() / std::max<std::size_t>(size, 1);
  if (size > 0 && parts.size() != (metric == VectorMetric::sum_of_parts ? dimensions : 0)) {
    throw std::invalid_argument("a sum of parts takes one part for each dimension");
  }
  return std::make_shared<VectorDistances>(
      Vectors{{values.begin(), values.end()}, size, dimensions, metric, std::move(parts)});
}

}  // namespace stgs::distance
