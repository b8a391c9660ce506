#include <cmath>

#include "grammar/log_space.hpp"
#include "grammar/search/moves.hpp"

namespace stgs::grammar {
namespace {

constexpr int kMostSlots = 63;

// The uses of one rule in which the same places change: bit 0 is its left side, and bit k + 1 its
// child k. A group touches many tokens but few patterns.
struct Pattern {
  int rule;
  std::uint64_t places;
  int uses;
  int previous;  // of the same rule
  int rewritten;
};

class Relabeller {
 public:
  Relabeller(Analysis& analysis, const Links& links, const Prior& prior, Meter& meter)
      : analysis_(analysis),
        counts_(analysis.counts),
        links_(links),
        prior_(prior),
        meter_(meter),
        places_(analysis.rules.size()) {}

  double relabel(std::span<const int> group) {
    const Label current = analysis_.label(group[0]);
    const Label spare = counts_.label_count() < kMostLabels ? counts_.spare_label() : current;
    find_patterns(group);
    labels_.clear();
    for (Label label = kStart + 1; label < counts_.label_count(); ++label) {
      if (label != current && (label == spare || counts_.visits(label) > 0))
        labels_.push_back(label);
    }
    for (const Pattern& pattern : patterns_) counts_.add(pattern.rule, -pattern.uses);

    const double staying = try_label(current, kLogZero);
    double best = staying + 1e-6;
    Label chosen = current;
    for (const Label label : labels_) {
      const double score = try_label(label, best);
      if (score > best) {
        best = score;
        chosen = label;
      }
    }
    for (Pattern& pattern : patterns_) counts_.add(rewrite(pattern, chosen), pattern.uses);
    for (const auto& [token, pattern] : touched_)
      analysis_.rules[token] = patterns_[pattern].rewritten;
    return chosen == current ? 0 : best - staying;
  }

 private:
  void find_patterns(std::span<const int> group) {
    touched_.clear();
    const auto touch = [&](int token, int place) {
      if (places_[token] == 0) touched_.emplace_back(token, 0);
      places_[token] |= std::uint64_t{1} << place;
    };
    for (const int token : group) {
      if (links_.slot[token] >= kMostSlots) continue;
      touch(token, 0);
      touch(links_.parent[token], links_.slot[token] + 1);
    }
    patterns_.clear();
    latest_.resize(counts_.size(), -1);
    for (auto& [token, pattern] : touched_) {
      const int rule = analysis_.rules[token];
      const std::uint64_t places = std::exchange(places_[token], 0);
      pattern = latest_[rule];
      while (pattern >= 0 && patterns_[pattern].places != places)
        pattern = patterns_[pattern].previous;
      if (pattern < 0) {
        pattern = static_cast<int>(patterns_.size());
        patterns_.push_back({rule, places, 0, std::exchange(latest_[rule], pattern), rule});
      }
      ++patterns_[pattern].uses;
    }
    for (const Pattern& pattern : patterns_) latest_[pattern.rule] = -1;
  }

  int rewrite(Pattern& pattern, Label label) {
    const auto children = counts_.children(pattern.rule);
    children_.assign(children.begin(), children.end());
    for (int slot = 0; slot < std::min<int>(children_.size(), kMostSlots); ++slot) {
      if (pattern.places >> (slot + 1) & 1) children_[slot] = label;
    }
    const Rule rule = counts_[pattern.rule];
    return pattern.rewritten =
               counts_.intern(pattern.places & 1 ? label : rule.lhs, rule.terminal, children_);
  }

  // The log probability of the patterns under `label`. It only falls as they are added, so the
  // attempt ends once it is under `to_beat`.
  double try_label(Label label, double to_beat) {
    const int known = counts_.size();
    double score = 0;
    std::size_t added = 0;
    for (; added < patterns_.size() && score >= to_beat; ++added) {
      const int rule = rewrite(patterns_[added], label), uses = patterns_[added].uses;
      const int count = counts_[rule].count;
      const double visits = prior_.theta + counts_.visits(counts_[rule].lhs);
      const double opening = count > 0 ? count : prior_.theta;
      score += std::log(opening / visits) + (count > 0 ? 0 : counts_.log_novelty(rule, prior_));
      if (uses > 1) score += log_rising(count + 1, uses - 1) - log_rising(visits + 1, uses - 1);
      counts_.add(rule, uses);
    }
    meter_.charge(20 + 130.0 * added);
    while (added-- > 0) counts_.add(patterns_[added].rewritten, -patterns_[added].uses);
    counts_.forget_from(known);
    return score;
  }

  Analysis& analysis_;
  RuleCounts& counts_;
  const Links& links_;
  const Prior& prior_;
  Meter& meter_;
  std::vector<std::uint64_t> places_;
  std::vector<std::pair<int, int>> touched_;  // token, pattern
  std::vector<Pattern> patterns_;
  std::vector<int> latest_;  // each rule's last pattern
  std::vector<Label> children_, labels_;
};

}  // namespace

double relabel_groups(Analysis& analysis, const Prior& prior, Context context, Random& random,
                      Meter& meter) {
  const Forest forest = analysis.forest();
  const Links links(forest);
  std::vector<std::vector<int>> groups = group_tokens(analysis, forest, links, context);
  random.shuffle(groups);
  meter.charge(45.0 * forest.size());
  Relabeller relabeller(analysis, links, prior, meter);
  double gain = 0;
  for (const std::vector<int>& group : groups) gain += relabeller.relabel(group);
  return gain;
}

}  // namespace stgs::grammar
