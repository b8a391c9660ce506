"""The game as one would first write it: stock layers, an LSTMCell loop, every candidate encoded.

It shares no code with the package. Tests hand it the noise and the dropout factors to use.
"""

import torch
from torch import nn
from torch.nn import functional

WIDTH = 256


def make_encoder(config, inputs):
    layers = []
    if inputs.ndim == 4:
        for before, after in [(inputs.shape[1], 32), (32, 32), (32, 64), (64, 64)]:
            convolution = nn.Conv2d(before, after, 3, stride=2, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.LeakyReLU()]
        layers.append(nn.Flatten())
    elif config.symbolic_layers == 1:
        layers += [nn.Linear(inputs.shape[1], WIDTH), nn.LeakyReLU()]
    else:
        for before in [inputs.shape[1]] + [WIDTH] * (config.symbolic_layers - 1):
            layers += [nn.Linear(before, WIDTH, bias=False), nn.BatchNorm1d(WIDTH), nn.LeakyReLU()]
    if config.feature_batch_norm:
        layers.append(nn.BatchNorm1d(WIDTH))
    return nn.Sequential(*layers)


class TextbookSpeaker(nn.Module):
    def __init__(self, config, inputs):
        super().__init__()
        self.config = config
        self.encoder = make_encoder(config, inputs)
        self.start = nn.Parameter(torch.zeros(WIDTH))
        self.embedding = nn.Linear(config.vocab_size, WIDTH, bias=False)
        self.lstm = nn.LSTMCell(WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, config.vocab_size)
        self.temperature = nn.Linear(WIDTH, 1, bias=False)

    def forward(self, stimuli, noise=None, kept=None):
        hidden = self.encoder(stimuli)
        memory, inputs = torch.zeros_like(hidden), self.start.expand_as(hidden)
        tokens, self.temperatures = [], []
        for t in range(self.config.max_length):
            if t > 0:
                inputs = self.embedding(self.fed_back)
                if kept is None:
                    inputs = functional.dropout(inputs, self.config.speaker_dropout, self.training)
                else:
                    inputs = inputs * kept[:, t - 1]
            hidden, memory = self.lstm(inputs, (hidden, memory))
            logits = self.output(hidden)
            tau = 1 / (0.2 + functional.softplus(self.temperature(hidden)))
            gumbel = (
                -torch.empty_like(logits).exponential_().log() if noise is None else noise[:, t]
            )
            soft = ((logits + gumbel) / tau).softmax(1)
            token = one_hot(soft) + (soft - soft.detach()) if self.training else one_hot(logits)
            greedy = self.config.visual_argmax_feedback and stimuli.ndim == 4
            self.fed_back = one_hot(logits) if greedy else token
            tokens.append(token)
            self.temperatures.append(tau.detach())
        return torch.stack(tokens, 1)


class TextbookListener(nn.Module):
    def __init__(self, config, inputs):
        super().__init__()
        self.dropout = config.listener_dropout
        self.encoder = make_encoder(config, inputs)
        self.embedding = nn.Linear(config.vocab_size, WIDTH, bias=False)
        self.lstm = nn.LSTMCell(WIDTH, WIDTH)

    def forward(self, messages, candidates, kept=None):
        hidden = memory = messages.new_zeros(len(messages), WIDTH)
        going = torch.ones(len(messages), 1, dtype=torch.bool)
        for t, token in enumerate(messages.unbind(1)):
            inputs = self.embedding(token)
            if kept is None:
                inputs = functional.dropout(inputs, self.dropout, self.training)
            else:
                inputs = inputs * kept[:, t]
            updated, memory = self.lstm(inputs, (hidden, memory))
            hidden = torch.where(going, updated, hidden)
            going = going & (token.argmax(1, keepdim=True) != 0)
        features = self.encoder(candidates.flatten(0, 1)).view(*candidates.shape[:2], WIDTH)
        return (features @ hidden[:, :, None])[:, :, 0]


class Textbook(nn.Module):
    def __init__(self, config, inputs):
        super().__init__()
        self.speaker = TextbookSpeaker(config, inputs)
        self.listener = TextbookListener(config, inputs)

    def forward(self, candidates, noise=None, speaker_kept=None, listener_kept=None):
        """The loss. `candidates` holds stimuli, (batch, 1 + distractors, ...), target first."""
        messages = self.speaker(candidates[:, 0], noise, speaker_kept)
        self.scores = scores = self.listener(messages, candidates, listener_kept)
        return (1 - scores[:, :1] + scores[:, 1:]).clamp(min=0).sum(1).mean()


def one_hot(scores):
    return functional.one_hot(scores.argmax(1), scores.shape[1]).to(scores.dtype)


def matching_tensors(textbook, agents):
    """(name, ours, the textbook's) for each parameter and buffer."""
    theirs = textbook.state_dict(keep_vars=True)
    ours = agents.state_dict(keep_vars=True)
    assert len(ours) == len(theirs)
    for name, tensor in ours.items():
        agent, *path = name.removesuffix("_l0").split(".")
        if path[0] == "encoder":
            last = len(getattr(textbook, agent).encoder) - 1
            place = last if path[1] == "feature_norm" else 3 * int(path[2]) + (path[1] == "norms")
            path = ["encoder", str(place), path[-1]]
        yield name, tensor, theirs[".".join([agent, *path])]


def copy_of(game):
    textbook = Textbook(game.config, game.inputs)
    with torch.no_grad():
        for _, ours, theirs in matching_tensors(textbook, game.agents):
            theirs.copy_(ours)
    return textbook
