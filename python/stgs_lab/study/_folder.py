"""A study on disk. A run is finished once its result is here, whichever grid asked for it."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from stgs_lab._common.files import UNFINISHED, replace_text
from stgs_lab.games import GameConfig
from stgs_lab.study._settings import files_of, portable_settings, run_name
from stgs_lab.study._table import COLUMNS, write_runs

FORMAT = "stgs_lab.study"
VERSION = 1
_MARKER = "study.json"


class StudyFolder:
    """Making one only reads. Call `prepare` before the methods that write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.table = path / "runs.csv"
        self._files: dict[str, str] = self._read_marker()
        self.rows = {file.stem: _read_row(file) for file in sorted(path.glob("results/*.json"))}

    def _read_marker(self) -> dict[str, str]:
        marker = self.path / _MARKER
        if not marker.exists():
            names = (file.name for file in self.path.glob("[!.]*"))
            if self.path.is_file() or any(name != _MARKER + UNFINISHED for name in names):
                raise FileExistsError(f"{self.path} is neither a study nor an empty folder.")
            return {}
        try:
            record = json.loads(marker.read_bytes())
            if (record["format"], record["version"]) == (FORMAT, VERSION):
                return dict(record["files"])
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise ValueError(f"{marker} is damaged, or is not that of a study of version {VERSION}.")

    def check_files(self, runs: Iterable[GameConfig]) -> None:
        """Results know a user's file by its name, so the name must keep its contents."""
        used = {row[setting] for row in self.rows.values() for setting in ("stimuli", "dsprites")}
        for path in {path for config in runs for path in files_of(config).values()}:
            digest = _sha256(path)
            if path.name in used and self._files.get(path.name) != digest:
                raise ValueError(
                    f"{path} is not the {path.name} that the runs in {self.path} were trained on. "
                    "Rename it, or choose another folder."
                )
            self._files[path.name] = digest

    def prepare(self) -> None:
        record = {"format": FORMAT, "version": VERSION, "files": self._files}
        replace_text(self.path / _MARKER, json.dumps(record, indent=2) + "\n")
        (self.path / "results").mkdir(exist_ok=True)
        if self.rows:
            write_runs(self.table, self.rows.values())

    def run_folder(self, name: str) -> Path:
        return self.path / "runs" / name

    def save_result(self, config: GameConfig, row: Mapping[str, Any]) -> None:
        name = run_name(config)
        row = {**row, **portable_settings(config), "log_every": row["log_every"]}
        row = {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()}
        replace_text(self.path / "results" / f"{name}.json", json.dumps(row, indent=2) + "\n")
        self.rows[name] = row
        write_runs(self.table, self.rows.values())
        (self.path / "failures" / f"{name}.txt").unlink(missing_ok=True)

    def save_failure(self, name: str, account: str) -> None:
        (self.path / "failures").mkdir(exist_ok=True)
        replace_text(self.path / "failures" / f"{name}.txt", account.rstrip() + "\n")


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while piece := stream.read(2**22):
            digest.update(piece)
    return digest.hexdigest()


def _read_row(file: Path) -> dict[str, Any]:
    try:
        record = json.loads(file.read_bytes())
        return {column: record[column] for column in COLUMNS}
    except (ValueError, TypeError, KeyError, RecursionError):
        raise ValueError(
            f"{file} is damaged. Delete it, and the study will make it again from the run."
        ) from None
