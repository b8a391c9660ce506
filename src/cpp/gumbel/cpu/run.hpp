#pragma once

#include "common/cancellation.hpp"
#include "gumbel/job.hpp"

namespace stgs::gumbel {

// On the calling thread. Rows of up to 1,024 elements allocate nothing, so this suits inner loops.
void run_on_cpu(const Job& job);

// The same result, on at most `threads` threads.
void run_on_cpu(const Job& job, int threads, Cancellation& cancellation);

}  // namespace stgs::gumbel
