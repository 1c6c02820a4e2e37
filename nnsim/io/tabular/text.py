"""Tables in text: the separator, the lines that are no data, and the cells."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, count, islice

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.limits import MAX_CELLS, check_cells
from nnsim.core.messages import quoted, tr
from nnsim.data.cells import Kind, decimal_mark, is_several_numbers, reads_either_way, within_limit
from nnsim.data.table import BLOCK_ROWS, Block, Table
from nnsim.io.tabular.builder import build_block, build_table
from nnsim.io.tabular.decimal_marks import has_conflicting_mark, select_marked_cells
from nnsim.io.tabular.header_groups import merge_header_rows
from nnsim.io.tabular.layout import Layout, Row, fullest_run, ragged, sample
from nnsim.io.tabular.lines import Lines
from nnsim.io.tabular.orientation import MAX_VARIABLE_COUNT, build_transposed_table

SPACES = " "
# A tie goes to the earlier one: a comma may also be a decimal mark.
_SEPARATORS = "\t;,|"
# #N/A and #ff0000 are cells.
_COMMENT = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?]|[0-9a-fA-F]{6}\b)|%|//|```)[#%]*")
_BLANK = re.compile(r'[\s,;|"\x00\x1a]*|[\s|:+]*[-=_]{3}[-=_\s|:+]*')
_OPENS_QUOTE = re.compile(r'(?:^|[\s,;|])"(?:[^"]|"")*+$')
_CLOSES_QUOTE = re.compile(r'(?:[^"]|"")*+"(?:$|[\s,;|])')
_SWAP_MARKS = str.maketrans(",.", ".,")
_MAYBE_THOUSANDS = re.compile(r"\.\d{3}(?!\d)")
# Names in which # means a count and % a percentage.
_COUNT_NAME = re.compile(r"#\s?(?:[^\W\d]{2,}[^\W\dsui]s|children|people)\b.*", re.IGNORECASE)
_PERCENT_NAME = re.compile(r"%\s?(?!time|date|year|label|class|target|index|input|sample)[^\W\d]{3}.*", re.IGNORECASE)


def read_text(
    text: Lines,
    known: Collection[str] = (),
    header: bool | None = None,
    transpose: bool = False,
    *,
    start: int = 0,
    has_decimal_comma: bool = False,
) -> Table:
    """Read the table after the first `start` lines. With `has_decimal_comma`, a line such as 1,5 is one number."""
    lines = split_lines(text)
    if start:
        lines = [""] * start + list(lines[start:])
    is_one_column = has_decimal_comma and all(re.fullmatch(r"[^,;\s]*|-?\d+,\d+", line.strip()) for line in lines)
    separator = ";" if is_one_column else find_separator(lines)
    if any(re.match(r"#\d", line) for line in text.near("#")):
        _quote_sample_numbers(lines := list(lines[:]), separator)
    if transpose:
        return _read_transposed(lines, separator, known, header)
    layout = _find_layout(lines, separator, known, header)
    footer = layout.footer(_rows(lines, reversed(range(layout.body[0].line - 1, len(lines))), separator))
    body = range(layout.body[0].line - 1, footer[0].line - 1 if footer else len(lines))
    check_cells(len(body) * layout.width)

    # The first rows give a provisional decimal mark. All rows are searched only if one of them conflicts with it.
    cells = [cell for row in layout.body for cell in row.cells]
    decimal = decimal_mark(cells, separator)
    table, needs_full_scan = _read_body(lines, body, separator, layout, decimal, footer)
    # Where semicolons part the cells, points often part the thousands.
    needs_full_scan |= separator == ";" and not decimal and any(map(_MAYBE_THOUSANDS.search, text.near(".")))
    if needs_full_scan and layout.body[-1].line < body.stop:
        cells = select_marked_cells(cell for row in _rows(lines, body, separator) for cell in row.cells)
        if (decimal := decimal_mark(cells, separator)) != table.decimal:
            del table  # free its memory first
            table, _ = _read_body(lines, body, separator, layout, decimal, footer)
    if separator == ";" and not decimal and (doubtful := next(filter(reads_either_way, cells), "")):
        note = tr(
            "The point in {value} was read as a decimal mark, and not as parting thousands.", value=quoted(doubtful)
        )
        table.notes.append(note)
    return table


def is_data_line(line: str) -> bool:
    return not _BLANK.fullmatch(line) and not _COMMENT.match(line)


def _find_layout(lines: Sequence[str], separator: str, known: Collection[str], header: bool | None) -> Layout:
    rows = sample(_rows(lines, range(len(lines)), separator))
    is_spaced = separator == SPACES
    layout = Layout(rows, spaced=is_spaced, known=known, header=header)
    if header is False:
        return layout
    if header or not layout.header:
        # With header=True, a header behind a comment mark goes before the first row of data.
        detected = Layout(rows, spaced=is_spaced, known=known) if header else layout
        above = [] if detected.header else lines[: detected.body[0].line - 1]
        if marked := _marked_header(above, separator, detected):
            detected.header = marked
            return detected
    if layout.header and any(layout.numeric):
        # Below a header such as "# of rooms", a row of words holds the units.
        marked = _marked_header(lines[: layout.header.line - 1], separator, layout)
        if marked and re.match(r"[#%]\s*of\s", marked.cells[0]) and marked.line == layout.header.line - 1:
            layout.header = marked
    if layout.header and not is_spaced:
        merge_header_rows(layout, {})
    return layout


def _read_transposed(lines: Sequence[str], separator: str, known: Collection[str], header: bool | None) -> Table:
    rows = list(islice(_rows(lines, range(len(lines)), separator), MAX_VARIABLE_COUNT + 1))
    decimal = decimal_mark(select_marked_cells(cell for row in rows for cell in row.cells), separator)
    return build_transposed_table(rows, decimal, "line", known, header)


def _read_body(
    lines: Sequence[str], body: range, separator: str, layout: Layout, decimal: str, footer: list[Row]
) -> tuple[Table, bool]:
    """Return the table of the lines at the indices `body`, and whether a number conflicts with `decimal`."""
    names = layout.header_lines
    preamble = [line for line in range(1, body.start + 1) if line in names or not _BLANK.fullmatch(lines[line - 1])]
    titles = [line for line in preamble if line not in names]
    # With the blank lines between them, so that the note cites one span.
    passed = [line for line in range(titles[0], titles[-1] + 1) if line not in names] if titles else []
    leading = range(max(preamble, default=0), body.start)
    blank = [index + 1 for index in leading if _is_empty_row(lines[index], separator, layout.width)]
    needs_full_scan = False

    def inspect_cells(cells: Iterable[str]) -> None:
        nonlocal needs_full_scan
        needs_full_scan = needs_full_scan or has_conflicting_mark(decimal, cells)

    def blocks() -> Iterator[Block]:
        for first in body[::BLOCK_ROWS]:
            span = range(first, min(first + BLOCK_ROWS, body.stop))
            block = _regular_block(lines[span.start : span.stop], first, separator, layout, decimal, inspect_cells)
            if block is None:
                passed.extend(index + 1 for index in span if _COMMENT.match(lines[index]))
                blank.extend(index + 1 for index in span if _is_empty_row(lines[index], separator, layout.width))
                rows = [_fitted(row, layout.width) for row in _rows(lines, span, separator)]
                inspect_cells(chain.from_iterable(row.cells for row in rows))
                block = build_block(rows, layout.width, decimal)
            yield block

    table = build_table(layout, blocks(), len(body), decimal, "line")
    table.blank_lines = blank
    top = names[-1] if names else body.start if titles else 0
    unread = np.ones(len(lines) + 1, bool)
    unread[: top + 1] = unread[table.lines] = False
    others = np.flatnonzero(unread).tolist()
    table.idle_lines = [line for line in others if _is_row(lines[line - 1], separator, layout.width)]
    table.note_passed_over([*passed, *(row.line for row in footer)])
    return table, needs_full_scan


def _quote_sample_numbers(lines: list[str], separator: str) -> None:
    """`#2` names a sample, unless the first column holds numbers: then it is a row that was commented out."""
    run = fullest_run(sample(_rows(lines, range(len(lines)), separator)))
    if separator != SPACES and not any(row.kinds[0] is Kind.NUMBER for row in run):
        numbered = re.compile(rf"#\d+\w*(?={re.escape(separator)})")
        for index, line in enumerate(lines):
            if (name := numbered.match(line)) and (not run or len(split_cells(line, separator)) == len(run[0].cells)):
                lines[index] = f'"{name[0]}"{line[name.end() :]}'


def _is_empty_row(line: str, separator: str, width: int) -> bool:
    """A blank line is a row only where it could be an empty cell."""
    has_cells = width == 1 or (separator != SPACES and separator in line)
    return has_cells and not line.replace(separator, "").strip(' "')


def _is_row(line: str, separator: str, width: int) -> bool:
    """Whether a spreadsheet would show a line as a row of the table."""
    if width == 1:
        return not line.strip(' "\t')
    is_prose = separator == SPACES and _COMMENT.match(line)
    is_rule = _BLANK.fullmatch(line) and re.search("[-=_]", line)
    return len(split_cells(line, separator)) >= width and not is_prose and not is_rule


def split_lines(text: Lines) -> Sequence[str]:
    """The lines. A quoted cell that runs over several is gathered on its first."""
    head = text.head[:9999]
    if text.characters > 2 * MAX_CELLS:  # a cell and its separator take two characters
        marks = [mark for mark in _SEPARATORS if mark in head + ","]
        check_cells(len(text) + max(sum(piece.count(mark) for piece in text.pieces()) for mark in marks))
    if re.search(r"\d[，；] ?[-−\d]", head):  # between numbers, full-width marks are separators
        text = Lines.of(text.text().replace("，", ",").replace("；", ";"))
    if not any(line.count('"') % 2 for line in text.near('"')):
        return text
    _gather_quoted(lines := text[:])
    return lines


def _gather_quoted(lines: list[str]) -> None:
    """The lines that are taken up stay behind empty, so that later ones keep their numbers."""
    unpaired = (index for index, line in enumerate(lines) if line.count('"') % 2)
    for first in unpaired:
        if _OPENS_QUOTE.search(lines[first]) and not _COMMENT.match(lines[first]):
            last = first
            while last == first or "".join(lines[first : last + 1]).count('"') % 2:
                last = next(unpaired, first)
                if last == first or not _CLOSES_QUOTE.match(lines[last]):
                    raise InputError(tr("Line {line} opens a quote that is not closed.", line=first + 1))
            lines[first : last + 1] = [" ".join(lines[first : last + 1])] + [""] * (last - first)


def split_cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == SPACES else separator)
    if separator == SPACES:
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell too long to be one
        return [line]


def find_separator(lines: Sequence[str]) -> str:
    """The separator that yields the fullest table of numbers."""
    runs = {mark: fullest_run(sample(_rows(lines, range(len(lines)), mark))) for mark in _SEPARATORS + SPACES}

    def fullness(mark: str) -> tuple[int, bool, int]:
        run = runs[mark]
        return sum(row.values for row in run), any(row.filled > 1 for row in run), len(run)

    best = max(_SEPARATORS, key=fullness)
    # Words and dates hold spaces too, so spaces count only where the best mark has plainly failed.
    failed = (
        not fullness(best)[1]
        or len(runs[best]) < len(runs[SPACES])
        or any(is_several_numbers(cell) for row in runs[best] for cell in row.cells)
    )
    return max(best, SPACES, key=lambda mark: fullness(mark)[:2]) if failed else best


def _rows(lines: Sequence[str], indices: Iterable[int], separator: str) -> Iterator[Row]:
    for index in indices:
        if is_data_line(line := lines[index]):
            row = Row(index + 1, split_cells(line, separator))
            if any(map(str.strip, row.cells)):
                yield row


def _marked_header(above: Sequence[str], separator: str, layout: Layout) -> Row | None:
    """A header written as `# x y`, as `Data: x y`, or with names of several words set wide apart."""
    for index in reversed(range(len(above))):
        if not _BLANK.fullmatch(above[index]):
            mark = _COMMENT.match(above[index]) or re.match(r"\s*\w+:\s", above[index])
            names = above[index][mark.end() if mark else 0 :]
            spellings = [split_cells(names, separator), re.split(r"\s{2,}|\t", names.strip())]
            if names.startswith('"'):  # R gives its row numbers no name
                spellings.append(["", *spellings[0]])
            rows = (Row(index + 1, cells) for cells in spellings)
            header = next((row for row in rows if row.filled > 1 and layout.is_header(row)), None)
            if header and mark and mark[0].strip() in ("#", "%"):
                name = above[index].removesuffix(names.lstrip(" ")) + header.cells[0].strip()
                has_comments = any(line.lstrip().startswith(mark[0].strip()) for line in above[:index])
                if _is_mark_in_name(name.strip(), header, layout, has_comments or separator == SPACES):
                    return Row(header.line, [name, *header.cells[1:]])
            return header
    return None


def _is_mark_in_name(name: str, header: Row, layout: Layout, expects_comment: bool) -> bool:
    """Return whether the # or % that starts `name` belongs to it, as in `# of rooms`, or is a comment mark."""
    if re.fullmatch(r".\s*(?:of\s.*)?", name, re.IGNORECASE):
        return True
    if any(cell.lstrip().startswith(name[0]) for cell in header.cells[1:]):
        return True
    holds_counts = all(row.cells[0].strip().isdecimal() or row.kinds[0] is Kind.EMPTY for row in layout.body)
    is_quantity = (holds_counts and _COUNT_NAME.fullmatch(name)) or (
        layout.numeric[0] and _PERCENT_NAME.fullmatch(name)
    )
    return bool(is_quantity) and not expects_comment


def _fitted(row: Row, width: int) -> Row:
    if len(row.cells) < width or "".join(row.cells[width:]).strip():
        raise ragged(row, width)
    return row if len(row.cells) == width else Row(row.line, row.cells[:width])


def _regular_block(
    lines: Sequence[str],
    first: int,
    separator: str,
    layout: Layout,
    decimal: str,
    inspect_cells: Callable[[Iterable[str]], None],
) -> Block | None:
    """Lines that need no care, at the speed of numpy's parser. Anything else gives None.

    `inspect_cells` is called with the cells that numpy did not parse as numbers.
    """
    if not any(layout.numeric) or not lines[0].strip():
        return None
    swap = decimal == ","
    codes: dict[int, dict[str, int]] = {
        column: defaultdict(count().__next__) for column, numeric in enumerate(layout.numeric) if not numeric
    }
    try:
        numbers = np.loadtxt(
            "\n".join(lines).translate(_SWAP_MARKS).split("\n") if swap else lines,
            delimiter=None if separator == SPACES else separator.translate(_SWAP_MARKS if swap else {}),
            converters={column: cells.__getitem__ for column, cells in codes.items()},
            comments=None,
            quotechar='"',
            ndmin=2,
        )
    except ValueError:
        return None
    if numbers.shape != (len(lines), layout.width) or not within_limit(numbers):
        return None
    block = Block(np.arange(len(lines)) + first + 1, numbers)
    for column, found in codes.items():
        cells = [cell.translate(_SWAP_MARKS) for cell in found] if swap else list(found)
        if any('"' in cell or (column == 0 and _COMMENT.match(cell)) for cell in cells):
            return None
        inspect_cells(cells)
        block.fill(column, cells, decimal, numbers[:, column].astype(np.intp))
    return block
