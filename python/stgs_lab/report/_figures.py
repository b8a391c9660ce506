"""One look for every figure, with no global Matplotlib state left behind."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure


@contextmanager
def _house_style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        # A label such as $x$ is the user's text, not mathematics.
        matplotlib.rcParams["text.parse_math"] = False
        matplotlib.rcParams["text.usetex"] = False
        # The viewer's fonts draw SVG text, so any script works there.
        matplotlib.rcParams["svg.fonttype"] = "none"
        matplotlib.rcParams["svg.hashsalt"] = "stgs_lab"
        matplotlib.rcParams["pdf.fonttype"] = 42  # Journals refuse the default, Type 3.
        matplotlib.rcParams["axes.spines.top"] = False
        matplotlib.rcParams["axes.spines.right"] = False
        matplotlib.rcParams["legend.frameon"] = False
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        yield


@contextmanager
def new_figure(width: float = 7.0, height: float = 3.5) -> Iterator[Figure]:
    """A figure of that size in inches. Draw inside the block, where the style applies."""
    with _house_style():
        yield Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: Figure, path: Path) -> None:
    with _house_style():
        undated = {"CreationDate": None} if path.suffix == ".pdf" else None
        figure.savefig(path, dpi=200, metadata=undated)


def data_url(figure: Figure) -> str:
    """The figure as the `src` of an <img>, where its text cannot act as markup."""
    svg = io.BytesIO()
    with _house_style():
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
