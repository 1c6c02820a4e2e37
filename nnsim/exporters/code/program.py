"""A network's forward pass as named constants and a list of statements.

Besides `tracing.ELEMENTWISE`, a format has to know these operations:

    copy(x), whole(x)       x; x as integers
    row(x, r), stack(…)     one number of x; single numbers joined
    largest, total, best    of x: its greatest number, their sum, and the place of the greatest
    matmul(W, x)            Wx
    distances(W, x)         the squared distance from each row of W
    nearest(W, x, k)        the places of the k nearest rows, the earlier of two as near
    sum_at(W, places)       the sum of those columns

A format that cannot raise on NaN or ±Inf asks for `propagate_nan`, and needs two more:

    all_finite(x)           whether x holds neither
    select(c, x, y)         x if c holds, and otherwise y

Places count from 0.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.tracing import Value, label
from nnsim.exporters.code.precision import check_single_precision
from nnsim.exporters.contents import needed_arrays
from nnsim.network.network import Network
from nnsim.network.symmetric import Symmetric

MOST_NUMBERS = 5_000_000
INVALID_LABEL = "NaN"
"""It follows the class labels, so that the class index of a non-finite sample is a valid subscript."""
ON_ARRAYS = {"all_finite", "row", "largest", "total", "best", "matmul", "distances", "nearest", "sum_at"}
"""These take a whole column at once, so C needs it stored."""


class Program:
    def __init__(self, network: Network, single: bool = False, propagate_nan: bool = False) -> None:
        """With `propagate_nan`, a sample with a non-finite input gets NaN outputs and the class `INVALID_LABEL`."""
        _check(network)
        self.network = network = network.trimmed()
        if single:
            check_single_precision(network)
        self.input = Value("input", (), len(network.inputs), stem="P")
        is_finite = Value("all_finite", (self.input,), 1, whole=True, stem="is_finite")

        def guard(value: Any, substitute: float) -> Any:
            return Value("select", (is_finite, value, substitute), value.rows, value.whole) if propagate_nan else value

        # Comparisons, fmax and searches drop NaN, and its conversion to a table index is undefined: it must not enter.
        signals = network.output_signals(guard(self.input, 0.0))
        ends = [guard(network.answer(signals), np.nan)]
        ends[0].stem = "A"
        if network.has_classes:
            ends.append(label(guard(network.class_index(signals), len(network.labels)), "choice"))

        self.values = _reached(ends)
        self.constants: dict[str, np.ndarray] = {}
        self.matrices: set[str] = set()
        """The constants that are not columns."""
        self._names: dict[int, str] = {}
        self._name_constants()
        self.statements = self._name_values()

    def name(self, operand: object) -> str:
        """Empty for what is written out where it is used."""
        return self._names.get(id(operand), "")

    def uses(self, operation: str) -> bool:
        return any(value.operation == operation for value in self.values)

    def _name_constants(self) -> None:
        known = needed_arrays(self.network) | self.network.derived_arrays()
        order = sorted(known, key=lambda name: (not name.startswith(("input", "grid")), name.startswith("output")))
        for value in self.values:
            for operand in (each for each in value.operands if isinstance(each, np.ndarray)):
                name = next((name for name in order if np.array_equal(known[name].ravel(), operand.ravel())), "")
                if name:
                    order.remove(name)  # two arrays may hold the same numbers
                else:
                    name = f"k{len(self.constants) + 1}"
                self._names[id(operand)], self.constants[name] = name, operand
                if value.operation in ON_ARRAYS:
                    self.matrices.add(name)

    def _name_values(self) -> list[Value]:
        users = Counter(id(operand) for value in self.values for operand in value.operands)
        stored = {id(each) for value in self.values if value.operation in ON_ARRAYS for each in value.operands}
        named, layer, taken = [], 1, Counter[str]()
        for value in self.values:
            shared = users[id(value)] > 1 and value.rows > 1
            if value.stem or shared or id(value) in stored or value.operation in ("stack", "nearest"):
                stem = f"{value.stem}{layer}" if value.stem in ("n", "a") else value.stem or "v"
                taken[stem] += 1
                if value.stem in ("a", "near"):  # these end a layer
                    layer += 1
                self._names[id(value)] = stem if taken[stem] == 1 else f"{stem}_{taken[stem]}"
                named.append(value)
        return named[1:]  # the first is the input


def _check(network: Network) -> None:
    if isinstance(network.layers[0], Symmetric):
        raise InputError(
            tr(
                "This network recalls by updating its units again and again, so it has no forward pass to write as "
                "code. Export its arrays: .json, .npz, .mat or .csv."
            )
        )
    if not network.layers[0].used.any():
        raise InputError(tr("This network has stored nothing yet. Train it first."))
    if (count := sum(array.size for array in network.weights.values())) > MOST_NUMBERS:
        raise InputError(
            tr("{count:,} weights are over the limit of {limit:,} for code. Use .npz.", count=count, limit=MOST_NUMBERS)
        )


def _reached(ends: Iterable[Value]) -> list[Value]:
    """All that these depend on, in the order in which it was computed."""
    found: dict[int, Value] = {}
    waiting = list(ends)
    while waiting:
        if (value := waiting.pop()).serial not in found:
            found[value.serial] = value
            waiting += [operand for operand in value.operands if isinstance(operand, Value)]
    return [found[serial] for serial in sorted(found)]
