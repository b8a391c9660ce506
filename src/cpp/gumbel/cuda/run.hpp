#pragma once

#include <cstdint>

#include "gumbel/job.hpp"

namespace stgs::gumbel {

// Queues one kernel on `stream` and does not wait. Throws std::runtime_error if CUDA refuses.
void run_on_cuda(const Job& job, int device, std::uintptr_t stream);

}  // namespace stgs::gumbel
