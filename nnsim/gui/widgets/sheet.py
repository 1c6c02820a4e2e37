"""Sets formulas with their matrices, in rows that wrap."""

from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from nnsim.analysis.writing import OPERATORS, Piece
from nnsim.gui.painting.lettering import Lettering, lettering
from nnsim.gui.painting.theme import faded, pen, polygon, theme


class Row(NamedTuple):
    title: str
    formulas: list[list[Piece]]
    lit: bool = False
    waiting: bool = False
    learning: bool = False
    pinned: bool = False
    """Whether it is kept in view in place of the lit one."""


class Placed(NamedTuple):
    piece: Piece
    area: QRectF
    columns: list[float]


class Sheet(QAbstractScrollArea):
    """Sets the rows in lines that wrap; on a wide sheet, the forward phases stand beside the learning."""

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(20)
        self.rows: list[Row] = []
        self._placed: list[tuple[Row, QRectF, list[Placed]]] = []

    def show_rows(self, rows: list[Row]) -> None:
        if rows != self.rows:
            self.rows = rows
            self._typeset()
            bar = self.verticalScrollBar()
            for row, area, _ in reversed(self._placed):
                if row.lit or row.pinned:
                    bar.setValue(int(min(area.top() - 3, max(bar.value(), area.bottom() - bar.pageStep()))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._typeset()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._typeset()

    def _typeset(self) -> None:
        width = self.viewport().width()
        if width < 55 * self.fontMetrics().height() or not self._set_in(2, width):
            self._set_in(1, width)
        self.viewport().update()

    def _set_in(self, sides: int, width: int) -> bool:
        """Returns whether every piece fits its side."""
        letters = lettering(self.font())
        indent = 1.15 * max((letters.width(row.title) for row in self.rows), default=0) + 22
        bottoms, self._placed = [3.0] * sides, []
        for row in self.rows:
            side = row.learning % sides
            area = QRectF(3 + side * width / sides, bottoms[side], width / sides - 6, 0)
            placed = _flow(row.formulas, letters, area.adjusted(indent, 2, -4, 0))
            area.setBottom(max(each.area.bottom() for each in placed) + 2)
            bottoms[side] = area.bottom() + 1
            self._placed.append((row, area, placed))
        self.verticalScrollBar().setRange(0, max(0, int(max(bottoms)) - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        return all(each.area.right() <= area.right() for _, area, placed in self._placed for each in placed)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, bold, letters = theme(), QFont(self.font()), lettering(self.font())
        bold.setBold(True)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), colours.paper)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            top = self.verticalScrollBar().value()
            painter.translate(0, -top)
            for row, area, placed in self._placed:
                if area.bottom() < top or area.top() > top + self.height():
                    continue
                if row.lit:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(faded(colours.accent, 0.11))
                    painter.drawRoundedRect(area, 5, 5)
                painter.setFont(bold)
                painter.setPen(colours.accent if row.lit or row.pinned else colours.muted)
                painter.drawText(QRectF(area.left() + 7, area.top() + 2, 200, letters.height), row.title)
                painter.setFont(self.font())
                painter.setPen(pen(colours.muted if row.waiting else colours.ink))
                for each in placed:
                    if each.area.bottom() > top and each.area.top() < top + self.height():
                        _paint(painter, each, letters)


def _flow(formulas: list[list[Piece]], letters: Lettering, area: QRectF) -> list[Placed]:
    """Left to right. A formula that does not fit the rest of a line starts a new one."""
    height, gap = letters.height, letters.width(" ")
    lines: list[list[Placed]] = [[]]
    x = area.left()
    for formula in formulas:
        measured = [_measured(piece, letters) for piece in formula]
        whole = sum(each.area.width() + gap for each in measured)
        for index, each in enumerate(measured):
            # A line breaks before an operator, never after it.
            leads = each.piece in OPERATORS and index + 1 < len(measured)
            needed = each.area.width() + (gap + measured[index + 1].area.width() if leads else 0) if index else whole
            if lines[-1] and x + needed > area.right() and not (index and formula[index - 1] in OPERATORS):
                lines.append([])
                x = area.left() + (height if index else 0)
            each.area.moveLeft(x)
            lines[-1].append(each)
            x += each.area.width() + gap
        x += 1.5 * height
    y = area.top()
    for line in lines:
        tallest = max(each.area.height() for each in line)
        for each in line:
            each.area.moveTop(y + (tallest - each.area.height()) / 2)
        y += tallest + 4
    return [each for line in lines for each in line]


def _measured(piece: Piece, letters: Lettering) -> Placed:
    if isinstance(piece, str):
        return Placed(piece, QRectF(0, 0, letters.width(piece), letters.height), [])
    widths = [max(map(letters.width, column)) + 9 for column in zip(*piece, strict=True)]
    return Placed(piece, QRectF(0, 0, sum(widths) + 1, len(piece) * letters.height), list(accumulate(widths)))


def _paint(painter: QPainter, placed: Placed, letters: Lettering) -> None:
    piece, area, columns = placed
    if isinstance(piece, str):
        painter.drawText(QPointF(area.left(), area.top() + letters.ascent), piece)
        return
    for number, cells in enumerate(piece):
        for right, cell in zip(columns, cells, strict=True):
            x = area.left() + right - 4 - letters.width(cell)
            painter.drawText(QPointF(x, area.top() + number * letters.height + letters.ascent), cell)
    top, bottom = round(area.top()) + 0.5, round(area.bottom()) - 0.5
    for x, inward in (round(area.left()) + 0.5, 3), (round(area.right()) - 0.5, -3):
        painter.drawPolyline(polygon([(x + inward, top), (x, top), (x, bottom), (x + inward, bottom)]))
