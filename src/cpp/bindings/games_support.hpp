// Shape checks for the games' bindings, so that the layers can index without any.
#pragma once

#include <initializer_list>
#include <string>

#include "bindings/support.hpp"
#include "games/buffer.hpp"

namespace stgs::bindings {

using Floats = Array<float>;
using Shape = std::initializer_list<std::size_t>;

template <class T>
const T* shaped(const Array<T>& array, Shape shape, const char* name) {
  const py::ssize_t* actual = array.shape();
  const auto same = [](std::size_t a, py::ssize_t b) { return a == static_cast<std::size_t>(b); };
  if (!std::equal(shape.begin(), shape.end(), actual, actual + array.ndim(), same)) {
    throw std::invalid_argument(std::string(name) + " has the wrong shape");
  }
  return array.data();
}

inline std::size_t extent(const py::array& array, int axis) {
  require(axis < array.ndim(), "an array has too few dimensions");
  return static_cast<std::size_t>(array.shape(axis));
}

inline std::size_t layer_width(const py::array& array, int axis) {
  const std::size_t width = extent(array, axis);
  require(width > 0 && width % games::kWidthUnit == 0, "a layer's width must be a multiple of 32");
  return width;
}

inline games::Matrix<const float> as_matrix(const Floats& rows) {
  const std::size_t count = extent(rows, 0), width = layer_width(rows, 1);
  return {shaped(rows, {count, width}, "rows"), count, width};
}

// Aligned to a cache line, which NumPy's own arrays are not.
inline Floats empty(Shape shape) {
  std::size_t size = 1;
  for (const std::size_t length : shape) {
    if (__builtin_mul_overflow(size, length, &size) || length >> 48) throw std::bad_alloc();
  }
  auto buffer = std::make_unique<games::Buffer>(size, 1);
  const py::capsule owner(buffer.get(), [](void* b) { delete static_cast<games::Buffer*>(b); });
  return Floats(std::vector<py::ssize_t>(shape.begin(), shape.end()), (*buffer.release())[0],
                owner);
}

void bind_game_encoders(py::module_& module);
void bind_game_products(py::module_& module);
void bind_game_agents(py::module_& module);

}  // namespace stgs::bindings
