"""Single lines of text. Measuring one costs as much as drawing it, so the measures are remembered."""

from functools import lru_cache
from itertools import chain

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
"""The share of the spare room that goes before a text."""


class Lettering:
    def __init__(self, font: QFont) -> None:
        self._metrics = metrics = QFontMetricsF(font)
        self.height, self.ascent = metrics.height(), metrics.ascent()
        self.width = lru_cache(4096)(lambda text: metrics.horizontalAdvance(text))

    def fitting(self, text: str, value: float, width: float) -> str:
        """A number that is too long for its place loses digits, never its size."""
        forms = chain([text], (f"{value:.{digits}g}".replace("-", "−") for digits in range(6, 0, -1)))
        return next((form for form in forms if self.width(form) <= width), "…")

    def write(
        self,
        painter: QPainter,
        area: QRectF,
        text: str,
        side: float,
        cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
    ) -> None:
        """With the painter's pen. Its font has to be this one."""
        left, top, room, height = area.x(), area.y(), area.width(), area.height()
        if not text.isprintable():
            text = " ".join(text.split())
        if len(text) > 200 or self.width(text) > room + 1:
            text = self._metrics.elidedText(text, cut, room + 1)
        x, y = left + side * (room - self.width(text)), top + (height - self.height) / 2 + self.ascent
        painter.drawText(QPointF(x, y), text)


_known: dict[str, Lettering] = {}


def lettering(font: QFont) -> Lettering:
    return _known.get(key := font.key()) or _known.setdefault(key, Lettering(font))
