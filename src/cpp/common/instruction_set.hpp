// Which copy of the SIMD kernels runs. See cmake/InstructionSets.cmake.
#pragma once

#include <string>
#include <vector>

namespace stgs {

enum class InstructionSet { baseline, avx2, avx512 };

InstructionSet instruction_set();
std::string instruction_set_name();

// What this processor can run, slowest first.
std::vector<std::string> supported_instruction_sets();

// For tests and benchmarks. Throws std::invalid_argument if the processor lacks it.
void force_instruction_set(const std::string& name);

}  // namespace stgs

// STGS_DECLARE_PER_ISA(int f();) declares f in each instruction set's namespace, and
// STGS_DISPATCH(f) names the copy in use.
#if defined(__x86_64__)
#define STGS_DECLARE_PER_ISA(...) \
  namespace baseline {            \
  __VA_ARGS__                     \
  }                               \
  namespace avx2 {                \
  __VA_ARGS__                     \
  }                               \
  namespace avx512 {              \
  __VA_ARGS__                     \
  }
#define STGS_DISPATCH(name)                                                   \
  (::stgs::instruction_set() == ::stgs::InstructionSet::avx512 ? avx512::name \
   : ::stgs::instruction_set() == ::stgs::InstructionSet::avx2 ? avx2::name   \
                                                               : baseline::name)
#else
#define STGS_DECLARE_PER_ISA(...) \
  namespace baseline {            \
  __VA_ARGS__                     \
  }
#define STGS_DISPATCH(name) (baseline::name)
#endif
