"""Three inputs: the samples in a box that can be turned, and each neuron's plane."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from nnsim.analysis.boundaries import is_flat, planes, section
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.gui.painting.theme import faded, pen, polygon, theme
from nnsim.gui.panels.plots.chart import draw_line, extent
from nnsim.gui.panels.plots.legend import paint_before_legend
from nnsim.gui.panels.plots.markers import Markers
from nnsim.gui.panels.plots.others import among_samples
from nnsim.gui.panels.plots.plot import Rows
from nnsim.gui.panels.plots.scene import Scene
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.network import Network

MOST_PLANES = 6


class CubeView(Scene):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk

    def draw(self, snapshot: Snapshot, markers: Markers) -> None:
        self.snapshot, self.markers = snapshot, markers
        self.low, self.high = extent(markers.P.T)
        self.names = snapshot.data.inputs  # type: ignore[assignment]
        self.update()

    def planes(self, network: Network) -> tuple[Array, Array]:
        """For a fit, the planes on which each output is at its mean target."""
        W, b = planes(network)
        level = 0 if network.coding else network.scaled_targets(self.markers.T).mean(axis=1)
        return W[:MOST_PLANES], (b - level)[:MOST_PLANES]

    def numbers(self) -> Rows:
        yield [tr("what"), *self.names]
        for sample, p in zip(self.markers.samples.tolist(), self.markers.P.T.tolist(), strict=True):
            yield [tr("sample {number}", number=sample + 1), *p]
        for number, plane in enumerate(zip(*self.planes(self.snapshot.network), strict=True), 1):
            corners = section(*plane, self.low, self.high).tolist()
            yield from ([tr("plane {number}", number=number), *corner] for corner in corners)

    def paint_scene(self, painter: QPainter) -> None:
        snapshot, markers, colours = self.snapshot, self.markers, theme()
        pixels, depths = self.project(markers.P.T)
        W, b = self.planes(snapshot.network)
        # A sample is behind the first plane if its height over it grows, in size, away from the eye.
        away = self.project(
            np.array([self.low, self.low + W[0] / (np.abs(W[0]).max() or 1) * (self.high - self.low) ** 2])
        )[1]
        behind = (W[0] @ markers.P + b[0]) * (away[1] - away[0]) > 0
        order = np.argsort(-depths)
        far, near = order[behind[order]], order[~behind[order]]
        markers.paint(painter, pixels, markers.groups, far)
        for network, dashed in (snapshot.before, True), (snapshot.network, False):
            for neuron, (w, bias) in enumerate(zip(*self.planes(network), strict=True) if network else []):
                colour = colours.of_neuron(neuron, len(W)) if len(W) > 1 else colours.classes[2]
                painter.setPen(pen(faded(colour, 0.6 if dashed else 1), 1.2 if dashed else 1.6, dashed))
                painter.setBrush(Qt.BrushStyle.NoBrush if dashed else faded(colour, 0.25))
                painter.drawPolygon(polygon(self.project(section(w, bias, self.low, self.high))[0]))
        for other in among_samples(snapshot):
            if other.letter and is_flat(other.record.network):
                for plane in zip(*self.planes(other.record.network), strict=True):
                    corners = self.project(section(*plane, self.low, self.high))[0]
                    draw_line(painter, np.vstack([corners, corners[:1]]), other.colour, 1.5)
                    for corner in corners[:1]:
                        other.write_letter(painter, corner, QRectF(self.rect()))
        markers.paint(painter, pixels, markers.groups, near)
        markers.paint_rings(painter, snapshot, self.desk.selection.sample, lambda P, T: self.project(P.T)[0])
        paint_before_legend(painter, QPointF(), snapshot)

    def click_at(self, pixel: Array) -> None:
        self.desk.select(sample=self.markers.nearest(self.project(self.markers.P.T)[0], pixel))
