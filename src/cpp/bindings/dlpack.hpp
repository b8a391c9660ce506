// Reads a tensor from its DLPack capsule, which gives every fact needed to check it, with no link
// to libtorch. The capsule keeps its ownership.
#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace stgs::bindings::dlpack {

inline constexpr std::int32_t kCpu = 1, kCuda = 2, kPinnedCpu = 3;

struct Device {
  std::int32_t type, index;
};

struct Type {
  std::uint8_t code, bits;
  std::uint16_t lanes;
  bool operator==(const Type&) const = default;
};
inline constexpr Type kInt64{0, 64, 1}, kFloat16{2, 16, 1}, kFloat32{2, 32, 1}, kFloat64{2, 64, 1},
    kBfloat16{4, 16, 1};

// The layout of DLTensor.
struct Tensor {
  void* base;
  Device device;
  std::int32_t ndim;
  Type type;
  const std::int64_t* shape;
  const std::int64_t* strides;  // null if contiguous
  std::uint64_t byte_offset;
};

struct Contiguous {
  void* data;
  Device device;
  Type type;
  std::int64_t size, width;  // in all, and along the last dimension
};

inline Contiguous read(pybind11::handle capsule, const char* name) {
  if (!PyCapsule_IsValid(capsule.ptr(), "dltensor")) {
    throw pybind11::type_error(std::string(name) + " must be a DLPack capsule");
  }
  const auto& tensor = *static_cast<Tensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  std::int64_t size = 1;
  bool contiguous = true;
  for (int axis = tensor.ndim - 1; axis >= 0; --axis) {
    contiguous &= !tensor.strides || tensor.shape[axis] == 1 || tensor.strides[axis] == size;
    contiguous &= !__builtin_mul_overflow(size, tensor.shape[axis], &size);
  }
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(tensor.base) + tensor.byte_offset;
  const bool aligned = tensor.type.bits >= 8 && address % (tensor.type.bits / 8) == 0;
  if (size != 0 && !(contiguous && aligned && tensor.base)) {
    throw std::invalid_argument(std::string(name) + " must be contiguous, aligned and in memory");
  }
  Device device = tensor.device;
  if (device.type == kCpu || device.type == kPinnedCpu) device = {kCpu, 0};
  return {reinterpret_cast<void*>(address), device, tensor.type, size,
          tensor.ndim ? tensor.shape[tensor.ndim - 1] : 1};
}

}  // namespace stgs::bindings::dlpack
