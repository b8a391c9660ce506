// Shape checks for the games' bindings, so that the layers can index without any.
#pragma once

#include <initializer_list>
#include <string>

#include "bindings/support.hpp"
#include "games/kernels.hpp"

namespace stgs::bindings {

using Floats = Array<float>;
using Shape = std::initializer_list<std::size_t>;

inline void require(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument(message);
}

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
  if (axis >= array.ndim()) throw std::invalid_argument("an array has too few dimensions");
  return static_cast<std::size_t>(array.shape(axis));
}

inline std::size_t layer_width(const py::array& array, int axis) {
  const std::size_t width = extent(array, axis);
  if (width == 0 || width % games::kWidthUnit != 0) {
    throw std::invalid_argument("a layer's width must be a multiple of 32");
  }
  return width;
}

template <class T = float>
Array<T> empty(Shape shape) {
  return Array<T>(std::vector<py::ssize_t>(shape.begin(), shape.end()));
}

// Runs native work without the GIL. Take every pointer first.
template <class Work>
auto released(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

void bind_game_encoders(py::module_& module);
void bind_game_agents(py::module_& module);

}  // namespace stgs::bindings
