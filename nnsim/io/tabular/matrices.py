"""Named matrices as a table: which to take, and which way round."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nnsim.core.arrays import size_text
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.matlab import Script
from nnsim.core.messages import listed, quoted, tr
from nnsim.data.cells import within_limit
from nnsim.data.dataset import COLUMNS, ROWS, oriented
from nnsim.data.table import Block, Table
from nnsim.io.arrays import described
from nnsim.io.arrays.entry import Unread
from nnsim.io.choosing import Columns

INPUTS = re.compile(r"(?:.*[._]|train_?)?(?:[px]|data|features?)(?:_?train)?|.*inputs?(?:_train)?", re.IGNORECASE)
TARGETS = re.compile(r"(?:.*[._]|train_?)?[ty](?:_?train)?|.*(?:target|output|label)s?(?:_train)?", re.IGNORECASE)
_WAYS = {ROWS: tr("Its rows were read as the samples."), COLUMNS: tr("Its columns were read as the samples.")}


@dataclass(frozen=True)
class Matrices:
    names: Sequence[str]
    value: Callable[[str], np.ndarray]
    unread: Mapping[str, Unread] = field(default_factory=dict)
    remarks: Mapping[str, str] = field(default_factory=dict)
    """A note for whoever takes that variable."""
    script: Script | None = None
    """The MATLAB text that they come from, if any."""

    def spelt(self, name: str) -> str | None:
        return next((spelling for spelling in (name, name.swapcase()) if spelling in self.names), None)

    def sizes(self) -> dict[str, str]:
        """Of those that can be read, and are more than one number."""
        found = {}
        for name in self.names:
            try:
                if (value := self.value(name)).size > 1:
                    found[name] = size_text(value)
            except InputError:
                continue
        return found

    @cached_property
    def vectors(self) -> list[str]:
        """The most that have one length, and so could be the columns of a table. A likely target comes last."""
        groups: dict[int, list[str]] = {}
        for name in self.sizes():
            if 1 in (value := self.value(name)).shape:
                groups.setdefault(value.size, []).append(name)
        names = max(groups.values(), key=len, default=[])
        if len(names) < 2:
            return []
        # Among named quantities, t is the time.
        return sorted(names, key=lambda name: name not in ("t", "T") and bool(TARGETS.fullmatch(name)))

    def notes(self, names: Sequence[str]) -> list[str]:
        """For whoever takes these."""
        notes = [self.remarks[name] for name in names if name in self.remarks]
        return notes + [tr("These could not be read: {names}.", names=described(self.unread))] * bool(self.unread)

    def chosen(self, choice: Columns, teacher: bool) -> list[str]:
        """One that is a whole table, the columns of one, or the inputs and then the targets."""
        given = choice.given()
        self._refuse_unread([name for key in ("variables", "inputs", "targets") for name in given.get(key, ())])
        if absent := [quoted(name) for name in given.get("variables", ()) if name not in self.names]:
            raise InputError(tr("There is no variable {name}, only {names}.", name=absent[0], names=self.listed()))
        named = [name for key in ("inputs", "targets") for name in given.get(key, ()) if name in self.names]
        if "variables" in given or (named and {"inputs", "targets"} <= given.keys()):
            return list(dict.fromkeys(given.get("variables", named)))
        usual = self._usual(teacher, targets_known="targets" in given)
        if not named or self._are_columns(usual):
            return usual
        return [*named, *usual[1:]] if "inputs" in given else [*usual[:1], *named]

    def table(self, choice: Columns, teacher: bool) -> Table:
        names = self.chosen(choice, teacher)
        values = [self.value(name) for name in names]
        way, notes = _way(names, values, choice.given().get("orientation"))
        values = _turned(names, values, way)
        check_cells(sum(value.size for value in values))
        p_and_t = set(names) <= set("PpTt")
        stems = [name.lower() if p_and_t else name for name in names]
        titles = [
            (f"{stem}{row + 1}" if len(value) > 1 or p_and_t else stem, name)
            for name, stem, value in zip(names, stems, values, strict=True)
            for row in range(len(value))
        ]
        count, whole = values[0].shape[1], len(names) == 1 and not p_and_t
        block = Block(np.arange(count) + 1, np.empty((count, len(titles))))
        for column, row in enumerate(row for value in values for row in value):
            if row.dtype.kind == "U" or not within_limit(row):  # as text, a bad cell is named by its place here
                block.fill(column, row.astype(str).tolist(), ".")
            else:
                block.numbers[:, column] = row
        table = Table(len(titles), None if whole else [title for title, _ in titles], [block], count)
        table.unit, table.tabular, table.notes = "sample", not p_and_t, notes + self.notes(names)
        table.paired = not whole and not self._are_columns(names)
        table.variables = {name: [c for c in table.columns if titles[c.index][1] == name] for name in names}
        table.orientation, table.is_script = way, self.script is not None
        if not p_and_t and not whole:
            table.notes.insert(0, tr("The variables {names} were read.", names=listed(names)))
        return table

    def choose_inputs(self, names: Sequence[str]) -> list[str]:
        """Return the variables to read if the targets are in another file. `names` are the user's choice."""
        if names:
            return self.chosen(Columns(variables=tuple(names)), teacher=False)
        return self._pair()[:1] or self._usual(teacher=False, targets_known=True)

    def choose_targets(self, names: Sequence[str]) -> list[str]:
        """Return the variables to read if the inputs are in another file. `names` are the user's choice."""
        available = list(self.names) if len(self.names) == 1 else list(self.sizes())
        named = self._pair()[1:] or [name for name in available if TARGETS.fullmatch(name)]
        if chosen := list(names) or (named if len(named) == 1 else available if len(available) == 1 else []):
            return chosen
        raise InputError(
            tr(
                "It is not clear which variable holds the targets. Add one of {names} to variables.",
                names=self.listed(),
            )
        )

    def listed(self, names: Sequence[str] = ()) -> str:
        return listed(f"{name} ({size})" for name, size in self.sizes().items() if name in (names or self.names))

    def _pair(self) -> list[str]:
        """The inputs and the targets, if their names tell."""
        if (P := self.spelt("P")) and (T := self.spelt("T")):
            return [P, T]
        inputs, targets = ([name for name in self.names if form.fullmatch(name)] for form in (INPUTS, TARGETS))
        return inputs + targets if len(inputs) == len(targets) == 1 else []

    def _are_columns(self, names: list[str]) -> bool:
        return len(names) > 1 and names != self._pair() and names == self.vectors

    def _usual(self, teacher: bool, targets_known: bool) -> list[str]:
        P, T = self.spelt("P"), self.spelt("T")
        if P and not T and not teacher:
            return [P]
        if pair := self._pair():
            return pair
        if teacher and not targets_known:
            self._refuse_unread([name for name in self.unread if self._may_hold_samples(name)])
        if P and not any(map(TARGETS.fullmatch, self.names)):
            raise InputError(tr("It does not set T. Add the targets as T, or choose a kind that needs no teacher."))
        if T and len(self.names) == 1:
            raise InputError(tr("It does not set P. Add the inputs as P."))
        if len(self.names) == 1:
            return list(self.names)
        if len(sizes := self.sizes()) == 1:
            return list(sizes)
        if not sizes:
            raise InputError(tr("There is no matrix of samples. Write them as P = […]; T = […]."))
        # In a script, the one that could not be worked out may be the target.
        if len(self.vectors) == len(sizes) and not any(map(TARGETS.fullmatch, set(self.names) - set(sizes))):
            return self.vectors
        raise InputError(
            tr("It is not clear which are the samples. Choose the variables from: {names}.", names=self.listed())
        )

    def _may_hold_samples(self, name: str) -> bool:
        """Whether an unread variable is named like the inputs or the targets, or may be as long as the samples."""
        shape, lengths = self.unread[name].shape, {max(self.value(other).shape) for other in self.sizes()}
        return bool(TARGETS.fullmatch(name) or INPUTS.fullmatch(name) or not shape or lengths & set(shape))

    def _refuse_unread(self, names: Sequence[str]) -> None:
        if unread := {name: self.unread[name] for name in names if name in self.unread}:
            raise InputError(
                tr(
                    "Part of the samples may be in {unread}, which cannot be read. "
                    "Save that again, or choose the variables from: {names}.",
                    unread=described(unread),
                    names=self.listed(),
                )
            )


def way_in_words(name: str, value: np.ndarray, way: str) -> str:
    return tr("{name} is {size}. {way}", name=name, size=size_text(value), way=_WAYS[way])


def _way(names: list[str], values: list[np.ndarray], asked: str | None) -> tuple[str, list[str]]:
    """Whether the first one's rows or columns are the samples, and notes."""
    first, last, is_p = values[0], values[-1], names[0] in ("P", "p")
    if asked:
        way = asked
    elif len(values) == 1:
        way = ROWS if len(first) >= first.shape[1] and not is_p else COLUMNS
    # Two columns of numbers, x and y, are many samples. Only the course's P and T could be meant as one.
    elif not is_p and len(first) == len(last) > first.shape[1]:
        way = ROWS
    else:
        P, _, notes = oriented(first, last, (names[0], names[-1]))
        way = COLUMNS if P is first else ROWS
        if way == COLUMNS and notes:
            return way, notes
    # The course's way goes without saying, and so does a vector's.
    plain = (way == COLUMNS) if is_p else (1 in first.shape and len(values) > 1)
    return way, [] if plain else [way_in_words(names[0], first, way)]


def _turned(names: list[str], values: list[np.ndarray], way: str) -> list[np.ndarray]:
    """Each with a column for each sample."""
    count = values[0].shape[1 if way == COLUMNS else 0]
    for name, value in zip(names, values, strict=True):
        if count not in value.shape:
            raise InputError(
                tr("{name} is {size}, but there are {n:,} samples.", name=name, size=size_text(value), n=count)
            )
    return [value.T if len(value) == count and (way == ROWS or value.shape[1] != count) else value for value in values]
