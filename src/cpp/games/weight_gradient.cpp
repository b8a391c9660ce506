#include "games/weight_gradient.hpp"

#include <algorithm>
#include <vector>

#include "common/parallel.hpp"
#include "games/buffer.hpp"

namespace stgs::games {

using std::size_t;

void weight_gradient(const float* d_outputs, size_t outputs, Matrix<const float> inputs,
                     float* gradient, int threads) {
  constexpr size_t kStrip = 48;  // rows of the gradient in a task
  constexpr size_t kProductsWorthThreads = 1 << 23;
  const size_t tokens = inputs.rows, width = inputs.columns;
  if (tokens * width * outputs < kProductsWorthThreads) threads = 1;
  std::vector<const float*> right(tokens);
  for (size_t i = 0; i < tokens; ++i) right[i] = inputs.values + i * width;
  Cancellation cancellation;
  parallel_for(divide_up(outputs, kStrip), threads, cancellation, [&](size_t task, int) {
    const size_t first = task * kStrip, rows = std::min(kStrip, outputs - first);
    // A copy, because rows that are 4 KB apart all compete for one set of the cache.
    const Buffer strip(tokens, kStrip);
    std::vector<const float*> left(tokens);
    for (size_t i = 0; i < tokens; ++i) {
      std::copy_n(d_outputs + i * outputs + first, rows, strip[i]);
      left[i] = strip[i];
    }
    const auto kernel = STGS_DISPATCH(sum_outer_products);
    kernel({gradient + first * width, rows, width}, left.data(), right.data(), tokens);
  });
}

}  // namespace stgs::games
