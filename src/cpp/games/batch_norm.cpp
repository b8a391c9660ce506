#include "games/kernels.hpp"
#include "games/vector.hpp"

namespace stgs::games::STGS_ISA {
namespace {

using std::size_t;

// The sum of term(row), in blocks so that many small terms are not lost against a large total.
template <class Term>
inline Floats sum_rows(size_t rows, const Term& term) {
  constexpr size_t kBlock = 64;
  Floats total = {};
  for (size_t first = 0; first < rows; first += kBlock) {
    Floats part = {};
    for (size_t row = first; row < first + kBlock && row < rows; ++row) part += term(row);
    total += part;
  }
  return total;
}

float total_count(const BatchNorm& norm) {
  double total = 0;
  for (size_t row = 0; row < norm.inputs.rows; ++row) total += norm.counts[row];
  return static_cast<float>(total);
}

inline Floats inverse_deviation(Floats variance, float epsilon) {
  for (size_t i = 0; i < kLanes; ++i) variance[i] = 1.0f / __builtin_sqrtf(variance[i] + epsilon);
  return variance;
}

}  // namespace

void batch_norm_forward(BatchNorm norm, RunningStatistics running, float* mean, float* variance,
                        float* outputs) {
  const size_t rows = norm.inputs.rows, width = norm.inputs.columns;
  const float total = total_count(norm);
  for (size_t k = 0; k < width; k += kLanes) {
    const auto input = [&](size_t row) { return load(norm.inputs.values + row * width + k); };
    const Floats centre =
        sum_rows(rows, [&](size_t row) { return norm.counts[row] * input(row); }) / total;
    const Floats squares = sum_rows(rows, [&](size_t row) {
      const Floats offset = input(row) - centre;
      return norm.counts[row] * offset * offset;
    });
    store(mean + k, centre);
    store(variance + k, squares / total);
    add_to(running.mean + k, running.momentum * (centre - load(running.mean + k)));
    const Floats unbiased = squares / (total - 1);
    add_to(running.variance + k, running.momentum * (unbiased - load(running.variance + k)));
    const Floats gain = load(norm.scale + k) * inverse_deviation(squares / total, norm.epsilon);
    const Floats shift = load(norm.shift + k);
    for (size_t row = 0; row < rows; ++row) {
      const Floats output = (input(row) - centre) * gain + shift;
      store(outputs + row * width + k, output > 0 ? output : output * norm.negative_slope);
    }
  }
}

// A row's d_output is already the sum over its copies, so only the statistics' share is weighted.
void batch_norm_backward(BatchNorm norm, const float* mean, const float* variance,
                         const float* outputs, const float* d_outputs, float* d_inputs,
                         float* d_scale, float* d_shift) {
  const size_t rows = norm.inputs.rows, width = norm.inputs.columns;
  const float total = total_count(norm);
  for (size_t k = 0; k < width; k += kLanes) {
    const Floats centre = load(mean + k);
    const Floats inverse = inverse_deviation(load(variance + k), norm.epsilon);
    const auto standard = [&](size_t row) {
      return (load(norm.inputs.values + row * width + k) - centre) * inverse;
    };
    const Floats plain = sum_rows(rows, [&](size_t row) {
      const size_t at = row * width + k;
      const Floats upstream = load(d_outputs + at);
      const Floats gradient = load(outputs + at) > 0 ? upstream : upstream * norm.negative_slope;
      store(d_inputs + at, gradient);
      return gradient;
    });
    const Floats scaled = sum_rows(
        rows, [&](size_t row) { return load(d_inputs + row * width + k) * standard(row); });
    store(d_shift + k, plain);
    store(d_scale + k, scaled);
    const Floats gain = load(norm.scale + k) * inverse;
    const Floats mean_plain = plain / total, mean_scaled = scaled / total;
    for (size_t row = 0; row < rows; ++row) {
      float* gradient = d_inputs + row * width + k;
      const Floats shared = mean_plain + standard(row) * mean_scaled;
      store(gradient, gain * (load(gradient) - norm.counts[row] * shared));
    }
  }
}

}  // namespace stgs::games::STGS_ISA
