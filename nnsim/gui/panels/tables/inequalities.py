"""The course's algebraic method: the inequality that each sample sets for the weights, ticked once it holds."""

import numpy as np
from PySide6.QtCore import QModelIndex, Qt

from nnsim.analysis.diagnostics.of_classes import is_threshold
from nnsim.analysis.writing import Number
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.core.numbers import subscripted
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.grid import ACROSS, Cell, Cells, Grid
from nnsim.gui.widgets.panel import READING, Panel
from nnsim.network.activations import THRESHOLD
from nnsim.network.layer import CUT

MOST_TERMS = 6


def inequality(z: Array, names: list[str], yes: bool, number: Number) -> str:
    """Such as 2w₁ − w₂ + b ≥ 0."""
    terms = [
        f"{'−' if value < 0 else '+'} {number(abs(value)) * (abs(value) != 1)}{name}"
        for value, name in zip(z.tolist(), names, strict=True)
        if value
    ]
    terms = terms if len(terms) <= MOST_TERMS else [*terms[: MOST_TERMS - 2], "+ …", terms[-1]]
    side = " ".join(terms).removeprefix("+ ") or "0"
    return f"{'−' + side[2:] if side.startswith('− ') else side} {'≥' if yes else '<'} 0"


class InequalityCells(Cells):
    room = 7

    def take(self, snapshot: Snapshot, neuron: int) -> None:
        self.snapshot, self._neuron, layer = snapshot, neuron, snapshot.network.layers[0]
        self._names = [subscripted("w", index) for index in range(layer.inputs)] + ["b"] * layer.bias
        self._flagged = {each for found in snapshot.findings if found.code == "not-separable" for each in found.samples}

    def sample(self, row: int) -> int:
        return int(self.snapshot.experiment.problem.rows[row])

    def cell(self, row: int, column: int) -> Cell:
        layer, problem, colours = self.snapshot.network.layers[0], self.snapshot.experiment.problem, theme()
        z, yes = problem.Z[row] * (layer.marks[self._neuron] != CUT), bool(problem.T[row, self._neuron] > 0)
        step, sample = self.snapshot.step, self.sample(row)
        lit = sample == self.desk.selection.sample or bool(step and step.share < 1 and sample in step.samples)
        fill = faded(colours.accent, 0.14) if lit else None
        if column == 0:
            return Cell(
                inequality(z, self._names, yes, self.desk.number), fill=fill, mark="⚠ " * (sample in self._flagged)
            )
        if self.snapshot.exercise:
            return Cell("?", fill=fill)
        n = float(layer.Wb[self._neuron] @ z)
        if column == 1:
            return Cell(n * (abs(n) > -THRESHOLD), fill=fill)
        return Cell("✓", colours.classes[2], fill) if (n >= THRESHOLD) == yes else Cell("✗", colours.wrong, fill)

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        if orientation != ACROSS:
            return tr("sample {number}", number=self.sample(section) + 1)
        return (tr("the weights must meet"), tr("left side"), tr("holds"))[section]

    def may_grow(self, row: int, column: int) -> bool:
        return column == 1


class Inequalities(Panel):
    pace = READING

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Inequalities"))
        self.cells = InequalityCells(desk)
        self.grid, self.caption = Grid(self.cells), self.add_caption()
        self.column.addWidget(self.grid)
        self.neuron = self.add_picker(tr("Which neuron"), self.refresh)
        self.grid.clicked.connect(self._select)

    def applies(self, snapshot: Snapshot) -> bool:
        return is_threshold(snapshot.network) and snapshot.network.layers[0].activation.hard

    def draw(self, snapshot: Snapshot) -> None:
        problem, layer = snapshot.experiment.problem, snapshot.network.layers[0]
        self.neuron.offer([tr("neuron {number}", number=number + 1) for number in range(layer.units)])
        self.neuron.setVisible(layer.units > 1)
        self.cells.take(snapshot, neuron := self.neuron.currentIndex())
        self.grid.renew((problem.samples, 3), (problem, neuron))
        counted = problem.Z.size < 1_000_000 and not snapshot.exercise
        met = np.sum((problem.Z @ layer.Wb[neuron] >= THRESHOLD) == (problem.T[:, neuron] > 0)) if counted else 0
        self.caption.setText(tr("{met:,} of {n:,} hold", met=met, n=problem.samples) * counted)

    def _select(self, index: QModelIndex) -> None:
        self.desk.select(sample=self.cells.sample(index.row()))
