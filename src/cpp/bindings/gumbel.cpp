#include "bindings/gumbel_passes.hpp"
#include "bindings/support.hpp"
#include "gumbel/cpu/run.hpp"
#include "gumbel/philox.hpp"

namespace stgs::bindings {
namespace {

void run_gumbel(const gumbel::Job& job, int /*device*/, int threads) {
  Cancellation cancellation(raise_on_interrupt);
  gumbel::run_on_cpu(job, threads, cancellation);
}

py::tuple philox(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d,
                 std::uint64_t key) {
  std::uint32_t words[4] = {a, b, c, d};
  gumbel::philox<gumbel::OneCounter>(words, key);
  return py::make_tuple(words[0], words[1], words[2], words[3]);
}

}  // namespace

void bind_gumbel(py::module_ module) {
  bind_gumbel_passes(module, dlpack::kCpu, run_gumbel);
  module.def("philox", philox);
}

}  // namespace stgs::bindings
