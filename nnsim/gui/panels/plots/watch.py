"""Chosen weights as curves over the steps."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QPainter

from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.panels.plots.chart import Chart, draw_ring, extent
from nnsim.gui.panels.plots.plot import Plot, Rows
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot

MOST_SEEN = 1000


class Watch(Plot):
    picked = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Watch"))
        self.add_button(tr("Clear"), tr("Stop watching these weights"), lambda: desk.select(watched=()))
        self.caption.hide()
        self._basis: object = None
        self._seen: dict[int, Array] = {}

    @cached_property
    def chart(self) -> WatchChart:
        return WatchChart(self)

    def applies(self, snapshot: Snapshot) -> bool:
        return bool(self.desk.selection.watched)

    leads = applies

    def draw(self, snapshot: Snapshot) -> None:
        network, weights, (steps, path) = snapshot.network, self.desk.selection.watched, snapshot.path
        indices = [network.index(weight) for weight in weights]
        if (snapshot.experiment, weights) != self._basis:
            self._basis, self._seen = (snapshot.experiment, weights), {0: snapshot.experiment.network.flat[indices]}
        if len(self._seen) > MOST_SEEN:
            self._seen = dict(sorted(self._seen.items())[::2])
        if snapshot.best_epoch is None:
            self._seen[snapshot.steps] = network.flat[indices]
        # The path of a large network has few rows or none, so what has been on screen fills in.
        known = (dict(zip(steps.tolist(), path[:, indices], strict=True)) if path.size else {}) | self._seen
        order = sorted(known)
        names = [network.weight_name(weight) for weight in weights]
        self.chart.draw(np.array(order), np.array([known[step] for step in order]), names, snapshot.steps)
        self.turn_to(self.chart)


class WatchChart(Chart):
    def __init__(self, panel: Watch) -> None:
        super().__init__()
        self._panel = panel
        self.setToolTip(tr("Click to go to a step"))

    def draw(self, steps: np.ndarray, values: Array, names: list[str], now: int) -> None:
        self.steps, self.values, self.names, self._now = steps, values, names, now
        self.dress(tr("step"), names[0] if len(names) == 1 else tr("weight"))
        ([low], [high]), last = extent(values.reshape(-1, 1)), max(steps[-1], 5)
        self.set_ticks("bottom", spacing=1 if last <= 12 else None)
        margin = 0.12 * (high - low)
        self.show_range(np.array([-0.015 * last, low - margin]), np.array([1.2 * last, high + margin]))
        self.overlay.update()

    def numbers(self) -> Rows:
        rows = zip(self.steps.tolist(), self.values.tolist(), strict=True)
        return [[tr("step"), *self.names], *([step, *values] for step, values in rows)]

    def paint_over(self, painter: QPainter) -> None:
        done = int(np.searchsorted(self.steps, self._now, side="right"))
        for index, name in enumerate(self.names):
            curve, colour = np.column_stack([self.steps, self.values[:, index]]), theme().of_class(index)
            self.draw_curve(painter, curve[done - 1 :], faded(colour, 0.3), 1.5)
            self.draw_curve(painter, curve[:done], colour, 1.8)
            draw_ring(painter, self.pixels(curve[done - 1]), colour, 3.5, fill=theme().paper)
            painter.drawText(QPointF(*self.pixels(curve[-1])) + QPointF(8, 4), name)

    def click_at(self, point: Array) -> None:
        self._panel.picked.emit(int(np.clip(round(point[0]), 0, self._panel.desk.snapshot.reached)))
