"""Numbers as people type and read them."""

import math
import re
import unicodedata
from typing import Any

from nnsim.core.errors import InputError
from nnsim.core.limits import MAX_VALUE
from nnsim.core.messages import quoted, tr

DECIMALS = 4
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_DASHES = str.maketrans(dict.fromkeys("−–—‐‑‒", "-"))
_INERT_CELL = re.compile(r"[-+=@/\s]*|[-+][0-9.,]+(?:[eE][-+]?[0-9]+)?%?")
"""Operators without an operand, or a signed number: a spreadsheet has nothing to evaluate."""


def subscripted(letter: str, index: int) -> str:
    """Such as p₁ for index 0."""
    return letter + str(index + 1).translate(_SUBSCRIPTS)


def ascii_marks(text: str) -> str:
    """Full-width marks and the dashes of slides, as ASCII."""
    wide = {ord(mark): unicodedata.normalize("NFKC", mark) for mark in set(text) if "！" <= mark <= "～"}
    return text.translate(_DASHES | wide)


def number(value: Any) -> float:
    """The finite number that a user typed or passed."""
    try:
        # Python would read 1_0 as ten.
        result = float(ascii_marks(value).replace("_", "?") if isinstance(value, str) else value)
    except TypeError, ValueError:
        raise InputError(tr("{value} is not a number.", value=quoted(value))) from None
    except OverflowError:
        result = 2 * MAX_VALUE
    if not math.isfinite(result):
        raise InputError(tr("{value} is not a finite number.", value=quoted(value)))
    if abs(result) > MAX_VALUE:
        raise InputError(tr("{value} is over the limit of {limit:g}.", value=quoted(value), limit=MAX_VALUE))
    return result


def exact(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def significant(value: float, digits: int) -> float:
    """Rounded to so many digits, so that a value that nnsim chooses is one that a person might have typed."""
    return float(f"{value:.{digits}g}")


def shown(value: float, decimals: int = DECIMALS) -> str:
    """A number to read: rounded, with no trailing zeros, and never a small one shown as 0."""
    if value == 0 or 0.01 <= abs(value) < 1e7:
        text = f"{value + 0.0:.{decimals}f}".rstrip("0").removesuffix(".")
    else:
        text = f"{value:.{decimals}g}"
    return text.replace("-", "−")


def cell_text(value: object) -> str:
    """A cell for a spreadsheet: a number in full, or text that it will not run as a formula."""
    if isinstance(value, float):
        return exact(value)
    text = str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _INERT_CELL.fullmatch(text.strip())
    return f"'{text}" if isinstance(value, str) and is_formula else text
