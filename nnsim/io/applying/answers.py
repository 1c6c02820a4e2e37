"""A network's answers, with the notes and flags on inputs outside their training range."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnsim.core.arrays import Array, Mask
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact, shown
from nnsim.data.table import cited
from nnsim.io.applying.from_table import Inputs
from nnsim.network.network import Network

SNR = "signal to noise (dB)"
OUTSIDE = "outside the training range"


@dataclass(frozen=True, eq=False)
class Answers:
    network: Network
    target: str
    """What to call a column of classes."""
    inputs: Inputs
    cells: np.ndarray
    """A row for each of the file's: its class or its outputs, or empty cells if an input is missing."""
    files: tuple[str, ...] = ()
    """If the rows are sounds or images. P then holds the mean of each one's frames."""

    @property
    def P(self) -> Array:
        return self.inputs.P

    @property
    def header(self) -> tuple[str, ...]:
        named = self.network.has_classes or (self.files and not self.network.taught)
        return (self.target,) if named else self.network.outputs

    @cached_property
    def outside(self) -> Mask:
        low, high = (ends[:, None] for ends in self.network.input_range)
        if self.files:  # among hundreds of pixels, some always lie a little outside
            return np.asarray(np.abs(self.P - (low + high) / 2) > high - low)
        return self.network.outside(np.where(np.isnan(self.P), low, self.P))

    @property
    def notes(self) -> Iterator[str]:
        yield from self.inputs.notes
        lines = self.inputs.lines[self.outside.any(axis=0)]
        if lines.size and self.files:
            names = listed((self.files[line - 1] for line in lines), 6)
            yield tr(
                "These have inputs far outside the training range, so their answers are guesses: {names}.", names=names
            )
        elif lines.size:
            yield tr(
                "{n:,} row is outside the training range, so its answer is a guess: {rows}. In training, {ranges}.",
                "{n:,} rows are outside the training range, so their answers are guesses: {rows}. "
                "In training, {ranges}.",
                n=len(lines),
                rows=cited(lines, self.inputs.unit),
                ranges=listed(map(self._range, np.flatnonzero(self.outside.any(axis=1)).tolist()), 4),
            )

    @property
    def titles(self) -> tuple[str, ...]:
        """For answers that stand beside measured values."""
        if self.target == SNR:
            return self.header
        return tuple(tr("predicted {name}", name=name) for name in self.header)

    def rows(self, flagged: bool) -> Iterator[list[object]]:
        """The header and the answers; and, if `flagged`, a last column that names the inputs out of range."""
        if flagged:
            return self._table([*self.header, OUTSIDE], self._flagged())
        return self._table(self.header, self.cells.tolist())

    def report(self, with_inputs: bool) -> Iterator[list[object]]:
        """The flagged rows under their `titles`, after the inputs if those are wanted."""
        if not with_inputs:
            return self._table([*self.titles, OUTSIDE], self._flagged())
        inputs = (["" if math.isnan(x) else x for x in p.tolist()] for p in self.P.T)
        rows = ([*p, *row] for p, row in zip(inputs, self._flagged(), strict=True))
        return self._table([*self.network.inputs, *self.titles, OUTSIDE], rows)

    def _table(self, header: Sequence[str], rows: Iterable[list[object]]) -> Iterator[list[object]]:
        if self.files:
            header, rows = ["file", *header], ([name, *row] for name, row in zip(self.files, rows, strict=True))
        yield list(header)
        yield from rows

    def _flagged(self) -> Iterator[list[object]]:
        odd = set(np.flatnonzero(self.outside.any(axis=0)).tolist())
        for row, cells in enumerate(self.cells.tolist()):
            inputs = np.flatnonzero(self.outside[:, row]) if row in odd else ()
            yield [*cells, "; ".join(self.network.inputs[r] for r in inputs)]

    def _range(self, r: int) -> str:
        low, high = (ends[r] for ends in self.network.input_range)
        text = exact if shown(low) == shown(high) else shown
        return tr("{name} was {low} to {high}", name=quoted(self.network.inputs[r]), low=text(low), high=text(high))
