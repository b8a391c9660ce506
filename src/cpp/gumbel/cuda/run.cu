#include "gumbel/cuda/run.hpp"

#ifdef __CUDACC__
#include "gumbel/cuda/hardware.cuh"
#endif
#include "gumbel/cuda/kernels.cuh"

namespace stgs::gumbel {
namespace cuda {

using Kernel = void (*)(Job, Plan);

template <class Pack, int kDepth>
Kernel kernel_for(Pass pass) {
  if (pass == Pass::hard) return hard_kernel<Pack, kDepth>;
  if (pass == Pass::soft) return softmax_kernel<Pack, kDepth, false>;
  return softmax_kernel<Pack, kDepth, true>;
}

template <class Pack>
Kernel kernel_for(Pass pass, bool deep) {
  if constexpr (Pack::kHasDeepKernels) {
    if (deep) return kernel_for<Pack, kDeepElements / Pack::kSize>(pass);
  }
  return kernel_for<Pack, 1>(pass);
}

Kernel kernel_for(Dtype dtype, Pass pass, bool deep) {
  if (dtype == Dtype::float16) return kernel_for<HalfPack<Dtype::float16>>(pass, deep);
  if (dtype == Dtype::bfloat16) return kernel_for<HalfPack<Dtype::bfloat16>>(pass, deep);
  if (dtype == Dtype::float32) return kernel_for<NativePack<float>>(pass, deep);
  return kernel_for<NativePack<double>>(pass, deep);
}

}  // namespace cuda

void run_on_cuda(const Job& job, int device, std::uintptr_t stream) {
  if (job.rows == 0 || job.width == 0) return;
  const cuda::CurrentDevice current(device);
  const cuda::Plan plan = cuda::make_plan(job, current.describe());
  cuda::launch(cuda::kernel_for(job.dtype, job.pass, plan.deep), job, plan, stream);
}

#ifdef __CUDACC__
std::vector<int> cuda_architectures() { return {__CUDA_ARCH_LIST__}; }
#endif

}  // namespace stgs::gumbel
