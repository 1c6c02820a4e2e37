"""One palette for all views, safe for colour-blind eyes (Okabe and Ito), in a light and a dark form."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen, QPolygonF

from nnsim.gui.painting.projector import usual_font

SYMBOLS = ("o", "t1", "s", "d", "t", "p", "star", "h", "+", "x")
_on_paper = ContextVar("on_paper", default=False)
# Round ends would make each dash several times as slow.
_DASHED = Qt.PenStyle.DashLine, Qt.PenCapStyle.SquareCap, Qt.PenJoinStyle.BevelJoin
_SOLID = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin


@dataclass(frozen=True)
class Theme:
    paper: QColor
    band: QColor
    ink: QColor
    muted: QColor
    faint: QColor
    accent: QColor
    """Marks what the present step is about."""
    wrong: QColor
    classes: tuple[QColor, ...]

    def of_class(self, index: int) -> QColor:
        return self.classes[index % len(self.classes)]

    def of_kept(self, index: int) -> QColor:
        """The colours that classes come to last."""
        return self.classes[(3, 5, 6, 4, 2, 0, 1, 7)[index % 8]]

    def of_sign(self, value: float) -> QColor:
        return self.classes[1] if value > 0 else self.classes[0] if value < 0 else self.muted

    def of_neuron(self, index: int, count: int) -> QColor:
        return self.ink if count == 1 else self.of_class(index)


def theme() -> Theme:
    return _theme(QGuiApplication.palette().window().color().lightness() < 128 and not _on_paper.get())


@contextmanager
def on_paper() -> Iterator[None]:
    """The light theme, whatever the system's."""
    token = _on_paper.set(True)
    try:
        yield
    finally:
        _on_paper.reset(token)


@cache
def _theme(dark: bool) -> Theme:
    if dark:
        basics = "#1d2025", "#2b2f36", "#e6e8eb", "#9aa1ab", "#454b55", "#b79cff", "#ff6b6b"
        classes = "#56b4e9", "#e69f00", "#22c493", "#e08fbc", "#f0e442", "#ff7f2a", "#3d8bff", "#bbbbbb"
    else:
        basics = "#ffffff", "#eef0f4", "#1c2129", "#667080", "#cfd4dc", "#6b3fd4", "#c81e3a"
        classes = "#0072b2", "#e08e00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#a89f00", "#666666"
    paper, band, ink, muted, faint, accent, wrong = map(QColor, basics)
    return Theme(paper, band, ink, muted, faint, accent, wrong, tuple(map(QColor, classes)))


def symbol(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


def faded(colour: QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def pen(colour: QColor, width: float = 1, dashed: bool = False) -> QPen:
    return QPen(colour, width, *(_DASHED if dashed else _SOLID))


def polygon(points: Iterable[Iterable[float]]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points])


def draw_arrow(painter: QPainter, tail: QPointF, tip: QPointF, colour: QColor, width: float = 1.5) -> None:
    along = tip - tail
    length = (along.x() ** 2 + along.y() ** 2) ** 0.5
    if length > 0:
        back = along * (-(5 + 2 * width) / length)
        side = QPointF(-back.y(), back.x()) * 0.42
        painter.setPen(pen(colour, width))
        painter.drawLine(tail, tip + back)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon([tip, tip + back + side, tip + back - side])


def style_sheet() -> str:
    """Larger type spares the docks' titles, which have no room for it."""
    colours = theme()
    return f"""
        #heading {{ background: {colours.band.name()}; }}
        #heading, #heading QWidget {{ font-size: {usual_font().pointSizeF()}pt; }}
        #heading QLabel#title {{ font-weight: 600; padding-left: 4px; }}
        #heading QTabBar::tab {{ padding: 3px 9px; border: none; color: {colours.muted.name()}; font-weight: 600;
                                 border-bottom: 2px solid transparent; }}
        #heading QTabBar::tab:selected {{ color: {colours.ink.name()}; border-bottom-color: {colours.accent.name()}; }}
        QLabel#caption, QLabel#note {{ color: {colours.muted.name()}; }}
        QLabel#summary {{ font-weight: 600; }}
        QLabel#caption[alarming="true"], QLabel#summary[alarming="true"] {{ color: {colours.wrong.name()}; }}
        QLineEdit[alarming="true"] {{ border: 2px solid {colours.wrong.name()}; }}
        QMainWindow::separator {{ width: 3px; height: 3px; background: {colours.faint.name()}; }}
        QToolBar {{ border: none; border-bottom: 1px solid {colours.faint.name()}; spacing: 2px; }}
        #toast {{ background: {colours.paper.name()}; border: 2px solid {colours.wrong.name()}; border-radius: 6px; }}
    """
