// Gumbel noise for a run of elements, a vector of Philox counters at a time.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "gumbel/cpu/vector_math.hpp"

namespace stgs::gumbel::STGS_ISA {

// A counter's words sit in 64-bit lanes, where their products land.
struct ManyCounters {
  using Word = Vector<std::uint64_t>;
  static constexpr int kCount = STGS_VECTOR_BYTES / 8;

  // Compilers do not find the widening multiply by themselves.
  static Word multiply(Word a, std::uint32_t b) {
#if defined(__x86_64__) && STGS_VECTOR_BYTES == 64
    return Word(_mm512_maskz_mul_epu32(0xff, __m512i(a), __m512i(Word{} + b)));
#elif defined(__x86_64__) && STGS_VECTOR_BYTES == 32
    return Word(_mm256_mul_epu32(__m256i(a), __m256i(Word{} + b)));
#elif defined(__x86_64__)
    return Word(_mm_mul_epu32(__m128i(a), __m128i(Word{} + b)));
#elif defined(__aarch64__)
    return Word(vmull_n_u32(vmovn_u64(uint64x2_t(a)), b));
#else
    return (a & 0xffffffffu) * b;
#endif
  }
};

// Stores the four words of each counter side by side.
template <int... kLane>
inline void store_blocks(std::uint32_t* to, const ManyCounters::Word (&words)[4],
                         std::integer_sequence<int, kLane...>) {
  constexpr int kCount = ManyCounters::kCount;
  const auto front = (words[0] & 0xffffffffu) | words[1] << 32;
  const auto back = (words[2] & 0xffffffffu) | words[3] << 32;
  store(to, shuffle<(kLane / 2 + kLane % 2 * kCount)...>(front, back));
  store(to + 2 * kCount, shuffle<((kCount + kLane) / 2 + kLane % 2 * kCount)...>(front, back));
}

// Writes the noise of elements [first, first + count), and on to the end of the last vector.
template <class Math>
inline void draw_noise(std::uint64_t key, std::int64_t first, int count, typename Math::Real* to) {
  using Word = ManyCounters::Word;
  constexpr int kBatch = 512;
  constexpr int kStep = 4 * ManyCounters::kCount;
  constexpr auto kEachLane = std::make_integer_sequence<int, ManyCounters::kCount>();
  const int skipped = static_cast<int>(first % 4);
  std::uint32_t bits[kBatch + kStep];

  for (int done = 0; done < count; done += kBatch) {
    const int left = (count - done + Math::kLanes - 1) / Math::kLanes * Math::kLanes;
    const int batch = left < kBatch ? left : kBatch;
    Word counters = lane_numbers<Word>(kEachLane) + static_cast<std::uint64_t>(first + done) / 4;
    for (int i = 0; i < skipped + batch; i += kStep, counters += ManyCounters::kCount) {
      Word words[4];
      random_words<ManyCounters>(counters, key, words);
      store_blocks(bits + i, words, kEachLane);
    }
    // A loop for each logarithm: the processor overlaps short chains better than one long one.
    typename Math::Real* const noise = to + done;
    for (int i = 0; i < batch; i += Math::kLanes) {
      store(noise + i, standard_exponential<Math>(load<typename Math::Bits>(bits + skipped + i)));
    }
    for (int i = 0; i < batch; i += Math::kLanes) {
      store(noise + i, standard_gumbel<Math>(load<typename Math::Value>(noise + i)));
    }
  }
}

}  // namespace stgs::gumbel::STGS_ISA
