"""The kept runs beside the present one, with their results."""

from PySide6.QtCore import Qt

from nnsim.core.messages import tr
from nnsim.editing import comparing
from nnsim.formatting.run_labels import letter
from nnsim.formatting.run_summary import compared
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.scores import collect_metrics
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.grid import ACROSS, Cell, Cells, Grid
from nnsim.gui.widgets.panel import READING, Panel
from nnsim.training.record import Kept


class RunCells(Cells):
    room = 4

    def take(self, snapshot: Snapshot) -> None:
        self.snapshot, self.kept = snapshot, snapshot.experiment.kept
        self.header, *self.rows = compared(snapshot, collect_metrics(snapshot))

    def cell(self, row: int, column: int) -> Cell:
        colour = theme().of_kept(row) if row < len(self.kept) else theme().accent
        return Cell(self.rows[row][column], fill=faded(colour, 0.25) if column == 0 else None)

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        if orientation == ACROSS:
            return str(self.header[section])
        return letter(section) if section < len(self.kept) else tr("now")

    def may_grow(self, row: int, column: int) -> bool:
        return 0 < column < self.shape[1] - 1


class Runs(Panel):
    pace = READING

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Runs"))
        self.cells = RunCells(desk)
        self.grid = Grid(self.cells)
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.column.addWidget(self.grid)
        self.add_button(tr("Keep"), tr("Keep the present run too"), lambda: desk.edit(tr("Keep a run"), comparing.keep))
        self.add_button(tr("Open"), tr("Put the selected run in the present one's place"), self._open)
        self.add_button(tr("Forget"), tr("Drop the selected run"), self._forget)
        self.grid.doubleClicked.connect(lambda _: self._open())
        self.grid.delete_pressed.connect(self._forget)

    def applies(self, snapshot: Snapshot) -> bool:
        return bool(snapshot.experiment.kept)

    leads = applies

    def draw(self, snapshot: Snapshot) -> None:
        self.cells.take(snapshot)
        self.grid.renew((len(self.cells.rows), len(self.cells.header)), (snapshot.experiment, snapshot.stop))

    def _chosen(self) -> Kept | None:
        if self.grid.spans() and (row := self.grid.corner()[0]) < len(self.cells.kept):
            return self.cells.kept[row]
        self.desk.refuse(tr("Select one of the kept runs first."))
        return None

    def _open(self) -> None:
        if kept := self._chosen():
            self.desk.worker.submit(lambda session: session.take_up(tr("Open a run"), comparing.reopened(kept)))

    def _forget(self) -> None:
        if kept := self._chosen():
            self.desk.edit(tr("Forget a run"), lambda run: comparing.forget(run, kept))
