#include "grammar/search/groups.hpp"

#include <unordered_map>

namespace stgs::grammar {

Links::Links(const Forest& forest) : parent(forest.size(), -1), slot(forest.size()) {
  for (int token = 0; token < forest.size(); ++token) {
    int place = 0;
    forest.for_each_child(token, [&](int child) {
      parent[child] = token;
      slot[child] = place++;
    });
  }
}

std::vector<std::vector<int>> group_tokens(const Analysis& analysis, const Forest& forest,
                                           const Links& links, Context context) {
  const auto terminal = [&](int token) { return analysis.counts[analysis.rules[token]].terminal; };
  const auto pair = [](std::uint64_t a, std::uint64_t b) { return mix(a + 1) + b; };
  const auto key = [&](int token, int root) -> std::uint64_t {
    const int parent = links.parent[token], slot = links.slot[token];
    switch (context) {
      case Context::any:
        return 0;
      case Context::terminal:
        return terminal(token);
      case Context::rule:
        return analysis.rules[token];
      case Context::parent_rule:
        return pair(analysis.rules[parent], slot);
      case Context::parent_rule_and_terminal:
        return pair(pair(analysis.rules[parent], slot), terminal(token));
      case Context::parent_terminal:
        return pair(terminal(parent), slot);
      case Context::parent_label:
        return pair(analysis.label(parent), slot);
      case Context::previous_terminal:
        return terminal(token - 1);
      case Context::is_leaf:
        return forest.end[token] == token + 1;
      case Context::ends_sentence:
        return forest.end[token] == forest.end[root];
      case Context::position:
        return std::min(token - root, 12);
      case Context::previous_and_terminal:
        return pair(terminal(token - 1), terminal(token));
    }
    return 0;
  };

  std::unordered_map<std::uint64_t, std::size_t> numbers;
  std::vector<std::vector<int>> groups;
  for (int token = 0, root = 0; token < forest.size(); ++token) {
    if (links.parent[token] < 0) {
      root = token;
      continue;
    }
    const auto [found, added] =
        numbers.try_emplace(pair(key(token, root), analysis.label(token)), groups.size());
    if (added) groups.emplace_back();
    groups[found->second].push_back(token);
  }
  return groups;
}

}  // namespace stgs::grammar
