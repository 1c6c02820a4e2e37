"""The main window: it holds the panels in docks, and says what the worker is doing."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from nnsim.control.settings import PD
from nnsim.core.messages import tr
from nnsim.formatting.scores import format_status
from nnsim.gui.documents import Documents, get_document_name
from nnsim.gui.failures import Failures
from nnsim.gui.menus import build_menus
from nnsim.gui.painting.theme import style_sheet, theme
from nnsim.gui.panels.diagram import Diagram
from nnsim.gui.panels.explanation import Explanation
from nnsim.gui.panels.form import Form
from nnsim.gui.panels.lesson import Lesson
from nnsim.gui.panels.patterns import Patterns
from nnsim.gui.panels.plant_form import PlantForm
from nnsim.gui.panels.plots import (
    ClosedLoop,
    Compression,
    ErrorPlot,
    InputSpace,
    Moves,
    OverTime,
    Plot,
    RecallPlot,
    Results,
    SurfacePlot,
    Watch,
)
from nnsim.gui.panels.practice import Practice
from nnsim.gui.panels.tables import Inequalities, Runs, SampleTable, StepTable, WeightTable
from nnsim.gui.state.compiler import Compiler
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.examiner import Examiner
from nnsim.gui.state.scores import collect_metrics
from nnsim.gui.state.session import Session
from nnsim.gui.transport import Transport
from nnsim.gui.widgets.background import Background
from nnsim.gui.widgets.controls import Line, finish_typing
from nnsim.gui.widgets.dock import Dock
from nnsim.gui.widgets.grid import ACROSS, DOWN, Grid
from nnsim.gui.widgets.toast import Toast

if TYPE_CHECKING:
    from nnsim.gui.dialogs.sweeping import SweepDialog

LAYOUT_VERSION = 1
SPLITS = [
    ("form", "diagram", ACROSS),
    ("form", "lesson", DOWN),
    ("diagram", "step", DOWN),
    ("diagram", "inputs", ACROSS),
    ("diagram", "tables", DOWN),
    ("inputs", "errors", DOWN),
]
"""The usual layout: each time, the second dock takes a part of the first one's place."""
WIDTHS = {"form": 0.2, "step": 0.8, "diagram": 0.44, "inputs": 0.36}
HEIGHTS = {"form": 0.43, "lesson": 0.57, "diagram": 0.48, "tables": 0.3, "inputs": 0.48, "errors": 0.3, "step": 0.22}


class Window(QMainWindow):
    closed = Signal()
    """Sent once the worker has ended."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.desk = desk = Desk(session, self)
        self.documents, self.transport = Documents(desk, self), Transport(desk)
        self.form, self.lesson, self.diagram = Form(desk), Lesson(desk), Diagram(desk)
        self.samples, self.weights, self.explanation = SampleTable(desk), WeightTable(desk), Explanation(desk)
        self.input_space, self.error, self.surface = InputSpace(desk), ErrorPlot(desk), SurfacePlot(desk)
        self.results, self.patterns = Results(desk), Patterns(desk)
        self.recall, self.moves, self.watch = RecallPlot(desk), Moves(desk), Watch(desk)
        self.inequalities, self.runs = Inequalities(desk), Runs(desk)
        self.steps, self.practice, self.examiner = StepTable(desk), Practice(desk), Examiner(desk)
        self.plant, self.loop, self.over_time = PlantForm(desk), ClosedLoop(desk), OverTime(desk)
        self.compression = Compression(desk)
        groups = {
            "form": [self.form, self.plant],
            "lesson": [self.lesson],
            "diagram": [self.diagram],
            "tables": [self.samples, self.weights, self.inequalities, self.runs],
            "inputs": [self.input_space, self.patterns, self.loop, self.over_time, self.compression],
            "errors": [self.error, self.surface, self.results, self.watch, self.recall, self.moves],
            "step": [self.explanation, self.steps, self.practice],
        }
        self.docks = {name: Dock(name, panels) for name, panels in groups.items()}  # type: ignore[arg-type]
        self._before_enlarging: QByteArray | None = None
        for dock in self.docks.values():
            dock.enlarging.connect(partial(self.enlarge, dock))
        self.commands = build_menus(self)
        self.addToolBar(self.transport)
        self.transport.fill(self.commands)
        self.lesson.write_wanted.connect(self.commands["lesson"].trigger)
        self.loop.drive_wanted.connect(self.drive)
        self.samples.replace_wanted.connect(self.documents.paste)
        for panel in self.error, self.watch, self.steps:
            panel.picked.connect(self.transport.seek)
        self.status = Line()
        self.summary = Line(sample="88 inputs, 8,888,888 samples, 8 outputs", side=Qt.AlignmentFlag.AlignRight)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.summary)
        self.statusBar().setSizeGripEnabled(False)
        self.toast, self.failures = Toast(self), Failures(self)
        self._doing, self._closing, self._painted = "", False, False
        self._seen, self._metrics = desk.snapshot, collect_metrics(desk.snapshot)
        self._compiler = Compiler(desk)
        self._theme = theme()

        self._compiler.ready.connect(self.examiner.begin)  # findings load scipy, which would hold up the first step
        desk.changed.connect(self._refresh)
        desk.worker.busy.connect(self._say_doing)
        desk.worker.refused.connect(self.toast.say)
        desk.worker.failed.connect(self.failures.report)
        self.failures.repeated.connect(self.status.setText)
        self.documents.done.connect(self.status.setText)
        self.setAcceptDrops(True)
        self.setDockNestingEnabled(True)
        self.setStyleSheet(style_sheet())
        self.resize(self.screen().availableGeometry().size().boundedTo(QSize(1600, 960)))
        restored = self.restoreGeometry(QSettings().value("geometry", QByteArray()))  # type: ignore[arg-type]
        if not restored and self.height() < 960:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.arrange()
        self.restoreState(QSettings().value("docks", QByteArray()), LAYOUT_VERSION)  # type: ignore[arg-type]
        self._refresh()

    def arrange(self) -> None:
        self.enlarge(None)
        docks, width, height = self.docks, self.width(), self.height() - 110
        for dock in docks.values():
            self.removeDockWidget(dock)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, docks["form"])
        for first, second, direction in SPLITS:
            docks[first].show()
            docks[second].show()
            self.splitDockWidget(docks[first], docks[second], direction)
        for direction, whole, shares in (ACROSS, width, WIDTHS), (DOWN, height, HEIGHTS):
            sizes = [int(whole * share) for share in shares.values()]
            self.resizeDocks([docks[name] for name in shares], sizes, direction)

    def enlarge(self, chosen: Dock | None) -> None:
        """Give one dock the whole window; or, if one has it, put all back."""
        if self._before_enlarging is not None:
            self.restoreState(self._before_enlarging)
            self._before_enlarging = chosen = None
        elif chosen:
            self._before_enlarging = self.saveState()
        for dock in self.docks.values():
            dock.enlarge.setChecked(dock is chosen)
            if chosen and dock is not chosen:
                dock.hide()

    def copy(self) -> None:
        focus = QApplication.focusWidget()
        (focus if isinstance(focus, Grid) else self.samples).copy()

    def paste(self) -> None:
        focus = QApplication.focusWidget()
        if isinstance(focus, Grid) and focus.has_place():
            focus.pasted.emit(QApplication.clipboard().text())
        else:
            self.documents.paste()

    @cached_property
    def sweeping(self) -> SweepDialog:
        from nnsim.gui.dialogs.sweeping import SweepDialog

        return SweepDialog(self.desk, self)

    def drive(self) -> None:
        from nnsim.gui.dialogs.driving import DriveDialog

        if (control := self.desk.snapshot.experiment.control) and control.teacher != PD:
            DriveDialog(self.desk, self, control).open()
        else:
            self.toast.say(tr("Driving needs a loop whose teacher is copied. Start one with File › New control loop."))

    def what_if(self) -> None:
        from nnsim.gui.dialogs.what_if import WhatIf

        with self.desk.refusing():
            WhatIf(self.desk, self).show()

    def fit_views(self) -> None:
        self.diagram.canvas.fit()
        self.input_space.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._compiler.begin)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible() and theme() is not self._theme:
            self._theme = theme()
            self.setStyleSheet(style_sheet())
            self.transport.paint_icons()
            self.desk.changed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            self.documents.open(Path(files[0]))
        else:
            self.documents.import_text(event.mimeData().text())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            event.ignore()
            finish_typing()
            self.documents.when_safe(self.shut)
        elif self.isVisible():
            self._end()

    def shut(self) -> None:
        """Close, with no question."""
        if not self._closing:
            self._closing = True
            self.close()

    def _end(self) -> None:
        self.enlarge(None)
        QSettings().setValue("geometry", self.saveGeometry())
        QSettings().setValue("docks", self.saveState(LAYOUT_VERSION))
        self.hide()  # a compile that is under way has to finish
        self.desk.worker.stop()
        self.closed.emit()
        self._compiler.stop()
        for plot in self.findChildren(Plot):
            plot.stop()
        self.examiner.stop()
        for work in self.findChildren(Background):
            work.cancel()

    def _say_doing(self, doing: str) -> None:
        if doing or self.status.text() == self._doing:
            self.status.setText(doing or self._results())
        self._doing = doing

    def _results(self) -> str:
        snapshot = self.desk.snapshot
        self._metrics = collect_metrics(snapshot)
        return f"{snapshot.why_stopped}  {format_status(self._metrics)}".strip()

    def _refresh(self) -> None:
        snapshot, seen = self.desk.snapshot, self._seen
        if edited := snapshot.experiment is not seen.experiment:
            self.toast.hide()
        moved = (snapshot.steps, snapshot.playing, snapshot.hasty) != (seen.steps, seen.playing, seen.hasty)
        if edited or moved or not self.status.text() or collect_metrics(snapshot).keys() != self._metrics.keys():
            self.status.setText(self._doing or self._results())
        self._seen = snapshot
        for dock in self.docks.values():
            dock.follow(snapshot)
        title = get_document_name(snapshot.experiment.title, snapshot.file)
        self.setWindowTitle(f"{title.replace('[*]', '[*][*]')}[*] — nnsim")
        self.setWindowModified(snapshot.unsaved)
        self.summary.setText(snapshot.data.summary())
        for name, text, action in ("undo", tr("Undo"), snapshot.undo), ("redo", tr("Redo"), snapshot.redo):
            self.commands[name].setText(tr("{verb}: {action}", verb=text, action=action) if action else text)
