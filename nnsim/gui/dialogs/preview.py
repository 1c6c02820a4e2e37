"""The first rows of a table, under a header that holds each column's role."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from nnsim.core.messages import tr
from nnsim.data.table import Column, Role, Table
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.widgets.controls import Picker, plain

ROLE_NAMES = tr("input"), tr("target"), tr("left out")
SHOWN_ROWS, FIRST_COLUMNS, LAST_COLUMNS = 40, 90, 10
WIDEST = 200


class RoleHeader(QHeaderView):
    """A picker under each name, so that the roles stay in view."""

    def __init__(self, parent: QTableWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.pickers: list[Picker] = []
        self.setSectionsClickable(True)
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.sectionResized.connect(lambda *_: self._place())

    def sectionSizeFromContents(self, section: int) -> QSize:
        name = super().sectionSizeFromContents(section)
        picker = self.pickers[0].sizeHint() if self.pickers else QSize(0, 0)
        return QSize(max(name.width(), picker.width()), name.height() + picker.height())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Paint, QEvent.Type.Resize):
            self._place()
        return super().viewportEvent(event)

    def _place(self) -> None:
        for section, picker in enumerate(self.pickers):
            height = picker.sizeHint().height()
            picker.setGeometry(
                self.sectionViewportPosition(section), self.height() - height, self.sectionSize(section), height
            )


class Preview(QTableWidget):
    role_picked = Signal(int, int)
    """The column's index in the table, and its role."""

    def __init__(self) -> None:
        super().__init__()
        self.header = RoleHeader(self)
        self.setHorizontalHeader(self.header)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectColumns)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        # One that came late would cover the column that was scrolled to.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self._columns: list[Column] = []
        self._rows: list[int] = []

    def selected(self) -> list[int]:
        """Columns that are not shown go with their neighbours on both sides."""
        places = {index.column() for index in self.selectionModel().selectedColumns()}
        shown = [column.index for column in self._columns]
        ends = {shown[place]: shown[place + 1] if place + 1 in places else shown[place] + 1 for place in places}
        return [index for first, stop in ends.items() for index in range(first, stop)]

    def display(self, table: Table | None, roles: Mapping[int, Role], wrong: tuple[int, int] | None) -> None:
        """The `wrong` cell is brought into view; or else, in a new table, the target."""
        targets = [index for index in roles if roles[index] == Role.TARGET][:1]
        every, count = (table.columns, len(table.lines)) if table else ([], 0)
        wanted = {*range(FIRST_COLUMNS), *range(len(every) - LAST_COLUMNS, len(every)), *targets, *(wrong or ())[1:]}
        columns = [column for column in every if column.index in wanted]
        near = range(max(wrong[0] - 3, 0), wrong[0] + 4) if wrong else ()
        rows = sorted(row for row in {*range(SHOWN_ROWS), *near} if row < count)
        renamed = [column.name for column in columns] != [column.name for column in self._columns]
        self._columns, self._rows = columns, rows
        if renamed:
            self._name_columns()
        self._fill(roles, wrong)
        shown = [column.index for column in columns]
        if renamed:
            self.resizeColumnsToContents()
            self.updateGeometries()
        if wrong:
            self.scrollTo(
                self.model().index(rows.index(wrong[0]), shown.index(wrong[1])), self.ScrollHint.PositionAtCenter
            )
        elif renamed and targets:
            self.scrollTo(self.model().index(0, shown.index(targets[0])))

    def _name_columns(self) -> None:
        self.clear()
        for picker in self.header.pickers:
            picker.deleteLater()
        self.header.pickers = [Picker(tr("The role of this column")) for _ in self._columns]
        self.setColumnCount(len(self._columns))
        for place, (column, picker) in enumerate(zip(self._columns, self.header.pickers, strict=True)):
            picker.setParent(self.header.viewport())
            picker.setMaximumWidth(10 * WIDEST)
            picker.offer(ROLE_NAMES)
            picker.activated.connect(lambda role, place=place: self.role_picked.emit(self._columns[place].index, role))
            picker.show()
            self.setHorizontalHeaderItem(place, self._item(column.name, column.name))

    def _fill(self, roles: Mapping[int, Role], wrong: tuple[int, int] | None) -> None:
        colours = theme()
        self.setRowCount(len(self._rows))
        self.setVerticalHeaderLabels([str(self._columns[0].table.lines[row]) for row in self._rows])
        for place, (column, picker) in enumerate(zip(self._columns, self.header.pickers, strict=True)):
            role = roles.get(column.index, Role.EXCLUDED)
            picker.setCurrentIndex(role)
            picker.setEnabled(column.index in roles)
            fill = [colours.paper, faded(colours.classes[1], 0.2), colours.band][role]
            for line, row in enumerate(self._rows):
                whole, number, bad = column.cell(row), column.numbers[row], (row, column.index) == wrong
                item = self._item(
                    "⚠ " * bad + (f"{number:.6g}" if number % 1 > 0 and abs(number) < 1e5 else whole), whole
                )
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setBackground(faded(colours.wrong, 0.13) if bad else fill)
                item.setForeground(colours.wrong if bad else colours.muted if role == Role.EXCLUDED else colours.ink)
                self.setItem(line, place, item)

    def _item(self, text: str, tip: str) -> QTableWidgetItem:
        item = QTableWidgetItem(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, WIDEST))
        item.setToolTip(plain(tip))
        return item
