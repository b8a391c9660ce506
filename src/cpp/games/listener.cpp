#include "games/listener.hpp"

#include <algorithm>

namespace stgs::games {

using std::size_t;

void listen(Tape& tape, const LstmWeights& weights, const float* inputs, float* last_hidden,
            int threads) {
  const size_t width = tape.width;
  share_messages(tape, threads, [&](const Messages& share) {
    for (const size_t m : share) tape.start(m);
    for (size_t t = 0; t < tape.max_length; ++t) {
      const Messages going = tape.reaching(t, share);
      if (going.empty()) break;
      for (const size_t m : going) {
        std::copy_n(inputs + (m * tape.max_length + t) * width, width, tape.input(t, m));
      }
      tape.step(weights, t, going, Opening::zero_state);
    }
    for (const size_t m : share) {
      std::copy_n(tape.hidden(tape.lengths[m], m), width, last_hidden + m * width);
    }
  });
}

void listen_backward(const Tape& tape, const LstmWeights& weights, const float* d_last_hidden,
                     float* d_inputs, const TokenRows& rows, int threads) {
  const size_t width = tape.width;
  Rewinder rewinder(tape, weights, rows);
  std::copy_n(d_last_hidden, tape.batch * width, rewinder.d_hidden(0));
  std::fill_n(d_inputs, tape.batch * tape.max_length * width, 0.0f);
  share_messages(tape, threads, [&](const Messages& share) {
    for (size_t t = tape.max_length; t-- > 0;) {
      const Messages going = tape.reaching(t, share);
      if (going.empty()) continue;
      rewinder.undo(t, going, Opening::zero_state);
      for (const size_t m : going) {
        std::copy_n(rewinder.d_input(m), width, d_inputs + (m * tape.max_length + t) * width);
      }
    }
  });
}

}  // namespace stgs::games
