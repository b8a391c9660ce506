// Scratch memory, and the row lists that the kernels take.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include "common/memory.hpp"
#include "games/kernels.hpp"

namespace stgs::games {

// Uninitialised rows of floats, aligned so that no load straddles two cache lines.
class Buffer {
 public:
  Buffer(std::size_t rows, std::size_t width) : width_(width) {
    std::size_t bytes;
    if (__builtin_mul_overflow(rows, width * sizeof(float), &bytes) || bytes >> 48) {
      throw std::bad_alloc();
    }
    values_.reset(LineAllocator<float>().allocate(bytes / sizeof(float)));
  }

  float* operator[](std::size_t row) const { return values_.get() + row * width_; }

 private:
  struct Release {
    void operator()(float* values) const { LineAllocator<float>().deallocate(values, 0); }
  };
  std::unique_ptr<float, Release> values_;
  std::size_t width_;
};

class RowList {
 public:
  void add(float* output, const float* input) {
    outputs_.push_back(output);
    inputs_.push_back(input);
  }

  void clear() {
    outputs_.clear();
    inputs_.clear();
  }

  operator RowPairs() const { return {outputs_.data(), inputs_.data(), inputs_.size()}; }

 private:
  std::vector<float*> outputs_;
  std::vector<const float*> inputs_;
};

// Pairs output(item) with input(item), for each item.
template <class Items, class Output, class Input>
RowList pair_rows(const Items& items, const Output& output, const Input& input) {
  RowList rows;
  for (const auto item : items) rows.add(output(item), input(item));
  return rows;
}

}  // namespace stgs::games
