"""The step table: each update on a line. Lines are replayed when they come into view."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent

from nnsim.core.messages import tr
from nnsim.exporters.to_csv import csv_text
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.session import Session
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.clipboard import put_on_clipboard
from nnsim.gui.widgets.grid import ACROSS, Cell, Cells, Grid
from nnsim.gui.widgets.panel import READING, Panel

STRETCH = 2500
"""The table holds the stretch of steps in which the run stands, and one to each side."""
AHEAD, FETCH_SECONDS = 20, 0.04
Lines = dict[int, dict[str, str]]


class StepCells(Cells):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.first = 1
        self.lines: Lines = {}
        self.titles: list[str] = []

    def cell(self, row: int, column: int) -> Cell:
        step, colours = self.first + row, theme()
        text = self.lines.get(step, {}).get(self.titles[column], "")
        ink = colours.muted if step > self.snapshot.steps else None
        return Cell(text, ink, faded(colours.accent, 0.14) if step == self.snapshot.steps else None)

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        return self.titles[section] if orientation == ACROSS else f"{self.first + section:,}"


class StepGrid(Grid):
    cells: StepCells

    def copy(self) -> None:
        """The selected lines, or all of them."""
        desk, first = self.cells.desk, self.cells.first
        chosen = [row for rows, _ in self.spans() for row in (rows[0], rows[-1])]
        rows = chosen if len(set(chosen)) > 1 else [0, max(self.cells.shape[0] - 1, 0)]

        def text(session: Session) -> str:
            lines = session.step_lines(first + min(rows), first + max(rows), desk.number)
            header = [tr("step"), *next(iter(lines.values()), ())]
            rest = ([step, *map(_for_spreadsheets, line.values())] for step, line in lines.items())
            return csv_text([header, *rest], "excel-tab")

        desk.worker.submit(text, put_on_clipboard, doing=tr("Copying…"))


class StepTable(Panel):
    pace = READING
    picked = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Steps"))
        self.cells = StepCells(desk)
        self.grid, self.caption = StepGrid(self.cells), self.add_caption()
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.column.addWidget(self.grid)
        self.add_button(tr("Copy"), tr("Copy the table, or several selected lines"), self.grid.copy)
        self.grid.clicked.connect(self._pick)
        self.grid.verticalScrollBar().valueChanged.connect(lambda _: self._fetch())
        self._basis: object = None
        self._followed: object = None
        self._fetching = False

    def draw(self, snapshot: Snapshot) -> None:
        cells, racing = self.cells, self.desk.racing
        hint = (
            tr("n, a and e are before each update, and the weights after it; click a line to go to that step")
            if snapshot.reached
            else tr("press Step: each update gets a line")
        )
        self.caption.setText(tr("pause to see the steps") if racing else hint)
        if (basis := (snapshot.experiment, self.desk.decimals)) != self._basis:
            self._basis, cells.lines, self._followed = basis, {}, None
        cells.snapshot, cells.first = snapshot, max(snapshot.steps // STRETCH - 1, 0) * STRETCH + 1
        cells.lines = {step: line for step, line in cells.lines.items() if 0 <= step - cells.first < 3 * STRETCH}
        cells.titles = list(next(filter(None, cells.lines.values()), cells.titles))
        rows = 0 if racing else min(snapshot.reached - cells.first + 1, 3 * STRETCH)
        if self.grid.renew((rows, len(cells.titles)), (cells.first, cells.titles)) or snapshot.steps != self._followed:
            self._followed = snapshot.steps
            self.grid.doItemsLayout()
            self.grid.scrollTo(cells.index(max(snapshot.steps - cells.first, 0), 0))
        self._size_columns()
        self._fetch()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fetch()

    def _in_view(self) -> range:
        top = max(self.grid.rowAt(0), 0)
        count = self.grid.height() // self.grid.verticalHeader().defaultSectionSize() + 1
        return range(self.cells.first + top, self.cells.first + min(top + count, self.cells.shape[0]))

    def _size_columns(self) -> None:
        measure, lines = self.fontMetrics().horizontalAdvance, self.cells.lines
        widths = [
            14 + max(map(measure, [title, "000", *(lines.get(step, {}).get(title, "") for step in self._in_view())]))
            for title in self.cells.titles
        ]
        # The widest are cut down until the weights are in view too. A tooltip has the whole text.
        caps = range(measure("0") * 60, measure("0") * 9, -measure("0"))
        room = self.grid.viewport().width()
        cap = next((cap for cap in caps if sum(min(width, cap) for width in widths) <= room), caps[-1])
        for column, width in enumerate(widths):
            self.grid.setColumnWidth(column, min(width, cap))

    def _fetch(self) -> None:
        missing = [step for step in self._in_view() if step not in self.cells.lines]
        if missing and not self._fetching and self.isVisible():
            self._fetching, first = True, missing[0]
            last, number = min(missing[-1] + AHEAD, self.cells.snapshot.reached), self.desk.number
            self.desk.worker.submit(
                lambda session: (session.run.experiment, session.step_lines(first, last, number, FETCH_SECONDS)),
                partial(self._take, first, self.desk.decimals),
            )

    def _take(self, first: int, decimals: int, answer: tuple[object, Lines]) -> None:
        self._fetching = False
        if (answer[0], decimals) == self._basis:
            self.cells.lines |= {first: {}} | answer[1]  # a step that cannot be replayed is not asked for again
        self.refresh()

    def _pick(self, index: QModelIndex) -> None:
        if len(self.grid.selectionModel().selectedRows()) == 1:
            self._followed = self.cells.first + index.row()
            self.picked.emit(self._followed)


def _for_spreadsheets(text: str) -> object:
    plain = text.replace("−", "-")
    try:
        return float(plain)
    except ValueError:
        return plain
