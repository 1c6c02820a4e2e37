"""The variables in a .mat, .npy or .npz file, or in Octave's text."""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import listed, quoted, tr
from nnsim.io.arrays import mat, mat4, npy, octave
from nnsim.io.arrays.entry import Unread


class Variables(NamedTuple):
    arrays: dict[str, np.ndarray]
    """In the file's order, and 2-D: numbers as float64, and text as a vector of `str`."""
    unread: dict[str, Unread]


def holds_variables(path: Path) -> bool:
    return _find_reader(path) is not None


def read_variables(path: Path) -> Variables:
    reader = _find_reader(path) or npy
    loaded: dict[str, np.ndarray | Unread] = {}
    cells = 0
    with path.open("rb") as file, np.errstate(all="ignore"):
        try:
            # All headers come first, so that no memory is taken for a file that is over the limit.
            for entry in reader.entries(file):
                check_cells(cells := cells + entry.cells)
            file.seek(0)
            for entry in reader.entries(file):
                loaded |= entry.load()
        except InputError, MemoryError:
            raise
        except Exception as error:  # zipfile, zlib and numpy's header parser each have several kinds
            raise InputError(tr("The file is damaged, or is not what its suffix says.")) from error
    unread = {name: value for name, value in loaded.items() if isinstance(value, Unread)}
    if arrays := {name: value for name, value in loaded.items() if isinstance(value, np.ndarray)}:
        return Variables(arrays, unread)
    if not unread:
        raise InputError(tr("The file holds no variables."))
    raise InputError(
        tr("The file has no numeric variable that can be used. It holds {others}.", others=described(unread))
    )


def described(unread: Mapping[str, Unread]) -> str:
    return listed(tr("{name} ({what})", name=quoted(name), what=each.what) for name, each in unread.items())


def _find_reader(path: Path) -> ModuleType | None:
    with path.open("rb") as file:
        head = file.read(500)
    if octave.wrote(head):
        return octave
    if mat4.is_version_4(head):
        return mat4
    if head.startswith(b"MATLAB ") and head[126:128] in (b"IM", b"MI"):
        return mat
    return {".mat": mat, ".npy": npy, ".npz": npy}.get(path.suffix.lower())
