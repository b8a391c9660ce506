#include <ranges>

#include "bindings/games_support.hpp"
#include "games/weight_gradient.hpp"

namespace stgs::games {
namespace {

using namespace bindings;
using std::size_t;

// A row of the result for each row of `left`, through one of the two kernels that take row pairs.
Floats multiply(void (*kernel)(RowPairs, Matrix<const float>), const Floats& left, size_t depth,
                Matrix<const float> right, size_t columns) {
  constexpr size_t kRowsAtOnce = 32;  // They stay in cache while `right` passes.
  const size_t rows = extent(left, 0);
  const float* inputs = shaped(left, {rows, depth}, "left");
  Floats result = empty({rows, columns});
  float* outputs = result.mutable_data();
  std::fill_n(outputs, rows * columns, 0.0f);
  for (size_t first = 0; first < rows; first += kRowsAtOnce) {
    const auto block = std::views::iota(first, std::min(first + kRowsAtOnce, rows));
    const auto output = [&](size_t row) { return outputs + row * columns; };
    const auto input = [&](size_t row) { return inputs + row * depth; };
    kernel(pair_rows(block, output, input), right);
  }
  return result;
}

Floats product(const Floats& left, const Floats& right) {
  const Matrix<const float> matrix = as_matrix(right);
  return multiply(STGS_DISPATCH(add_rows_times_matrix), left, matrix.rows, matrix, matrix.columns);
}

Floats dot_products(const Floats& left, const Floats& right) {
  const Matrix<const float> matrix = as_matrix(right);
  return multiply(STGS_DISPATCH(add_matrix_times_rows), left, matrix.columns, matrix, matrix.rows);
}

Floats transposed_product(const Floats& left, const Floats& right, int threads) {
  const Matrix<const float> matrix = as_matrix(right);
  const size_t rows = extent(left, 1);
  const float* factors = shaped(left, {matrix.rows, rows}, "left");
  Floats result = empty({rows, matrix.columns});
  float* out = result.mutable_data();
  without_gil([&] { weight_gradient(factors, rows, matrix, out, threads); });
  return result;
}

}  // namespace
}  // namespace stgs::games

void stgs::bindings::bind_game_products(py::module_& module) {
  module.def("product", &games::product);
  module.def("dot_products", &games::dot_products);
  module.def("weight_gradient", &games::transposed_product);
}
