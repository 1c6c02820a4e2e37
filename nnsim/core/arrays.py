"""From whatever a user passes as a matrix to a checked array."""

import numpy as np
from numpy.typing import NDArray

from nnsim.core.errors import InputError, placed
from nnsim.core.limits import MAX_VALUE, check_cells
from nnsim.core.messages import tr
from nnsim.core.numbers import number

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
ROUNDING = 2e-14
"""Numbers that differ by less than this fraction of their size differ only by rounding."""


def matrix(value: object, name: str) -> Array:
    """A 2-D array of finite numbers, from an array, nested lists or MATLAB text. A flat list is one row."""
    if isinstance(value, str):
        from nnsim.core import matlab  # builds a parser, which most runs never need

        value = matlab.matrix(value, name)
    cells = grid(value, name)
    if cells.dtype.kind in "biuf":
        numbers = cells.astype(np.float64, copy=False)
        if np.einsum("rq,rq->", numbers, numbers) <= MAX_VALUE**2 / 2:  # one pass, and NaN fails too
            return numbers
        suspects = np.argwhere(~(np.abs(numbers) <= MAX_VALUE))
    else:
        numbers, suspects = np.empty(cells.shape), np.argwhere(np.ones(cells.shape))
    for row, column in suspects:
        try:
            numbers[row, column] = number(cells.item(row, column))
        except InputError as cause:
            place = tr("{name}, row {row}, column {column}", name=name, row=row + 1, column=column + 1)
            raise placed(place, cause) from None
    return numbers


def grid(value: object, name: str) -> np.ndarray:
    """`value` as a 2-D array of any type, refused if it is ragged, empty or too large."""
    if isinstance(value, range):
        check_cells(len(value))
    try:
        cells = np.atleast_2d(np.asarray(value))
    except ValueError:
        raise InputError(_why_ragged(value, name)) from None
    if cells.ndim > 2:
        raise InputError(tr("{name} has {n} dimensions, but a matrix has 2.", name=name, n=cells.ndim))
    if cells.size == 0:
        raise InputError(tr("{name} is empty.", name=name))
    check_cells(cells.size)
    return cells


def _why_ragged(rows: object, name: str) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows] if isinstance(rows, list | tuple) else []
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            return tr(
                "{name}: row {row} has {n} value, but row 1 has {first}.",
                "{name}: row {row} has {n} values, but row 1 has {first}.",
                name=name,
                row=index + 1,
                n=length,
                first=lengths[0],
            )
    return tr("{name} is not a matrix of numbers.", name=name)


def frozen(array: np.ndarray) -> Array:
    """A read-only copy, column by column in memory, so that each sample's numbers lie together.

    Most of a table that is read-only already, and lies that way, is not copied.
    """
    owner = array.base
    sealed = owner.size if isinstance(owner, np.ndarray) and owner.flags.owndata and not owner.flags.writeable else 0
    if 0 < 3 * sealed < 4 * array.size and array.dtype == np.float64 and array.strides[0] == array.itemsize:
        return array
    copy = np.array(array, dtype=np.float64, order="F")
    copy.flags.writeable = False
    return copy


def size_text(array: np.ndarray) -> str:
    return shape_text(array.shape)


def shape_text(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))
