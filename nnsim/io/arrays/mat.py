"""The variables in a MAT-file of level 5, which is what `save -v6` and `save -v7` write.

`scipy.io.loadmat` is not used: one wrong byte can crash the interpreter in it, and it unpacks without a bound.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import quoted, tr
from nnsim.io.arrays.entry import Entry, Loaded, Unread, unread, why_no_matrix

# The types of elements, and the classes of arrays.
_MATRIX, _COMPRESSED, _UTF8 = 14, 15, 16
_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_TYPES |= {_UTF8: "u1", 17: "u2", 18: "u4"}
_CELL, _STRUCT, _CHAR, _SPARSE, _OPAQUE = 1, 2, 4, 5, 17
_NUMERIC = range(_SPARSE, 16)
_LOGICAL, _COMPLEX = 0x200, 0x800
_NAME_BYTES = 1 << 20
# Deflate packs at most 1,032 to 1, so a chunk unpacks to about 4 MB at most.
_CHUNK = 4096
_OTHER_CELLS = tr("a cell array that is no list of strings; make it a matrix with cell2mat")


class _Stream:
    """The bytes of one variable, unpacked no further than they are read."""

    def __init__(self, chunks: Iterator[bytes], order: str) -> None:
        self._chunks, self.order, self.at = chunks, order, 0
        self._buffer = bytearray()

    def read(self, count: int) -> bytearray:
        while len(self._buffer) < count:
            self._buffer += next(self._chunks)
        data = self._buffer[:count]
        del self._buffer[:count]
        self.at += count
        return data

    def skip_to(self, end: int) -> None:
        while self.at < end:
            self.read(min(end - self.at, _NAME_BYTES))

    def finish(self, end: int) -> None:
        """Read on to the checksum. Damaged data may also unpack to more than it claims."""
        self.skip_to(end)
        if len(self._buffer) >= 8 or any(len(chunk) >= 8 for chunk in self._chunks):
            raise ValueError(end)

    def tag(self) -> tuple[int, int]:
        """The type and length of the next element, which starts at a multiple of 8."""
        self.read(-self.at % 8)
        (first,) = struct.unpack(f"{self.order}I", self.read(4))
        if first >> 16:  # a short element keeps both in one word
            return first & 0xFFFF, first >> 16
        return first, struct.unpack(f"{self.order}I", self.read(4))[0]

    def element(self, most: int) -> tuple[int, bytearray]:
        kind, length = self.tag()
        if length > most:
            raise ValueError(length)
        return kind, self.read(length)

    def numbers(self, most: int) -> np.ndarray:
        kind, data = self.element(8 * most)
        return np.frombuffer(data, self.order + _TYPES[kind])

    def word(self) -> str:
        return self.element(_NAME_BYTES)[1].decode(errors="replace")


class _Header(NamedTuple):
    name: str
    flags: int
    shape: tuple[int, ...]
    cells: int
    end: int

    @property
    def kind(self) -> int:
        return self.flags & 0xFF


def entries(file: IO[bytes]) -> Iterator[Entry]:
    order = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}.get((head := file.read(128))[124:])
    if order is None:
        raise InputError(tr("{cause} Save it again with save -v7.", cause=_other_format(head)))
    while tag := file.read(8):
        kind, length = struct.unpack(f"{order}II", tag)
        start = file.tell()
        stream = _Stream(_chunks(file, tag, length, kind == _COMPRESSED), order)
        header = _header(stream)
        if header.name:  # MATLAB keeps the insides of objects in a variable without one
            yield from _entries(stream, header)
        if header.end - stream.at < 8:
            stream.finish(header.end)
        file.seek(start + length)


def _other_format(head: bytes) -> str:
    if head.startswith((b"MATLAB 7.3", b"\x89HDF")) or head.endswith(b"\x00\x02IM"):
        return tr("This is a v7.3 (HDF5) file, which cannot be read.")
    return tr("This kind of file cannot be read: it is not a MAT-file of version 4 to 7.")


def _chunks(file: IO[bytes], tag: bytes, length: int, packed: bool) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    yield b"" if packed else tag
    while length and (chunk := file.read(min(length, _CHUNK))):
        length -= len(chunk)
        yield inflater.decompress(chunk) if packed else chunk


def _header(stream: _Stream) -> _Header:
    kind, length = stream.tag()
    end = stream.at + length
    if kind != _MATRIX:
        raise ValueError(kind)
    if not length:
        return _Header("", _NUMERIC[1], (0, 0), 0, end)
    flags, stored = map(int, stream.numbers(2))
    shape = (1, 1) if flags & 0xFF == _OPAQUE else tuple(map(int, stream.numbers(64)))
    if len(shape) < 2:
        raise ValueError(shape)
    # A sparse matrix may have room for more numbers than it has cells.
    cells = max(math.prod(shape), stored if flags & 0xFF == _SPARSE else 0)
    return _Header(stream.word(), flags, shape, cells, end)


def _entries(stream: _Stream, header: _Header) -> Iterator[Entry]:
    name = header.name
    if header.kind == _OPAQUE:
        stream.word()
        yield unread(name, tr("an object of class {name}; save it as numbers or a cellstr", name=quoted(stream.word())))
    elif header.kind == _STRUCT and header.shape == (1, 1):
        width, names = int(stream.numbers(1)[0]), stream.element(_NAME_BYTES)[1]
        if not names:
            yield unread(name, tr("empty"), (0, 0))
        for start in range(0, len(names), max(1, width)):
            field, part = names[start : start + width].partition(b"\0")[0].decode(errors="replace"), _header(stream)
            part = part._replace(name=f"{name}.{field}")
            what = tr("a field without numbers; save it as a variable of its own")
            entry = _entry(stream, part) if part.kind in _NUMERIC else unread(part.name, what, part.shape)
            # A field has to be unpacked even to be passed over.
            yield entry._replace(cells=entry.cells or max(0, part.end - stream.at) // 8)
            stream.skip_to(part.end)
    else:
        yield _entry(stream, header)


def _entry(stream: _Stream, header: _Header) -> Entry:
    name = header.name
    if what := why_no_matrix(header.shape, bool(header.flags & _COMPLEX)):
        return unread(name, what, header.shape)
    if header.kind in _NUMERIC:
        return Entry(header.cells, lambda: {name: _numbers(stream, header)})
    if header.kind == _CHAR:
        return Entry(header.cells, lambda: {name: _text_row(_lines(stream, header)).T})
    if header.kind == _CELL and 1 in header.shape:
        return Entry(max(header.cells, (header.end - stream.at) // 8), lambda: _strings(stream, header))
    kinds = {_CELL: _OTHER_CELLS, _STRUCT: tr("an array of structs; save each field as a matrix")}
    return unread(name, kinds.get(header.kind, tr("an object")), header.shape)


def _numbers(stream: _Stream, header: _Header) -> np.ndarray:
    if header.kind != _SPARSE:
        return stream.numbers(header.cells).reshape(header.shape, order="F").astype(np.float64, copy=False)
    rows, starts = stream.numbers(header.cells), stream.numbers(header.cells + 1).astype(np.int64)
    counts = np.diff(starts)
    if starts[0] or starts[-1] > rows.size or counts.min() < 0 or rows[: starts[-1]].min(initial=0) < 0:
        raise ValueError(starts)
    columns = np.repeat(np.arange(header.shape[1]), counts)
    dense = np.zeros(header.shape)
    # MATLAB gives the wrong type for the values of a logical one.
    values = 1 if header.flags & _LOGICAL else stream.numbers(header.cells)[: columns.size]
    dense[rows[: columns.size], columns] = values
    return dense


def _lines(stream: _Stream, header: _Header) -> list[str]:
    """The rows of a char matrix, without the spaces that pad them."""
    kind, data = stream.element(4 * header.cells)
    units = np.frombuffer(data, stream.order + _TYPES[kind])
    # Octave counts the bytes of UTF-8 as the cells, and others count the characters.
    if kind == _UTF8 and units.size != header.cells:
        units = np.frombuffer(data.decode(errors="replace").encode("utf-32-le"), "<u4")
    encoding = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}[units.itemsize]
    rows = units.astype(units.dtype.newbyteorder("<")).reshape((header.shape[0], -1), order="F")
    return [row.tobytes().decode(encoding, "replace").rstrip(" \0") for row in rows]


def _strings(stream: _Stream, header: _Header) -> Loaded:
    strings, characters = [], 0
    for _ in range(header.cells):
        cell = _header(stream)
        if cell.cells and (cell.kind != _CHAR or cell.shape != (1, cell.cells)):
            return {header.name: Unread(_OTHER_CELLS, header.shape)}
        check_cells(characters := characters + cell.cells)
        strings += _lines(stream, cell) if cell.cells else [""]
        stream.skip_to(cell.end)
    return {header.name: _text_row(strings).reshape(header.shape) if characters else Unread(tr("empty"), (0, 0))}


def _text_row(strings: list[str]) -> np.ndarray:
    check_cells(len(strings) * max(map(len, strings)))  # numpy pads each to the longest
    return np.array([strings], dtype=str)
