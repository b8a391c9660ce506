#include "grammar/corpus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace stgs::grammar {

Corpus::Corpus(const Sequences& sentences) : alphabet_size(sentences.alphabet_size) {
  if (sentences.count == 0 || sentences.offsets[sentences.count] > (1 << 30)) {
    throw std::invalid_argument("a corpus holds from 1 to 2^30 tokens");
  }
  std::vector<std::size_t> order(sentences.count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t i, std::size_t j) {
    const auto a = sentences[i], b = sentences[j];
    if (a.size() != b.size()) return a.size() < b.size();
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
  });
  for (const std::size_t index : order) {
    const auto sentence = sentences[index];
    if (sentence.empty()) throw std::invalid_argument("no grammar yields an empty sentence");
    if (types.empty() || !std::ranges::equal(sentence, (*this)[types.back().copy(0)])) {
      types.push_back({size(), static_cast<int>(sentence.size()), 0});
    }
    ++types.back().copies;
    tokens.insert(tokens.end(), sentence.begin(), sentence.end());
  }
}

std::vector<Sentence> Corpus::teaching_order(int lead_tokens, double jitter, Random& random) const {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < types.size(); ++i) {
    ranked.emplace_back(std::log(types[i].length) + jitter * random.uniform(), i);
  }
  std::sort(ranked.begin(), ranked.end());

  std::vector<Sentence> order, rest;
  for (const auto& [rank, index] : ranked) {
    const SentenceType& type = types[index];
    (lead_tokens > 0 ? order : rest).push_back(type.copy(0));
    lead_tokens -= type.length;
    for (int copy = 1; copy < type.copies; ++copy) rest.push_back(type.copy(copy));
  }
  random.shuffle(rest);
  order.insert(order.end(), rest.begin(), rest.end());
  return order;
}

}  // namespace stgs::grammar
