// The top-down pass that draws a derivation from a filled chart.
#include "grammar/parse/chart.hpp"

namespace stgs::grammar {
namespace {

constexpr int kNewLeaf = -1, kNewWithOne = -2, kNewWithSeveral = -3;

}  // namespace

void Chart::draw(std::span<int> derivation, Random& random) {
  agenda_.assign(1, {0, kStart, length_});
  while (!agenda_.empty()) {
    const Node node = agenda_.back();
    agenda_.pop_back();
    derivation[node.start] = draw_rule(node, random);
  }
}

// The weight of a known rule's first `children` children ending at `end`, short of the sentence's.
double Chart::prefix(const Entry& entry, int start, int children, int end) const {
  return prefixes_[entry.prefixes + std::size_t(children - 1) * width(start) + (end - start - 1)];
}

int Chart::draw_rule(Node node, Random& random) {
  const auto [start, label, end] = node;
  for (std::size_t index = entry_ends_[start + 1]; index < entry_ends_[start]; ++index) {
    const Entry& entry = entries_[index];
    if (entry.lhs != label) continue;
    const double below = end == length_    ? entry.to_end
                         : entry.size == 0 ? end == start + 1
                         : entry.size == 1
                             ? inside(start + 1, urns_->counts.children(entry.rule)[0], end)
                             : prefix(entry, start, entry.size, end);
    choice_.offer(static_cast<int>(index), entry.weight * below);
  }
  const double mass =
      urns_->concentration() * urns_->base.terminals[sentence_[start]] * inverse_totals_[label];
  if (end == start + 1) choice_.offer(kNewLeaf, mass * arity_[0]);
  choice_.offer(kNewWithOne, mass * arity_[1] * inside(start + 1, one(), end));
  choice_.offer(kNewWithSeveral, mass * arity_[2] * inside(start + 1, several(), end));

  const int drawn = choice_.draw(random);
  if (drawn < 0) return split_new_rule(node, drawn == kNewWithSeveral, random);
  split_known_rule(entries_[drawn], node, random);
  return entries_[drawn].rule;
}

void Chart::split_known_rule(const Entry& entry, Node node, Random& random) {
  const auto children = urns_->counts.children(entry.rule);
  int end = node.end;
  for (int child = entry.size - 1; child > 0; --child) {
    const int latest = std::min(end - 1, node.start + width(node.start));
    for (int split = node.start + 1 + child; split <= latest; ++split) {
      choice_.offer(split,
                    prefix(entry, node.start, child, split) * inside(split, children[child], end));
    }
    const int split = choice_.draw(random);
    agenda_.push_back({split, children[child], end});
    end = split;
  }
  if (entry.size > 0) agenda_.push_back({node.start + 1, children[0], end});
}

int Chart::split_new_rule(Node node, bool several_children, Random& random) {
  children_.clear();
  for (int start = node.start + 1; start < node.end;) {
    int end = node.end;
    if (several_children) {
      for (int split = start + 1; split <= std::min(node.end - 1, start + width(start)); ++split) {
        choice_.offer(split, inside(start, one(), split) * inside(split, some(), node.end));
      }
      end = choice_.draw(random);
      several_children =
          random.uniform() * inside(end, some(), node.end) > inside(end, one(), node.end);
    }
    for (Label label = kStart + 1; label < labels_; ++label) {
      choice_.offer(label, urns_->base.children[label] * inside(start, label, end));
    }
    children_.push_back(choice_.draw(random));
    agenda_.push_back({start, children_.back(), end});
    start = end;
  }
  return urns_->counts.intern(node.label, sentence_[node.start], children_);
}

}  // namespace stgs::grammar
