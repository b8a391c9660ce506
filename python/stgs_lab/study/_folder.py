"""A study on disk. A run is finished once it is in runs.csv, whichever grid asked for it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from stgs_lab._common.files import UNFINISHED, replace_text
from stgs_lab._common.formats import STUDY_FORMAT, STUDY_VERSION
from stgs_lab.games import GameConfig
from stgs_lab.games._config import files_of
from stgs_lab.study._settings import config_of, portable_settings, run_name
from stgs_lab.study._table import read_rows, write_runs

_MARKER = "study.json"


class StudyFolder:
    """Making one only reads. Call `prepare` before the methods that write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.table = path / "runs.csv"
        self._files: dict[str, str] = self._read_marker()
        rows = read_rows(self.table) if self.table.is_file() else []
        self.rows = {run_name(config_of(row)): row for row in rows}

    def _read_marker(self) -> dict[str, str]:
        marker = self.path / _MARKER
        if not marker.exists():
            others = [x for x in self.path.glob("[!.]*") if x.name != _MARKER + UNFINISHED]
            if self.path.is_file() or (others and not self.table.is_file()):
                raise FileExistsError(f"{self.path} is neither a study nor an empty folder.")
            return {}
        try:
            record = json.loads(marker.read_bytes())
            if (record["format"], record["version"]) == (STUDY_FORMAT, STUDY_VERSION):
                return dict(record["files"])
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise ValueError(
            f"{marker} is damaged, or is not that of a study of version {STUDY_VERSION}."
        )

    def check_files(self, runs: Iterable[GameConfig]) -> None:
        """Results know a user's file by its name, so the name must keep its contents."""
        used = {row[setting] for row in self.rows.values() for setting in ("stimuli", "dsprites")}
        for path in {path for config in runs for path in files_of(config).values()}:
            digest = _sha256(path)
            if path.name in used and self._files.get(path.name, digest) != digest:
                raise ValueError(
                    f"{path} is not the {path.name} that the runs in {self.path} were trained on. "
                    "Rename it, or choose another folder."
                )
            self._files[path.name] = digest

    def prepare(self) -> None:
        record = {"format": STUDY_FORMAT, "version": STUDY_VERSION, "files": self._files}
        replace_text(self.path / _MARKER, json.dumps(record, indent=2) + "\n")

    def run_folder(self, name: str) -> Path:
        return self.path / "runs" / name

    def save_result(self, config: GameConfig, row: Mapping[str, Any]) -> None:
        name = run_name(config)
        self.rows[name] = {**row, **portable_settings(config), "log_every": row["log_every"]}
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
