// The `forward` and `backward` functions that the CPU and CUDA modules both have.
#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "bindings/dlpack.hpp"
#include "gumbel/job.hpp"

namespace stgs::bindings {

namespace py = pybind11;

// Checks every tensor against the logits, so that the kernels can index without checks.
class CheckedJob {
 public:
  gumbel::Job job;

  CheckedJob(std::int32_t device_type, py::handle logits, py::handle tau, py::handle source,
             py::handle out)
      : logits_(dlpack::read(logits, "logits")) {
    if (logits_.device.type != device_type) {
      throw std::invalid_argument("logits are on the wrong kind of device");
    }
    if (logits_.width > gumbel::kMaxWidth) throw std::invalid_argument("logits are too wide");
    job.dtype = dtype();
    job.width = static_cast<std::int32_t>(logits_.width);
    job.rows = logits_.size ? logits_.size / logits_.width : 0;
    job.logits = logits_.data;
    job.out = like_logits(out, "out");
    set_tau(tau);
    set_source(source);
  }

  int device() const { return logits_.device.index; }

  void* like_logits(py::handle capsule, const char* name) const {
    return expect(dlpack::read(capsule, name), name, logits_.type, logits_.size);
  }

  void* one_per_row(py::handle capsule, const char* name) const {
    return expect(dlpack::read(capsule, name), name, wide_type(), job.rows);
  }

 private:
  gumbel::Dtype dtype() const {
    if (logits_.type == dlpack::kFloat32) return gumbel::Dtype::float32;
    if (logits_.type == dlpack::kBfloat16) return gumbel::Dtype::bfloat16;
    if (logits_.type == dlpack::kFloat16) return gumbel::Dtype::float16;
    if (logits_.type == dlpack::kFloat64) return gumbel::Dtype::float64;
    throw std::invalid_argument("logits must be float16, bfloat16, float32 or float64");
  }

  dlpack::Type wide_type() const {
    return job.dtype == gumbel::Dtype::float64 ? dlpack::kFloat64 : dlpack::kFloat32;
  }

  void set_tau(py::handle tau) {
    if (PyFloat_Check(tau.ptr())) {
      job.tau = PyFloat_AS_DOUBLE(tau.ptr());
      if (!(job.tau > 0)) throw std::invalid_argument("tau must be positive");
      return;
    }
    const dlpack::Contiguous taus = dlpack::read(tau, "tau");
    job.tau_stride = taus.size != 1;
    job.taus = expect(taus, "tau", wide_type(), job.tau_stride ? job.rows : 1);
  }

  void set_source(py::handle source) {
    if (PyLong_Check(source.ptr())) {
      job.key = PyLong_AsUnsignedLongLongMask(source.ptr());
    } else if (const auto tensor = dlpack::read(source, "noise"); tensor.type == dlpack::kInt64) {
      job.key_address = static_cast<std::uint64_t*>(expect(tensor, "key", dlpack::kInt64, 1));
    } else {
      job.noise = expect(tensor, "noise", wide_type(), logits_.size);
    }
  }

  void* expect(const dlpack::Contiguous& tensor, const char* name, dlpack::Type type,
               std::int64_t size) const {
    const char* fault = nullptr;
    if (tensor.size != size && job.rows > 0) fault = " has the wrong size for these logits";
    if (tensor.type != type) fault = " has the wrong dtype for these logits";
    if (tensor.device.type != logits_.device.type || tensor.device.index != device()) {
      fault = " is not on the device of the logits";
    }
    if (fault) throw std::invalid_argument(std::string(name) + fault);
    return tensor.data;
  }

  dlpack::Contiguous logits_;
};

// `run(job, device, where)` does the work; `where` is a thread count or a CUDA stream.
template <class Where>
void bind_gumbel_passes(py::module_& module, std::int32_t device_type,
                        void (*run)(const gumbel::Job&, int, Where)) {
  const auto run_unlocked = [run](const CheckedJob& checked, Where where) {
    const py::gil_scoped_release released;
    run(checked.job, checked.device(), where);
  };
  module.def("forward", [=](py::handle logits, py::handle tau, py::handle source, py::handle out,
                            bool hard, Where where) {
    CheckedJob checked(device_type, logits, tau, source, out);
    checked.job.pass = hard ? gumbel::Pass::hard : gumbel::Pass::soft;
    run_unlocked(checked, where);
  });
  module.def("backward", [=](py::handle logits, py::handle tau, py::handle source, py::handle out,
                             py::handle grad, py::object grad_tau, Where where) {
    CheckedJob checked(device_type, logits, tau, source, out);
    checked.job.pass = gumbel::Pass::backward;
    checked.job.grad = checked.like_logits(grad, "grad");
    if (!grad_tau.is_none()) checked.job.grad_tau = checked.one_per_row(grad_tau, "grad_tau");
    run_unlocked(checked, where);
  });
}

}  // namespace stgs::bindings
