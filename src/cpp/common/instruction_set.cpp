#include "common/instruction_set.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>

namespace stgs {
namespace {

std::atomic<InstructionSet>& active() {
  static std::atomic<InstructionSet> value{
      static_cast<InstructionSet>(supported_instruction_sets().size() - 1)};
  return value;
}

}  // namespace

std::vector<std::string> supported_instruction_sets() {
#if defined(__x86_64__)
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))) {
    return {"sse2"};
  }
  if (!(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))) {
    return {"sse2", "avx2"};
  }
  return {"sse2", "avx2", "avx512"};
#elif defined(__aarch64__)
  return {"neon"};
#else
  return {"generic"};
#endif
}

InstructionSet instruction_set() { return active().load(std::memory_order_relaxed); }

std::string instruction_set_name() {
  return supported_instruction_sets()[static_cast<std::size_t>(instruction_set())];
}

void force_instruction_set(const std::string& name) {
  const std::vector<std::string> names = supported_instruction_sets();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw std::invalid_argument("this processor cannot run " + name);
  active().store(static_cast<InstructionSet>(found - names.begin()));
}

}  // namespace stgs
