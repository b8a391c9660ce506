#include "grammar/smc/guide.hpp"

#include <algorithm>

#include "grammar/log_space.hpp"

namespace stgs::grammar {
namespace {

constexpr int kAbsent = -1;
constexpr int kMostNamings = 12;  // for each guide; an ambiguous one has exponentially many

}  // namespace

Guides::Guides(std::span<const Grammar> grammars) {
  grammars = grammars.first(std::min<std::size_t>(grammars.size(), kMost));
  for (const Grammar& grammar : grammars) {
    starts_.push_back(static_cast<Label>(guide_of_label_.size()));
    guide_of_label_.insert(guide_of_label_.end(), labels_in(grammar), size() - 1);
  }
  nodes_.resize(guide_of_label_.size());
  for (int guide = 0; guide < size(); ++guide) {
    // Frequent rules first, so that the likely namings are those kept.
    Grammar rules = grammars[guide];
    std::ranges::stable_sort(rules, std::greater(), &CountedRule::count);
    for (const CountedRule& rule : rules) {
      int node = next_or_add(starts_[guide] + rule.lhs, rule.terminal);
      for (const Label child : rule.children) node = next_or_add(node, starts_[guide] + child);
      nodes_[node].uses += rule.count;
      nodes_[starts_[guide] + rule.lhs].uses += rule.count;
    }
  }
}

int Guides::next(int node, int key) const {
  for (const auto& [candidate, target] : nodes_[node].next) {
    if (candidate == key) return target;
  }
  return kAbsent;
}

int Guides::next_or_add(int node, int key) {
  if (next(node, key) == kAbsent) {
    nodes_[node].next.emplace_back(key, static_cast<int>(nodes_.size()));
    nodes_.emplace_back();
  }
  return next(node, key);
}

// A naming is kept only while every table is a prefix under it, so this always arrives.
int Guides::locate(const Particle& particle, const Table& table, const Label* naming) const {
  int node = next(naming[table.lhs], table.terminal);
  for (const Label child : particle.children(table)) node = next(node, naming[child]);
  return node;
}

// Calls visit(name) for each name of the emitting non-terminal under which the step fits.
template <class Visit>
void Guides::follow(const Particle& particle, const Label* naming, const Step& step,
                    Symbol terminal, bool ends_sentence, Visit&& visit) const {
  const auto stack = particle.stack();
  const auto tables = particle.tables();
  const int grown = step.child == Step::kNone ? Step::kNone : stack[step.depth].table;
  for (int depth = ends_sentence ? 0 : step.depth + 1; depth < std::ssize(stack); ++depth) {
    const Table& table = tables[stack[depth].table];
    if (!table.open || stack[depth].table == grown) continue;
    if (nodes_[locate(particle, table, naming)].uses == 0) return;
  }
  const auto emit = [&](Label name) {
    if (step.table != Step::kNone) return visit(name);
    const int node = next(name, terminal);
    if (node != kAbsent && (!ends_sentence || nodes_[node].uses > 0)) visit(name);
  };
  if (step.depth == Step::kNone) return emit(naming[kStart]);
  const Frame frame = stack[step.depth];
  if (grown == Step::kNone) {
    return emit(naming[particle.children(tables[frame.table])[frame.position]]);
  }
  for (const auto& [name, node] : nodes_[locate(particle, tables[grown], naming)].next) {
    if (ends_sentence && nodes_[node].uses == 0) continue;
    const Label* const end = naming + particle.label_count();
    if (step.child < particle.label_count() ? naming[step.child] == name
                                            : std::find(naming, end, name) == end)
      emit(name);
  }
}

unsigned Guides::fit(const Particle& particle, const Namings& namings, const Step& step,
                     Symbol terminal, bool ends_sentence) const {
  unsigned guides = 0;
  for (std::size_t row = 0; row < namings.size(); row += particle.label_count()) {
    const unsigned bit = 1u << guide_of_label_[namings[row]];
    if (guides & bit) continue;
    follow(particle, &namings[row], step, terminal, ends_sentence, [&](Label) { guides |= bit; });
  }
  return guides;
}

void Guides::advance(const Particle& particle, const Namings& namings, const Step& step,
                     Symbol terminal, bool ends_sentence, Namings& result) const {
  result.clear();
  int kept[kMost] = {};
  const Label width = particle.label_count();
  for (std::size_t row = 0; row < namings.size(); row += width) {
    const Label* naming = &namings[row];
    follow(particle, naming, step, terminal, ends_sentence, [&](Label name) {
      if (kept[guide_of_label_[name]]++ >= kMostNamings) return;
      result.insert(result.end(), naming, naming + width);
      if (step.child == width) result.push_back(name);
    });
  }
}

Guides::PerGuide Guides::log_outlook(const Particle& particle, const Namings& namings, double theta,
                                     double future) const {
  constexpr double kTypicalBase = 0.02;
  const auto gain = [](double x, double n, double more) {
    return more > 0 ? log_rising(x + more, n) - log_rising(x, n) : 0;
  };
  PerGuide best;
  best.fill(kLogZero);
  for (std::size_t row = 0; row < namings.size(); row += particle.label_count()) {
    const Label* naming = &namings[row];
    double total = 0;
    for (const Table& table : particle.tables()) {
      total += gain(theta * kTypicalBase, table.customers,
                    future * nodes_[locate(particle, table, naming)].uses);
    }
    for (Label label = 0; label < particle.label_count(); ++label) {
      total -= gain(theta, particle.visits(label), future * nodes_[naming[label]].uses);
    }
    double& entry = best[guide_of_label_[naming[kStart]]];
    entry = std::max(entry, total);
  }
  return best;
}

}  // namespace stgs::grammar
