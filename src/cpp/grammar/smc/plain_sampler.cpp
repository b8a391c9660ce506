#include "grammar/choice.hpp"
#include "grammar/smc/samplers.hpp"

namespace stgs::grammar {
namespace {

struct Member {
  Particle particle;
  double weight = 1;
};

// Proposes from the prior, given the next terminal and that the sentence ends on time.
class Proposal {
 public:
  Proposal(const Prior& prior, Random& random) : prior_(prior), random_(random) {}

  // Returns the incremental weight.
  double advance(Particle& particle, Symbol terminal, int left) {
    // A new rule's children must fit in the tokens left, and must exist if nothing else is pending.
    const int waiting = std::max(particle.pending() - 1, 0);
    arities_.clear();
    for (int arity = waiting == 0 && left > 0; arity <= left - waiting; ++arity) {
      const double probability = std::exp(prior_.log_arity(arity));
      if (probability < 1e-17 * arities_.total()) break;
      arities_.offer(arity, probability);
    }
    particle.for_each_step(prior_, terminal, left, [&](Step step, double probability) {
      steps_.offer(step, probability * (step.table == Step::kNone ? arities_.total() : 1));
    });
    const double weight = steps_.total();
    if (weight == 0) return 0;
    const Step step = steps_.draw(random_);
    particle.apply(prior_, step, terminal);
    if (step.table == Step::kNone) draw_children(particle);
    if (left == 0) particle.end_sentence(prior_);
    return weight;
  }

 private:
  void draw_children(Particle& particle) {
    for (int arity = arities_.draw(random_); arity > 0; --arity) {
      for (Label child = kStart + 1; child <= particle.label_count(); ++child) {
        children_.offer(child, particle.child_probability(prior_, child));
      }
      particle.add_child_to_newest(children_.draw(random_));
    }
    particle.close_newest();
  }

  const Prior& prior_;
  Random& random_;
  Choice<int> arities_;
  Choice<Step> steps_;
  Choice<Label> children_;
};

// Systematic, and in place: the spare copies of heavy members overwrite those that were not drawn.
// The weights have mean 1.
void resample(std::vector<Member>& members, Random& random) {
  std::vector<std::size_t> vacant, extra;
  double gap = random.uniform();
  for (std::size_t index = 0; index < members.size(); ++index) {
    int copies = 0;
    for (gap -= members[index].weight; gap < 0; gap += 1) ++copies;
    if (copies == 0) vacant.push_back(index);
    if (copies > 1) extra.insert(extra.end(), copies - 1, index);
    members[index].weight = copies > 0;
  }
  for (std::size_t k = 0; k < std::min(vacant.size(), extra.size()); ++k) {
    members[vacant[k]] = members[extra[k]];
  }
}

}  // namespace

SamplerRun run_plain_sampler(const Corpus& corpus, std::span<const Sentence> order,
                             const Prior& prior, int particles, Random& random, Meter& meter) {
  std::vector<Member> members(particles);
  Proposal proposal(prior, random);
  double log_scale = -std::log(particles);
  for (const Sentence sentence : order) {
    int left = sentence.length;
    for (const Symbol terminal : corpus[sentence]) {
      --left;
      double total = 0, squares = 0;
      for (Member& member : members) {
        if (member.weight > 0) member.weight *= proposal.advance(member.particle, terminal, left);
        total += member.weight;
        meter.charge(100 + 2.0 * member.particle.tables().size());
      }
      if (total == 0) return {};
      log_scale += std::log(total / particles);
      for (Member& member : members) {
        member.weight *= particles / total;
        squares += member.weight * member.weight;
      }
      if (squares > 2.0 * particles) resample(members, random);  // effective size under a half
    }
  }
  return summarise(std::span<const Member>(members), log_scale, prior);
}

}  // namespace stgs::grammar
