"""The diagram of a layer whose units are all joined to each other: a ring, or for many units the matrix."""

from itertools import combinations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.analysis.recall import recalled
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.editing.layer_edits import is_resizable
from nnsim.gui.painting.lettering import LEFT, lettering
from nnsim.gui.painting.theme import faded, pen
from nnsim.gui.panels.diagram.drawing import Drawing
from nnsim.gui.panels.diagram.layout import Layout, Part, Spot, box
from nnsim.network.network import Network, Weight
from nnsim.network.symmetric import Symmetric
from nnsim.training.experiment import Experiment

RADIUS, MOST_UNITS, NAMED_UNITS, LABELLED_UNITS = 104, 45, 16, 5


def _layer(network: Network) -> Symmetric:
    layer = network.layers[0]
    assert isinstance(layer, Symmetric)
    return layer


class RingLayout(Layout):
    def __init__(self, experiment: Experiment) -> None:
        layer = _layer(experiment.network)
        self.deep = self.can_unfold = False
        self.labelled, self.edges = layer.units <= LABELLED_UNITS, {}
        self.bounds = box(0, 0, 2 * RADIUS + 260, 2 * RADIUS + 44)
        self.spots = []
        for number, x in [(-1, -RADIUS - 68), (0, RADIUS + 68)][: 1 + layer.stochastic]:
            self.top = -RADIUS - 4
            self._add_heading(number, x, number == 0 or is_resizable(experiment, number))
        if layer.units > MOST_UNITS:
            self.spots.append(Spot(Part.HEAT, 0, 0, box(0, 4, 2 * RADIUS - 30, 2 * RADIUS - 30)))
            return
        angles = 2 * np.pi * (np.arange(layer.units) - 0.5 * (layer.units % 2 == 0)) / layer.units
        wide = 1.25 if self.labelled else 1
        places = [QPointF(wide * RADIUS * np.sin(angle), -RADIUS * np.cos(angle)) for angle in angles]
        size = min(30, 0.85 * 2 * np.pi * RADIUS / layer.units)
        self.spots += [Spot(Part.STATE, 0, unit, box(at.x(), at.y(), size, size)) for unit, at in enumerate(places)]
        self.edges = {Weight(0, i, j): QLineF(places[i], places[j]) for i, j in combinations(range(layer.units), 2)}

    def crosses(self, weight: Weight) -> bool:
        return True

    def label_places(self, weight: Weight) -> tuple[float, ...]:
        return 0.5, 0.38, 0.62, 0.27, 0.73


class RingDrawing(Drawing):
    def paint(self, painter: QPainter, buttons: bool = True) -> None:
        self.painter, self.letters = painter, lettering(painter.font())
        self.states, self.visited = self._states()
        self.labels.clear()
        self._edges()
        self._spots(buttons)
        self._edge_labels()
        keys = [(1, "+1"), (-1, "−1"), (0, tr("not known"))] if self.layout.edges else []
        for row, (state, words) in enumerate(keys):
            self._disc(box(-RADIUS - 112, RADIUS - 26 + 17 * row, 11, 11), state, lit=False, hidden=False)
            room = QRectF(-RADIUS - 102, RADIUS - 34 + 17 * row, 70, 16)
            self._text(room, words, self.colours.muted, LEFT)

    def _states(self) -> tuple[Array, int | None]:
        """The recall as far as it has been stepped; or the sample that is being stored."""
        layer, flow = _layer(self.network), self.flow
        if flow is None:
            return np.zeros(layer.units), None
        if flow.is_from_step or not self.layout.edges:
            return layer.states(flow.signals.x)[:, 0], None
        recall = recalled(self.network, tuple(flow.p[:, 0].tolist()))
        visits = recall.reached(self.selection.visit or 0)
        return recall.state(visits), int(recall.units[visits - 1]) if visits else None

    def _edge_look(self, weight: Weight, size: float) -> tuple[float, float]:
        """Among hundreds of edges, only the strong ones and those of the unit of interest can be told apart."""
        if len(self.layout.edges) <= 30:
            return super()._edge_look(weight, size)
        unit = self.visited if self.visited is not None else self.selection.unit and self.selection.unit[1]
        return (0.25 + 0.7 * size, 0) if unit in weight[1:] else ((0.45 if unit is None else 0.1) * size**2, 0)

    def _state(self, spot: Spot) -> None:
        layer, unit = _layer(self.network), spot.row
        lit = unit == self.visited or spot == self.hovered or self.selection.unit == (0, unit)
        self._disc(spot.area, self.states[unit], lit, hidden=unit >= layer.visible)
        if layer.units <= NAMED_UNITS:
            self._text(spot.area, str(unit + 1), self.colours.paper if self.states[unit] > 0.5 else self.colours.ink)

    def _disc(self, area: QRectF, state: float, lit: bool, hidden: bool) -> None:
        corner = 3 if hidden else area.width() / 2
        self._node(area, "", lit=False, radius=corner)
        self.painter.setPen(pen(self.colours.accent if lit else self.colours.muted, 3 if lit else 1.2))
        self.painter.setBrush(faded(self.colours.ink, 1 if state > 0.5 else 0 if state < -0.5 else 0.22))
        self.painter.drawRoundedRect(area, corner, corner)

    def _heading(self, spot: Spot) -> None:
        layer = _layer(self.network)
        visible = tr("{n} visible", n=layer.visible) if layer.stochastic else tr("{n} unit", "{n} units", n=layer.units)
        self._text(spot.area, visible if spot.layer < 0 else tr("{n} hidden", n=layer.hidden), self.colours.muted)
