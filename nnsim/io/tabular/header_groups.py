"""Headers of several rows, in which a title such as Inputs spans the names below it."""

import re
from collections import defaultdict
from collections.abc import Mapping

from nnsim.data.cells import Kind, cleaned, kind_of
from nnsim.io.tabular.layout import Layout, Row

MergedWidths = Mapping[tuple[int, int], int]
"""The column count of each merged range, by the line and column index of its first cell."""

_INPUTS_TITLE = re.compile(r"input|feature|输入|特征|自变量", re.IGNORECASE)


def merge_header_rows(layout: Layout, merged_widths: MergedWidths) -> None:
    """Combine the header of `layout` with the adjacent rows of spanning titles, and set `layout.groups`."""
    rows = {row.line: row for row in layout.above}
    if layout.header is None:
        last = layout.above[-1] if layout.above else None
        if last is None or last.filled < 2 or not all(_spread_titles(last, layout.width, merged_widths)):
            return
        if not any(line == last.line for line, _ in merged_widths):
            return
        layout.header = last
    header = layout.header
    lower = rows.get(header.line + 1)
    if layout.body[1:] and not layout.body[0].values and layout.is_header(layout.body[0]):
        lower = layout.body[0]  # in a table of words, no number separates the header from the data
    has_numeric_names = _has_numeric_lower_row(layout, header, merged_widths)
    lower = layout.body[0] if has_numeric_names else lower
    if lower and (has_numeric_names or _is_lower_header_row(header, lower, layout.width, merged_widths)):
        rows[header.line], header = header, lower
        layout.body = [row for row in layout.body if row is not lower]

    names, groups = [cleaned(cell) for cell in header.cells], [""] * layout.width
    names += [""] * (layout.width - len(names))
    for (line, start), width in merged_widths.items():
        if line == header.line:
            count = len(names[start : start + width])
            names[start : start + width] = groups[start : start + width] = [names[start]] * count
    first_line = header.line
    while (upper := rows.get(first_line - 1)) and _is_group_row(upper, names, merged_widths):
        first_line = upper.line
        for index, title in enumerate(_spread_titles(upper, layout.width, merged_widths)):
            if not names[index] and index < len(upper.cells):
                is_merged = any(line == upper.line for line, _ in merged_widths)
                names[index] = title if is_merged else cleaned(upper.cells[index])
            groups[index] = title if title and names[index] else groups[index]
    ambiguous = {name for index, name in enumerate(names) if groups[index] and names.count(name) > 1}
    ambiguous |= {name for name in names if has_numeric_names and kind_of(name) is Kind.NUMBER}
    names = [
        f"{group} {name}".strip() if name in ambiguous and name != group else name
        for name, group in zip(names, groups, strict=True)
    ]
    # A title above one column that has no other name is that name.
    layout.groups = [
        "" if name == group and groups.count(group) == 1 else group for name, group in zip(names, groups, strict=True)
    ]
    layout.header, layout.header_row_count = Row(header.line, names), header.line - first_line + 1
    layout.above = [row for row in layout.above if not first_line <= row.line <= header.line]


def _spread_titles(row: Row, width: int, merged_widths: MergedWidths) -> list[str]:
    """Return the title above each column. Unless merged or repeated, a title spans the empty cells after it."""
    titles = [*map(cleaned, row.cells), *[""] * width][:width]
    merged = {start: count for (line, start), count in merged_widths.items() if line == row.line and count > 1}
    is_repeated = any(title and title == titles[index - 1] for index, title in enumerate(titles) if index)
    if merged:
        for start, count in merged.items():
            titles[start : start + count] = [titles[start]] * len(titles[start : start + count])
    elif not is_repeated:
        for index in range(1, width):
            titles[index] = titles[index] or titles[index - 1]
    return titles


def _is_group_row(row: Row, names: list[str], merged_widths: MergedWidths) -> bool:
    if row.values or any(map(str.strip, row.cells[len(names) :])):
        return False
    first_name = next(index for index, name in enumerate(names) if name)
    titles = {cleaned(cell) for cell in row.cells} - {""}
    if len(titles) == 1:  # the table's own title starts at its left edge, or is a phrase next to it
        offset = row.first_filled - (first_name if first_name > 1 else 0)
        return offset > 1 or (offset == 1 and " " not in titles.pop())
    # A line of metadata, such as "Target, strength", also ends in empty cells.
    is_prefix = all(map(str.strip, row.cells[: row.filled])) and row.filled == len(titles) < len(names)
    is_merged = any(line == row.line for line, _ in merged_widths)
    return not is_prefix or is_merged or not all(names[: row.filled]) or any(map(_INPUTS_TITLE.search, titles))


def _has_numeric_lower_row(layout: Layout, header: Row, merged_widths: MergedWidths) -> bool:
    """Return whether the first row of the body holds names such as 7, 14, 28 under the merged titles of `header`."""
    lower = layout.body[0]
    if header.values or not any(line == header.line for line, _ in merged_widths):
        return False
    if len(layout.body) < 2 or lower.line != header.line + 1 or len(lower.cells) != layout.width:
        return False
    titles = _spread_titles(header, layout.width, merged_widths)
    cells_by_title = defaultdict(list)
    for title, cell, kind in zip(titles, lower.cells, lower.kinds, strict=True):
        if kind is Kind.NUMBER:
            cells_by_title[title].append(cell.strip())
    if not cells_by_title or not all(
        title and 1 < len(set(cells)) == titles.count(title) for title, cells in cells_by_title.items()
    ):
        return False
    # A sample would have values in the other columns too.
    unfilled = [
        index
        for index, (kind, below) in enumerate(zip(lower.kinds, layout.body[1].kinds, strict=False))
        if kind is not below and below is not Kind.EMPTY and titles[index] not in cells_by_title
    ]
    if any(merged_widths.get((header.line, index)) == 1 for index in unfilled):  # a name merged over both rows
        return True
    return bool(unfilled) and all(
        all(map(str.isdecimal, cells)) and cells == sorted(cells, key=float) for cells in cells_by_title.values()
    )


def _is_lower_header_row(upper: Row, lower: Row, width: int, merged_widths: MergedWidths) -> bool:
    """Return whether `lower` holds the names under the spanning titles of `upper`, and is not a row of units."""
    if lower.values or len(lower.cells) != width or lower.line != upper.line + 1:
        return False
    titles, names = _spread_titles(upper, width, merged_widths), [cleaned(cell) for cell in lower.cells]
    names_by_title = defaultdict(list)
    for title, name in zip(titles, names, strict=True):
        names_by_title[title].append(name)
    names_below = [group for title, group in names_by_title.items() if title and len(group) > 1]
    named_count = sum(len(group) for group in names_below if len(set(group) - {""}) == len(group))
    return named_count > 0 and (named_count == lower.filled or len(set(names)) > len(set(titles)))
