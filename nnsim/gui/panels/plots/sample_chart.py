"""What the flat views of the input space share: samples that can be added, dragged and removed."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QMenu

from nnsim.analysis.boundaries import is_flat
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.editing import sample_edits
from nnsim.gui.painting.theme import pen, theme
from nnsim.gui.panels.plots.chart import Chart, Drag, extent
from nnsim.gui.panels.plots.figure import Figure
from nnsim.gui.panels.plots.markers import Markers
from nnsim.gui.panels.plots.others import among_samples
from nnsim.gui.panels.plots.plot import Rows
from nnsim.gui.panels.plots.sprites import is_vector, sharpness
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.network import Network


class SampleChart(Chart):
    def __init__(self, desk: Desk) -> None:
        super().__init__(movable=(True, True))
        self.desk, self.snapshot = desk, desk.snapshot
        self.markers = Markers(desk.snapshot.experiment)
        self.new_class: Array | None = None
        """The column of T that a click adds."""
        self.editable = True
        self._layer: tuple[object, QPixmap] | None = None
        self._fitted: tuple[object, object] = (None, None)
        self.figure = Figure(self)
        self.pointer: Array | None = None

    def places(self, P: Array, T: Array) -> Array:
        """Rows (x, y) for these samples; for all of them and then again, if each has several."""
        raise NotImplementedError

    def spread(self) -> Array:
        """The places that a fitted view holds."""
        return self.places(self.markers.P, self.markers.T)

    def groups(self) -> np.ndarray:
        return self.markers.groups

    def sample_at(self, point: Array) -> tuple[Array, Array]:
        """The p and t of a new sample."""
        raise NotImplementedError

    def cells_at(self, point: Array) -> list[list[float]]:
        """The fields, from the first on, that a dragged sample takes."""
        raise NotImplementedError

    def input_at(self, point: Array) -> Array:
        """As a column."""
        raise NotImplementedError

    def lines(self, network: Network) -> list[Array]:
        """Its outputs or its boundaries within the view, each as rows (x, y)."""
        raise NotImplementedError

    def paint_network(self, painter: QPainter) -> None:
        raise NotImplementedError

    def take(self, snapshot: Snapshot, markers: Markers, axes: object, figure: type[Figure]) -> None:
        """The axes stay as they are, unless they mean something else now or new samples do not suit them."""
        self.snapshot, self.markers = snapshot, markers
        self.figure, meaning = figure(self), (snapshot.document, axes, figure.floor)
        if meaning != self._fitted[0] or (markers is not self._fitted[1] and not self._drag and not self._suits()):
            self.fit()
        self._fitted = meaning, markers
        self.overlay.update()

    def fit(self) -> None:
        low, high = extent(self.spread())
        below = np.array([0.15, 0.15 + 1.3 * self.figure.floor / (1 - self.figure.floor)])
        self.show_range(low - below * (high - low), high + 0.15 * (high - low))

    def paint_over(self, painter: QPainter) -> None:
        self.paint_network(painter)
        self.figure.paint_under(painter)
        pixels = self._pixels_of(self.markers.P, self.markers.T)
        if is_vector(painter):
            self.markers.paint(painter, pixels, self.groups())
        else:
            painter.drawPixmap(0, 0, self._marker_layer(pixels, sharpness(painter)))
        self.markers.paint_rings(painter, self.snapshot, self.desk.selection.sample, self._pixels_of)
        self.figure.paint_over(painter)
        if probe := self.desk.selection.probe:
            p, network = np.array(probe)[:, None], self.snapshot.network
            for x, y in self._pixels_of(p, network.predict(p) if network.taught else p):
                painter.setPen(pen(theme().ink, 2))
                painter.drawLines([QLineF(x - 7, y, x + 7, y), QLineF(x, y - 7, x, y + 7)])

    def numbers(self) -> Rows:
        markers, network = self.markers, self.snapshot.network
        yield [tr("what"), tr("target"), *self.axis_names]
        coding, T = markers.coding, markers.T
        targets = coding.named(coding.on(T)).tolist() if coding else T[0].tolist() if len(T) else [""] * T.shape[1]
        for index, place in enumerate(self.places(markers.P, T).tolist()):
            at = index % len(markers.samples)
            yield [tr("sample {number}", number=markers.samples[at] + 1), targets[at], *place]
        kept = [(f"{other.letter}: ", other.record.network) for other in among_samples(self.snapshot) if other.letter]
        for name, each in [("", network), *kept[::-1]]:
            for number, line in enumerate(self.lines(each), 1):
                yield from ([name + tr("line {number}", number=number), "", *point] for point in line.tolist())

    def paint_others(self, painter: QPainter) -> None:
        for index, other in enumerate(among_samples(self.snapshot)):
            lines = (
                self.lines(other.record.network)
                if other.letter or is_flat(other.record.network) or len(self.markers.P) == 1
                else []
            )
            for line in lines:
                self.draw_curve(painter, line, other.colour, 1.5)
            for line in lines[:1]:
                # Each at another place along what is in view of its line, since the lines may coincide.
                along = np.linspace(0, len(line) - 1, 2000)
                points = np.column_stack([np.interp(along, np.arange(len(line)), side) for side in line.T])
                points = points[((self.limits[0] <= points) & (points <= self.limits[1])).all(axis=1)]
                for pixel in self.pixels(points[int((0.2 + 0.13 * index) % 0.9 * len(points)) :][:1]):
                    other.write_letter(painter, pixel, self.area)

    def _marker_layer(self, pixels: Array, ratio: float) -> QPixmap:
        """Thousands of markers are painted once, and again only when they move."""
        basis = (self.markers, pixels.tobytes(), theme(), self.size(), ratio)
        if self._layer is None or self._layer[0] != basis:
            layer = QPixmap(self.size() * ratio)
            layer.setDevicePixelRatio(ratio)
            layer.fill(Qt.GlobalColor.transparent)
            with QPainter(layer) as on_layer:
                self.markers.paint(on_layer, pixels, self.groups())
            self._layer = basis, layer
        return self._layer[1]

    def can_grab(self, point: Array) -> bool:
        return self.sample_near(point) is not None or self.figure.grab_at(self.pixels(point)) is not None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point_at(self.point(event.position()) if self.area.contains(event.position()) else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    def _point_at(self, point: Array | None) -> None:
        self.pointer = point
        if self.figure.follows_pointer:
            self.overlay.update()

    def grab_at(self, point: Array) -> Drag | None:
        if unit_drag := self.figure.grab_at(self.pixels(point)):
            return unit_drag
        sample, gesture = self.sample_near(point), object()
        if sample is None:
            return None
        self.desk.select(sample=sample)

        def drag(to: Array) -> None:
            if self.editable:
                cells = self.cells_at(self.tidy(to))
                self.desk.edit(tr("Move a sample"), sample_edits.set_cells, 0, sample, cells, gesture=gesture)

        return drag

    def click_at(self, point: Array) -> None:
        if self.editable:
            self.desk.edit(tr("Add a sample"), sample_edits.add_sample, *self.sample_at(self.tidy(point)))
        else:
            self.desk.select(sample=None)

    def let_go(self) -> None:
        self.desk.select(unit=None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (sample := self.sample_near(self.point(QPointF(event.pos())))) is not None:
            menu, text = QMenu(self), tr("Delete sample {number}", number=sample + 1)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(text).triggered.connect(lambda: self.desk.edit(text, sample_edits.remove_samples, [sample]))
            menu.popup(event.globalPos())
        else:
            event.ignore()

    def _pixels_of(self, P: Array, T: Array) -> Array:
        return self.pixels(self.places(P, T))

    def sample_near(self, point: Array) -> int | None:
        return self.markers.nearest(self._pixels_of(self.markers.P, self.markers.T), self.pixels(point))

    def tidy(self, point: Array) -> Array:
        """No more digits than the pointer can tell, so that the table stays readable."""
        digits = np.ceil(np.log10(np.abs(self.pixels_per_unit) / 1.5)).astype(int)
        return np.array([round(float(value), int(places)) for value, places in zip(point, digits, strict=True)])

    def _extent(self) -> tuple[Array, Array]:
        return extent(self.places(self.markers.P, self.markers.T))

    def _suits(self) -> bool:
        (low, high), (left, right) = self._extent(), self.limits
        return bool((left <= low).all() and (high <= right).all() and ((high - low) > 0.15 * (right - left)).any())
