#include <pybind11/stl.h>

#include "bindings/gumbel_passes.hpp"
#include "gumbel/cuda/run.hpp"

PYBIND11_MODULE(_cuda, module) {
  using namespace stgs;
  bindings::bind_gumbel_passes(module, bindings::dlpack::kCuda, gumbel::run_on_cuda);
  module.def("architectures", gumbel::cuda_architectures);
}
