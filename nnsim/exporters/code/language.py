"""What the exports as source text share: writing expressions and numbers, and the comment at the top."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import numpy as np

from nnsim.core.tracing import Value
from nnsim.exporters.code.program import Program
from nnsim.io.weights import MARK

WIDTH = 100
ATOM = 9
_BINDING = {"greater_equal": 1, "equal": 1, "add": 2, "subtract": 2, "negative": 4}
_BINDING |= dict.fromkeys(("multiply", "divide", "floor_divide", "remainder", "matmul"), 3)


class Language:
    forms: ClassVar[dict[str, str]]
    """For each operation, a template of its operands. One that starts with {0} and a space is an infix."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def number(self, value: float, whole: bool) -> str:
        return str(int(value)) if whole else repr(float(value) + 0.0)

    def variable(self, operand: Any) -> str:
        return self.program.name(operand)

    def expression(self, value: Value) -> str:
        return self._written(value)[0]

    def arguments(self, value: Value) -> dict[str, Any]:
        """Further fields for the templates."""
        return {}

    def texts(self, value: Value, binding: int = 0) -> list[str]:
        """Its operands, in brackets where they would not hold together beside an operator."""
        written = (self._operand(operand, value) for operand in value.operands)
        return [f"({text})" if own < binding + (place > 0) else text for place, (text, own) in enumerate(written)]

    def _written(self, value: Value) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        if value.operation == "copy":
            return self._operand(value.operands[0], value)
        form = self.forms[value.operation]
        infix = form.startswith(("{0} ", "-"))
        binding = _BINDING[value.operation] if infix else ATOM
        # Within a form such as floor({0} / {1}), operands need their brackets all the same.
        needed = _BINDING.get(value.operation, 0) if re.search(r"\} \S+ \{|^-", form) else 0
        return form.format(*self.texts(value, needed), **self.arguments(value)), binding

    def _operand(self, operand: Any, user: Value) -> tuple[str, int]:
        if self.program.name(operand):
            return self.variable(operand), ATOM
        if isinstance(operand, Value):
            return self._written(operand)
        return self.number(operand, user.whole or user.operation == "row"), ATOM

    def rows(self, array: np.ndarray, matrix: bool) -> Iterator[list[str]]:
        """A matrix row by row, or a column as one row."""
        for row in array.tolist() if matrix else [array.ravel().tolist()]:
            yield [self.number(value, array.dtype.kind in "iu") for value in row]


def wrapped(numbers: Iterable[str], indent: str, ending: str = "") -> str:
    return f"{ending}\n{indent}".join(textwrap.wrap(", ".join(numbers), WIDTH, break_on_hyphens=False))


def heading(program: Program, usage: Iterable[str], comment: str) -> str:
    """What the network is, how to call it, and what goes in and comes out."""
    network = program.network
    sizes = "-".join(map(str, [len(network.inputs), *(layer.units for layer in network.layers)]))
    lines = [f"{MARK}: {network.settings.get('kind', 'network')}, {sizes}. Scaling is included.", "", *usage, ""]
    if extractor := network.extractor:
        lines += [f"It expects {extractor.words}.", *textwrap.wrap(extractor.recipe(), WIDTH), ""]
    lines += ["Inputs, and their range in training:"]
    for number, (name, low, high) in enumerate(zip(network.inputs, *network.input_range, strict=True), 1):
        lines += [f"{number:4}  {_harmless(name)}: {_span(low, high)}"]
    lines += ["Outputs:", *(f"{number:4}  {_harmless(name)}" for number, name in enumerate(network.outputs, 1))]
    return "".join(f"{comment} {line}".rstrip() + "\n" for line in lines)


def _span(low: float, high: float) -> str:
    """With six digits beyond those that both ends share."""
    shared = int(np.log10(max(abs(low), abs(high)) / (high - low))) if high > low else 0
    return " to ".join(f"{end:.{min(6 + shared, 17)}g}" for end in (low, high))


def _harmless(name: str) -> str:
    """On one line, and with nothing that a compiler would take for the end of a comment or for a trigraph."""
    text = "".join(mark if mark.isprintable() else " " for mark in name)
    return '"' + re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", text) + '"'
