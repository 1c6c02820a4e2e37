"""The variables in a MAT-file of version 4, which `save -v4` and many instruments write."""

import math
import struct
from collections.abc import Iterator
from functools import partial
from io import SEEK_END
from typing import IO, NamedTuple

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.io.arrays.entry import Entry, Loaded, unread, why_no_matrix

_HEADER_BYTES = 20
_MAX_NAME_BYTES = 256
_DTYPES = ("f8", "f4", "i4", "i2", "u2", "u1")
_FULL, _TEXT, _SPARSE = range(3)


class _Header(NamedTuple):
    dtype: np.dtype
    storage: int
    shape: tuple[int, int]
    is_complex: bool
    name_length: int


def is_version_4(head: bytes) -> bool:
    """The format has no signature, so test for a valid header and a NUL-terminated name."""
    header = _parse_header(head)
    return header is not None and head[_HEADER_BYTES + header.name_length - 1 :].startswith(b"\0")


def entries(file: IO[bytes]) -> Iterator[Entry]:
    file_size, offset = file.seek(0, SEEK_END), 0
    while offset < file_size:
        file.seek(offset)
        if (header := _parse_header(file.read(_HEADER_BYTES))) is None:
            raise _create_damage_error(offset)
        name = file.read(header.name_length).partition(b"\0")[0].decode(errors="replace")
        start = file.tell()
        end = start + math.prod(header.shape) * header.dtype.itemsize * (2 if header.is_complex else 1)
        if end > file_size:
            raise _create_damage_error(offset)
        yield _create_entry(file, name, header, start)
        offset = end


def _create_damage_error(offset: int) -> InputError:
    return InputError(tr("The MAT-file of version 4 is truncated or damaged after byte {offset:,}.", offset=offset))


def _parse_header(raw: bytes) -> _Header | None:
    if len(raw) < _HEADER_BYTES:
        return None
    for machine, byte_order in enumerate("<>"):
        type_code, row_count, column_count, is_complex, name_length = struct.unpack_from(f"{byte_order}5I", raw)
        # The decimal digits of type_code are the machine, a zero, the precision and the storage.
        precision, storage = divmod(type_code - 1000 * machine, 10)
        if 0 <= precision < len(_DTYPES) and storage <= _SPARSE and is_complex < 2 <= name_length <= _MAX_NAME_BYTES:
            dtype = np.dtype(byte_order + _DTYPES[precision])
            return _Header(dtype, storage, (row_count, column_count), bool(is_complex), name_length)
    return None


def _create_entry(file: IO[bytes], name: str, header: _Header, start: int) -> Entry:
    shape, is_complex = header.shape, header.is_complex
    if header.storage == _SPARSE:
        # Each row is (row, column, real part[, imaginary part]), and the last one holds the shape.
        def read_size(axis: int) -> int:
            file.seek(start + ((axis + 1) * header.shape[0] - 1) * header.dtype.itemsize)
            return int(np.frombuffer(file.read(header.dtype.itemsize), header.dtype)[0])

        shape, is_complex = (read_size(0), read_size(1)), header.shape[1] == 4
    if reason := why_no_matrix(shape, is_complex):
        return unread(name, reason, shape)
    cell_count = max(math.prod(shape), math.prod(header.shape))
    return Entry(cell_count, partial(_load_matrix, file, name, header, start, shape))


def _load_matrix(file: IO[bytes], name: str, header: _Header, start: int, shape: tuple[int, int]) -> Loaded:
    file.seek(start)
    raw = file.read(math.prod(header.shape) * header.dtype.itemsize)
    values = np.frombuffer(raw, header.dtype).reshape(header.shape, order="F").astype(np.float64)
    if header.storage == _TEXT:
        return {name: np.array([["".join(map(chr, row)).rstrip(" \0")] for row in values.astype(int).tolist()])}
    if header.storage == _SPARSE:
        dense = np.zeros(shape)
        dense.flat[np.ravel_multi_index(tuple(values[:-1, :2].T.astype(np.intp) - 1), shape)] = values[:-1, 2]
        return {name: dense}
    return {name: values}
