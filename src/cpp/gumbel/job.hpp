// One pass of the operator over contiguous rows, as both the CPU and the CUDA kernels receive it.
#pragma once

#include <cstdint>

namespace stgs::gumbel {

enum class Dtype { float16, bfloat16, float32, float64 };
enum class Pass { hard, soft, backward };

// Columns are counted in 32 bits, with room to step past the end of a row.
inline constexpr std::int64_t kMaxWidth = std::int64_t{1} << 30;

// "Wide" arrays are double when `dtype` is float64, and float otherwise.
struct Job {
  Pass pass = Pass::soft;
  Dtype dtype = Dtype::float32;
  std::int64_t rows = 0;
  std::int32_t width = 0;
  const void* logits = nullptr;
  const void* grad = nullptr;  // of the sample; backward only
  void* out = nullptr;         // the sample, or the gradient of the logits
  void* grad_tau = nullptr;    // wide, one for each row; backward only, and optional

  double tau = 1;
  const void* taus = nullptr;   // wide; replaces `tau`
  std::int32_t tau_stride = 0;  // 0 if the rows share one, else 1

  std::uint64_t key = 0;
  const std::uint64_t* key_address = nullptr;  // replaces `key`
  const void* noise = nullptr;                 // wide; replaces Philox
};

}  // namespace stgs::gumbel
