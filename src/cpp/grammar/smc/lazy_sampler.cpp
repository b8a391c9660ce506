#include <bit>

#include "grammar/smc/resampling.hpp"
#include "grammar/smc/samplers.hpp"

namespace stgs::grammar {
namespace {

// Weights are renormalised at each token. Under this share of the total, reciprocals overflow.
constexpr double kNegligible = 1e-280;

// The tokens to come say less about ambiguous rules than a guide's counts of them pretend.
constexpr double kTrustInGuide = 0.5;

struct Member {
  Particle particle;
  Namings namings;
  double weight = 1;
  Guides::PerGuide outlook{1, 1, 1, 1, 1, 1};  // a factor on its priority as each guide's follower
};

struct Successor {
  double weight;
  double priority;
  int parent;
  Step step;
  unsigned guides;  // a bit for each that it fits
};

class LazySampler {
 public:
  LazySampler(const Prior& prior, const Guides& guides, int particles, Random& random, Meter& meter)
      : prior_(prior), guides_(guides), target_(particles), random_(random), meter_(meter) {
    members_.push_back({Particle(), guides.initial_namings()});
  }

  void emit(Symbol terminal, int left) {
    enumerate(terminal, left);
    thin(target_);
    materialise(terminal, left == 0);
  }

  // Where derivations are ambiguous, early counts drift from what the rest of the corpus will want.
  void look_ahead(double share_left) {
    Guides::PerGuide best;
    best.fill(-1e300);
    for (Member& member : std::span(members_).first(size_)) {
      if (member.namings.empty()) continue;
      member.outlook = guides_.log_outlook(member.particle, member.namings, prior_.theta,
                                           kTrustInGuide * share_left);
      for (int guide = 0; guide < guides_.size(); ++guide)
        best[guide] = std::max(best[guide], member.outlook[guide]);
    }
    for (Member& member : std::span(members_).first(size_)) {
      if (member.namings.empty()) continue;
      for (int guide = 0; guide < guides_.size(); ++guide)
        member.outlook[guide] = std::exp(member.outlook[guide] - best[guide]);
    }
  }

  SamplerRun result() const {
    SamplerRun run = summarise(std::span(members_).first(size_), log_scale_, prior_);
    run.replicate.exact = exact_;
    return run;
  }

 private:
  void enumerate(Symbol terminal, int left) {
    double total = 0;
    for (std::size_t index = 0; index < size_; ++index) total += members_[index].weight;
    log_scale_ += std::log(total);
    successors_.clear();
    for (int parent = 0; parent < static_cast<int>(size_); ++parent) {
      const Member& member = members_[parent];
      const double share = member.weight / total;
      const std::size_t before = successors_.size();
      member.particle.for_each_step(prior_, terminal, left, [&](Step step, double probability) {
        const double weight = share * probability;
        if (!(weight > kNegligible)) return;
        const unsigned fit = member.namings.empty() ? 0
                                                    : guides_.fit(member.particle, member.namings,
                                                                  step, terminal, left == 0);
        successors_.push_back({weight, 0, parent, step, fit});
      });
      meter_.charge(100 + 25.0 * (successors_.size() - before) +
                    4.0 * member.particle.tables().size() + 6.0 * member.particle.stack().size());
      // A long first sentence has thousands of successors for each particle.
      if (successors_.size() > 16 * target_ + 100'000) thin(4 * target_);
    }
  }

  void thin(std::size_t target) {
    if (successors_.size() <= target) return;
    exact_ = false;
    // The guides' followers share as much priority as everyone, however light they are now.
    const auto for_each_guide = [&](const Successor& successor, auto&& visit) {
      for (unsigned rest = successor.guides; rest != 0; rest &= rest - 1) {
        const int guide = std::countr_zero(rest);
        visit(guide, successor.weight * members_[successor.parent].outlook[guide]);
      }
    };
    double total = 0;
    Guides::PerGuide boost{};
    for (const Successor& successor : successors_) {
      total += successor.weight;
      for_each_guide(successor, [&](int guide, double promise) { boost[guide] += promise; });
    }
    for (double& value : boost) value = total / (guides_.size() * value + kNegligible);
    for (Successor& successor : successors_) {
      successor.priority = successor.weight;
      for_each_guide(successor, [&](int guide, double promise) {
        successor.priority += promise * boost[guide];
      });
    }
    resample(successors_, target, random_);
  }

  void materialise(Symbol terminal, bool ends_sentence) {
    if (next_.size() < successors_.size()) next_.resize(successors_.size());
    seen_.assign(std::bit_ceil(2 * successors_.size() + 1), {0, -1});
    size_ = 0;
    for (std::size_t index = 0; index < successors_.size(); ++index) {
      const Successor& successor = successors_[index];
      Member& parent = members_[successor.parent];
      Member& child = next_[size_];
      child.namings.clear();
      if (successor.guides != 0) {
        guides_.advance(parent.particle, parent.namings, successor.step, terminal, ends_sentence,
                        child.namings);
      }
      // A parent's last successor takes over its storage.
      if (index + 1 == successors_.size() || successors_[index + 1].parent != successor.parent) {
        std::swap(child.particle, parent.particle);
      } else {
        child.particle = parent.particle;
      }
      child.particle.apply(prior_, successor.step, terminal);
      child.weight = successor.weight;
      child.outlook = parent.outlook;
      if (ends_sentence) child.weight *= child.particle.end_sentence(prior_);
      if (child.weight > 0) keep_or_merge(child);
    }
    members_.swap(next_);
  }

  void keep_or_merge(const Member& child) {
    const std::uint64_t hash = mix(child.particle.state_hash());
    std::size_t slot = hash & (seen_.size() - 1);
    while (seen_[slot].second >= 0 && seen_[slot].first != hash) {
      slot = (slot + 1) & (seen_.size() - 1);
    }
    if (seen_[slot].second >= 0) {
      next_[seen_[slot].second].weight += child.weight;
    } else {
      seen_[slot] = {hash, static_cast<int>(size_++)};
    }
  }

  const Prior& prior_;
  const Guides& guides_;
  const std::size_t target_;
  Random& random_;
  Meter& meter_;

  std::vector<Member> members_, next_;  // both keep spare entries, for their storage
  std::size_t size_ = 1;
  std::vector<Successor> successors_;
  std::vector<std::pair<std::uint64_t, int>> seen_;
  double log_scale_ = 0;
  bool exact_ = true;
};

}  // namespace

SamplerRun run_lazy_sampler(const Corpus& corpus, std::span<const Sentence> order,
                            const Prior& prior, const Guides& guides, int particles, Random& random,
                            Meter& meter) {
  LazySampler sampler(prior, guides, particles, random, meter);
  double done = 0, next_look = 0;
  for (const Sentence sentence : order) {
    int left = sentence.length;
    for (const Symbol terminal : corpus[sentence]) sampler.emit(terminal, --left);
    // Often while the counts are few, and seldom once they have steadied.
    if ((done += sentence.length) < next_look) continue;
    next_look = done * 1.1;
    sampler.look_ahead(1 - done / corpus.size());
  }
  return sampler.result();
}

}  // namespace stgs::grammar
