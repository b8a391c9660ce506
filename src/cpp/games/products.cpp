#include "games/kernels.hpp"
#include "games/vector.hpp"

namespace stgs::games::STGS_ISA {
namespace {

using std::size_t;

template <size_t N>
struct Constant {
  static constexpr size_t value = N;
};

// Covers [0, count) with tiles of at most Most, calling tile(Constant<size>, first).
template <size_t Most, class Tile>
inline void in_tiles(size_t count, const Tile& tile, size_t first = 0) {
  for (; first + Most <= count; first += Most) tile(Constant<Most>{}, first);
  if constexpr (Most > 1) in_tiles<Most - 1>(count, tile, first);
}

// Rows x Outputs dot products, each in a register of its own.
template <size_t Rows, size_t Outputs>
inline void dot_tile(float* const* outputs, const float* const* inputs, size_t first_output,
                     const float* weights, size_t depth, const float* upcoming) {
  Floats sums[Rows][Outputs] = {};
  for (size_t k = 0; k < depth; k += kLanes) {
    Floats weight[Outputs];
#pragma GCC unroll 4
    for (size_t o = 0; o < Outputs; ++o) {
      weight[o] = load(weights + o * depth + k);
      __builtin_prefetch(upcoming + o * depth + k);
    }
#pragma GCC unroll 4
    for (size_t r = 0; r < Rows; ++r) {
      Floats input = load(inputs[r] + k);
#if defined(__x86_64__)
      asm("" : "+v"(input));  // Or GCC loads it again for each product, and loads set the pace.
#endif
#pragma GCC unroll 4
      for (size_t o = 0; o < Outputs; ++o) sums[r][o] += input * weight[o];
    }
  }
#pragma GCC unroll 4
  for (size_t r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
    for (size_t o = 0; o < Outputs; ++o) outputs[r][first_output + o] += sum(sums[r][o]);
  }
}

// target(r) += the sum over k of factor(r, k) * source(k), for Rows rows and two registers' width.
template <size_t Rows, class Target, class Factor, class Source>
inline void combine_tile(size_t first, size_t last, bool overwrite, const Target& target,
                         const Factor& factor, const Source& source) {
  Floats sums[Rows][2] = {};
  for (size_t k = first; k < last; ++k) {
    const float* row = source(k);
    const Floats low = load(row), high = load(row + kLanes);
#pragma GCC unroll 6
    for (size_t r = 0; r < Rows; ++r) {
      sums[r][0] += factor(r, k) * low;
      sums[r][1] += factor(r, k) * high;
    }
  }
#pragma GCC unroll 6
  for (size_t r = 0; r < Rows; ++r) {
    float* row = target(r);
    store(row, overwrite ? sums[r][0] : sums[r][0] + load(row));
    store(row + kLanes, overwrite ? sums[r][1] : sums[r][1] + load(row + kLanes));
  }
}

// Stops GCC from keeping each of pointer + 1, pointer + 2, ... in a register, and running out.
inline const float* opaque(const float* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

constexpr size_t kBlockFloats = 4096;  // half of a level-1 cache

size_t block_end(size_t first, size_t block, size_t count) {
  return first + block < count ? first + block : count;
}

}  // namespace

void add_matrix_times_rows(RowPairs pairs, Matrix<const float> matrix) {
  in_tiles<3>(matrix.rows, [&](auto outputs, size_t first_output) {
    const float* weights = matrix.values + first_output * matrix.columns;
    const bool more = first_output + 6 <= matrix.rows;
    const float* upcoming = more ? weights + 3 * matrix.columns : weights;
    in_tiles<4>(pairs.count, [&](auto rows, size_t row) {
      dot_tile<rows.value, outputs.value>(pairs.outputs + row, pairs.inputs + row, first_output,
                                          weights, matrix.columns, upcoming);
    });
  });
}

void add_rows_times_matrix(RowPairs pairs, Matrix<const float> matrix) {
  const size_t block = kBlockFloats / matrix.columns + (matrix.columns > kBlockFloats);
  for (size_t first = 0; first < matrix.rows; first += block) {
    const size_t last = block_end(first, block, matrix.rows);
    const size_t ahead = last + block <= matrix.rows ? block * matrix.columns : 0;
    in_tiles<4>(pairs.count, [&](auto rows, size_t row) {
      for (size_t column = 0; column < matrix.columns; column += 2 * kLanes) {
        combine_tile<rows.value>(
            first, last, false, [&](size_t r) { return pairs.outputs[row + r] + column; },
            [&](size_t r, size_t k) { return pairs.inputs[row + r][k]; },
            [&](size_t k) {
              const float* source = matrix.values + k * matrix.columns + column;
              __builtin_prefetch(source + ahead, 0, 2);
              return source;
            });
      }
    });
  }
}

void sum_outer_products(Matrix<float> matrix, const float* const* left, const float* const* right,
                        size_t count) {
  constexpr size_t kBlock = 48;
  for (size_t first = 0; first == 0 || first < count; first += kBlock) {
    in_tiles<6>(matrix.rows, [&](auto rows, size_t row) {
      for (size_t column = 0; column < matrix.columns; column += 2 * kLanes) {
        // Fetch the next tile's lines now, or storing to them stalls.
        for (size_t r = row + rows.value; r < block_end(row + rows.value, 6, matrix.rows); ++r) {
          __builtin_prefetch(matrix.values + r * matrix.columns + column, 1);
        }
        combine_tile<rows.value>(
            first, block_end(first, kBlock, count), first == 0,
            [&](size_t r) { return matrix.values + (row + r) * matrix.columns + column; },
            [&](size_t r, size_t k) { return opaque(left[k] + row)[r]; },
            [&](size_t k) { return right[k] + column; });
      }
    });
  }
}

void add_rows(RowPairs pairs, size_t width) {
  for (size_t row = 0; row < pairs.count; ++row) {
    float* output = pairs.outputs[row];
    const float* input = pairs.inputs[row];
    for (size_t k = 0; k < width; k += kLanes) add_to(output + k, load(input + k));
  }
}

}  // namespace stgs::games::STGS_ISA
