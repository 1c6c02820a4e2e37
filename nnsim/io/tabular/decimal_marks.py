"""Evidence for the decimal mark from all cells of a table."""

import re
from collections.abc import Iterable

# Only a leading zero distinguishes 0.250 from 1.250, so the other digits are interchangeable.
_DIGIT_PATTERN = str.maketrans("23456789", "11111111")
_NUMBER_WITH_MARK = {
    mark: re.compile(
        rf"^[^\w\n.,]*+[\d' {other}]*+(?:[{mark}]\d+|(?:[{mark}]\d{{3}})+(?:[{other}]\d*)?)(?:[eE][-+]?\d+)?[^\w\n]*+$",
        re.MULTILINE,
    )
    for mark, other in (".,", ",.")
}


def select_marked_cells(cells: Iterable[str]) -> list[str]:
    """Return one cell for each pattern of digits that contains a point or a comma, as input for `decimal_mark`."""
    by_pattern: dict[str, str] = {}
    for cell in cells:
        if "," in cell or "." in cell:
            by_pattern.setdefault(cell.translate(_DIGIT_PATTERN), cell)
    return list(by_pattern.values())


def has_conflicting_mark(decimal: str, cells: Iterable[str]) -> bool:
    """Return whether a number among `cells` contains the mark that is not `decimal`, or `decimal` twice."""
    (mark, other), text = ",." if decimal == "," else ".,", "\n".join(cells)
    is_repeated = re.search(rf"[{mark}]\d{{3}}[{mark}]\d{{3}}", text)
    return bool(is_repeated or (other in text and _NUMBER_WITH_MARK[other].search(text)))
