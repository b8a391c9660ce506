// What every binding file needs: checked arrays in, NumPy arrays out, and Ctrl-C.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "common/cancellation.hpp"
#include "common/sequences.hpp"

namespace stgs::bindings {

namespace py = pybind11;

// Contiguous, and converted only where no value can change.
template <class T>
using Array = py::array_t<T, py::array::c_style>;

// Checks the whole of its input, so that native code can index without checks.
inline Sequences as_sequences(const Array<std::int32_t>& symbols,
                              const Array<std::int64_t>& offsets, std::int32_t alphabet_size) {
  const std::int64_t* first = offsets.data();
  const std::int64_t* last = first + offsets.size();
  if (first == last || *first != 0 || last[-1] != symbols.size() || !std::is_sorted(first, last)) {
    throw std::invalid_argument("offsets must rise from 0 to the number of symbols");
  }
  const auto outside = [&](std::int32_t symbol) { return symbol < 0 || symbol >= alphabet_size; };
  if (alphabet_size < 0 || std::any_of(symbols.data(), symbols.data() + symbols.size(), outside)) {
    throw std::invalid_argument("symbols must lie in [0, alphabet_size)");
  }
  return {symbols.data(), first, static_cast<std::size_t>(offsets.size() - 1), alphabet_size};
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

// A poll for Cancellation, to be called with the GIL released.
inline void raise_on_interrupt() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace stgs::bindings
