"""Clipboard text, read as samples, as named matrices or as a block of cells."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from nnsim.configuration.columns import TableOptions
from nnsim.configuration.given_network import GivenNetwork
from nnsim.configuration.samples import build_dataset
from nnsim.core import matlab
from nnsim.core.arrays import Array
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import listed, tr
from nnsim.core.numbers import ascii_marks, exact
from nnsim.data.cells import cell_number, cleaned, decimal_mark
from nnsim.data.dataset import Dataset
from nnsim.io.choosing import Columns
from nnsim.io.given_network import extract_network, has_weight_names
from nnsim.io.opened import HEAD, Opened, matrices_of, script_of
from nnsim.io.tabular.lines import Lines
from nnsim.io.tabular.matrices import INPUTS, TARGETS, Matrices
from nnsim.io.tabular.text import find_separator, split_cells, split_lines


class PastedVariables(NamedTuple):
    samples: dict[str, Array]
    """P, T, both or neither."""
    network: GivenNetwork

    @property
    def is_empty(self) -> bool:
        return not (self.samples or self.network.weights)


def parse_data(text: str, teacher: bool = True) -> Dataset:
    """The samples in clipboard text: `P=[…]; T=[…]`, or a table."""
    return build_dataset(Opened(text).table(Columns(), teacher), TableOptions(is_supervised=teacher))


def parse_variables(text: str) -> PastedVariables:
    """Return the samples and the network that clipboard text assigns. Both are empty for any other text."""
    if not (script := script_of(text)):
        return PastedVariables({}, GivenNetwork())
    matrices = matrices_of(script)
    spellings = {name: spelling for name in "PT" if (spelling := matrices.spelt(name))}
    if not spellings and has_weight_names(matrices.names):
        spellings = _find_sample_pair(matrices)
    samples = {name: matrices.value(spelling) for name, spelling in spellings.items()}
    network = extract_network(matrices, spellings.values(), script, pasted=True)
    if network.weights and not samples and (unused := [name for name in matrices.names if INPUTS.fullmatch(name)]):
        note = tr("{names}: not used as samples. To replace the samples, paste P and T.", names=listed(unused))
        network = replace(network, notes=(*network.notes, note))
    return PastedVariables(samples, network)


def _find_sample_pair(matrices: Matrices) -> dict[str, str]:
    """Return the names that stand for P and T, such as X and y, if there is one of each and both can be evaluated."""
    inputs, targets = ([name for name in matrices.sizes() if form.fullmatch(name)] for form in (INPUTS, TARGETS))
    return {"P": inputs[0], "T": targets[0]} if len(inputs) == len(targets) == 1 else {}


def parse_cells(text: str) -> list[list[str]]:
    """A block of cells from the clipboard, with numbers in a form that `number` reads."""
    if re.match(r"\s*(?:[A-Za-z]\w*\s*=\s*)?\[[^]]*\d", ascii_marks(text[:HEAD])):
        return [[exact(value) for value in row] for row in matlab.matrix(text, tr("The matrix")).tolist()]
    lines = split_lines(Lines.of(text))
    separator = "\t" if "\t" in text or _is_one_column(lines) else find_separator(lines)
    if separator != "\t" and ";" in text and re.search(r"\d,? +[-+.\d]", text):  # 1 2; 3 4
        return parse_cells(f"[{text}\n]")
    rows = [[cleaned(cell) for cell in split_cells(line, separator)] for line in lines]
    width = max(map(len, rows), default=0)
    check_cells(len(rows) * width)
    decimal = decimal_mark((cell for row in rows[:1000] for cell in row), ";" if separator == "\t" else separator)
    return [[_plain(cell, decimal) for cell in row] + [""] * (width - len(row)) for row in rows]


def _is_one_column(lines: Sequence[str]) -> bool:
    """One column of a spreadsheet has no tabs, but its words may hold spaces and its numbers commas."""
    if not any(re.search(r"[\d,;]", line) for line in lines):
        return True
    numbers = all(re.fullmatch(r"(?:-?\d+(?:,\d+)?)?", line) for line in lines)
    return numbers and any(re.fullmatch(r"-?\d+(?:,0\d+)?", line) for line in lines)


def _plain(cell: str, decimal: str) -> str:
    with suppress(InputError):
        return exact(cell_number(cell, decimal)) if re.search(r"[,%' ]", cell) or decimal == "," else cell
    return cell
