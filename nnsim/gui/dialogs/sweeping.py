"""The sweep's window: the settings to vary, the ranking and its plot. A click opens a run in the main window."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QPushButton, QSpinBox, QSplitter, QVBoxLayout, QWidget

from nnsim.analysis.sweep import Sweep, Trial, suggested, sweep
from nnsim.core.messages import sentences, tr
from nnsim.formatting import sweep_table
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.panels.plots.plot import Plot
from nnsim.gui.panels.plots.spread import Spread
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.session import Session
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.background import Background
from nnsim.gui.widgets.controls import Picker, label, say
from nnsim.gui.widgets.grid import ACROSS, Cell, Cells, Grid
from nnsim.training.run import Run
from nnsim.training.settings import declarations


class RankCells(Cells):
    room = 3
    header: list[str]
    rows: list[list[str]]

    def cell(self, row: int, column: int) -> Cell:
        return Cell(self.rows[row][column], fill=None if row else faded(theme().accent, 0.14))

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        return self.header[section] if orientation == ACROSS else str(section + 1)


class SweepPlot(Plot):
    def draw(self, snapshot: Snapshot) -> None:
        """It does not follow the run."""


class SweepDialog(QDialog):
    """It stays beside the main window, and keeps its results while it is closed."""

    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Sweep"))
        self._desk, self.background = desk, Background(desk)
        self.result_shown: Sweep | None = None
        self._keys: list[str] = []
        self._document: object = None
        self.settings = [Picker(tr("The setting to vary")), Picker(tr("A second setting to vary"))]
        self.values = [QLineEdit() for _ in self.settings]
        self.seeds = QSpinBox(minimum=1, maximum=1000, value=5)
        self.seeds.setAccessibleName(tr("Seeds"))
        self.start, self.summary = QPushButton(tr("Run"), default=True), label(style="caption")
        self.start.clicked.connect(self._start_or_cancel)
        options = QGridLayout()
        for row, (title, picker, values) in enumerate(
            zip((tr("Vary"), tr("and")), self.settings, self.values, strict=True)
        ):
            picker.activated.connect(lambda _, row=row: self._suggest(row))
            values.setAccessibleName(tr("Its values"))
            values.setToolTip(tr("Between commas; or between semicolons if each is a list, as in 8;8,8"))
            for place, widget in enumerate((label(title), picker, label(tr("over")), values)):
                options.addWidget(widget, row, place)
        options.addWidget(label(tr("Seeds")), 0, 4)
        options.addWidget(self.seeds, 0, 5)
        options.addWidget(self.start, 1, 4, 1, 2)
        self.cells, self.plot, self.spread = RankCells(desk), SweepPlot(desk, tr("Sweep")), Spread(self._open)
        self.grid, parts = Grid(self.cells), QSplitter(Qt.Orientation.Vertical)
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.grid.clicked.connect(self._open_row)
        parts.addWidget(self.plot)
        parts.addWidget(self.grid)
        parts.setSizes([300, 190])
        column = QVBoxLayout(self)
        column.addLayout(options)
        for widget in self.background, parts, self.summary:
            column.addWidget(widget, widget is parts)
        self.finished.connect(lambda _: self._cancel())
        self._clear()
        self.resize(760, 600)

    def present(self) -> None:
        settings, declared = self._desk.snapshot.settings, declarations()
        keys = [key for key in settings if declared[key].applies(settings) and key not in ("seed", "picture")]
        keys.sort(key=lambda key: (key not in ("rate", "hidden"), not declared[key].main))
        if self.result_shown and self.result_shown.start.lineage is not self._desk.snapshot.document:
            self._clear()
        if (keys, self._desk.snapshot.document) != (self._keys, self._document):
            self._document = self._desk.snapshot.document
            self._keys, titles = keys, [declared[key].label for key in keys]
            for row, (picker, extra) in enumerate(zip(self.settings, ([], [tr("nothing else")]), strict=True)):
                picker.offer([*extra, *titles])
                self._suggest(row)
        self.show()
        self.raise_()
        self.activateWindow()

    def _key(self, row: int) -> str | None:
        """The second picker starts with “nothing else”."""
        return [None, *self._keys][self.settings[row].currentIndex() + 1 - row]

    def _suggest(self, row: int) -> None:
        key, snapshot = self._key(row), self._desk.snapshot
        self.values[row].setEnabled(key is not None)
        self.values[row].setText(suggested(snapshot.experiment, key, snapshot.settings.get(key)) if key else "")

    def _start_or_cancel(self) -> None:
        if self.background.busy:
            self._cancel()
            return
        vary = {key: self.values[row].text() for row in (0, 1) if (key := self._key(row))}
        if self._key(0) == self._key(1):
            self._say(tr("Choose two different settings."), alarming=True)
            return
        seeds = self.seeds.value()

        def copy(session: Session) -> Run:
            session.pause()
            return session.run.copy()

        def begin(run: Run) -> None:
            self._clear()
            self.background.start(lambda: sweep(run, vary, seeds), self._show, lambda why: self._say(why, True))
            self._say(tr("Training…"))

        self._desk.worker.submit(copy, begin)

    def _clear(self) -> None:
        self.result_shown = None
        self.grid.renew((0, 0), None)
        self.spread.hide()
        self.plot.caption.setText("")
        self._say(tr("Each run starts as the present one does. The runs share all of the processor's cores."))

    def _cancel(self) -> None:
        if self.background.busy:
            self.background.drop()
            self._say(tr("Cancelled."))

    def _show(self, result: Sweep) -> None:
        self.result_shown = result
        self.cells.header, *self.cells.rows = sweep_table.table(result, self._desk.number)
        self.grid.renew((len(self.cells.rows), len(self.cells.header)), id(result))
        self.spread.draw(result)
        self.plot.turn_to(self.spread)
        self.spread.show()
        self.plot.caption.setText(tr("A dot for each run; the line joins the means. ✗ marks where runs diverged."))
        self._say(sentences(sweep_table.how_ranked(result), tr("Click a line or a dot to open that run.")))

    def _say(self, text: str, alarming: bool = False) -> None:
        self.start.setText(tr("Cancel") if self.background.busy else tr("Run"))
        say(self.summary, text, alarming)

    def _open_row(self, index: QModelIndex) -> None:
        assert self.result_shown
        self._open(self.result_shown.ranking[index.row()].trials[0])

    def _open(self, trial: Trial) -> None:
        result = self.result_shown
        assert result

        def replay(session: Session) -> None:
            session.take_up(tr("Open a run of the sweep"), result.run(trial))
            session.play(hurried=True)

        self._desk.worker.submit(replay)
