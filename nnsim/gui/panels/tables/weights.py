"""W and b of one layer, with the last step's changes marked."""

from PySide6.QtCore import QModelIndex, Qt

from nnsim.core.messages import tr
from nnsim.editing import edits
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.grid import ACROSS, Cell, Cells, Grid
from nnsim.gui.widgets.panel import READING, Panel
from nnsim.io.pasting import pasted_weights
from nnsim.network.layer import FROZEN, SYMBOLS
from nnsim.network.network import Weight


class WeightCells(Cells):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.layer = 0
        self._before = desk.snapshot.before

    def take(self, snapshot: Snapshot) -> None:
        self.snapshot, self._before, self._features = snapshot, snapshot.before, snapshot.network.feature_names

    def cell(self, row: int, column: int) -> Cell:
        layer, colours, selection = self.snapshot.network.layers[self.layer], theme(), self.desk.selection
        value = layer.Wb[row, column]
        change = value - self._before.layers[self.layer].Wb[row, column] if self._before else 0
        chosen = selection.weight == (self.layer, row, column) or selection.unit == (self.layer, row)
        fill = faded(colours.accent, 0.14) if chosen else None
        if mark := layer.marks[row, column]:
            sign, tip = ("❄ ", tr("frozen")) if mark == FROZEN else ("✂ ", tr("cut"))
            return Cell(value, colours.muted, fill or colours.band, sign, tip)
        if not change:
            return Cell(value, fill=fill)
        tip = tr("The last step changed it by {change}", change=self.desk.number(change))
        return Cell(value, colours.accent, fill, "▴ " if change > 0 else "▾ ", tip)

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        network = self.snapshot.network
        layer = network.layers[self.layer]
        if orientation != ACROSS:
            named = self.snapshot.data.tabular and network.taught and layer is network.layers[-1]
            flag = "⚠ " * ((self.layer, section) in self.snapshot.flagged("units"))
            return flag + (network.outputs[section] if named else tr("neuron {number}", number=section + 1))
        if section >= layer.inputs:
            name = list(layer.extras)[section - layer.inputs]
            return SYMBOLS.get(name, name)
        if network.tiling:
            return tr("cell {number}", number=section + 1)
        if self.layer:
            return f"W: a{self.layer}({section + 1})"
        return f"{layer.letter}: {self._features[section] if section < len(self._features) else f's{section + 1}'}"

    def editable(self, row: int, column: int) -> bool:
        return True

    may_grow = editable

    def write(self, row: int, column: int, text: str) -> None:
        self.desk.edit(tr("Set a weight"), edits.set_weights, {Weight(self.layer, row, column): text})


class WeightTable(Panel):
    pace = READING

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Weights"))
        self.cells = WeightCells(desk)
        self.grid, self.caption = Grid(self.cells), self.add_caption()
        self.column.addWidget(self.grid)
        self.layer = self.add_picker(tr("Which layer"), self.refresh)
        self.grid.pasted.connect(self._paste)
        self.grid.selectionModel().currentChanged.connect(self._select)
        self._followed: Weight | None = None
        self._step: object = None

    def draw(self, snapshot: Snapshot) -> None:
        network, weight = snapshot.network, self.desk.selection.weight
        self.layer.offer([tr("layer {number}", number=number + 1) for number in range(len(network.layers))])
        self.layer.setVisible(len(network.layers) > 1)
        if weight and weight != self._followed:
            self.layer.setCurrentIndex(weight.layer)
        self.cells.layer = self.layer.currentIndex()
        self.cells.take(snapshot)
        self.grid.renew(
            network.layers[self.cells.layer].Wb.shape,
            (network.inputs, network.outputs, snapshot.settings["kind"], self.cells.layer),
        )
        self.grid.renew_headers((snapshot.flagged("units"), snapshot.experiment.problem))
        self.caption.setText(
            tr("these act on the scaled inputs p′") if network.input_scaling and not self.cells.layer else ""
        )
        if weight and weight != self._followed:
            self.grid.setCurrentIndex(self.cells.index(weight.row, weight.column))
        self._followed = weight
        if network.tiling and snapshot.step and not snapshot.playing and snapshot.step is not self._step:
            self.grid.scrollTo(self.cells.index(0, int(snapshot.step.signals.x[0, 0])))
        self._step = snapshot.step

    def _select(self, index: QModelIndex) -> None:
        if index.isValid():
            self._followed = Weight(self.cells.layer, index.row(), index.column())
            self.desk.select(weight=self._followed, unit=None)

    def _paste(self, text: str) -> None:
        self.desk.edit(tr("Paste weights"), pasted_weights, text, Weight(self.cells.layer, *self.grid.corner()))
