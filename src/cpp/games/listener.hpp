// The listener's LSTM: embedded tokens in, each message's last state out.
#pragma once

#include "games/lstm.hpp"

namespace stgs::games {

// `inputs` is batch x max_length x width, and tape.lengths says how much of each to read.
void listen(Tape& tape, const LstmWeights& weights, const float* inputs, float* last_hidden,
            int threads);

void listen_backward(const Tape& tape, const LstmWeights& weights, const float* d_last_hidden,
                     float* d_inputs, const TokenRows& rows, int threads);

}  // namespace stgs::games
