#include "games/kernels.hpp"
#include "games/vector.hpp"

namespace stgs::games::STGS_ISA {
namespace {

// exp(x) - 1, accurate near zero too. NaN stays NaN, so that a diverged run is noticed.
inline Floats exp_minus_one(Floats x) {
  constexpr float kLimit = 60.0f;              // sigmoid and tanh are flat long before this
  constexpr float kRounder = 0x1.8p23f + 127;  // leaves the biased exponent in the low bits
  x = x > kLimit ? Floats{} + kLimit : x;
  x = x < -kLimit ? Floats{} - kLimit : x;
  const Floats shifted = x * 1.44269504f + kRounder;
  const Floats octaves = shifted - kRounder;
  const Floats r = x - octaves * 0.693359375f + octaves * 2.12194440e-4f;  // ln 2 in two parts
  Floats series = r * (1.0f / 5040) + 1.0f / 720;
  series = (((series * r + 1.0f / 120) * r + 1.0f / 24) * r + 1.0f / 6) * r + 0.5f;
  const Floats power = reinterpret_cast<Floats>((reinterpret_cast<Integers>(shifted) & 255) << 23);
  return power * (series * r * r + r) + (power - 1.0f);
}

inline Floats sigmoid(Floats x) { return 1.0f / (exp_minus_one(-x) + 2.0f); }

inline Floats tanh(Floats x) {
  const Floats grown = exp_minus_one(x + x);
  return grown / (grown + 2.0f);
}

}  // namespace

void cell_forward(Cell cell) {
  const std::size_t width = cell.width;
  for (std::size_t k = 0; k < width; k += kLanes) {
    float* gates = cell.gates + k;
    const Floats input = sigmoid(load(gates)), forget = sigmoid(load(gates + width));
    const Floats candidate = tanh(load(gates + 2 * width));
    const Floats output = sigmoid(load(gates + 3 * width));
    const Floats memory = forget * load(cell.previous_memory + k) + input * candidate;
    store(gates, input);
    store(gates + width, forget);
    store(gates + 2 * width, candidate);
    store(gates + 3 * width, output);
    store(cell.memory + k, memory);
    store(cell.hidden + k, output * tanh(memory));
  }
}

void cell_backward(Cell cell, const float* d_hidden, float* d_memory, float* d_gates) {
  const std::size_t width = cell.width;
  for (std::size_t k = 0; k < width; k += kLanes) {
    const float* gates = cell.gates + k;
    const Floats input = load(gates), forget = load(gates + width);
    const Floats candidate = load(gates + 2 * width), output = load(gates + 3 * width);
    const Floats squashed = tanh(load(cell.memory + k));
    const Floats dh = load(d_hidden + k);
    const Floats dc = load(d_memory + k) + dh * output * (1.0f - squashed * squashed);
    store(d_gates + k, dc * candidate * input * (1.0f - input));
    store(d_gates + width + k, dc * load(cell.previous_memory + k) * forget * (1.0f - forget));
    store(d_gates + 2 * width + k, dc * input * (1.0f - candidate * candidate));
    store(d_gates + 3 * width + k, dh * squashed * output * (1.0f - output));
    store(d_memory + k, dc * forget);
  }
}

}  // namespace stgs::games::STGS_ISA
