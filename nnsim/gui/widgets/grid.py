"""A table that stays quick with a million rows, and trades cells with a spreadsheet."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QLineF,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from nnsim.core.messages import tr
from nnsim.core.numbers import exact
from nnsim.exporters.to_csv import csv_text
from nnsim.gui.painting.lettering import RIGHT, lettering
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.clipboard import put_on_clipboard
from nnsim.gui.widgets.controls import plain

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
ROOT = QModelIndex()


class Cell(NamedTuple):
    value: float | str
    ink: QColor | None = None
    fill: QColor | None = None
    mark: str = ""
    """Stands before the value, for those who cannot tell the colours apart."""
    tip: str = ""


class Cells(QAbstractTableModel):
    room = 2
    """How many numbers wide a column may be."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.snapshot = desk, desk.snapshot
        self.shape = (0, 0)

    def cell(self, row: int, column: int) -> Cell:
        raise NotImplementedError

    def block(self, rows: range, columns: range) -> Iterable[Iterable[Any]]:
        """Values that another thread may read later."""
        return [[self.cell(row, column).value for column in columns] for row in rows]

    def as_table(self, rows: range, columns: range) -> Iterable[Iterable[Any]]:
        """If these cells are whole samples: the same as a table with a header, without what was computed."""
        return []

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        raise NotImplementedError

    def editable(self, row: int, column: int) -> bool:
        return False

    def may_grow(self, row: int, column: int) -> bool:
        """Whether training can put a long number here."""
        return False

    def write(self, row: int, column: int, text: str) -> None:
        raise NotImplementedError

    def text(self, cell: Cell) -> str:
        return cell.mark + (cell.value if isinstance(cell.value, str) else self.desk.number(cell.value))

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.shape[1]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.ToolTipRole) and 0 <= section < self.shape[orientation == ACROSS]:
            title = self.title(section, orientation)
            return title if role == Role.DisplayRole else plain(title)
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        cell = self.cell(index.row(), index.column())
        if role == Role.DisplayRole:
            return self.text(cell)
        whole = cell.value if isinstance(cell.value, str) else exact(cell.value)
        return whole if role == Role.EditRole else plain(cell.tip or whole)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if self.editable(index.row(), index.column()) else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.write(index.row(), index.column(), str(value))
        return True


class Header(QHeaderView):
    """Qt's own painting asks whether whole rows are selected, which takes seconds on a large table."""

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        painter.fillRect(area, theme().band)
        painter.setPen(theme().faint)
        painter.drawPolyline([area.topRight(), area.bottomRight(), area.bottomLeft()])
        painter.setPen(theme().ink)
        title = self.model().headerData(section, self.orientation()) or ""
        lettering(painter.font()).write(painter, QRectF(area).adjusted(3, 0, -6, 0), title, RIGHT)

    def sectionSizeFromContents(self, section: int) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self.model().headerData(section, self.orientation()) or "")
        return QSize(min(max(width, 24), 9 * metrics.height()) + 12, metrics.height() + 5)


def _in_view(header: QHeaderView, length: int) -> list[tuple[int, int, int]]:
    """Each section's number, start and size."""
    first, last = header.logicalIndexAt(0), header.logicalIndexAt(length - 1)
    sections = range(first, header.count() if last < 0 else last + 1) if first >= 0 else ()
    return [(each, header.sectionViewportPosition(each), header.sectionSize(each)) for each in sections]


class Grid(QTableView):
    pasted = Signal(str)
    delete_pressed = Signal()

    def __init__(self, cells: Cells) -> None:
        super().__init__()
        self.cells = cells
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalHeader(Header(ACROSS, self))
        self.setVerticalHeader(Header(DOWN, self))
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(True)
            header.setMinimumSectionSize(10)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setModel(cells)
        self.setMinimumHeight(50)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self._layout: object = None
        self._headers: object = None

    def renew(self, shape: tuple[int, int], layout: object) -> bool:
        """Repaint; and start afresh if the shape or anything in `layout` has changed. Returns whether it has."""
        layout = (shape, layout, self.cells.desk.decimals, self.font())
        changed, self._layout = layout != self._layout, layout
        if changed:
            self.cells.beginResetModel()
            self.cells.shape = shape
            self.cells.endResetModel()
            self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
            self._size_columns()
        self.viewport().update()
        return changed

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own painting would call into Python a dozen times for each cell."""
        cells, colours, letters, spans = self.cells, theme(), lettering(self.font()), self.spans()
        view, chosen = self.viewport().rect(), faded(self.palette().highlight().color(), 0.3)
        rows, columns = _in_view(self.verticalHeader(), view.height()), _in_view(self.horizontalHeader(), view.width())
        if not rows or not columns:
            return
        right, bottom = sum(columns[-1][1:]), sum(rows[-1][1:])
        with QPainter(self.viewport()) as painter:
            painter.setFont(self.font())
            painter.fillRect(0, 0, right, bottom, colours.paper)
            for row, y, height in rows:
                selected = [across for down, across in spans if row in down]
                for column, x, width in columns:
                    cell = cells.cell(row, column)
                    for fill in cell.fill, chosen if any(column in span for span in selected) else None:
                        if fill is not None:
                            painter.fillRect(x, y, width, height, fill)
                    text = cells.text(cell)
                    if not isinstance(cell.value, str) and letters.width(text) > width - 10:
                        room = width - 10 - letters.width(cell.mark)
                        text = cell.mark + letters.fitting(text.removeprefix(cell.mark), cell.value, room)
                    painter.setPen(colours.ink if cell.ink is None else cell.ink)
                    letters.write(painter, QRectF(x + 3, y, width - 9, height - 1), text, RIGHT)
            painter.setPen(colours.faint)
            painter.drawLines(
                [QLineF(0, y + height - 1, right - 1, y + height - 1) for _, y, height in rows]
                + [QLineF(x + width - 1, 0, x + width - 1, bottom - 1) for _, x, width in columns]
            )

    def renew_headers(self, basis: object) -> None:
        if basis != self._headers:
            self._headers = basis
            for orientation, count in zip((DOWN, ACROSS), self.cells.shape, strict=True):
                self.cells.headerDataChanged.emit(orientation, 0, max(count - 1, 0))
            self.updateGeometries()

    def _size_columns(self) -> None:
        cells, (rows, columns) = self.cells, self.cells.shape
        measure, widest_number = self.fontMetrics().horizontalAdvance, "✗ −0." + "0" * cells.desk.decimals
        self.horizontalHeader().setDefaultSectionSize(measure(widest_number) + 10)
        for column in range(columns if columns <= 200 else 0):
            texts = [cells.title(column, ACROSS)]
            for row in range(0, rows, max(1, rows // 12)):
                cell = cells.cell(row, column)
                texts.append(
                    widest_number if cells.may_grow(row, column) else f"✗ {cells.text(cell._replace(mark=''))}"
                )
            self.setColumnWidth(
                column, min(max(map(measure, ["−00.00", *texts])) + 12, cells.room * measure(widest_number) + 20)
            )

    def spans(self) -> list[tuple[range, range]]:
        """The selection as rows and columns, without a list of its cells."""
        selection = self.selectionModel().selection().toList()
        return [(range(each.top(), each.bottom() + 1), range(each.left(), each.right() + 1)) for each in selection]

    def has_place(self) -> bool:
        """Whether some cells, and not all, are selected for a paste to go to."""
        spans = self.spans()
        return bool(spans) and (tuple(map(len, spans[0])) != self.cells.shape or self.cells.shape == (1, 1))

    def corner(self) -> tuple[int, int]:
        spans = self.spans()
        return min(rows[0] for rows, _ in spans), min(columns[0] for _, columns in spans)

    def copy(self) -> None:
        """The selected block at full precision, or the whole table. The worker writes it, as it may be large."""
        if not all(self.cells.shape):
            return
        spans = self.spans() or [(range(self.cells.shape[0]), range(self.cells.shape[1]))]
        rows, columns = (
            range(min(span[0] for span in side), max(span[-1] for span in side) + 1)
            for side in zip(*spans, strict=True)
        )
        blocks = self.cells.block(rows, columns), self.cells.as_table(rows, columns)
        self.cells.desk.worker.submit(
            lambda _: [csv_text(block, "excel-tab") for block in blocks],
            lambda texts: put_on_clipboard(*texts),
            doing=tr("Copying…"),
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.delete_pressed.emit()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
