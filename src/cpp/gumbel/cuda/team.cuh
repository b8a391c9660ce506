// The threads that share a row, and their reductions.
#pragma once

#include <cstdint>
#include <cstring>

#include "gumbel/cuda/plan.hpp"

namespace stgs::gumbel::cuda {

class Team {
 public:
  int size, rank;
  std::int64_t row;  // Can be past the last row, in the last block of teams smaller than a warp.

  STGS_DEVICE explicit Team(const Plan& plan) : size(plan.team), blocks_(plan.cluster) {
    // Both divisors are powers of two.
    if (size <= kWarp) {
      rank = threadIdx.x & (size - 1);
      row = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) >> (__ffs(size) - 1);
    } else {
      rank = block() * blockDim.x + threadIdx.x;
      row = blockIdx.x >> (__ffs(blocks_) - 1);
    }
    if (blocks_ > 1) cluster_announce();
  }

  // Every thread of the block must call this, and each gets its team's total. A kernel may use each
  // Combine once, since that type names the shared memory.
  template <class Value, class Combine>
  STGS_DEVICE Value reduce(Value value, Value neutral, Combine combine) {
    value = across_lanes(value, size < kWarp ? size : kWarp, combine);
    if (size <= kWarp) return value;

    auto& totals = shared<Totals<Value, Combine>>();
    if (threadIdx.x % kWarp == 0) totals.of_warp[threadIdx.x / kWarp] = value;
    __syncthreads();
    value = across_array(totals.of_warp, blockDim.x / kWarp, neutral, combine);
    if (blocks_ == 1) return value;

    // A block's shared memory exists only while it runs. So wait until all have started, and send
    // totals rather than fetch them: then none is touched after the barrier, when blocks may exit.
    if (!all_started_) cluster_wait();
    all_started_ = true;
    if (static_cast<int>(threadIdx.x) < blocks_) {
      *in_block(&totals.of_block[block()], threadIdx.x) = value;
    }
    cluster_arrive();
    cluster_wait();
    return across_array(totals.of_block, blocks_, neutral, combine);
  }

 private:
  template <class Value, class Combine>
  struct Totals {
    Value of_warp[kMaxThreads / kWarp], of_block[kMaxCluster];
  };

  STGS_DEVICE int block() const { return blockIdx.x & (blocks_ - 1); }

  // Within each aligned group of `lanes`, rounded up to a power of two.
  template <class Value, class Combine>
  static STGS_DEVICE Value across_lanes(Value value, int lanes, Combine combine) {
    constexpr int kWords = sizeof(Value) / 4;
#pragma unroll 1
    for (int distance = 1; distance < lanes; distance *= 2) {
      std::uint32_t words[kWords];
      memcpy(words, &value, sizeof value);
#pragma unroll
      for (int i = 0; i < kWords; ++i) words[i] = __shfl_xor_sync(0xffffffffu, words[i], distance);
      Value other;
      memcpy(&other, words, sizeof value);
      value = combine(value, other);
    }
    return value;
  }

  template <class Value, class Combine>
  static STGS_DEVICE Value across_array(const Value* values, int count, Value neutral,
                                        Combine combine) {
    const int index = threadIdx.x & ((1 << (32 - __clz(count - 1))) - 1);
    if (index < count) neutral = values[index];
    return across_lanes(neutral, count, combine);
  }

  int blocks_;
  bool all_started_ = false;
};

}  // namespace stgs::gumbel::cuda
