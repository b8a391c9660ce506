// The sentences, shortest first, with the copies of each side by side.
#pragma once

#include <span>
#include <vector>

#include "common/random.hpp"
#include "common/sequences.hpp"
#include "grammar/prior.hpp"

namespace stgs::grammar {

struct Sentence {
  int first;  // index of its first token
  int length;
};

// A distinct sentence.
struct SentenceType {
  int first;
  int length;
  int copies;

  Sentence copy(int index) const { return {first + index * length, length}; }
};

struct Corpus {
  explicit Corpus(const Sequences& sentences);

  int size() const { return static_cast<int>(tokens.size()); }
  std::span<const Symbol> operator[](Sentence sentence) const {
    return std::span(tokens).subspan(sentence.first, sentence.length);
  }

  // The prior is exchangeable, so any order has the same evidence. Short distinct sentences teach
  // a sampler the most for each choice it makes, so about `lead_tokens` of those come first, with
  // their lengths blurred by `jitter`. The rest follow at random.
  std::vector<Sentence> teaching_order(int lead_tokens, double jitter, Random& random) const;

  std::vector<Symbol> tokens;
  std::vector<SentenceType> types;
  Symbol alphabet_size;
};

}  // namespace stgs::grammar
