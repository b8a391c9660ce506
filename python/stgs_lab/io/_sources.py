"""Paths become files, and files become bytes: folders, standard input and compression."""

import bz2
import errno
import gzip
import io
import json
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from stgs_lab._common.formats import RUN_FORMAT, RUN_VERSION
from stgs_lab.io import _limits
from stgs_lab.io._notes import Notes
from stgs_lab.io._wording import listing

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_PIECE_BYTES = 2**22
_UNPACKERS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying|citation|changelog)([._-].*)?|~\$.*|thumbs\.db|desktop\.ini"
    r"|.*(~|\.(wav|flac|mp[34]|aiff?|ogg|m4a|cbin|avi|mov|png|jpe?g|gif|svg|tiff?|pdf|docx?|md|rst"
    r"|html?|py|ipynb|r|rmd|rproj|m|sh|praat|aup3?|bak|log|ya?ml|toml))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    path: Path | None  # None is standard input.
    name: str  # Short, and unlike that of any other source in the same reading.
    from_folder: bool = False

    @property
    def folder(self) -> str:
        within = self.name.rpartition("/")[0]
        return within or (self.path.absolute().parent.name if self.path else "")

    @property
    def suffix(self) -> str:
        return Path(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix

    def read(self) -> bytes:
        if self.path is None:
            data = self._read_within(sys.stdin.buffer, _limits.FILE_BYTES, "bytes")
        else:
            _limits.enforce(self.name, self.path.stat().st_size, _limits.FILE_BYTES, "bytes")
            with self.path.open("rb") as stream:
                data = self._read_within(stream, _limits.FILE_BYTES, "bytes")
        for magic, unpack in _UNPACKERS.items():
            if re.match(magic, data):
                try:
                    with unpack(io.BytesIO(data)) as unpacked:
                        return self._read_within(unpacked, _limits.UNPACKED_BYTES, "unpacked bytes")
                except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                    raise ValueError(f"{self.name} is damaged or cut short: {error}.") from None
        return data

    def _read_within(self, stream: io.BufferedIOBase | BinaryIO, limit: int, what: str) -> bytes:
        content = io.BytesIO()
        while piece := stream.read(_PIECE_BYTES):
            content.write(piece)
            _limits.enforce(self.name, content.tell(), limit, what)
        return content.getvalue()


def archive_members(source: Source, data: bytes) -> list[str]:
    """The names in a zip file, once its stated sizes, which zipfile enforces, are in bounds."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise ValueError(f"{source.name} is a zip file that is damaged or cut short.") from None
    size = sum(member.file_size for member in members)
    _limits.enforce(source.name, size, _limits.UNPACKED_BYTES, "unpacked bytes")
    return [member.filename for member in members]


def find_sources(paths: Paths, notes: Notes) -> list[Source]:
    given = (
        [paths]
        if isinstance(paths, str | bytes | io.IOBase) or not isinstance(paths, Iterable)
        else paths
    )
    found: dict[Path | None, Source] = {}
    for item in given:
        if not isinstance(item, str | os.PathLike):
            raise TypeError(f"paths must hold paths of files or folders, not {item!r}.")
        for source in _sources_at(item, notes):
            identity = source.path and source.path.resolve()
            notes.drop("file|s named twice", identity in found)
            found.setdefault(identity, source)
    if not found:
        raise ValueError("paths is empty: name a file or a folder.")
    uses = Counter(source.name for source in found.values())
    return [
        replace(source, name=str(source.path)) if uses[source.name] > 1 else source
        for source in found.values()
    ]


def _sources_at(item: str | os.PathLike[str], notes: Notes) -> list[Source]:
    if item == "-":
        return [Source(None, "standard input")]
    path = Path(item)
    if item == "" or not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(item))
    if not path.is_dir():
        return [Source(path, path.name)]
    skipped: list[str] = []
    files = list(_files_under(path, skipped))
    if not files:
        raise ValueError(f"The folder {path} holds no data files.")
    if skipped:
        notes.drop("file|s of other kinds", len(skipped))
        notes.decide(f"Skipped as not data, going by their names: {listing(skipped, 5)}.")
    return [Source(file, file.relative_to(path).as_posix(), from_folder=True) for file in files]


def _files_under(folder: Path, skipped: list[str]) -> Iterator[Path]:
    if _is_run(folder):
        yield folder / "language.csv"
        return
    for entry in sorted(folder.iterdir(), key=_natural_order):
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _files_under(entry, skipped)
        elif entry.is_file() and not _NOT_DATA.fullmatch(entry.name):
            yield entry
        else:
            skipped.append(entry.name)


def _natural_order(path: Path) -> tuple[str, str]:
    """Puts song2 before song10."""
    return re.sub(r"\d+", lambda digits: digits.group().zfill(20), path.name), path.name


def _is_run(folder: Path) -> bool:
    try:
        config = json.loads(Source(folder / "config.json", "config.json").read())
    except (OSError, ValueError, RecursionError):
        return False
    if not isinstance(config, dict) or config.get("format") != RUN_FORMAT:
        return False
    version = config.get("version")
    if version != RUN_VERSION:
        raise ValueError(
            f"The run {folder} has format version {version!r}, and this stgs-lab reads version "
            f"{RUN_VERSION}: upgrade it."
        )
    if not (folder / "language.csv").is_file():
        raise ValueError(f"The run {folder} has no language.csv yet: let its training finish.")
    return True
