// Grammars found beforehand. A particle fits one if its non-terminals can be named, one to one, so
// that all its rules are in it. Fit only steers resampling, so a bad guide costs precision and
// never biases.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "grammar/smc/particle.hpp"

namespace stgs::grammar {

// The ways to name one particle's non-terminals: rows of label_count() labels of the guides.
using Namings = std::vector<Label>;

class Guides {
 public:
  static constexpr int kMost = 6;
  using PerGuide = std::array<double, kMost>;

  explicit Guides(std::span<const Grammar> grammars);

  int size() const { return static_cast<int>(starts_.size()); }
  Namings initial_namings() const { return starts_; }

  // Bit g is set if the particle fits guide g after the step.
  unsigned fit(const Particle& particle, const Namings& namings, const Step& step, Symbol terminal,
               bool ends_sentence) const;

  // The namings that hold after the step. `particle` has not taken it yet.
  void advance(const Particle& particle, const Namings& namings, const Step& step, Symbol terminal,
               bool ends_sentence, Namings& result) const;

  // Between sentences: how much likelier the particle's counts make `future` times each guide's.
  PerGuide log_outlook(const Particle& particle, const Namings& namings, double theta,
                       double future) const;

 private:
  // A tree of the rules' prefixes.
  struct Node {
    std::vector<std::pair<int, int>> next;  // by terminal under a label, then by child
    double uses = 0;                        // of the label, or of the rule that ends here
  };

  int next(int node, int key) const;
  int next_or_add(int node, int key);
  int locate(const Particle& particle, const Table& table, const Label* naming) const;
  template <class Visit>
  void follow(const Particle& particle, const Label* naming, const Step& step, Symbol terminal,
              bool ends_sentence, Visit&& visit) const;

  std::vector<Node> nodes_;  // each label of each guide is a root
  std::vector<Label> starts_;
  std::vector<int> guide_of_label_;
};

}  // namespace stgs::grammar
