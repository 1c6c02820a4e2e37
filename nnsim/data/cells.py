"""What one cell holds: a number, a date, a word or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.errors import InputError
from nnsim.core.limits import MAX_VALUE
from nnsim.core.messages import quoted, tr
from nnsim.core.numbers import ascii_marks, number

MISSING = re.compile(r"|[?？]|NA|<NA>|(?i:n/a|[-+]?nan|null)|#N/A|#[A-Z/0]+[!?]")
NA = "NA"
_UNSEEN = re.compile(r"[\x00\x1a\u200b\ufeff]")
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:]{5,8})?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d*)?"),
}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}%?")
# Numbers, and what is surely meant as one: $5, (2.5), 3 kg, 1e999.
_NUMERAL = re.compile(
    r"[-+(\[~$€£¥￥ ]*(?:[.,]?\d[\d.,' ]*(?:[eEdD][-+]?\d+)?|[Ii]nf(?:inity)?)[-)\]%;$€£¥元℃°]*"
    r"|[-+]?\d+(?:[.,]\d+ ?| )[^\W\d]{1,3}"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[-+]\d\d:?\d\d))?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_YEAR = r"(?:1[89]|20)\d\d"
_COMPACT_DAY = rf"{_YEAR}(?:0[1-9]|1[0-2])[0-3]\d"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/年]\d\d?(?:[-/月]\d\d?日?|月)?|\d{{4}}\.\d\d?\.\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|(?:{_WEEKDAY})?(?:\d\d?[- ]{_MONTH}(?:[- ]\d{{2,4}})?|{_MONTH}[- ](?:\d\d?,? )?\d{{2,4}}))(?:[t ]{_TIME})?"
    rf"|{_TIME}"
    rf"|\d{{4}}年\d\d?月\d\d?日 ?(?:{_TIME}|\d\d?[时点](?:\d\d?分(?:\d\d?秒)?)?)"
    rf"|{_WEEKDAY}{_MONTH} +\d\d? {_TIME}(?: [a-z]{{3,4}})? \d{{4}}"
    rf"|{_COMPACT_DAY}[-_t ](?:{_TIME}|[0-2]\d[0-5]\d(?:[0-5]\d)?z?)"
    rf"|{_YEAR}[- ]?q[1-4]|q[1-4][- ]{_YEAR}|(?:0?[1-9]|1[0-2])/{_YEAR}",
    re.IGNORECASE,
)


class Kind(Enum):
    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


def cleaned(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).split())


def kind_of(cell: str) -> Kind:
    if _PLAIN.fullmatch(cell):  # most are
        return Kind.NUMBER
    text = cell.strip() if cell.isascii() else ascii_marks(cleaned(cell))
    if MISSING.fullmatch(text):
        return Kind.EMPTY
    if _DATE.fullmatch(text):
        return Kind.DATE
    return Kind.NUMBER if _NUMERAL.fullmatch(text) and not is_several_numbers(text) else Kind.TEXT


def is_several_numbers(cell: str) -> bool:
    """Whether a cell such as `1.5 2` is the sign of a wrongly chosen separator."""
    parts = cell.split()
    return (
        len(parts) > 1
        and all(map(_NUMERAL.fullmatch, parts))
        and not any(grouped.fullmatch(" ".join(parts)) for grouped in _GROUPED.values())
    )


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The decimal mark, which settles what 1,234 and 1.234 mean; empty if the table does not tell."""
    marked = [cell for cell in map(cleaned, cells) if ("," in cell or "." in cell) and kind_of(cell) is Kind.NUMBER]
    marks = {_mark_of(cell) for cell in marked if not reads_either_way(cell)}
    if marks:
        return marks.pop() if len(marks) == 1 else ""
    if separator == ";" and marked and not any("." in cell for cell in marked):
        return ","
    return "." if separator == "," else ""


def reads_either_way(cell: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(cleaned(cell)))


def _mark_of(numeral: str) -> str:
    last, other = ",." if numeral.rfind(",") > numeral.rfind(".") else ".,"
    return other if numeral.count(last) > 1 else last


def cell_number(cell: str, decimal: str) -> float:
    """The number in a cell, which may have a decimal comma, marks between thousands or a percent sign."""
    text = ascii_marks(cleaned(cell))
    digits = text.removesuffix("%").rstrip()
    if not _EITHER_WAY.fullmatch(digits):
        decimal = _mark_of(digits)
    elif not decimal and "," in digits:
        raise InputError(
            tr("{value} may have a decimal comma or a thousands comma. Write it without.", value=quoted(cell))
        )
    decimal = decimal or "."
    if _GROUPED[decimal].fullmatch(digits):
        digits = re.sub(rf"[^-\d{decimal}]", "", digits)
    with suppress(InputError):
        return number(digits.replace(decimal, ".") + ("e-2" if text.endswith("%") else ""))
    return number(cell)  # fails too, but cites the cell as it was written


def read_cells(cells: Sequence[str], decimal: str) -> tuple[Array, np.ndarray | None]:
    """The number in each cell, else NaN; and, if there are any, the words (empty where there is none)."""
    joined = "".join(cells)
    # Python would read 1_0 as ten.
    if "_" not in joined and not (decimal == "," and "." in joined):
        with suppress(ValueError):
            numbers = np.array([float(cell or "nan") for cell in cells])
            if within_limit(numbers):
                return numbers, None
    read = {cell: _number_or_word(cell, decimal) for cell in set(cells)}
    words = [read[cell][1] for cell in cells]
    return np.array([read[cell][0] for cell in cells]), np.array(words, dtype=object) if any(words) else None


def within_limit(numbers: Array) -> bool:
    return not ((numbers > MAX_VALUE).any() or (numbers < -MAX_VALUE).any())


def _number_or_word(cell: str, decimal: str) -> tuple[float, str]:
    if _ISO_DATE.fullmatch(cell):  # a log has another in every row
        return math.nan, cell
    word = cleaned(cell)
    kind = kind_of(word)
    if kind is Kind.NUMBER:
        with suppress(InputError):
            return cell_number(word, decimal), ""
    return math.nan, "" if kind is Kind.EMPTY and word != NA else word  # only its whole column tells what NA is
