"""The variables in a .npy or .npz file. Nothing is unpickled."""

import io
import math
import sys
import zipfile
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.lib import format as npy

from nnsim.core.messages import tr
from nnsim.io.arrays.entry import Entry, Loaded, Unread, unread, why_no_matrix

_HEAD = 16_384


def entries(file: IO[bytes]) -> Iterator[Entry]:
    if file.read(2) != b"PK":
        yield _entry(file, "array", prefix="")
        return
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            # numpy writes only these two methods, and zipfile unpacks the others without a bound.
            if name == member.filename or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                yield unread(name, tr("not written by numpy"), (0, 0))
                continue
            with archive.open(member) as stream:
                yield _entry(stream, name, prefix=f"{name}.")


def _entry(stream: IO[bytes], name: str, prefix: str) -> Entry:
    stream.seek(0)
    head = io.BytesIO(stream.read(_HEAD))
    # Version 3 differs from 2 only in the encoding of field names, which are not needed yet.
    read_header = npy.read_array_header_1_0 if npy.read_magic(head) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(head)
    if dtype.hasobject:
        return unread(
            name, tr("Python objects, which are never unpickled; save it with astype(str) or astype(float)"), shape
        )
    if not dtype.names and (what := _why_unusable(shape, dtype)):
        return unread(name, what, shape)

    def load() -> Loaded:
        stream.seek(0)
        array = npy.read_array(stream, allow_pickle=False)
        parts = {prefix + field: array[field] for field in array.dtype.names or ()} or {name: array}
        return {
            key: Unread(what, part.shape) if (what := _why_unusable(part.shape, part.dtype)) else _matrix(part)
            for key, part in parts.items()
        }

    return Entry(abs(math.prod(shape)) * _cells(dtype), load)


def _why_unusable(shape: tuple[int, ...], dtype: np.dtype) -> str:
    if what := why_no_matrix(shape, dtype.kind == "c"):
        return what
    if dtype.kind in "SU":
        return tr("a matrix of text; save it as CSV") if len(shape) == 2 and 1 not in shape else ""
    return "" if dtype.kind in "biuf" else tr("values of type {type}; save it with astype(float)", type=dtype.name)


def _cells(dtype: np.dtype) -> int:
    """The cells in one item. Each character of text is one, and so are 8 bytes of anything else."""
    base = dtype.base
    fields = sum(_cells(base[field]) for field in base.names or ())
    return math.prod(dtype.shape) * max(1, fields, base.itemsize // {"S": 1, "U": 4}.get(base.kind, 8))


def _matrix(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "S":
        return np.strings.decode(np.atleast_2d(array), "utf-8", "replace")
    if array.dtype.kind == "U":
        text = np.ascontiguousarray(np.atleast_2d(array), array.dtype.newbyteorder("="))
        if text.view(np.uint32).max() > sys.maxunicode:  # numpy would make broken strings of these
            raise ValueError(array.dtype)
        return text
    return np.atleast_2d(array).astype(np.float64, copy=False)
