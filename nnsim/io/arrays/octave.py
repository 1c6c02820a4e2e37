"""The variables in the text that Octave's `save` writes by default."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np

from nnsim.core import matlab
from nnsim.core.errors import InputError
from nnsim.core.messages import quoted, tr
from nnsim.io.arrays.entry import Entry, Loaded, unread, why_no_matrix

_OPENING = re.compile(rb"(?:#.*\s+)?# name: .+\n# type: ")
_VARIABLE = re.compile(r"^# name: (\S+)\s+# type: (?:global )?(.+?)\s*\n((?:#.*\n)*)", re.MULTILINE)
_NUMBERS = re.compile(r"bool|(?:(?:bool|float|u?int\d+) )?(?:scalar|matrix)")


def wrote(head: bytes) -> bool:
    return bool(_OPENING.match(head))


def entries(file: IO[bytes]) -> Iterator[Entry]:
    _, *parts = _VARIABLE.split(file.read().decode(errors="replace"))
    for name, kind, about, body in zip(*(parts[start::4] for start in range(4)), strict=True):
        what = tr("Octave's text for the type {kind}; save it with save -v7", kind=quoted(kind))
        if re.search("cell|struct|class|object|handle", kind):  # its parts would pass for variables
            raise InputError(tr("{name} cannot be read: it is {what}.", name=quoted(name), what=what))
        if kind.endswith("range"):
            first, last, step = map(float, body.split())
            yield Entry(0, partial(dict, {name: matlab.matrix(f"{first}:{step}:{last}", name)}))
        elif _NUMBERS.fullmatch(kind):
            # With ndims, the sizes have a line of their own and the numbers go down the columns.
            down = "ndims" in about
            sizes, _, body = body.partition("\n") if down else (about, "", body)
            shape = tuple(map(int, re.findall(r"\d+", sizes))) or (1, 1)
            if flaw := why_no_matrix(shape, is_complex=False):
                yield unread(name, flaw, shape)
            else:
                yield Entry(math.prod(shape), partial(_load, name, body, shape, down))
        else:
            yield unread(name, what)


def _load(name: str, body: str, shape: tuple[int, ...], down: bool) -> Loaded:
    return {name: np.array(body.replace("NA", "NaN").split(), float).reshape(shape, order="F" if down else "C")}
