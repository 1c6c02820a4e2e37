"""A table as read from any source, before its columns are given roles."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from nnsim.core.arrays import Array, Indices, Mask
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact
from nnsim.core.progress import report
from nnsim.data.cells import NA, Kind, cell_number, cleaned, kind_of, read_cells

BLOCK_ROWS = 4096
MAX_CODE_COUNT = 10
"""A column with more distinct numbers than this holds quantities, not category codes."""
_SHORT_CODE = re.compile(r"[A-Z]{1,5}")
_CENSORED = re.compile(
    r"[<>≤≥＜＞]=?\s*(?:[-+]?[.,]?\d.*|L?OD|LOQ|[MR]?DL)|N\.?D\.?|BDL|未检出|低于检出限", re.IGNORECASE
)


class Role(IntEnum):
    """What a column is used as."""

    INPUT = 0
    TARGET = 1
    EXCLUDED = 2


class CellError(InputError):
    def __init__(self, message: str, row: int, column: int) -> None:
        super().__init__(message)
        self.cell = row, column


@dataclass
class Block:
    """Some rows of a table."""

    lines: Indices
    numbers: Array
    """NaN where a cell holds a word or nothing."""
    words: dict[int, np.ndarray] = field(default_factory=dict)
    """For each column that has words, the word of each row or an empty one."""

    def fill(self, column: int, cells: Sequence[str], decimal: str, order: Indices | slice = slice(None)) -> None:
        numbers, words = read_cells(cells, decimal)
        self.numbers[:, column] = numbers[order]
        if words is not None:
            self.words[column] = words[order]


class Table:
    def __init__(
        self, width: int, titles: Sequence[str] | None, blocks: Iterable[Block], most_rows: int, decimal: str = "."
    ) -> None:
        self.decimal, self.has_header = decimal, titles is not None
        self.notes: list[str] = []
        self.unit, self.tabular = "line", True
        self.is_script = False
        """Whether MATLAB text computed the values, so that they are no measurements."""
        self.blank_lines: list[int] = []
        """Rows within it that are there, but hold nothing."""
        self.idle_lines: list[int] = []
        """All rows of its width below the header that gave no sample, such as those and a row of units."""
        # If it comes from a workbook:
        self.sheets: list[str] = []
        self.sheet, self.first_letter = "", 0
        self.uncomputed: list[Column] = []
        """Those whose formulas were saved without their values."""
        # If it comes from matrices:
        self.variables: dict[str, list[Column]] = {}
        self.orientation = ""
        self.paired = False
        """Whether the variables are the inputs and then the targets, so that there is nothing to guess."""

        lines, numbers = np.empty(most_rows, dtype=np.intp), np.empty((most_rows, width))
        words: dict[int, np.ndarray] = {}
        count, copies, self.not_all_numbers = 0, [], np.zeros(width, bool)
        self.minima, self.maxima = np.full(width, np.nan), np.full(width, np.nan)
        """Of each column's numbers as they were read."""

        def store_block(rows: slice, values: Array) -> None:
            numbers[rows] = values
            by_column = np.ascontiguousarray(values.T)  # reducing along rows is several times faster
            self.not_all_numbers |= np.isnan(by_column).any(axis=1)
            self.minima = np.fmin(self.minima, np.fmin.reduce(by_column, axis=1, initial=np.nan))
            self.maxima = np.fmax(self.maxima, np.fmax.reduce(by_column, axis=1, initial=np.nan))

        # Touching fresh memory is slow, and can go on while the next block is parsed.
        with ThreadPoolExecutor(1, "nnsim table") as copier:
            for block in blocks:
                rows = slice(count, count + len(block.lines))
                count, lines[rows] = rows.stop, block.lines
                copies.append(copier.submit(store_block, rows, block.numbers))
                for index, cells in block.words.items():
                    if index not in words:
                        words[index] = np.full(most_rows, "", dtype=object)
                    words[index][rows] = cells
                report(count / most_rows)
        for stored in copies:
            stored.result()
        numbers.flags.writeable = False  # so that the samples need not copy it
        self.lines, self.numbers = lines[:count], numbers[:count]
        titles = [*map(cleaned, titles or []), *[""] * width][:width]
        self.columns = [
            Column(self, index, name, bool(titles[index]), words[index][:count] if index in words else None)
            for index, name in enumerate(_unique(titles))
        ]
        for column in self.columns:
            _resolve_na(column)

    def with_missing_cells(self, masks: Mapping[int, Mask]) -> Table:
        """Return a copy in which the masked cells of the columns with these indices are missing."""
        table = copy(self)
        table.numbers, table.not_all_numbers = self.numbers.copy(), self.not_all_numbers.copy()
        table.columns = columns = [replace(column, table=table) for column in self.columns]
        for index, mask in masks.items():
            table.numbers[mask, index], table.not_all_numbers[index] = np.nan, True
            columns[index].words = _remove_words(columns[index].words, mask)
        table.numbers.flags.writeable = False
        table.notes = list(self.notes)
        table.uncomputed = [columns[column.index] for column in self.uncomputed]
        table.variables = {name: [columns[each.index] for each in own] for name, own in self.variables.items()}
        return table

    def cite(self, lines: Sequence[int] | Indices) -> str:
        return cited(lines, self.unit)

    def note_passed_over(self, lines: Iterable[int]) -> None:
        if passed := sorted(set(lines)):
            self.notes.append(tr("Passed over as titles, remarks or totals: {lines}.", lines=self.cite(passed)))


@dataclass(eq=False)
class Column:
    table: Table
    index: int
    name: str
    titled: bool
    """Whether the name is from the header."""
    words: np.ndarray | None
    group: str = ""
    """The title of a header cell that spans this column and its neighbors, above their names."""
    declared_role: Role | None = None
    """The role that the file format declares for it, if any."""
    is_nominal: bool | None = None
    """Whether the file format declares its values to be categories (True) or quantities (False)."""
    na_mask: Mask | None = None
    """The cells that hold NA, if those were read as missing."""

    @property
    def numbers(self) -> Array:
        return self.table.numbers[:, self.index]

    def declare_nominal(self, is_nominal: bool | None) -> None:
        """Among declared categories, NA is one too."""
        self.is_nominal = is_nominal
        if is_nominal and self.na_mask is not None:
            self.words, self.na_mask = (
                np.where(self.na_mask, NA, "" if self.words is None else self.words).astype(object),
                None,
            )

    @property
    def cited(self) -> str:
        return quoted(self.name) if self.titled else tr("column {number}", number=self.index + 1)

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each word occurs."""
        counts = Counter(() if self.words is None else self.words.tolist())
        del counts[""]
        return counts

    @cached_property
    def kind(self) -> Kind:
        if not self.counts and np.isnan(self.numbers[0]) and np.isnan(self.numbers).all():
            return Kind.EMPTY
        if self.is_nominal or not self.counts:
            return Kind.TEXT if self.is_nominal else Kind.NUMBER
        numbers = self.numbers[~np.isnan(self.numbers)]
        distinct_count = len(np.unique(numbers))
        votes = Counter({Kind.NUMBER: len(numbers)})
        # A million different dates need not all be looked at.
        voters = self.counts.most_common(1000)
        for word, count in voters:
            votes[kind_of(word)] += count * len(self.counts) // len(voters)
        # Grades such as 2, 4 and "more" are words that recur too steadily to be slips.
        steady = min(self.counts.values()) >= 3 and 5 * votes[Kind.TEXT] >= votes.total()
        if steady and distinct_count <= MAX_CODE_COUNT:
            return Kind.TEXT
        if len(self.counts) <= MAX_CODE_COUNT:
            # Among real measurements, a word such as <55 stands for a number however often it occurs.
            if distinct_count > MAX_CODE_COUNT or (distinct_count > 2 and all(map(_CENSORED.fullmatch, self.counts))):
                return Kind.NUMBER
            # A few recurring values with a unit, such as "1 day" and "2 day", are levels.
            has_units = all(kind_of(word) is Kind.NUMBER and word[-1].isalpha() for word in self.counts)
            if has_units and not distinct_count and min(self.counts.values()) >= 2:
                return Kind.TEXT
        elif len(self.counts) > 30 and 5 * votes[Kind.TEXT] >= votes.total():  # codes, of which some are all digits
            return Kind.TEXT
        return max([Kind.NUMBER, Kind.DATE, Kind.TEXT], key=votes.__getitem__)

    @cached_property
    def missing(self) -> Mask:
        no_number = np.isnan(self.numbers)
        return no_number if self.words is None else no_number & (self.words == "")

    @cached_property
    def texts(self) -> np.ndarray:
        """Each cell as a word, empty where it is missing."""
        texts = np.full(len(self.numbers), "", dtype=object) if self.words is None else self.words.copy()
        numeric = ~np.isnan(self.numbers)
        texts[numeric] = [exact(value) for value in self.numbers[numeric]]
        return texts

    def cell(self, row: int) -> str:
        word = "" if self.words is None else self.words[row]
        return word if np.isnan(self.numbers[row]) else exact(self.numbers[row])

    def check_numbers(self) -> None:
        """Refuse the first cell that is neither a number nor missing."""
        if self.words is not None:
            row = int(np.argmax(self.words != ""))
            if _CENSORED.fullmatch(word := self.words[row]):
                cause = tr(
                    "{value} is a limit of detection, not a measured number, and stands in {n:,} of the rows. Replace "
                    "it with a number, exclude the column, or list it under missing values (--missing).",
                    value=quoted(word),
                    n=self.counts[word],
                )
                raise self.error(row, cause)
            try:
                cell_number(self.words[row], self.table.decimal)
            except InputError as cause:
                raise self.error(row, str(cause)) from None
            raise self.error(row, tr("{value} is not a number.", value=quoted(self.words[row])))

    def error(self, row: int, cause: str) -> InputError:
        line, first = self.table.lines[row], self.table.first_letter
        place = {
            "line": tr("Line {line}, column {column}", line=line, column=self.index + 1),
            "row": tr("Row {line}, column {column}", line=line, column=letters(first + self.index)),
            "sample": tr("Sample {line}, column {column}", line=line, column=self.index + 1),
        }[self.table.unit]
        named = f"{place} ({self.cited})" if self.titled else place
        return CellError(tr("{place}: {cause}", place=named, cause=cause), row, self.index)


def _resolve_na(column: Column) -> None:
    """NA is a missing cell, except among other short upper-case codes such as EU and AS."""
    if column.words is None or not (is_na := column.words == NA).any():
        return
    others = set(column.words.tolist()) - {"", NA}
    # Answers and sexes are upper-case too, and R writes NA among them.
    are_codes = all(map(_SHORT_CODE.fullmatch, others)) and any(len(word) > 1 for word in others)
    is_binary = others <= {"TRUE", "FALSE", "YES", "NO", "MALE", "PASS", "FAIL", "ON", "OFF", "OK", "NG"}
    if is_binary or not are_codes or not np.isnan(column.numbers).all():
        column.words, column.na_mask = _remove_words(column.words, is_na), is_na


def _remove_words(words: np.ndarray | None, mask: Mask) -> np.ndarray | None:
    if words is None:
        return None
    remaining = np.where(mask, "", words)
    return remaining if (remaining != "").any() else None


def cited(lines: Sequence[int] | Indices, unit: str) -> str:
    """Lines of the file, rows of the sheet or samples of the matrices, for a message."""
    runs = np.split(np.asarray(lines), np.flatnonzero(np.diff(lines) != 1)[:20] + 1)
    words = {"spans": listed(f"{run[0]}–{run[-1]}" if len(run) > 1 else run[0] for run in runs), "n": len(lines)}
    return {
        "line": tr("line {spans}", "lines {spans}", **words),
        "row": tr("row {spans}", "rows {spans}", **words),
        "sample": tr("sample {spans}", "samples {spans}", **words),
    }[unit]


def _unique(titles: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, title in enumerate(titles, 1):
        # Not translated: a trained network finds its columns again by these names.
        name = title or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)


def letters(index: int) -> str:
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
