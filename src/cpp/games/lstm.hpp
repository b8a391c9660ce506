// An LSTM over a batch of messages of different lengths: what speaker and listener share.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "games/buffer.hpp"

namespace stgs::games {

// As in torch.nn.LSTMCell, with inputs as wide as the state and the two biases summed.
struct LstmWeights {
  const float* input;
  const float* hidden;
  const float* bias;
};

// The messages of one thread's share that are still going at some token.
using Messages = std::vector<std::size_t>;

// How an agent begins, which spares it one of the first token's two products.
enum class Opening { zero_state, shared_input };

// What a forward pass saw. With `record` off it keeps two tokens, and has no backward pass.
class Tape {
 public:
  Tape(std::size_t messages, std::size_t tokens, std::size_t state_width, bool record);

  const std::size_t batch, max_length, width;
  const bool recorded;
  std::vector<std::size_t> lengths;  // with the end-of-sentence token

  // State t is the one before token t.
  float* hidden(std::size_t t, std::size_t message) const { return hidden_[slot(t, message)]; }
  float* input(std::size_t t, std::size_t message) const { return inputs_[slot(t, message)]; }

  // Zeroes the first state.
  void start(std::size_t message);
  // From state t and input t to state t + 1.
  void step(const LstmWeights& weights, std::size_t t, const Messages& messages, Opening opening);

  // Those of `messages` that have a token t.
  Messages reaching(std::size_t t, const Messages& messages) const;
  std::size_t tokens() const;
  Cell cell(std::size_t t, std::size_t message) const;

 private:
  std::size_t slot(std::size_t t, std::size_t message) const {
    return (recorded ? t : t % 2) * batch + message;
  }

  Buffer inputs_, gates_, memory_, hidden_;
};

// One row for each token that was read. A weight's gradient is then a single large product, such
// as transpose(d_gates) * inputs, and not a small one at each token. The messages' first tokens
// come first.
struct TokenRows {
  float* d_gates;
  float* inputs;
  float* previous_hidden;
};

// Takes gradients back through a tape, a token at a time.
class Rewinder {
 public:
  Rewinder(const Tape& tape, const LstmWeights& weights, const TokenRows& rows);

  // The gradient of a message's state after the token that comes next. It starts at zero.
  float* d_hidden(std::size_t message) const { return d_hidden_[message]; }
  // The gradient of the input of the token just undone, unless that input was shared.
  float* d_input(std::size_t message) const { return d_input_[message]; }
  std::size_t token_row(std::size_t t, std::size_t message) const {
    return t == 0 ? message : second_[message] + t - 1;
  }

  void undo(std::size_t t, const Messages& messages, Opening opening);

 private:
  const Tape& tape_;
  LstmWeights weights_;
  TokenRows rows_;
  std::vector<std::size_t> second_;
  Buffer d_hidden_, d_memory_, d_input_;
};

// Messages never meet, so each thread takes some through all their tokens.
void share_messages(const Tape& tape, int threads, const std::function<void(Messages)>& body);

}  // namespace stgs::games
