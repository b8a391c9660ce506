// NumPy arrays in and out, in the one layout that native code reads.
#pragma once

#include <pybind11/numpy.h>

#include <span>
#include <vector>

namespace stgs::bindings {

namespace py = pybind11;

inline constexpr int kPlainLayout =
    int{py::array::c_style} | py::detail::npy_api::NPY_ARRAY_ALIGNED_;

// Contiguous and aligned. Any other argument is copied, if no value would change. One that is
// written to or borrowed must be marked noconvert(), and is then refused instead.
template <class T>
using Array = py::array_t<T, kPlainLayout>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

}  // namespace stgs::bindings

// pybind11's own caster copies a misaligned array despite noconvert(), and turns the MemoryError of
// a failed copy into a TypeError.
template <class T>
struct pybind11::detail::pyobject_caster<stgs::bindings::Array<T>> {
  using Array = stgs::bindings::Array<T>;
  PYBIND11_TYPE_CASTER(Array, handle_type_name<Array>::name);

  bool load(handle source, bool convert) {
    if (!convert &&
        !(Array::check_(source) && check_flags(source.ptr(), stgs::bindings::kPlainLayout))) {
      return false;
    }
    value = Array(reinterpret_borrow<object>(source));
    return true;
  }

  static handle cast(const handle& array, return_value_policy, handle) { return array.inc_ref(); }
};
