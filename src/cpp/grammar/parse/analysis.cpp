#include "grammar/parse/analysis.hpp"

#include <algorithm>

namespace stgs::grammar {

Forest Forest::chains(const Corpus& corpus) {
  Forest forest{std::vector<Label>(corpus.size(), kStart + 1), std::vector<int>(corpus.size())};
  for (const SentenceType& type : corpus.types) {
    for (int copy = 0; copy < type.copies; ++copy) {
      const auto [first, length] = type.copy(copy);
      forest.label[first] = kStart;
      std::fill_n(forest.end.begin() + first, length, first + length);
    }
  }
  return forest;
}

Analysis::Analysis(const Corpus& corpus, const Forest& forest) : Analysis(corpus, 1) {
  std::vector<Label> renumbered(*std::ranges::max_element(forest.label) + 1, -1);
  Label used = 0;
  for (const Label label : forest.label) {
    if (renumbered[label] < 0) renumbered[label] = used++;
  }
  counts = RuleCounts(corpus.alphabet_size, used);
  std::vector<Label> children;
  for (int token = 0; token < corpus.size(); ++token) {
    children.clear();
    forest.for_each_child(token,
                          [&](int child) { children.push_back(renumbered[forest.label[child]]); });
    rules[token] = counts.intern(renumbered[forest.label[token]], corpus.tokens[token], children);
    counts.add(rules[token], 1);
  }
}

Forest Analysis::forest() const {
  Forest result{std::vector<Label>(rules.size()), {}};
  for (int token = 0; token < result.size(); ++token) result.label[token] = label(token);
  find_subtree_ends(counts, rules, result.end);
  return result;
}

void find_subtree_ends(const RuleCounts& counts, std::span<const int> rules,
                       std::vector<int>& ends) {
  ends.resize(rules.size());
  for (int token = static_cast<int>(rules.size()) - 1; token >= 0; --token) {
    int end = token + 1;
    for (int child = 0; child < counts[rules[token]].size; ++child) end = ends[end];
    ends[token] = end;
  }
}

}  // namespace stgs::grammar
