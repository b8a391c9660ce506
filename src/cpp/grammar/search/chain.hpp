// One line of search: perturb the best analysis so far, let it settle, and keep it if it is better.
#pragma once

#include <memory>
#include <optional>

#include "grammar/parse/reparser.hpp"
#include "grammar/search/moves.hpp"

namespace stgs::grammar {

// The score estimates the log of a mode's whole mass: the joint probability plus the derivations'
// entropy. The joint alone ranks ambiguous grammars too low. It is noisy, and no bound.
struct Mode {
  Analysis analysis;
  double score;
  double sweep_work;
};
using SharedMode = std::shared_ptr<const Mode>;

// Sweeps once, and returns the score.
double sweep_and_score(Analysis& analysis, const Prior& prior, Reparser& reparser);

// Parses the corpus with a grammar's help. New rules cover what the grammar does not.
Analysis parse_with(const Grammar& grammar, const Corpus& corpus, const Prior& prior,
                    Reparser& reparser);

class Chain {
 public:
  enum class Origin { pilot, other_model, random_labels, previous_terminal };

  Chain(const Corpus& corpus, const Prior& prior, Random random, SharedMode fallback,
        Origin origin);

  // Works until it has had this much in all. It pauses only between steps and owes the overrun, so
  // its course does not depend on the pauses. `other` is the other model's best mode.
  void run_until(double work, const SharedMode& other, Cancellation& cancellation);

  void adopt(SharedMode mode);
  void restart(Origin origin);

  const SharedMode& current() const { return current_; }
  const std::vector<SharedMode>& finished() const { return finished_; }  // the best few
  int trials() const { return trials_; }

 private:
  struct Trial {
    Analysis analysis;
    int relabellings;  // still to do, before any sweep
    int patience;      // sweeps before it may be rejected
    std::vector<double> scores = {};
  };
  struct Tools;

  void begin(Tools& tools, const SharedMode& other);
  Analysis first_analysis(Tools& tools, const SharedMode& other);
  void continue_trial(Tools& tools);
  void rescore(Tools& tools);
  Context any_context() { return static_cast<Context>(random_.below(kContextCount)); }

  const Corpus& corpus_;
  const Prior& prior_;
  Random random_;
  SharedMode current_;
  std::vector<SharedMode> finished_;
  std::optional<Trial> trial_;
  std::optional<Origin> origin_;  // set until a restart has its first mode
  bool restless_;                 // a chain that begins with a pilot gives up early, to try many
  double spent_ = 0;
  int trials_ = 0;
  int trials_since_restart_ = 0, trials_at_record_ = 0;
  double record_ = 0;
};

}  // namespace stgs::grammar
