// Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011), for one counter or a vector of them.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define STGS_HOST_DEVICE __host__ __device__ __forceinline__
#else
// Always inlined, so that no copy compiled for one instruction set can be linked into another.
#define STGS_HOST_DEVICE __attribute__((always_inline)) inline
#endif

namespace stgs::gumbel {

struct OneCounter {
  using Word = std::uint32_t;
  static STGS_HOST_DEVICE std::uint64_t multiply(Word a, Word b) {
#ifdef __CUDA_ARCH__
    // Left alone, nvcc makes a full 64-bit product, which costs an addition more.
    std::uint64_t product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
#else
    return std::uint64_t{a} * b;
#endif
  }
};

// Turns a counter into its random block. Only the low 32 bits of a Word's lanes have meaning.
template <class Counters>
STGS_HOST_DEVICE void philox(typename Counters::Word (&words)[4], std::uint64_t key) {
  using Word = typename Counters::Word;
  auto key_low = static_cast<std::uint32_t>(key);
  auto key_high = static_cast<std::uint32_t>(key >> 32);
#ifdef __CUDACC__
#pragma unroll
#else
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; ++round) {
    const auto first = Counters::multiply(words[0], 0xD2511F53u);
    const auto second = Counters::multiply(words[2], 0xCD9E8D57u);
    words[0] = Word(second >> 32) ^ (words[1] ^ key_low);
    words[1] = Word(second);
    words[2] = Word(first >> 32) ^ (words[3] ^ key_high);
    words[3] = Word(first);
    key_low += 0x9E3779B9u;
    key_high += 0xBB67AE85u;
  }
}

// The random words of a tensor's elements 4 * block to 4 * block + 3. A call's key is the upper
// half of the counter, and Philox's own key is fixed: its 20 round keys are then constants, which
// cost a GPU neither registers nor instructions.
template <class Counters, class Block>
STGS_HOST_DEVICE void random_words(Block block, std::uint64_t key,
                                   typename Counters::Word (&words)[4]) {
  using Word = typename Counters::Word;
  words[0] = Word(block);
  words[1] = Word(block >> 32);
  words[2] = Word{} + static_cast<std::uint32_t>(key);
  words[3] = Word{} + static_cast<std::uint32_t>(key >> 32);
  philox<Counters>(words, 0x299f31d0a4093822u);
}

}  // namespace stgs::gumbel
