"""A run on disk. Each file is replaced whole, so a kill at any moment leaves a usable folder."""

import fcntl
import json
import math
import os
import pickle
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from stgs_lab._common.arguments import whole_number
from stgs_lab._common.files import UNFINISHED, replace_text, replacing
from stgs_lab._common.formats import RUN_FORMAT, RUN_VERSION
from stgs_lab.games._config import GameConfig, files_of
from stgs_lab.games._npz import ARCHIVE_DAMAGE
from stgs_lab.games._result import Evaluation, Utterance
from stgs_lab.io import write_csv


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read_record(self) -> dict[str, Any] | None:
        """The contents of config.json, with `config` as a GameConfig. None if there is none."""
        file = self.path / "config.json"
        if not file.exists():
            return None
        try:
            record: dict[str, Any] = json.loads(file.read_bytes())
            if record["format"] != RUN_FORMAT:
                raise ValueError(f"its format is not {RUN_FORMAT!r}")
            if record["version"] != RUN_VERSION:
                raise ValueError(f"it has version {record['version']}, and we read {RUN_VERSION}")
            config = GameConfig.preset("default", **record["config"])
            whole_number("its seed", config.seed)
            whole_number("threads", record["threads"], least=1)
            return record | {"config": config}
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise ValueError(f"{file} is not the config of a run: {cause}.") from None

    def write_record(self, config: GameConfig, **details: object) -> None:
        record = {"format": RUN_FORMAT, "version": RUN_VERSION, "config": asdict(config), **details}
        replace_text(self.path / "config.json", json.dumps(record, indent=2) + "\n")

    def is_empty(self) -> bool:
        """True also of a run that was killed while writing its first file."""
        return all(file.name == f"config.json{UNFINISHED}" for file in self.path.iterdir())

    def read_checkpoint(self) -> dict[str, Any] | None:
        file = self.path / "checkpoint.pt"
        if not file.exists():
            return None
        try:
            with zipfile.ZipFile(file) as archive:
                intact = archive.testzip() is None  # torch does not look at the checksums
            state = torch.load(file, map_location="cpu", weights_only=True) if intact else None
        except (*ARCHIVE_DAMAGE, pickle.UnpicklingError, ValueError):
            state = None
        if not isinstance(state, dict) or state.get("version") != RUN_VERSION:
            raise ValueError(f"{file} is damaged, or is not a checkpoint of version {RUN_VERSION}.")
        return state

    def write_checkpoint(self, state: Mapping[str, object]) -> None:
        with replacing(self.path / "checkpoint.pt") as file, file.open("wb") as stream:
            torch.save({"version": RUN_VERSION, **state}, stream)

    def write_metrics(self, history: Sequence[Evaluation]) -> None:
        rows = [point.row() for point in history]
        cells = ([value if math.isfinite(value) else "" for value in row.values()] for row in rows)
        self._write_table("metrics.csv", list(rows[0]), cells)

    def write_language(self, names: Sequence[str], language: Iterable[Utterance]) -> None:
        rows = ([u.split, *u.meaning, " ".join(map(str, u.message))] for u in language)
        self._write_table("language.csv", ["split", *names, "message"], rows)

    def drop_language(self) -> None:
        """Once training goes on, the table would describe agents that no longer exist."""
        (self.path / "language.csv").unlink(missing_ok=True)

    def _write_table(self, name: str, header: list[str], rows: Iterable[Sequence[object]]) -> None:
        with replacing(self.path / name) as file:
            write_csv(file, header, rows)


@contextmanager
def claim(path: Path) -> Iterator[RunFolder]:
    """Make the folder, and keep other processes out. The lock dies with this process."""
    if path.exists() and not path.is_dir():
        raise FileExistsError(f"{path} is a file, so it cannot be a run folder.")
    created = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileExistsError(f"Another process is training in {path}.") from None
        except OSError:
            pass  # Some network file systems have no locks.
        try:
            yield RunFolder(path)
        finally:
            if created and path.is_dir() and not any(path.iterdir()):
                path.rmdir()
    finally:
        os.close(descriptor)


def resumed_config(saved: GameConfig, given: GameConfig | None, folder: Path) -> GameConfig:
    """The run's own config, if `given` agrees. A file may move, as its contents are checked."""
    if given is None:
        return saved
    given = replace(given, seed=saved.seed) if given.seed is None else given
    files = files_of(given).keys() & files_of(saved).keys()
    for name, value in asdict(given).items():
        before = getattr(saved, name)
        if value != before and name not in files:
            raise ValueError(
                f"The run in {folder} has {name} {before!r}, not {value!r}, so it cannot be "
                "resumed with these settings."
            )
    return given


def with_absolute_paths(config: GameConfig) -> GameConfig:
    """So that the run can be resumed from any directory."""
    paths: dict[str, Any] = {
        n: path.expanduser().absolute() for n, path in files_of(config).items()
    }
    return replace(config, **paths)
