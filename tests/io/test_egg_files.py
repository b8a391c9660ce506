import sys
import types
from dataclasses import make_dataclass

import pytest
import torch

from stgs_lab.io import read_corpus, read_language

MEANINGS = torch.tensor([[0, 0], [0, 2], [1, 0], [1, 2]])
MESSAGES = torch.tensor([[1, 3, 0], [1, 0, 4], [2, 3, 0], [2, 12, 0]])
SPELT = tuple(tuple(map(str, row)) for row in MESSAGES.tolist())


def save_interaction(*, legacy=False, **changes):
    """Saves under EGG's class name, which is importable only while it is being written."""
    fields = {
        "sender_input": MEANINGS,
        "receiver_input": None,
        "labels": torch.arange(4),
        "aux_input": {"game": torch.tensor([7, 7, 8, 8])},
        "message": MESSAGES,
        "receiver_output": torch.zeros(4, 3, 5),
        "message_length": torch.tensor([3, 2, 3, 3]),
        "aux": {"acc": torch.ones(4), "loss": torch.tensor(0.5)},
        **changes,
    }
    module = types.ModuleType("egg.core.interaction")
    module.Interaction = make_dataclass("Interaction", fields)
    module.Interaction.__module__ = module.__name__
    with pytest.MonkeyPatch.context() as patch:
        for name in ("egg", "egg.core", module.__name__):
            patch.setitem(sys.modules, name, module)
        saved = module.Interaction(**fields)
        torch.save(saved, "interaction_gpu0", _use_new_zipfile_serialization=not legacy)
    return "interaction_gpu0"


def one_hot(tensor, size):
    return torch.nn.functional.one_hot(tensor, size).float()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"legacy": True},
        {"sender_input": one_hot(MEANINGS, 3).flatten(1)},
        {"sender_input": one_hot(MEANINGS, 3)},
        {"message": one_hot(MESSAGES, 13).requires_grad_()},
        {"message": (2 * one_hot(MESSAGES, 13)).softmax(-1).bfloat16()},
    ],
)
def test_interactions(changes):
    language = read_language(save_interaction(**changes))
    assert (language.meanings.tolist(), language.messages) == (MEANINGS.tolist(), SPELT)


def test_other_fields_are_columns():
    path = save_interaction(sender_input=one_hot(MEANINGS, 3).flatten(1))
    language = read_language(path, meanings="labels", by="aux_input.game")
    assert language.meanings.tolist() == [[0], [1], [2], [3]]
    assert "with end symbol 0" in language.summary
    assert language.groups == (("7",), ("7",), ("8",), ("8",))
    assert read_language(path, numbers="sender_input").meanings.shape == (4, 6)
    assert read_corpus(path, eos=0).sentences == (("1", "3"), ("1",), ("2", "3"), ("2", "12"))


@pytest.mark.parametrize("message", [MESSAGES[:, 1], one_hot(MESSAGES[:, 1], 13)])
def test_games_of_one_symbol(message):
    path = save_interaction(message=message, message_length=None)
    assert read_language(path).messages == (("3",), ("0",), ("3",), ("12",))


def test_a_dictionary_of_tensors():
    torch.save({"meanings": MEANINGS, "messages": MESSAGES}, "a.pt")
    assert read_language("a.pt").messages == SPELT


class Trap:
    def __reduce__(self):
        return open, ("unpickled", "w")


@pytest.mark.parametrize("legacy", [False, True])
def test_no_code_in_the_file_is_run(tmp_path, legacy):
    with pytest.raises(ValueError, match="could run code"):
        read_language(save_interaction(aux={"trap": Trap()}, legacy=legacy))
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"message": None}, "no messages"),
        ({"sender_input": None}, r"meanings=.*'labels'"),
        ({"message": torch.zeros(1).expand(10**6, 10**6)}, "past the limit"),
    ],
)
def test_unusable_interactions(changes, message):
    with pytest.raises(ValueError, match=message):
        read_language(save_interaction(**changes))


def test_without_torch_the_message_names_the_extra(monkeypatch):
    path = save_interaction()
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"stgs-lab\[torch\]"):
        read_language(path)
