// The seam between the thread loop and the kernel, which is compiled once per instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/instruction_set.hpp"
#include "gumbel/job.hpp"

namespace stgs::gumbel {

// One thread's working memory: three arrays of `length` wide numbers.
struct Scratch {
  // Rows are read in whole vectors, so each array runs this far past its rows.
  static constexpr int kPadding = 16;

  void* memory;
  std::size_t length;
};

// Rows [first, first + count), which must fit in the scratch arrays.
STGS_DECLARE_PER_ISA(void run_rows(const Job& job, std::int64_t first, int count, Scratch scratch);)

}  // namespace stgs::gumbel
