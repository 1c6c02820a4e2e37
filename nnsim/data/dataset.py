"""The samples: inputs P and targets T, with a column for each sample."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nnsim.core.arrays import Array, Indices, frozen, grid, matrix, size_text
from nnsim.core.blocks import row_range
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import sentences, tr
from nnsim.core.settings import Settings
from nnsim.data.metadata import Metadata

if TYPE_CHECKING:
    from nnsim.data.features import Extractor

Label = str | int | float
ROWS, COLUMNS = "rows", "columns"
PARTS = ("train", "validation", "test")
CROSS_VALIDATION = "cross_validation"


def part_titles() -> dict[str, str]:
    return {
        "train": tr("training"),
        "validation": tr("validation"),
        "test": tr("test"),
    }


def get_set_title(name: str) -> str:
    """Return the title of one of the `PARTS`, or of the cross-validation."""
    return tr("cross-validation") if name == CROSS_VALIDATION else part_titles()[name]


class Series(NamedTuple):
    """What samples of delayed values were made from."""

    source: Dataset
    lags: object
    taps: tuple[tuple[int, int], ...]
    """For each input: a row of the source's P and T stacked, and its delay."""

    @property
    def fed(self) -> list[int]:
        """The rows that have a tap."""
        return sorted({row for row, _ in self.taps})

    @property
    def taps_among_fed(self) -> tuple[tuple[int, int], ...]:
        """The taps, for a matrix of those rows alone."""
        places = {row: place for place, row in enumerate(self.fed)}
        return tuple((places[row], delay) for row, delay in self.taps)

    @property
    def names_fed(self) -> tuple[str, ...]:
        return tuple((self.source.inputs + self.source.outputs)[row] for row in self.fed)


@dataclass(frozen=True, eq=False)
class Dataset:
    P: Array
    T: Array
    """It has no rows if there is no teacher."""
    inputs: tuple[str, ...]
    """A name for each row of P."""
    targets: tuple[str, ...]
    """A name for each row of T, or the one name of the class column that T codes."""
    labels: tuple[Label, ...] = ()
    """The classes that T codes: two as one row of 0 and 1, more as a row each. Empty if T is as typed."""
    notes: tuple[str, ...] = ()
    """What was guessed or left out on the way in."""
    tabular: bool = False
    """Whether the samples were the rows of a table, rather than typed matrices."""
    roles: np.ndarray | None = None
    """For each sample, its index in PARTS. None if all are for training."""
    times: Indices | None = None
    """Each sample's place among the rows that it was read from, if some were left out."""
    stamps: bool = False
    """Whether the inputs only count or date the samples, and were kept for want of others."""
    series: Series | None = None
    feeds_clock: bool = False
    """Whether the user chose the inputs, so that one that only tells the time is delayed like the others."""
    loop: Settings | None = None
    """The running control loop of which these are the set-points, if it is the teacher in T's place."""
    orientation: str = ""
    """Whether the samples were the ROWS or the COLUMNS of a matrix, if they came from one."""
    extractor: Extractor | None = None
    """How the inputs were made, if from sounds or images."""
    recordings: tuple[str, ...] = ()
    """The names of those."""
    groups: Indices | None = None
    """For each sample, the number of its recording. One that was typed in has a number past them all."""
    pixels: Array | None = None
    """What the inputs are principal components of, so that another split can have its own."""
    metadata: Metadata = field(default_factory=Metadata)

    @property
    def samples(self) -> int:
        return self.P.shape[1]

    @property
    def outputs(self) -> tuple[str, ...]:
        """A name for each row of T."""
        return tuple(map(str, self.labels)) if len(self.labels) > 2 else self.targets

    @cached_property
    def parts(self) -> dict[str, slice | Indices]:
        """The samples of each part that has any."""
        if self.roles is None:
            return {PARTS[0]: slice(None)}
        return {name: found for role, name in enumerate(PARTS) if (found := np.flatnonzero(self.roles == role)).size}

    def part(self, name: str) -> tuple[Array, Array]:
        which = self.parts[name]
        return self.P[:, which], self.T[:, which]

    def taken(self, which: Indices) -> Dataset:
        """Just these samples."""
        return replace(
            self,
            P=frozen(self.P[:, which]),
            T=frozen(self.T[:, which]),
            roles=None if self.roles is None else self.roles[which],
            times=None if self.times is None else self.times[which],
            metadata=self.metadata.select_samples(which),
            groups=None if self.groups is None else self.groups[which],
            pixels=None if self.pixels is None else frozen(self.pixels[:, which]),
        )

    def one_of_each(self) -> Dataset:
        """The first sample of each recording."""
        return self if self.groups is None else self.taken(np.unique(self.groups, return_index=True)[1])

    def input_range(self) -> tuple[Array, Array]:
        """Over the training samples."""
        return self._range

    @cached_property
    def _range(self) -> tuple[Array, Array]:
        return row_range(self.P, self.parts[PARTS[0]])

    def summary(self) -> str:
        if self.labels:
            targets = tr("{n:,} classes", n=len(self.labels))
        elif len(self.T):
            targets = tr("{n:,} output", "{n:,} outputs", n=len(self.T))
        else:
            targets = tr("no targets")
        inputs = tr("{n:,} input", "{n:,} inputs", n=len(self.P))
        return tr(", ").join([inputs, tr("{n:,} sample", "{n:,} samples", n=self.samples), targets])

    def sample_labels(self, which: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The class of each sample, where T codes classes."""
        T = self.T[:, which]
        return np.array(self.labels)[T.argmax(axis=0) if len(T) > 1 else T[0].astype(int)]

    def with_classes(self, column: np.ndarray) -> Dataset:
        """These samples, with T coding the given class of each."""
        found, codes = np.unique(column, return_inverse=True)
        if len(found) < 2:
            raise InputError(tr("Every sample has the class {label}; at least two are needed.", label=found[0]))
        if len(found) > max(len(column) // 2, 30):
            raise InputError(
                tr(
                    "The target {name} has {classes:,} different values in {samples:,} samples, too many for "
                    "classes. Choose another target, or fit it with an Adaline if it is a number.",
                    name=self.targets[0],
                    classes=len(found),
                    samples=len(column),
                )
            )
        check_cells(len(found) * len(column))
        T = codes[None] if len(found) == 2 else codes == np.arange(len(found))[:, None]
        return replace(self, T=frozen(T), labels=plain_labels(found))


def plain_labels(values: np.ndarray) -> tuple[Label, ...]:
    """Labels as Python values, whole numbers as ints so that the class 2 is not written 2.0."""
    whole = values.dtype.kind == "f" and np.all((values == values.round()) & (np.abs(values) < 2**53))
    return tuple((values.astype(np.int64) if whole else values).tolist())


def numbered(stem: str, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}{index + 1}" for index in range(count))


def dataset(
    P: object,
    T: object,
    *,
    inputs: Sequence[str] = (),
    targets: Sequence[str] = (),
    notes: Sequence[str] = (),
    tabular: bool = False,
) -> Dataset:
    """Check and copy what a user gave as P and T. T may be one row of words, which are then classes, or None."""
    P, words = matrix(P, "P"), None if T is None else _words(T)
    reading: list[str] = []
    typed = P
    if T is None:
        T = np.empty((0, P.shape[1]))
    else:
        P, T, reading = oriented(P, matrix(T, "T") if words is None else words)
    check_cells(P.size + T.size)
    for name, names, rows in (("P", inputs, len(P)), ("T", targets, len(T))):
        if names and len(names) != rows:
            raise InputError(tr("{name} has {rows} rows, but {n} names.", name=name, rows=rows, n=len(names)))
    data = Dataset(
        frozen(P),
        frozen(T if words is None else np.zeros(T.shape)),
        tuple(inputs) or numbered("p", len(P)),
        tuple(targets) or numbered("t", len(T)),
        notes=(*notes, *reading),
        tabular=tabular,
        orientation="" if tabular else COLUMNS if P is typed else ROWS,
    )
    return data if words is None else data.with_classes(T[0])


def counted(T: object, *names: str) -> Dataset:
    """A series alone, with each sample's number as its input."""
    count = max(grid(T, "T").shape) if not isinstance(T, str) else matrix(T, "T").shape[1]
    return replace(dataset(np.arange(count) + 1, T, inputs=["k"], targets=names), stamps=True)


def evaluated(P: object, T: object, seed: int) -> tuple[object, object]:
    """P and T, with MATLAB text worked out. `seed` is for its random numbers."""
    if not (isinstance(P, str) or isinstance(T, str)):
        return P, T
    from nnsim.core import matlab

    # One script may be given as both, and then has to draw the same numbers. Two texts must not.
    two_texts = isinstance(P, str) and isinstance(T, str) and P != T
    return (
        matlab.matrix(P, "P", seed=seed) if isinstance(P, str) else P,
        matlab.matrix(T, "T", seed=seed + two_texts) if isinstance(T, str) else T,
    )


def _words(T: object) -> np.ndarray | None:
    """T as a row of text, if that is what it is."""
    if isinstance(T, str):
        return None
    cells = grid(T, "T")
    if cells.dtype.kind not in "UO" or 1 not in cells.shape:
        return None
    # numpy turns the numbers of a mixed list into text, so look at the list itself.
    if not isinstance(T, np.ndarray) or cells.dtype.kind == "O":
        is_text = np.array([isinstance(cell, str) for cell in np.asarray(T, dtype=object).flat])
        if not is_text.all():
            return None
    return cells.astype(str).reshape(1, -1)


def oriented(
    P: np.ndarray, T: np.ndarray, names: tuple[str, str] = ("P", "T")
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Columns are samples; failing that, the one other reading in which P and T agree."""
    first, second = names
    sizes = tr("{first} is {P} and {second} is {T}.", first=first, second=second, P=size_text(P), T=size_text(T))
    if P.shape[1] == T.shape[1]:
        doubtful = P.shape[1] == 1 and len(P) == len(T) > 1
        note = tr("{sizes} Columns are samples, so this is one sample; transpose both if it is not.", sizes=sizes)
        return P, T, [note] * doubtful
    readings = [
        (inputs, targets, note)
        for inputs, targets, note in [
            (P.T, T.T, tr("The rows of {first} and {second} were read as the samples.", first=first, second=second)),
            (P, T.T, tr("The rows of {name} were read as the samples.", name=second)),
            (P.T, T, tr("The rows of {name} were read as the samples.", name=first)),
        ]
        if inputs.shape[1] == targets.shape[1] > 1
    ]
    if not readings:
        raise InputError(tr("{sizes} Both need one column for each sample.", sizes=sizes))
    if len(readings) > 1 and len(P) != len(T):
        raise InputError(tr("{sizes} Either could be the one to transpose: make columns the samples.", sizes=sizes))
    P, T, note = readings[0]
    return P, T, [sentences(sizes, note)]
