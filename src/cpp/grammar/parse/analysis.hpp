// A derivation of the whole corpus, in two forms. Each rule emits one token and then its children,
// so a tree's nodes are its tokens, in order.
#pragma once

#include "grammar/corpus.hpp"
#include "grammar/parse/rule_counts.hpp"

namespace stgs::grammar {

// The form that is easy to edit: each token's non-terminal, and where its subtree ends.
struct Forest {
  // One right-branching chain for each sentence, with the same label on all but the roots.
  static Forest chains(const Corpus& corpus);

  int size() const { return static_cast<int>(label.size()); }

  template <class Visit>
  void for_each_child(int token, Visit&& visit) const {
    for (int child = token + 1; child < end[token]; child = end[child]) visit(child);
  }

  std::vector<Label> label;
  std::vector<int> end;
};

// The form that is easy to score: each token's rule.
struct Analysis {
  // No token has a rule yet.
  Analysis(const Corpus& corpus, Label label_count)
      : counts(corpus.alphabet_size, label_count), rules(corpus.size()) {}

  // Renumbers the labels in order of first use.
  Analysis(const Corpus& corpus, const Forest& forest);

  Forest forest() const;
  Label label(int token) const { return counts[rules[token]].lhs; }
  std::span<int> derivation(Sentence sentence) {
    return std::span(rules).subspan(sentence.first, sentence.length);
  }

  RuleCounts counts;
  std::vector<int> rules;
};

// Where each subtree of these derivations ends.
void find_subtree_ends(const RuleCounts& counts, std::span<const int> rules,
                       std::vector<int>& ends);

}  // namespace stgs::grammar
