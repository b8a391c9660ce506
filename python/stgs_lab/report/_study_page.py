"""A study's report: one page, with its figures again as PDF and its tables as CSV."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from stgs_lab._common.files import replace_text
from stgs_lab._common.formats import STUDY_REPORT_FORMAT, STUDY_REPORT_VERSION
from stgs_lab._common.progress import report_progress
from stgs_lab.io import write_csv
from stgs_lab.report._figures import data_url, save_figure
from stgs_lab.report._page import write_page

_CONTENTS = "contents.json"
_MOST_ROWS_SHOWN = 300
_MOST_ROWS_UNFOLDED = 20


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    data: pd.DataFrame  # For the CSV, at full precision.
    shown: Sequence[dict[str, str]]  # For the page. A cell's second line is set smaller.

    @property
    def file(self) -> str:
        return f"tables/{self.name}.csv"


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[[], Figure]

    @property
    def file(self) -> str:
        return f"figures/{self.name}.pdf"


Block = str | Table | Plot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def write_study_report(folder: Path, headline: str, sections: Sequence[Section]) -> Path:
    parts = [part for each in sections for part in each.blocks if not isinstance(part, str)]
    _make_room(folder, [part.file for part in parts])
    images = {}
    for done, part in enumerate(parts, 1):
        if isinstance(part, Table):
            cells = part.data.astype(object).where(part.data.notna(), None)
            write_csv(folder / part.file, list(part.data.columns), cells.to_numpy().tolist())
        else:
            figure = part.draw()
            images[part.name] = data_url(figure)
            figure.set_layout_engine("none")  # It is laid out, which is half the cost of saving.
            save_figure(figure, folder / part.file)
        report_progress("Writing the report", done / len(parts))
    page = folder / "report.html"
    write_page(
        page,
        "study.html",
        headline=headline,
        sections=sections,
        images=images,
        most_shown=_MOST_ROWS_SHOWN,
        most_unfolded=_MOST_ROWS_UNFOLDED,
    )
    return page


def _make_room(folder: Path, files: Sequence[str]) -> None:
    """Remove an earlier report's files, which may be of other runs, and nothing else."""
    contents = folder / _CONTENTS
    earlier = []
    if folder.is_file() or any(folder.glob("[!.]*")):
        try:
            record = json.loads(contents.read_bytes())
            if (record["format"], record["version"]) != (STUDY_REPORT_FORMAT, STUDY_REPORT_VERSION):
                raise ValueError
            earlier = list(record["files"])
        except (OSError, ValueError, TypeError, KeyError):
            raise FileExistsError(f"{folder} is neither a report nor an empty folder.") from None
    for file in (*folder.glob("figures/*.pdf"), *folder.glob("tables/*.csv")):
        if file.relative_to(folder).as_posix() in earlier:
            file.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    record = {"format": STUDY_REPORT_FORMAT, "version": STUDY_REPORT_VERSION, "files": files}
    replace_text(contents, json.dumps(record, indent=2) + "\n")
    for name in ("figures", "tables"):
        (folder / name).mkdir(exist_ok=True)
