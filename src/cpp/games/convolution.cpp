#include "games/convolution.hpp"

#include <algorithm>
#include <vector>

#include "games/buffer.hpp"
#include "games/patches.hpp"

namespace stgs::games {
namespace {

using std::size_t;

// The inputs that one tap meets, each with a row for its product, or for that product's gradient.
class TapProducts {
 public:
  explicit TapProducts(const Convolution& convolution)
      : convolution_(convolution),
        products_(convolution.inputs.rows, convolution.output_width),
        product_of_(convolution.inputs.rows) {}

  // Zeroes the products, and calls visit(patch, its product) for each patch that is not padding.
  template <class Visit>
  void gather(size_t tap, const Visit& visit) {
    for (const size_t input : inputs_) product_of_[input] = nullptr;
    inputs_.clear();
    for (size_t patch = 0; patch < convolution_.patch_count; ++patch) {
      const std::int32_t input = convolution_.patches[patch * kTaps + tap];
      if (input < 0) continue;
      if (product_of_[input] == nullptr) {
        product_of_[input] = products_[inputs_.size()];
        inputs_.push_back(input);
      }
      visit(patch, product_of_[input]);
    }
    std::fill_n(products_[0], inputs_.size() * convolution_.output_width, 0.0f);
  }

  const std::vector<size_t>& inputs() const { return inputs_; }
  float* product(size_t input) const { return product_of_[input]; }

 private:
  const Convolution& convolution_;
  Buffer products_;
  std::vector<float*> product_of_;
  std::vector<size_t> inputs_;
};

}  // namespace

void convolve(const Convolution& convolution, const float* weights, float* outputs) {
  const size_t in = convolution.inputs.columns, out = convolution.output_width;
  std::fill_n(outputs, convolution.patch_count * out, 0.0f);
  TapProducts taps(convolution);
  RowList sums;
  for (size_t tap = 0; tap < kTaps; ++tap) {
    sums.clear();
    taps.gather(tap, [&](size_t patch, float* term) { sums.add(outputs + patch * out, term); });
    const RowList products = pair_rows(
        taps.inputs(), [&](size_t input) { return taps.product(input); },
        [&](size_t input) { return convolution.inputs.values + input * in; });
    STGS_DISPATCH(add_rows_times_matrix)(products, {weights + tap * in * out, in, out});
    STGS_DISPATCH(add_rows)(sums, out);
  }
}

void convolve_backward(const Convolution& convolution, const float* transposed_weights,
                       const float* d_outputs, float* d_inputs, float* d_weights) {
  const size_t in = convolution.inputs.columns, out = convolution.output_width;
  std::fill_n(d_inputs, convolution.inputs.rows * in, 0.0f);
  TapProducts taps(convolution);
  RowList sums;
  std::vector<const float*> inputs;
  for (size_t tap = 0; tap < kTaps; ++tap) {
    sums.clear();
    taps.gather(tap, [&](size_t patch, float* term) { sums.add(term, d_outputs + patch * out); });
    STGS_DISPATCH(add_rows)(sums, out);
    const RowList list = pair_rows(
        taps.inputs(), [&](size_t input) { return d_inputs + input * in; },
        [&](size_t input) { return taps.product(input); });
    const RowPairs pairs = list;
    const size_t offset = tap * out * in;
    STGS_DISPATCH(add_rows_times_matrix)(pairs, {transposed_weights + offset, out, in});
    inputs.clear();
    for (const size_t i : taps.inputs()) inputs.push_back(convolution.inputs.values + i * in);
    STGS_DISPATCH(sum_outer_products)
    ({d_weights + offset, out, in}, pairs.inputs, inputs.data(), pairs.count);
  }
}

}  // namespace stgs::games
