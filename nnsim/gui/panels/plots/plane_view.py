"""Two inputs, or a plane through more: the regions, the boundaries and the weight vectors."""

import numpy as np
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QPainter

from nnsim.analysis.boundaries import Slice, is_flat, section, weights_for_plane
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.editing import edits
from nnsim.gui.painting.theme import draw_arrow, faded, theme
from nnsim.gui.panels.plots.backdrop import Backdrop, curved_boundaries, painted
from nnsim.gui.panels.plots.chart import REACH, Drag, draw_ring
from nnsim.gui.panels.plots.legend import paint_before_legend
from nnsim.gui.panels.plots.markers import Markers
from nnsim.gui.panels.plots.plane_figures import plane_figure
from nnsim.gui.panels.plots.sample_chart import SampleChart
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.network import Network

ARROW, MOST_LINES, REST_MILLISECONDS = 44, 10, 150


class PlaneView(SampleChart):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.slice = Slice(np.zeros(2), np.eye(2), np.eye(2))
        self._pivot: Array | None = None
        self._rested: object = None
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self.refine)
        self._view: object = None
        self._curves: dict[Network, list[Array]] = {}
        self._regions: tuple[object, Backdrop] | None = None

    def draw(self, snapshot: Snapshot, markers: Markers, plane: Slice, names: tuple[str, str]) -> None:
        turned = not np.array_equal(plane.axes, self.slice.axes)
        self.slice, self.editable = plane, len(snapshot.data.P) == 2
        self.dress(*names)
        self.take(snapshot, markers, names, plane_figure(snapshot.network))
        if turned and not (snapshot.playing and self._suits()):
            self.fit()

    def fit(self) -> None:
        # With equal units on both axes, the weight vector stands at right angles to the boundary.
        low, high = self._extent()
        self.box.setAspectLocked(self.editable and 1 / 4 < (high - low)[0] / (high - low)[1] < 4)
        super().fit()

    def spread(self) -> Array:
        """Units that have flown far off must not shrink the samples to a dot."""
        samples, marks = super().spread(), self.slice.place(self.figure.landmarks()).T
        near = np.abs(marks - samples.mean(axis=0)).max(axis=1, initial=0) < 3 * np.ptp(samples, axis=0).max()
        return np.vstack([samples, marks[near]])

    def places(self, P: Array, T: Array) -> Array:
        return self.slice.place(P).T

    def sample_at(self, point: Array) -> tuple[Array, Array]:
        if self.new_class is not None:
            return point, self.new_class
        network = self.snapshot.network
        t = network.predict(point).ravel().round(self.desk.decimals) if network.taught else self.markers.T[:, -1]
        return point, t

    def input_at(self, point: Array) -> Array:
        return self.slice.lift(point[:, None])

    def cells_at(self, point: Array) -> list[list[float]]:
        return [[value] for value in point]

    def paint_network(self, painter: QPainter) -> None:
        snapshot, colours = self.snapshot, theme()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        behind = self.backdrop()
        painter.drawImage(self.area, behind.picture)
        for line in behind.old_curves:
            self.draw_curve(painter, line, faded(colours.ink, 0.6), 1.3, dashed=True)
        for line in behind.curves:
            self.draw_curve(painter, line, colours.ink, 1.8)
        self.paint_others(painter)
        count = snapshot.network.layers[0].units
        old_boundaries = list(self.boundaries(snapshot.before)) if snapshot.before else []
        if old_boundaries or behind.old_curves:
            paint_before_legend(painter, self.area.topLeft(), snapshot)
        for neuron, _, ends in old_boundaries:
            self.draw_curve(painter, ends, faded(colours.of_neuron(neuron, count), 0.6), 1.3, dashed=True)
        for neuron, w, ends in self.boundaries(snapshot.network):
            colour = colours.of_neuron(neuron, count)
            if self.desk.selection.unit == (0, neuron):
                self.draw_curve(painter, ends, faded(colours.accent, 0.3), 9)
            self.draw_curve(painter, ends, colour, 2)
            if self.editable:
                foot, tip = self.arrow(w, ends)
                draw_ring(painter, tip, faded(colour, 0.25), 6, 1, fill=faded(colour, 0.08))
                draw_arrow(painter, QPointF(*foot), QPointF(*tip), colour)
                painter.setPen(colour)
                painter.drawText(
                    QPointF(*(tip + 0.36 * (tip - foot) + (-5, 4))), f"w{neuron + 1}" if count > 1 else "W"
                )

    def lines(self, network: Network) -> list[Array]:
        if is_flat(network) or not network.coding:
            return [ends for _, _, ends in self.boundaries(network)]
        view = np.array(self.limits).tobytes(), self.slice.axes.tobytes(), self.snapshot.experiment
        if view != self._view:
            self._view, self._curves = view, {}
        if network not in self._curves:
            self._curves[network] = curved_boundaries(network, self.slice, *self.limits)
        return self._curves[network]

    def boundaries(self, network: Network) -> list[tuple[int, Array, Array]]:
        """For each neuron whose boundary is in view: its number, its normal, and the line's two ends."""
        if not (network.coding and is_flat(network)):
            return []
        W, b = self.slice.lines(network)
        found = [
            (neuron, W[neuron], section(W[neuron], b[neuron], *self.limits))
            for neuron in range(min(len(W), MOST_LINES))
        ]
        return [each for each in found if len(each[2]) == 2]

    def arrow(self, w: Array, ends: Array) -> tuple[Array, Array]:
        """The weight vector's foot and tip, in pixels."""
        start, end = self.pixels(ends)
        foot = (start + end) / 2
        if self._pivot is not None:
            foot = _foot(self.pixels(self._pivot), start, end)
        normal = w / np.abs(w).max() / self.pixels_per_unit
        return foot, foot + ARROW * normal / np.linalg.norm(normal)

    def can_grab(self, point: Array) -> bool:
        return super().can_grab(point) or self._handle_at(point) is not None

    def grab_at(self, point: Array) -> Drag | None:
        if sample_drag := super().grab_at(point):
            return sample_drag
        if (handle := self._handle_at(point)) is None:
            return None
        (neuron, w, foot, turning), network, gesture = handle, self.snapshot.network, object()
        self._pivot = pivot = self.point(QPointF(*foot))
        self.desk.select(unit=(0, neuron), weight=None)

        def drag(to: Array) -> None:
            scale = self.pixels_per_unit
            if not network.layers[0].bias:  # the line has to pass through the origin
                across = (
                    (to - pivot) * scale**2
                    if turning
                    else np.array([-to[1], to[0]]) * np.sign(w @ [-point[1], point[0]])
                )
                through = np.zeros(2)
            else:
                across, through = ((to - pivot) * scale**2, pivot) if turning else (w, to)
            if across.any():
                normal = across * (np.linalg.norm(w) / np.linalg.norm(across))
                values = weights_for_plane(network, neuron, normal, float(-normal @ through))
                self.desk.edit(tr("Move a boundary"), edits.set_weights, values, gesture=gesture)

        return drag

    def let_go(self) -> None:
        self._pivot = None
        super().let_go()

    def _handle_at(self, point: Array) -> tuple[int, Array, Array, bool] | None:
        """The neuron, its normal, its arrow's foot, and whether the pointer is on the arrow's tip."""
        pointer = self.pixels(point)
        for neuron, w, ends in self.boundaries(self.snapshot.network) if self.editable else []:
            foot, tip = self.arrow(w, ends)
            turning = bool(np.linalg.norm(pointer - tip) <= REACH + 2)
            if turning or np.linalg.norm(pointer - _foot(pointer, *self.pixels(ends))) <= REACH - 2:
                return neuron, w, foot, turning
        return None

    def refine(self) -> None:
        self._rested = self._basis()
        self.overlay.update()

    def backdrop(self) -> Backdrop:
        """Coarse at first, so that a step or a drag shows at once."""
        basis = self._basis()
        fine = basis == self._rested
        if self._regions is None or self._regions[0] != (basis, fine):
            low, high = self.limits
            found = painted(self.snapshot, self.markers, self.slice, low, high, self.desk.selection.hovered, fine)
            self._regions = (basis, fine), found
            if not fine:
                self._rest.start()
        return self._regions[1]

    def _basis(self) -> tuple[object, ...]:
        snapshot = self.snapshot
        return (
            snapshot.network.flat.tobytes(),
            bool(snapshot.before),
            snapshot.playing,
            self.desk.selection.hovered,
            self.markers,
            np.array(self.limits).tobytes(),
            self.slice.axes.tobytes(),
            theme(),
        )


def _foot(point: Array, start: Array, end: Array) -> Array:
    """The nearest point of a line."""
    along = end - start
    return np.asarray(start + along * ((point - start) @ along / (along @ along or 1)))
