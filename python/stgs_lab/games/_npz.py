"""Reads .npz files without unpickling them, and names the file when one is damaged."""

import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

# What zipfile raises for a damaged, encrypted or foreign archive.
ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


class Npz:
    def __init__(self, path: str, archive: zipfile.ZipFile) -> None:
        self.path = path
        self._archive = archive
        self.names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]

    @contextmanager
    def stream(self, name: str) -> Iterator[tuple[IO[bytes], tuple[int, ...], bool, np.dtype[Any]]]:
        """An array's bytes, with its shape, whether it is in Fortran order, and its type."""
        if name not in self.names:
            found = ", ".join(map(repr, self.names)) or "none"
            raise ValueError(f"{self.path} has no array named {name!r}. It has: {found}.")
        with self._archive.open(f"{name}.npy") as stream:
            try:
                if np.lib.format.read_magic(stream) == (1, 0):
                    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
                else:
                    shape, fortran_order, dtype = np.lib.format.read_array_header_2_0(stream)
            except (ValueError, SyntaxError, tokenize.TokenError) as error:
                raise zipfile.BadZipFile(f"{name!r} is not a NumPy array") from error
            if dtype.hasobject:
                raise ValueError(
                    f"{name!r} in {self.path} holds Python objects, which are not safe to load. "
                    "Save it as an array of numbers or of str."
                )
            yield stream, shape, fortran_order, dtype

    def read(self, name: str) -> NDArray[Any]:
        with self.stream(name) as (stream, *_):
            stream.seek(0)
            try:
                return np.lib.format.read_array(stream, allow_pickle=False)
            except ValueError as error:
                raise EOFError(f"{name!r} is cut short") from error


@contextmanager
def open_npz(path: str) -> Iterator[Npz]:
    with Path(path).expanduser().open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield Npz(path, archive)
        except ARCHIVE_DAMAGE as error:
            raise ValueError(f"{path} is not a readable .npz file: {error}.") from error
