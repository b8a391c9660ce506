// A few rows at a time, in cache. Noise and conversions run over them as one flat array, so narrow
// rows still fill the vectors; only the reductions go row by row.
#include "gumbel/cpu/kernel.hpp"

#include "gumbel/cpu/formats.hpp"
#include "gumbel/cpu/noise.hpp"

namespace stgs::gumbel::STGS_ISA {
namespace {

// Writes may spill into the next row of `out`, which is computed later.
template <class Real>
struct Row {
  using Math = VectorMath<Real>;
  using Value = typename Math::Value;
  static constexpr int kLanes = Math::kLanes;
  static constexpr Real kInfinity = Limits<Real>::kInfinity;

  const Real* scores;
  const Real* grads;
  Real* out;
  int width;
  Real tau;

  void hard() const {
    const Real top = top_score();
    const Real rest = has_sample(top, tau) ? 0 : Limits<Real>::kNan;
    auto first = typename Math::Integers{} + width;
    each_score(0, width, [&](int i, Value score) {
      first = kSmaller(first, score == top ? Math::lanes() + i : first);
      store(out + i, Value{} + rest);
    });
    if (rest == 0) out[fold(first, kSmaller)] = 1;
  }

  void soft() const {
    const Real share = 1 / weigh<Pass::soft>().weight;
    for (int i = 0; i < width; i += kLanes) store(out + i, load<Value>(out + i) * share);
  }

  // Returns the gradient of tau.
  Real backward() const {
    const auto gradient = RowGradient<Real>::from(weigh<Pass::backward>(), inverse_of(tau));
    for (int i = 0; i < width; i += kLanes) {
      const auto weight = load<Value>(out + i);
      store(out + i, gradient.of_logit(weight, grad_if_weighted(load<Value>(grads + i), weight)));
    }
    return gradient.of_tau;
  }

  // Lanes past `end` read as -inf.
  template <class Use>
  STGS_HOST_DEVICE void each_score(int begin, int end, Use use) const {
    int i = begin;
    for (; i + kLanes <= end; i += kLanes) use(i, load<Value>(scores + i));
    if (i < end) use(i, Math::lanes() < end - i ? load<Value>(scores + i) : -kInfinity);
  }

  Real top_score() const {
    Value top = Value{} - kInfinity;
    each_score(0, width, [&](int, Value score) { top = kLarger(top, comparable<Real>(score)); });
    return fold(top, kLarger);
  }

  // Leaves the weights in `out`. Blocks are added up in double, or a wide row's many small weights
  // would be lost against its largest.
  template <Pass kPass>
  Sums<Real> weigh() const {
    constexpr int kBlock = 32 * kLanes;
    const Real top = top_score();
    const Real inverse_tau = inverse_of(tau);
    Sums<double> total{};
    for (int begin = 0; begin < width; begin += kBlock) {
      Sums<Value> sums{};
      each_score(begin, kSmaller(begin + kBlock, width), [&](int i, Value score) {
        const Value exponent = exponent_of(score, top, inverse_tau);
        const Value weight = Math::exp2(exponent);
        store(out + i, weight);
        if constexpr (kPass == Pass::soft) {
          sums.weight += weight;
        } else {
          sums.add(weight, exponent, grad_if_weighted(load<Value>(grads + i), weight));
        }
      });
      total = total + Sums<double>{fold(sums.weight, kPlus), fold(sums.grad, kPlus),
                                   fold(sums.exponent, kPlus), fold(sums.product, kPlus)};
    }
    return {Real(total.weight), Real(total.grad), Real(total.exponent), Real(total.product)};
  }
};

template <class Format>
__attribute__((flatten)) void run_format(const Job& job, std::int64_t first_row, int rows,
                                         Scratch scratch) {
  using Real = typename Format::Real;
  using Value = Vector<Real>;
  Real* const scores = static_cast<Real*>(scratch.memory);
  Real* const grads = scores + scratch.length;
  Real* const out = grads + scratch.length;
  const std::int64_t first = first_row * job.width;
  const int count = rows * job.width;

  if (job.noise) {
    read_each<NativeFormat<Real>>(job.noise, first, count,
                                  [&](int i, Value noise) { store(scores + i, noise); });
  } else {
    draw_noise<VectorMath<Real>>(job.key_address ? *job.key_address : job.key, first, count,
                                 scores);
  }
  read_each<Format>(job.logits, first, count, [&](int i, Value logit) {
    store(scores + i, logit + load<Value>(scores + i));
  });
  if (job.pass == Pass::backward) {
    read_each<Format>(job.grad, first, count, [&](int i, Value grad) { store(grads + i, grad); });
  }

  for (int r = 0, at = 0; r < rows; ++r, at += job.width) {
    const Row<Real> row{scores + at, grads + at, out + at, job.width,
                        temperature<Real>(job, first_row + r)};
    if (job.pass == Pass::hard) {
      row.hard();
    } else if (job.pass == Pass::soft) {
      row.soft();
    } else if (const Real grad_tau = row.backward(); job.grad_tau) {
      static_cast<Real*>(job.grad_tau)[first_row + r] = grad_tau;
    }
  }
  write_all<Format>(job.out, first, count, out);
}

}  // namespace

void run_rows(const Job& job, std::int64_t first, int count, Scratch scratch) {
  switch (job.dtype) {
    case Dtype::float16:
      return run_format<Float16Format>(job, first, count, scratch);
    case Dtype::bfloat16:
      return run_format<Bfloat16Format>(job, first, count, scratch);
    case Dtype::float32:
      return run_format<NativeFormat<float>>(job, first, count, scratch);
    case Dtype::float64:
      return run_format<NativeFormat<double>>(job, first, count, scratch);
  }
}

}  // namespace stgs::gumbel::STGS_ISA
