// Tokens that share a non-terminal and a context. Moving a whole group at once crosses valleys
// that no change to one sentence can.
#pragma once

#include "grammar/parse/analysis.hpp"

namespace stgs::grammar {

enum class Context {
  any,
  terminal,
  rule,
  parent_rule,
  parent_rule_and_terminal,
  parent_terminal,
  parent_label,
  previous_terminal,
  is_leaf,
  ends_sentence,
  position,
  previous_and_terminal,
};
constexpr int kContextCount = 12;

// Each token's parent, or -1 for a root, and its place among that parent's children.
struct Links {
  explicit Links(const Forest& forest);
  std::vector<int> parent, slot;
};

// Every token but the roots, grouped. Each group is in the corpus's order.
std::vector<std::vector<int>> group_tokens(const Analysis& analysis, const Forest& forest,
                                           const Links& links, Context context);

}  // namespace stgs::grammar
