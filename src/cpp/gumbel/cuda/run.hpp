#pragma once

#include <cstdint>
#include <vector>

#include "gumbel/job.hpp"

namespace stgs::gumbel {

// Queues one kernel on `stream` and does not wait. Throws std::runtime_error if CUDA refuses.
void run_on_cuda(const Job& job, int device, std::uintptr_t stream);

// The compute capabilities that the kernels were compiled for, in rising order: 750 is sm_75.
std::vector<int> cuda_architectures();

}  // namespace stgs::gumbel
