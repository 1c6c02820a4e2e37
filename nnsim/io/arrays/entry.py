"""What a file's header tells about one variable."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from nnsim.core.messages import tr


class Unread(NamedTuple):
    what: str
    """What it is, and how to save it so that it can be read."""
    shape: tuple[int, ...] = ()
    """Empty if the file does not tell."""


Loaded = Mapping[str, np.ndarray | Unread]


class Entry(NamedTuple):
    cells: int
    load: Callable[[], Loaded]
    """Its arrays by name. Valid only until the next entry is taken."""


def unread(name: str, what: str, shape: tuple[int, ...] = ()) -> Entry:
    return Entry(0, lambda: {name: Unread(what, shape)})


def why_no_matrix(shape: tuple[int, ...], is_complex: bool) -> str:
    """Empty, if the shape and the numbers are those of a real matrix."""
    if min(shape, default=0) < 0:
        raise ValueError(shape)
    if len(shape) > 2:
        return tr("an array of {n} dimensions; reshape it to 2", n=len(shape))
    if is_complex:
        return tr("complex numbers; save their real part or their size")
    return "" if math.prod(shape) else tr("empty")
