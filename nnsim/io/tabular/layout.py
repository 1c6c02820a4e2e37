"""Where the table stands among titles, comments and totals, and which row names its columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, groupby, takewhile
from statistics import median_low

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.data.cells import Kind, cleaned, kind_of
from nnsim.io.tabular.numeric_header import is_numeric_header

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|mean|average|合计|总计|平均值?):?", re.IGNORECASE)
_SAMPLE_ROWS = 400
_SAMPLE_CELLS = 20_000


@dataclass(frozen=True)
class Row:
    line: int
    """Its number in the file, from 1."""
    cells: list[str]

    @cached_property
    def kinds(self) -> list[Kind]:
        return [kind_of(cell) for cell in self.cells]

    @property
    def values(self) -> int:
        """How many cells are numbers or dates."""
        return self.kinds.count(Kind.NUMBER) + self.kinds.count(Kind.DATE)

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def first_filled(self) -> int:
        return next(column for column, cell in enumerate(self.cells) if cell.strip())


def sample(rows: Iterable[Row]) -> list[Row]:
    """The first rows: enough to reach past a long preamble, and few enough to study cell by cell."""
    taken, cells = [], 0
    for row in rows:
        taken.append(row)
        cells += len(row.cells)
        if len(taken) >= _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(taken) >= 10):
            break
    return taken


def fullest_run(rows: Sequence[Row]) -> list[Row]:
    """The neighbouring rows of one width that are most like a table."""
    runs = [list(run) for _, run in groupby(rows, key=lambda row: len(row.cells))]
    return max(reversed(runs), key=lambda run: sum(2 + row.values for row in run), default=[])


class Layout:
    """The layout of a table, from a sample of its first rows. `known` words are data, never names.

    Unless `header` is None, it says whether there is one.
    """

    def __init__(
        self, rows: list[Row], *, spaced: bool = False, known: Collection[str] = (), header: bool | None = None
    ) -> None:
        run = fullest_run(rows)
        if not run:
            raise InputError(tr("There is no data."))
        self.width = len(run[0].cells)
        self._known = known
        self._run = run
        # Headers, titles and units may share the run, but only at its top.
        lower = run[len(run) // 2 :]
        self._filled = median_low(row.filled for row in lower)
        kinds = list(zip(*(row.kinds for row in lower), strict=True))
        self.numeric = [_outnumber_words(column, Kind.NUMBER) for column in kinds]
        """Whether each column seems to hold numbers."""
        self._valued = [_outnumber_words(column, Kind.NUMBER, Kind.DATE) for column in kinds]

        self._numeric_header = self._find_numeric_header() if header is not False else None
        self.header_row_count = 1
        self.groups: list[str] = []
        """The title that spans each column's name, if the header has several rows."""

        top = self._top(rows, rows.index(run[0]), spaced)
        self.header, self.body = self._parted(rows[top:])
        if header and not self.header:
            self.header, self.body = self.body[0], self.body[1:]
        elif header is False and self.header:
            self.body, self.header = rows[rows.index(self.header) :], None
        if not self.body:
            raise InputError(tr("There is a header, but no data below it."))
        self.above = [row for row in rows if row.line < self.body[0].line and row is not self.header]
        if not self.header and self.above and not spaced and header is None:
            last = self.above[-1]
            if last.filled > 1 and len(last.cells) != self.width and last.line == self.body[0].line - 1:
                self.header = self._uneven_header(self.above.pop())

    @property
    def header_lines(self) -> list[int]:
        return list(range(self.header.line - self.header_row_count + 1, self.header.line + 1)) if self.header else []

    def _find_numeric_header(self) -> Row | None:
        """Return the first row that holds numbers, if they name the columns and no row above it does."""
        for index, row in enumerate(self._run):
            if row.values and 2 * row.filled >= self._filled:
                body = [other.cells for other in self._run[index + 1 :]]
                return row if is_numeric_header(row.cells, body, self.numeric, self._known) else None
            if len({cell.strip() for cell in row.cells} - {""}) >= max(2, self._filled - 1):
                break
        return None

    def _uneven_header(self, row: Row) -> Row:
        """It may differ from the table by empty cells. Otherwise the cells are split wrongly, as at decimal commas."""
        names = len(row.cells)
        if names < self.width and not any("".join(other.cells[names:]).strip() for other in self._run):
            return row
        if row.filled == self.width:
            return Row(row.line, row.cells[: self.width])
        raise ragged(row, self.width)

    def _top(self, rows: list[Row], top: int, spaced: bool) -> int:
        """Reach up past broken rows, so that they are reported rather than taken for a preamble."""
        while top and not self.is_header(rows[top]):
            above = rows[top - 1]
            if len(above.cells) == self.width or self._is_broken_data(above):
                top -= 1
            elif top > 1 and (self._is_data(rows[top - 2]) or (not spaced and self.is_header(rows[top - 2]))):
                top -= 2
            else:
                break
        return top

    def _parted(self, rows: list[Row]) -> tuple[Row | None, list[Row]]:
        """The header, if there is one, and the rows of data."""
        if not any(self._valued):
            rows = list(dropwhile(lambda row: 2 * row.filled <= self._filled, rows))
            return (rows[0], rows[1:]) if self.is_header(rows[0]) else (None, rows)
        opening = list(takewhile(lambda row: self.is_header(row) or not self._is_data(row), rows))
        # Names are more varied than the groups above them or the units below them.
        header = max(
            (
                row
                for row in opening
                if self.is_header(row) and (2 * row.filled > self._filled or self._omits_index_name(row))
            ),
            key=lambda row: len({cell.strip() for cell in row.cells} - {""}),
            default=None,
        )
        header = self._numeric_header if self._numeric_header in opening else header
        rows = rows[rows.index(header) + 1 :] if header else rows
        return header, list(
            dropwhile(lambda row: not row.values and (self.is_header(row) or self._is_title(row)), rows)
        )

    def is_header(self, row: Row) -> bool:
        if len(row.cells) != self.width:
            return False
        kinds = [kind for kind, valued in zip(row.kinds, self._valued, strict=True) if valued]
        words, numbers = kinds.count(Kind.TEXT), kinds.count(Kind.NUMBER) + kinds.count(Kind.DATE)
        if self._counts_columns(row) or row is self._numeric_header or self._omits_index_name(row):
            return True
        if row.line < self._run[0].line and row.values:
            return words > numbers or is_numeric_header(
                row.cells, [other.cells for other in self._run], self.numeric, self._known
            )
        if kinds and words != 1:
            return words > numbers
        return not numbers and not any(self._recurs(row, column) for column in range(self.width))

    def _counts_columns(self, row: Row) -> bool:
        """Whether this is the header that pandas writes for unnamed columns: 0, 1, 2, …"""
        numbers = [cell for cell, kind in zip(row.cells, row.kinds, strict=True) if kind is Kind.NUMBER]
        return (
            row is self._run[0]
            and len(numbers) > 3
            and numbers == [str(index) for index in range(len(numbers))]
            and all(any("." in cell for cell in other.cells) for other in self._run[1:])
        )

    def _omits_index_name(self, row: Row) -> bool:
        """Return whether `row` is a header such as `,strength`, which pandas writes above an index and one column."""
        if row is not self._run[0] or row.kinds != [Kind.EMPTY, Kind.TEXT] or row.cells[0].strip():
            return False
        is_indexed = all(other.cells[0].isdecimal() or other.kinds[0] is not Kind.NUMBER for other in self._run[1:])
        return is_indexed and all(other.cells[0].strip() for other in self._run[1:]) and not self._recurs(row, 1)

    def _recurs(self, row: Row, column: int) -> bool:
        """Whether a cell is one of its column's words."""
        word = cleaned(row.cells[column])
        others = (cleaned(other.cells[column]) for other in self._run if other.line != row.line)
        return row.kinds[column] is Kind.TEXT and (word in self._known or word in others)

    def _is_data(self, row: Row) -> bool:
        return (
            len(row.cells) == self.width
            and row.filled >= self._filled
            and not any(valued and kind is Kind.TEXT for kind, valued in zip(row.kinds, self._valued, strict=True))
        )

    def _is_broken_data(self, row: Row) -> bool:
        starts_right = not (self._valued[0] and row.kinds[0] is Kind.TEXT)
        return starts_right and 2 * row.values * self.width > sum(self._valued) * len(row.cells)

    def _is_title(self, row: Row) -> bool:
        """Whether a row is a line of prose rather than a sample."""
        if len(row.cells) != self.width:
            return not self._is_broken_data(row) and (any(self._valued) or row.filled == 1)
        is_word = row.kinds[row.first_filled] is Kind.TEXT and not self._recurs(row, row.first_filled)
        return row.filled == 1 < self._filled and is_word

    def footer(self, upwards: Iterable[Row]) -> list[Row]:
        """The totals and remarks below the data, given the rows from the last one up."""

        def is_footer(row: Row) -> bool:
            first = row.first_filled
            is_total = _TOTAL.fullmatch(row.cells[first].strip()) and row.values and first < self.width - 1
            return row.line > self.body[0].line and (
                self._is_title(row) or bool(is_total and not self._recurs(row, first))
            )

        return list(takewhile(is_footer, upwards))[::-1]


def _outnumber_words(kinds: Sequence[Kind], *wanted: Kind) -> bool:
    return sum(map(kinds.count, wanted)) >= max(1, kinds.count(Kind.TEXT))


def ragged(row: Row, width: int) -> InputError:
    return InputError(
        tr(
            "Line {line} has {n} cell, but the table has {width} columns.",
            "Line {line} has {n} cells, but the table has {width} columns.",
            line=row.line,
            n=len(row.cells),
            width=width,
        )
    )
