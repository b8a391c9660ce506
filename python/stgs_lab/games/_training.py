"""The public entry to training: checks the request, then starts or resumes a run."""

import hashlib
import math
import os
import time
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

import stgs_lab
from stgs_lab._common.arguments import positive_number, resolve_seed, resolve_threads
from stgs_lab.games._agents import _native
from stgs_lab.games._config import BUILT_IN_STIMULI, GameConfig
from stgs_lab.games._evaluation import language
from stgs_lab.games._game import Game, check_pools
from stgs_lab.games._items._stimuli import load_stimuli
from stgs_lab.games._result import Evaluation, GameResult
from stgs_lab.games._run import Run
from stgs_lab.games._run_folder import RunFolder, claim, resumed_config, with_absolute_paths
from stgs_lab.games._torch_state import resolve_device, training_settings


def train(
    config: GameConfig | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    speaker: nn.Module | None = None,
    listener: nn.Module | None = None,
    callback: Callable[[Evaluation], object] | None = None,
    device: str | torch.device | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
) -> GameResult:
    """Train a speaker and a listener. A seed repeats a run on the same device and threads.

    Args:
        config: By default that of the run being resumed, or else `GameConfig()`.
        out: A new or empty folder for the run's files. Without it nothing is written.
        resume: Continue the run in `out`, or start `config` there. A finished run is only loaded.
        speaker, listener: Your own agents, called as `Speaker` and `Listener` are, and trained in
            place. A speaker may return its messages without temperatures.
        callback: Gets each evaluation, once it is saved. Returning True stops the run.
        device: "cpu", the default, or "cuda". A resumed run defaults to what it began with.
        threads: By default one for each core, or what a resumed run began with.
        time_limit: Seconds after which to evaluate, save and return an unfinished result.

    Raises:
        FileExistsError: `out` holds files and `resume` is off, or another process is using it.
        FloatingPointError: Training diverged. The last checkpoint is kept.

    >>> result = train(GameConfig.preset("quick", samples=128, seed=0))
    >>> result.history[-1].samples, result.attribute_names
    (128, ('x', 'y', 'orientation'))
    """
    limit = math.inf if time_limit is None else positive_number("time_limit", time_limit)
    deadline = time.monotonic() + limit
    _check_types(config, speaker, listener, callback)
    if resume and out is None:
        raise ValueError("resume needs out, the folder of the run.")
    with nullcontext() if out is None else claim(Path(out).expanduser()) as folder:
        record = _earlier_run(folder, resume)
        if folder is not None and record:
            config = resumed_config(record["config"], config, folder.path)
        elif resume and config is None:
            raise ValueError(f"There is no run in {out} to resume, and no settings to start one.")
        config = with_absolute_paths(config or GameConfig())
        config = replace(config, seed=resolve_seed(config.seed))
        device = resolve_device(record.get("device", "cpu") if device is None else device)
        threads = resolve_threads(record.get("threads") if threads is None else threads)
        native = speaker is None and listener is None and config.stimuli in BUILT_IN_STIMULI
        with training_settings(device, threads, native=native):
            stimuli = load_stimuli(config)
            check_pools(config, stimuli)
            game = Game(config, stimuli, device, speaker, listener)
            run = Run(game, folder)
            if folder is not None:
                _start_or_resume(folder, record, game, run)
            history = run.train(deadline, callback)
            utterances = language(game)
        if folder is not None:
            folder.write_metrics(history)
            folder.write_language(stimuli.names, utterances)
    game.agents.cpu().eval()
    return GameResult(
        config=config,
        history=tuple(history),
        language=utterances,
        attribute_names=stimuli.names,
        speaker=game.speaker,
        listener=game.listener,
        finished=run.finished,
        seconds=run.seconds,
        folder=None if folder is None else folder.path,
    )


def _check_types(config: object, speaker: object, listener: object, callback: object) -> None:
    if not isinstance(config, GameConfig | None):
        raise TypeError(f"config must be a GameConfig, not {type(config).__name__}.")
    for name, agent in (("speaker", speaker), ("listener", listener)):
        if not isinstance(agent, nn.Module | None):
            raise TypeError(f"{name} must be a torch.nn.Module, not {type(agent).__name__}.")
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be callable, not {type(callback).__name__}.")


def _earlier_run(folder: RunFolder | None, resume: bool) -> dict[str, Any]:
    if folder is None or folder.is_empty():
        return {}
    record = folder.read_record() if resume else None
    if record is None:
        has_run = (folder.path / "config.json").exists()
        advice = "Resume it, or choose another folder." if has_run else "Choose an empty folder."
        raise FileExistsError(
            f"{folder.path} already holds {'a run' if has_run else 'other files'}. {advice}"
        )
    return record


def _start_or_resume(folder: RunFolder, record: dict[str, Any], game: Game, run: Run) -> None:
    details = {
        "stgs_lab": stgs_lab.__version__,
        "torch": str(torch.__version__),
        "device": game.device.type,
        "threads": _native.threads(),
    }
    fingerprint = _fingerprint(game)
    agents = [type(agent).__name__ for agent in (game.speaker, game.listener)]
    if not record:
        folder.write_record(game.config, **details, agents=agents, stimuli_sha256=fingerprint)
        return
    if record.get("agents") != agents:
        raise ValueError(
            f"The run in {folder.path} has the agents {record.get('agents')}, not {agents}. Pass "
            "the same kinds to resume it."
        )
    if record.get("stimuli_sha256") != fingerprint:
        raise ValueError(f"The stimuli have changed since the run in {folder.path} began.")
    state = folder.read_checkpoint()
    if state is not None:
        try:
            run.restore(state)
        except (RuntimeError, KeyError, ValueError, TypeError) as error:
            raise ValueError(
                f"The checkpoint in {folder.path} does not fit these agents."
            ) from error
    if not run.finished:
        folder.drop_language()
        if changed := [name for name, value in details.items() if record.get(name) != value]:
            began = ", ".join(f"{name} {record.get(name)}" for name in changed)
            warnings.warn(
                f"The run began with {began}, so it may not end as an unbroken run would.",
                stacklevel=3,
            )


def _fingerprint(game: Game) -> str | None:
    """Of stimuli that came from a file."""
    if game.config.stimuli in BUILT_IN_STIMULI and game.config.dsprites is None:
        return None
    digest = hashlib.sha256()
    for values in (game.stimuli.inputs.numpy(), game.stimuli.attributes, game.stimuli.is_test):
        digest.update(values.data)
    return digest.hexdigest()
