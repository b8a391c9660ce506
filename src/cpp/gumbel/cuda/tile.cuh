// One thread's share of a tile: kDepth packs, a team apart, so that neighbours read neighbours.
#pragma once

#include <cstdint>

#include "gumbel/cuda/formats.cuh"
#include "gumbel/cuda/team.cuh"

namespace stgs::gumbel::cuda {

template <class Pack, int kDepth>
class Tile {
 public:
  using Real = typename Pack::Real;
  using Stored = typename Pack::Stored;
  static constexpr int kSize = Pack::kSize;

  STGS_DEVICE Tile(const Job& job, const Plan& plan, const Team& team)
      : job_(job),
        aligned_(plan.aligned),
        width_(team.row < job.rows ? job.width : 0),
        row_start_(team.row * width_),
        stride_(team.size * kSize),
        first_column_(team.rank * kSize - static_cast<int>(row_start_ & (kSize - 1))),
        key_(job.key_address ? *job.key_address : job.key) {}

  STGS_DEVICE void move_to(int tile) { offset_ = tile * kDepth * stride_; }

  // Of the pack's first element. It is negative where the pack starts in the row before.
  STGS_DEVICE int column(int pack) const { return first_column_ + offset_ + pack * stride_; }

  // Calls use(pack) for each pack that has a part of the row.
  template <class Use>
  STGS_DEVICE void each_pack(Use use) const {
#pragma unroll
    for (int pack = 0; pack < kDepth; ++pack) {
      if (column(pack) < width_) use(pack);
    }
  }

  // Elements outside the row become `outside`. The wide loads all start before any is waited for.
  STGS_DEVICE void load(const void* tensor, Stored outside, Pack (&packs)[kDepth]) const {
    const Stored* row = static_cast<const Stored*>(tensor) + row_start_;
#pragma unroll
    for (int pack = 0; pack < kDepth; ++pack) {
      packs[pack] = Pack::filled(outside);
      if (is_whole(pack)) packs[pack] = *reinterpret_cast<const Pack*>(row + column(pack));
    }
    if (!ragged()) return;
    each_pack([&](int pack) {
      if (is_whole(pack)) return;
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        if (in_row(column(pack) + i)) packs[pack].set(i, row[column(pack) + i]);
      }
    });
  }

  STGS_DEVICE void store(int pack, const Real (&values)[kSize]) const {
    Stored* row = static_cast<Stored*>(job_.out) + row_start_;
    const Pack packed = Pack::from(values);
    if (is_whole(pack)) {
      *reinterpret_cast<Pack*>(row + column(pack)) = packed;
      return;
    }
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if (in_row(column(pack) + i)) row[column(pack) + i] = packed.get(i);
    }
  }

  STGS_DEVICE void fill(Real value) const {
    Real values[kSize];
#pragma unroll
    for (int i = 0; i < kSize; ++i) values[i] = value;
    each_pack([&](int pack) { store(pack, values); });
  }

  STGS_DEVICE void store_one(int at, Real value) const {
    const Real values[kSize] = {value};
    static_cast<Stored*>(job_.out)[row_start_ + at] = Pack::from(values).get(0);
  }

  // The logits plus their noise.
  STGS_DEVICE void score(int pack, const Pack& logits, Real (&scores)[kSize]) const {
    const std::int64_t first = row_start_ + column(pack);
    if (kDepth == 1 && job_.noise) {
      const Real* noise = static_cast<const Real*>(job_.noise) + first;
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        scores[i] = logits.real(i) + (in_row(column(pack) + i) ? noise[i] : 0);
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < kSize; i += 4) {
      const std::uint64_t counter = static_cast<std::uint64_t>(first + i) / 4;
      std::uint32_t bits[4] = {std::uint32_t(counter), std::uint32_t(counter >> 32), 0, 0};
      philox<OneCounter>(bits, key_);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        scores[i + j] = logits.real(i + j) + standard_gumbel<ScalarMath<Real>>(bits[j]);
      }
    }
  }

 private:
  STGS_DEVICE bool ragged() const { return !aligned_ || width_ % kSize != 0; }
  STGS_DEVICE bool in_row(int at) const { return unsigned(at) < unsigned(width_); }
  STGS_DEVICE bool is_whole(int pack) const {
    return aligned_ && column(pack) >= 0 && column(pack) + kSize <= width_;
  }

  const Job& job_;
  bool aligned_;
  int width_;  // 0 for a team with no row, which still takes part in its warp's shuffles
  std::int64_t row_start_;
  int stride_, first_column_, offset_ = 0;
  std::uint64_t key_;
};

}  // namespace stgs::gumbel::cuda
