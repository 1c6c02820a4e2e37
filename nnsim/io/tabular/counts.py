"""Text whose first line counts its samples and columns: FANN's training files, and tables with such a line."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.messages import quoted, tr
from nnsim.data.cells import Kind, kind_of
from nnsim.data.table import Role, Table
from nnsim.io.tabular.declarations import (
    Declaration,
    apply_declarations,
    build_declared_blocks,
    build_declared_table,
    create_width_error,
)
from nnsim.io.tabular.layout import Row
from nnsim.io.tabular.lines import Lines
from nnsim.io.tabular.text import find_separator, is_data_line, read_text, split_cells

_FANN = "FANN"
_SAMPLE_LINES = 20
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?")
# scikit-learn's bundled files list the class names after the counts.
_COUNTS_LINE = re.compile(r"\s*([1-9]\d{0,8}(?:[\s,;]+[1-9]\d{0,8}){0,2})((?:,[^\W\d]\w*){2,})?[\s,;]*")


def read_counted(lines: Lines, known: Collection[str]) -> Table | None:
    """Return None unless the first line holds counts that describe the remaining lines."""
    head = list(islice(_number_data_lines(lines), _SAMPLE_LINES + 1))
    if len(head) < 3 or not (match := _COUNTS_LINE.fullmatch(head[0][1])):
        return None
    counts, counts_line = [int(count) for count in re.findall(r"\d+", match[1])], head[0][0]
    body = [line for _, line in head[1:]]
    if len(counts) == 3 and _is_fann(counts, body, lines):
        return _read_fann(lines, counts)
    separator = find_separator(body)
    rows = [_split_values(line, separator) for line in body]
    width = len(rows[-1])
    # The bound on the line count spares a pass over a long table that merely starts with small integers.
    if width < 2 or any(len(row) != width for row in rows) or len(lines) > 3 * max(counts) + 100:
        return None
    row_count = sum(1 for _ in _number_data_lines(lines)) - 1
    has_names = all(kind_of(cell) is Kind.TEXT for cell in rows[0])
    row_count -= has_names
    sizes = list(counts)
    sizes.remove(row_count if row_count in counts else counts[0])
    is_split = len(sizes) == 2 and sum(sizes) == width
    if sizes and not is_split and sizes[0] not in (width, width - 1):
        return None
    if len(_split_values(head[0][1], separator)) == width and not has_names and not match[2]:
        # The line could be a sample, so it has to differ from the samples or match them exactly.
        is_unlike = all(any(re.search(r"[.,]\d*[1-9]", row[index]) for row in rows) for index in range(width))
        is_largest = row_count > 2 and all(
            row[0].isdecimal() and 2 * len(row[0]) <= len(str(row_count)) for row in rows
        )
        is_exact = counts[0] == row_count and (is_split or is_unlike or is_largest)
        if not is_exact and not (is_split and is_unlike and 2 * counts[0] > row_count):
            return None
    if row_count not in counts:
        if is_split:
            raise _create_count_error(counts_line, counts[0], row_count)
        return None

    table = read_text(lines, known, start=counts_line)
    table.notes.insert(0, tr("Line {line} was read as the counts {counts}.", line=counts_line, counts=quoted(match[1])))
    if is_split and len(table.columns) >= width:
        apply_declarations(table, _declare_roles(*sizes))
    return table


def _number_data_lines(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines, 1) if is_data_line(line))


def _split_values(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in split_cells(line.rstrip(f"{separator} \t"), separator)]


def _declare_roles(input_count: int, target_count: int) -> list[Declaration]:
    return [Declaration("", Role.INPUT)] * input_count + [Declaration("", Role.TARGET)] * target_count


def _create_count_error(line: int, declared_count: int, row_count: int) -> InputError:
    return InputError(
        tr(
            "Line {line} declares {declared:,} samples, as in the FANN format, but the file has {count:,}. "
            "Correct the count, or set header to false if that line is a sample.",
            line=line,
            declared=declared_count,
            count=row_count,
        )
    )


def _is_fann(counts: list[int], body: list[str], lines: Lines) -> bool:
    """In FANN's layout, each sample's inputs and targets stand between spaces, on two or more lines."""
    sample_count, input_count, target_count = counts
    widths = [len(line.split()) for line in body]
    if widths[0] == input_count + target_count or not all(map(_NUMBER.fullmatch, " ".join(body[:2]).split())):
        return False
    if set(widths) != {3} and widths[:2] == [input_count, target_count]:
        return True
    if set(widths) == {3} and (input_count % 3 or target_count % 3):
        return False  # a plain table of 3 columns
    value_count = sample_count * (input_count + target_count)
    if len(lines) > 3 * value_count + 100:
        return False
    return sum(len(line.split()) for _, line in _number_data_lines(lines)) == 3 + value_count


def _read_fann(lines: Lines, counts: list[int]) -> Table:
    sample_count, input_count, target_count = counts
    width, numbered = input_count + target_count, _number_data_lines(lines)
    counts_line, _ = next(numbered)

    def generate_rows() -> Iterator[Row]:
        for number, line in numbered:
            cells = line.split()
            while len(cells) < width and (following := next(numbered, None)):
                cells += following[1].split()
            if len(cells) != width:
                raise create_width_error(_FANN, number, len(cells), width)
            yield Row(number, cells)

    declarations = _declare_roles(input_count, target_count)
    blocks = build_declared_blocks(declarations, generate_rows())
    table = build_declared_table(_FANN, declarations, blocks, min(len(lines), lines.characters // width))
    if len(table.lines) != sample_count:
        raise _create_count_error(counts_line, sample_count, len(table.lines))
    table.lines, table.unit = np.arange(1, sample_count + 1), "sample"  # a sample has no single line
    return table
