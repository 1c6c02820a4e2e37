"""The surface on which the diagram is drawn: zooming, panning and pointing."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from nnsim.analysis.recall import is_recurrent
from nnsim.gui.painting.theme import pen, theme
from nnsim.gui.panels.diagram.drawing import NAME_ROOM, Drawing, diagram_font
from nnsim.gui.panels.diagram.flow import flow
from nnsim.gui.panels.diagram.layout import Layout, Spot
from nnsim.gui.panels.diagram.ring import RingDrawing, RingLayout
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.keys import ARROWS, PRESSES, ZOOMS, neighbour
from nnsim.network.network import Weight

Target = Spot | Weight | None
LARGEST_FIT = 1.7


class Canvas(QWidget):
    clicked = Signal(object, QPointF)
    pointed = Signal(object)
    menu_wanted = Signal(object, QPointF)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(200, 100)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.desk, self.unfolded = desk, False
        self._view: QTransform | None = None
        """None while the diagram is fitted to the canvas."""
        self._hovered: Target = None
        self._pressed: QPointF | None = None
        self._dragging = self._by_keys = False
        self._basis: tuple[object, ...] = ()
        self.renew()

    def renew(self, blank: bool = False) -> None:
        snapshot, selection = self.desk.snapshot, self.desk.selection
        passing, ring = None if blank else flow(snapshot, selection), is_recurrent(snapshot.network)
        active = passing.active if passing else []
        basis = (snapshot.experiment.problem, selection.weight, selection.unit, active, self.unfolded)
        if basis != self._basis:
            self._hovered = self._hovered if self._basis and basis[0] is self._basis[0] else None
            self._basis, metrics, network = basis, QFontMetricsF(diagram_font(self.font())), snapshot.network
            left, right = (
                min(NAME_ROOM, max(map(metrics.horizontalAdvance, names[:200])))
                for names in (network.inputs, network.outputs)
            )
            names = max(left, 24), right
            self.plan = (
                RingLayout(snapshot.experiment)
                if ring
                else Layout(snapshot.experiment, selection, active, self.unfolded, names)
            )
        self.drawing = (RingDrawing if ring else Drawing)(
            snapshot, self.plan, passing, selection, self._hovered, self.desk.number
        )
        self.update()

    def view(self) -> QTransform:
        """From the diagram's units to pixels."""
        if self._view is not None:
            return self._view
        bounds = self.plan.bounds
        scale = min(self.width() / bounds.width(), self.height() / bounds.height(), LARGEST_FIT)
        shift = QPointF(self.width() / 2, self.height() / 2) - bounds.center() * scale
        return QTransform(scale, 0, 0, scale, shift.x(), shift.y())

    def fit(self) -> None:
        self._view = None
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        view, centre = self.view(), around or QPointF(self.rect().center())
        if 0.01 < view.m11() * factor < 8:
            self._view = view * QTransform(factor, 0, 0, factor, centre.x() * (1 - factor), centre.y() * (1 - factor))
            self.update()

    def target_at(self, position: QPointF) -> Target:
        point = self.view().inverted()[0].map(position)
        labels = self.drawing.labels
        labelled = (weight for weight in labels if labels[weight].containsPoint(point, Qt.FillRule.OddEvenFill))
        return self.plan.spot_at(point) or next(labelled, None) or self.plan.edge_at(point, 7 / self.view().m11())

    def weight_in(self, heat: Spot, position: QPointF) -> Weight:
        offset = self.view().inverted()[0].map(position) - heat.area.topLeft()
        rows, columns = self.desk.snapshot.network.layers[heat.layer].Wb.shape
        row, column = offset.y() / heat.area.height() * rows, offset.x() / heat.area.width() * columns
        return Weight(heat.layer, min(int(row), rows - 1), min(int(column), columns - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().paper)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(diagram_font(self.font()))
            painter.setTransform(self.view())
            self.drawing.paint(painter)
            if self._by_keys and isinstance(self._hovered, Spot):
                painter.setPen(pen(theme().accent, 1.5, dashed=True))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self._hovered.area.adjusted(-3, -3, 3, 3), 4, 4)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows take the pointer's place, and Enter that of a click."""
        places, key = self._places(), event.key()
        if key in ARROWS:
            target = neighbour(places, self._hovered, ARROWS[key]) if self._hovered in places else next(iter(places))
            if not self.rect().contains(places[target].toPoint()):
                self._view = self.view() * QTransform.fromTranslate(
                    *(self.rect().center() - places[target].toPoint()).toTuple()
                )
            self._point_at(target, by_keys=True)
        elif key in ZOOMS:
            self.zoom(ZOOMS[key], places.get(self._hovered))
        elif key in PRESSES and self._hovered in places:
            self.clicked.emit(self._hovered, places[self._hovered])
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._point_at(next(iter(self._places())), by_keys=True)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._pressed, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            move = event.position() - self._pressed
            if self._dragging or move.manhattanLength() > QApplication.startDragDistance():
                self._view = self.view() * QTransform.fromTranslate(move.x(), move.y())
                self._pressed, self._dragging = event.position(), True
                self.update()
        elif (target := self.target_at(event.position())) != self._hovered:
            self.setCursor(Qt.CursorShape.PointingHandCursor if target else Qt.CursorShape.ArrowCursor)
            self._point_at(target)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed is not None and not self._dragging:
            self.clicked.emit(self.target_at(event.position()), event.position())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        place = self._places().get(self._hovered) if event.reason() == event.Reason.Keyboard else None
        if place is None:
            self.menu_wanted.emit(self.target_at(QPointF(event.pos())), QPointF(event.pos()))
        else:
            self.menu_wanted.emit(self._hovered, place)

    def leaveEvent(self, event: object) -> None:
        self._point_at(None)

    def _point_at(self, target: Target, by_keys: bool = False) -> None:
        self._hovered, self._by_keys = target, by_keys
        self.renew()
        self.pointed.emit(target)

    def _places(self) -> dict[Target, QPointF]:
        """In pixels. An edge's is short of its middle, where two that cross would coincide."""
        spots: dict[Target, QPointF] = {spot: spot.area.center() for spot in self.plan.spots}
        edges = {weight: line.pointAt(0.37) for weight, line in self.plan.edges.items()}
        return {target: self.view().map(point) for target, point in (spots | edges).items()}
