"""A pyqtgraph plot in the window's colours, with a layer to paint on and hooks for the mouse."""

import html
from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from nnsim.core.arrays import Array
from nnsim.gui.painting.theme import pen, theme
from nnsim.gui.panels.plots.sprites import is_vector
from nnsim.gui.widgets.keys import ARROWS, ZOOMS

Drag = Callable[[Array], None]
"""Called with each new place of the pointer, in the plot's units."""
Ticks = Sequence[tuple[float, str]]
MOST_POINTS = 1200
REACH = 9
"""How near, in pixels, the pointer has to come to something."""


class Overlay(pg.GraphicsObject):
    """Paints in pixels, so that widths and arrows do not stretch with the axes."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart
        self.setZValue(10)

    def boundingRect(self) -> QRectF:
        return QRectF(self._chart.box.viewRect())

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setWorldTransform(self._chart.viewportTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._chart.font())
        self._chart.paint_over(painter)


class Chart(pg.PlotWidget):
    def __init__(self, movable: tuple[bool, bool] = (False, False)) -> None:
        """`movable` says whether the user may pan and zoom along x, and along y."""
        super().__init__(enableMenu=False)
        self.setMouseEnabled(*movable)
        self.box = self.getViewBox()
        self.box.disableAutoRange()
        self.hideButtons()
        self.setMinimumSize(160, 80)
        self.getPlotItem().setContentsMargins(0, 6, 8, 0)
        self.overlay = Overlay(self)
        self.addItem(self.overlay, ignoreBounds=True)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1, tickLength=3, tickAlpha=255)
        self._look: object = None
        self._ticks: dict[str, object] = {}
        self.axis_names = "", ""
        self._drag: Drag | None = None
        self._pressed: QPointF | None = None

    def paint_over(self, painter: QPainter) -> None:
        """Paint on top of the plot's items."""

    def grab_at(self, point: Array) -> Drag | None:
        """What a drag from here moves; None pans the view."""
        return None

    def can_grab(self, point: Array) -> bool:
        return False

    def click_at(self, point: Array) -> None:
        """A click on nothing that can be dragged."""

    def let_go(self) -> None:
        """The end of a drag."""

    def dress(self, x: str, y: str) -> None:
        """Name the axes, and follow the theme."""
        if ((x, y), (theme(), self.font())) != (self.axis_names, self._look):
            self.axis_names, self._look = (x, y), (theme(), self.font())
            self.setBackground(theme().paper)
            for side, name in ("bottom", x), ("left", y):
                axis = self.getAxis(side)
                axis.setPen(theme().faint)
                axis.setTickFont(self.font())
                axis.label.setFont(self.font())
                axis.setTextPen(theme().muted)
                axis.setLabel(html.escape(name[:48]), color=theme().ink.name())

    def set_ticks(self, side: str, ticks: Ticks | None = None, spacing: float | None = None) -> None:
        """Without either, pyqtgraph chooses. It lays the axis out anew each time that it is told."""
        if self._ticks.get(side) != (ticks, spacing):
            self._ticks[side] = ticks, spacing
            self.getAxis(side).setTicks(None if ticks is None else [ticks, []])
            self.getAxis(side).setTickSpacing(spacing, spacing)

    @property
    def limits(self) -> tuple[Array, Array]:
        """The lower left and the upper right corner."""
        low, high = np.array(self.box.viewRange(), dtype=float).T
        return low, high

    def show_range(self, low: Array, high: Array) -> None:
        self.box.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0)

    @property
    def pixels_per_unit(self) -> Array:
        """Negative for y, which runs down the screen."""
        (low, high), area = self.limits, self.area
        return np.asarray(np.array([area.width(), -area.height()]) / (high - low))

    @property
    def area(self) -> QRectF:
        return QRectF(self.box.mapRectToScene(self.box.rect()))

    def pixels(self, points: Array) -> Array:
        """Rows (x, y) in the plot's units, as pixels. Far-off ones are brought near enough for Qt to draw."""
        area = self.area
        return np.clip((points - self.limits[0]) * self.pixels_per_unit + (area.left(), area.bottom()), -1e6, 1e6)

    def point(self, position: QPointF) -> Array:
        area = self.area
        return np.asarray(
            self.limits[0] + np.array([position.x() - area.left(), position.y() - area.bottom()]) / self.pixels_per_unit
        )

    def draw_curve(
        self, painter: QPainter, points: Array, colour: QColor, width: float = 1, dashed: bool = False
    ) -> None:
        draw_line(painter, self.pixels(points), colour, width, dashed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Pan and zoom, along the axes on which the mouse may."""
        (low, high), free = self.limits, np.array(self.box.state["mouseEnabled"])
        if event.key() in ARROWS:
            self.box.translateBy(free * ARROWS[event.key()].toTuple() * (high - low) * (0.1, -0.1))
        elif event.key() in ZOOMS:
            self.box.scaleBy(ZOOMS[event.key()] ** (-1.0 * free))
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.area.contains(event.position()):
            self._pressed = event.position()
            self._drag = self.grab_at(self.point(event.position()))
        if not self._drag:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            self._pressed is not None
            and (event.position() - self._pressed).manhattanLength() > QApplication.startDragDistance() / 2
        ):
            self._pressed = None
        if self._drag and self._pressed is None:
            self._drag(self.point(event.position()))
        elif not self._drag:
            grabbing = not event.buttons() and self.can_grab(self.point(event.position()))
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if grabbing else Qt.CursorShape.ArrowCursor)
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, pressed, self._drag, self._pressed = self._drag, self._pressed, None, None
        if drag:
            self.let_go()
            return
        super().mouseReleaseEvent(event)
        if pressed is not None:
            self.click_at(self.point(event.position()))


def extent(points: Array) -> tuple[Array, Array]:
    """The corners of the box around some rows, given some width where they have none."""
    low, high = points.min(axis=0), points.max(axis=0)
    room = np.where(high - low > 1e-9 * np.abs(high), 0, np.maximum(np.abs(high) / 10, 1))
    return low - room, high + room


def thinned(x: np.ndarray, y: Array) -> Array:
    """Rows (x, y). Of a long curve, the highest and the lowest in each stretch."""
    if len(x) <= MOST_POINTS:
        return np.column_stack([x, y])
    starts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], MOST_POINTS // 2, dtype=x.dtype)))
    extremes = np.column_stack([np.maximum.reduceat(y, starts), np.minimum.reduceat(y, starts)])
    return np.column_stack([x[starts].repeat(2), extremes.ravel()])


def draw_line(painter: QPainter, pixels: Array, colour: QColor, width: float = 1, dashed: bool = False) -> None:
    """Points too close to tell apart are left out.

    A wide line that wavers takes ten times as long as its pieces do apart, and those ten times as long as a hairline.
    """
    stroke = pen(colour, width, dashed)
    stroke.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
    if len(pixels) > 40:
        along = np.abs(np.diff(pixels, axis=0)).sum(axis=1).cumsum()
        pixels = pixels[np.concatenate([[True], np.diff(along[:-1] // 4, prepend=0) > 0, [True]])]
        wavers = along[-1] > 2 * np.ptp(pixels, axis=0).sum() and not is_vector(painter)
        if (along[-1] > 1500 and len(along) >= 300) or (wavers and (dashed or colour.alpha() < 255)):
            stroke.setWidth(0)
        elif wavers:
            stroke.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(stroke)
            painter.drawLines([QLineF(*ends) for ends in np.hstack([pixels[:-1], pixels[1:]]).tolist()])
            return
    if len(pixels) > 1:
        line = pg.functions.create_qpolygonf(len(pixels))
        pg.functions.ndarray_from_qpolygonf(line)[:] = pixels
        painter.setPen(stroke)
        painter.drawPolyline(line)


def draw_ring(
    painter: QPainter, pixel: Array, colour: QColor, radius: float, width: float = 2, fill: QColor | None = None
) -> None:
    painter.setPen(pen(colour, width))
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*pixel.tolist()), radius, radius)


def log_ticks(low: float, high: float, most: float) -> Ticks:
    """The finest round values of which no more than `most` lie between these two logarithms."""
    decades = np.arange(np.floor(low), np.ceil(high) + 1)
    spacing = 10 ** np.floor(np.log10(10.0**high - 10.0**low))
    candidates = (
        [np.arange(np.ceil(10**low / size), 10**high / size) * size for size in spacing * np.array([0.2, 0.5, 1, 2])]
        if high - low < 0.7
        else []
    )
    candidates += [np.outer(10**decades, within).ravel() for within in ((1, 2, 5), (1, 3))]
    candidates += [10 ** decades[decades % every == 0] for every in (1, 2, 3, 5, 10, 20, 50, 100, 200)]
    for values in candidates:
        values = values[(low <= np.log10(values)) & (np.log10(values) <= high)]
        if len(values) <= max(most, 3):
            break
    return [(np.log10(value), f"{value:.6g}") for value in values]
