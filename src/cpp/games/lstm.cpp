#include "games/lstm.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "common/parallel.hpp"

namespace stgs::games {

using std::size_t;

Tape::Tape(size_t messages, size_t tokens, size_t state_width, bool record)
    : batch(messages),
      max_length(tokens),
      width(state_width),
      recorded(record),
      lengths(messages),
      inputs_((record ? tokens : 2) * batch, width),
      gates_((record ? tokens : 2) * batch, 4 * width),
      memory_((record ? tokens + 1 : 2) * batch, width),
      hidden_((record ? tokens + 1 : 2) * batch, width) {}

void Tape::start(size_t message) {
  std::fill_n(memory_[message], width, 0.0f);
  std::fill_n(hidden_[message], width, 0.0f);
}

Cell Tape::cell(size_t t, size_t message) const {
  const size_t now = slot(t, message), next = slot(t + 1, message);
  return {gates_[now], memory_[now], memory_[next], hidden_[next], width};
}

void Tape::step(const LstmWeights& weights, size_t t, const Messages& messages, Opening opening) {
  const auto multiply = STGS_DISPATCH(add_matrix_times_rows);
  const auto gates = [&](size_t m) { return gates_[slot(t, m)]; };
  const bool shared = t == 0 && opening == Opening::shared_input;
  const auto distinct = std::span(messages).first(shared ? 1 : messages.size());
  for (const size_t m : distinct) std::copy_n(weights.bias, 4 * width, gates(m));
  multiply(pair_rows(distinct, gates, [&](size_t m) { return input(t, m); }),
           {weights.input, 4 * width, width});
  for (const size_t m : std::span(messages).subspan(distinct.size())) {
    std::copy_n(gates(messages[0]), 4 * width, gates(m));
  }
  if (t > 0 || opening != Opening::zero_state) {
    multiply(pair_rows(messages, gates, [&](size_t m) { return hidden(t, m); }),
             {weights.hidden, 4 * width, width});
  }
  for (const size_t m : messages) STGS_DISPATCH(cell_forward)(cell(t, m));
}

Messages Tape::reaching(size_t t, const Messages& messages) const {
  Messages going = messages;
  std::erase_if(going, [&](size_t m) { return lengths[m] <= t; });
  return going;
}

size_t Tape::tokens() const { return std::accumulate(lengths.begin(), lengths.end(), size_t{0}); }

Rewinder::Rewinder(const Tape& tape, const LstmWeights& weights, const TokenRows& rows)
    : tape_(tape),
      weights_(weights),
      rows_(rows),
      second_(tape.batch),
      d_hidden_(tape.batch, tape.width),
      d_memory_(tape.batch, tape.width),
      d_input_(tape.batch, tape.width) {
  for (size_t m = 0, row = tape.batch; m < tape.batch; row += tape.lengths[m++] - 1) {
    second_[m] = row;
  }
  std::fill_n(d_hidden_[0], tape.batch * tape.width, 0.0f);
  std::fill_n(d_memory_[0], tape.batch * tape.width, 0.0f);
}

void Rewinder::undo(size_t t, const Messages& messages, Opening opening) {
  const size_t width = tape_.width;
  const auto d_gates = [&](size_t m) { return rows_.d_gates + token_row(t, m) * 4 * width; };
  for (const size_t m : messages) {
    STGS_DISPATCH(cell_backward)(tape_.cell(t, m), d_hidden(m), d_memory_[m], d_gates(m));
    std::copy_n(tape_.input(t, m), width, rows_.inputs + token_row(t, m) * width);
    std::copy_n(tape_.hidden(t, m), width, rows_.previous_hidden + token_row(t, m) * width);
    std::fill_n(d_hidden(m), width, 0.0f);
    std::fill_n(d_input(m), width, 0.0f);
  }
  const auto multiply = STGS_DISPATCH(add_rows_times_matrix);
  const auto d_inputs = [&](size_t m) { return d_input(m); };
  const auto d_states = [&](size_t m) { return d_hidden(m); };
  if (t > 0 || opening != Opening::shared_input) {
    multiply(pair_rows(messages, d_inputs, d_gates), {weights_.input, 4 * width, width});
  }
  if (t > 0 || opening != Opening::zero_state) {
    multiply(pair_rows(messages, d_states, d_gates), {weights_.hidden, 4 * width, width});
  }
}

void share_messages(const Tape& tape, int threads, const std::function<void(Messages)>& body) {
  // Fewer than four messages cannot hide the weights' loads; more than 16 overflow the cache.
  constexpr size_t kFewest = 4, kMost = 16, kTokensWorthThreads = 64;
  if (threads < 1 || tape.batch * tape.max_length < kTokensWorthThreads) threads = 1;
  const size_t units = divide_up(tape.batch, kFewest);
  const size_t share = kFewest * std::clamp<size_t>(units / threads, 1, kMost / kFewest);
  Cancellation cancellation;
  parallel_for(divide_up(tape.batch, share), threads, cancellation, [&](size_t task, int) {
    Messages messages(std::min(share, tape.batch - task * share));
    std::iota(messages.begin(), messages.end(), task * share);
    body(std::move(messages));
  });
}

}  // namespace stgs::games
