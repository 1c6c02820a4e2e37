"""A small Boltzmann machine's exact distribution, beside the data's."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.panels.plots.chart import Chart
from nnsim.gui.panels.plots.plot import Rows
from nnsim.network.symmetric import Symmetric

MOST_STATES = 16


class Distribution(Chart):
    def draw(self, layer: Symmetric, X: Array) -> None:
        self.dress(tr("visible state"), tr("chance"))
        chances = np.array([layer.frequencies(X), layer.distribution()])
        states = np.sort(np.argsort(-chances.max(axis=0), kind="stable")[:MOST_STATES])
        self.chances = chances[:, states]
        names = [(place, f"{state:0{layer.visible}b}") for place, state in enumerate(states)]
        self._states = [name for _, name in names]
        room = self.fontMetrics().horizontalAdvance("0" * (layer.visible + 1)) * len(names)
        self.set_ticks("bottom", names[:: room // max(self.width() - 70, 1) + 1])
        self.show_range(np.array([-0.6, 0]), np.array([len(states) - 0.4, 1.1 * chances.max()]))
        self.overlay.update()

    def numbers(self) -> Rows:
        rows = zip(self._states, *self.chances.tolist(), strict=True)
        return [[tr("visible state"), tr("data"), tr("machine")], *([" ".join(state), *rest] for state, *rest in rows)]

    def paint_over(self, painter: QPainter) -> None:
        for heights, left, colour in zip(
            self.chances, (-0.36, 0), (faded(theme().muted, 0.5), theme().accent), strict=True
        ):
            for place, height in enumerate(heights):
                corners = self.pixels(np.array([[place + left, height], [place + left + 0.36, 0]]))
                painter.fillRect(QRectF(QPointF(*corners[0]), QPointF(*corners[1])), colour)
