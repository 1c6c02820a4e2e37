"""The dialog that applies the network to a file: its rows, with the answers beside them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from nnsim.analysis.forecast import can_continue
from nnsim.core.errors import InputError
from nnsim.core.messages import quoted, tr
from nnsim.core.settings import AUTO
from nnsim.data.cells import Kind
from nnsim.exporters.to_csv import csv_text, for_excel
from nnsim.gui.dialogs.base import WAYS, Option, WorkDialog
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.clipboard import put_on_clipboard
from nnsim.gui.widgets.controls import Picker, label, named
from nnsim.gui.widgets.file_picker import pick_file
from nnsim.gui.widgets.grid import ACROSS, Cell, Cells, Grid
from nnsim.io.applying import MOST_AHEAD, Answers, applied, opened_for_answers
from nnsim.io.applying.from_table import Unmatched
from nnsim.io.choosing import Columns
from nnsim.io.media.folder import Folder
from nnsim.io.opened import Opened
from nnsim.io.overwrite import write_files
from nnsim.io.tabular.matrices import Matrices


class AnswerCells(Cells):
    """The answers come first, so that they are in view however many inputs there are."""

    answers: Answers

    def cell(self, row: int, column: int) -> Cell:
        answers, colours = self.answers, theme()
        if (r := column - len(answers.header)) < 0:
            return Cell(answers.cells[row, column], fill=faded(colours.classes[1], 0.2))
        if answers.outside[r, row]:
            return Cell(
                answers.P[r, row], colours.wrong, faded(colours.wrong, 0.13), "⚠ ", tr("Outside the training range")
            )
        return Cell("" if np.isnan(answers.P[r, row]) else answers.P[r, row])

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        answers = self.answers
        if orientation == ACROSS:
            return (answers.titles + answers.network.inputs)[section]
        return answers.files[section] if answers.files else str(answers.inputs.lines[section])


class Matcher(QScrollArea):
    """A column for each input, where the file's names do not tell."""

    matched = Signal(object)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.pickers: list[Picker] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def ask(self, doubt: Unmatched) -> None:
        self._columns = [column for column in doubt.table.columns if column.kind is not Kind.EMPTY]
        form = QFormLayout(page := QWidget())
        self.in_order = QPushButton(tr("Take the columns in order"), autoDefault=False)
        self.in_order.clicked.connect(self._take_in_order)
        self.in_order.setEnabled(len(self._columns) >= len(doubt.found))
        form.addRow(self.in_order)
        self.pickers = [Picker(tr("The column that holds this input")) for _ in doubt.found]
        for picker, (name, found) in zip(self.pickers, doubt.found.items(), strict=True):
            picker.offer([column.name for column in self._columns])
            picker.setCurrentIndex(self._columns.index(found) if found in self._columns else -1)
            picker.activated.connect(lambda _: self._tell())
            form.addRow(label(quoted(name, 20)), picker)
        self.setWidget(page)
        self.setFixedWidth(page.sizeHint().width() + self.verticalScrollBar().sizeHint().width())
        self.show()

    def _take_in_order(self) -> None:
        for place, picker in enumerate(self.pickers):
            picker.setCurrentIndex(place)
        self._tell()

    def _tell(self) -> None:
        if min(places := [picker.currentIndex() for picker in self.pickers]) >= 0:
            self.matched.emit(tuple(self._columns[place].index + 1 for place in places))


class ApplyDialog(WorkDialog):
    def __init__(self, desk: Desk, parent: QWidget, source: Path | str, done: Callable[[str], object]) -> None:
        """A `str` is the text itself."""
        name = source.name if isinstance(source, Path) else tr("the clipboard")
        super().__init__(desk, parent, tr("The network's answers to {name}", name=name), tr("Save as CSV…"))
        self._source, self._done, self._snapshot = source, done, desk.snapshot
        self.cells, self._choice, self.matcher = AnswerCells(desk), Columns(), Matcher()
        self.grid = Grid(self.cells)
        self.matcher.matched.connect(lambda columns: self._apply(inputs=columns))
        self.copy = self.buttons.addButton(tr("Copy"), QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        self.copy.setEnabled(False)
        options = QHBoxLayout()
        self.sheet = Option(options, tr("Sheet"), lambda name: self._choose_anew(sheet=name))
        self.variable = Option(
            options, tr("Variable"), lambda name: self._choose_anew(variables=[name], orientation=AUTO)
        )
        self.way = Option(options, tr("Samples are"), lambda way: self._choose_anew(orientation=way))
        self.ahead = named(QSpinBox(maximum=MOST_AHEAD), tr("Rows ahead"))
        self.ahead.setKeyboardTracking(False)
        self.ahead.setToolTip(tr("Forecast so many rows past the end of a series."))
        self.ahead.valueChanged.connect(lambda _: self._apply())
        for widget in label(tr("Rows ahead")), self.ahead:
            options.addWidget(widget)
            if not can_continue(self._snapshot.network, self._snapshot.data):
                widget.hide()
        self.ahead.setEnabled(False)
        options.addStretch()
        self.with_inputs = QCheckBox(tr("Save and copy the inputs too"))
        self.with_inputs.setChecked(True)
        options.addWidget(self.with_inputs)
        row = QHBoxLayout(body := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.matcher)
        row.addWidget(self.grid)
        body.setFocusProxy(self.grid)
        self.arrange(options, body)
        self.work(partial(_opened_with_parts, source), self._offer, tr("Reading…"))

    def confirm(self) -> None:
        name = f"{self._source.stem if isinstance(self._source, Path) else 'pasted'}-answers"
        pick_file(self, tr("Save the answers"), {"CSV (*.csv)": ".csv"}, self._save, name)

    def _offer(self, found: tuple[Opened | Folder, dict[str, str]]) -> None:
        self._opened, self._parts = found
        self.ahead.setEnabled(True)
        self._apply()

    def _choose_anew(self, **choices: Any) -> None:
        """These make other columns."""
        self.matcher.hide()
        self._apply(inputs=AUTO, **choices)

    def _apply(self, **choices: Any) -> None:
        choice = self._choice = replace(self._choice, **choices)
        ahead = self.ahead.value()

        def answered() -> tuple[Answers, list[str]] | InputError:
            try:
                answers = applied(self._snapshot.network, self._snapshot.data, self._opened, choice, ahead)
            except InputError as error:
                return error
            return answers, list(answers.notes)

        self.copy.setEnabled(False)
        self.grid.renew((0, 0), None)
        self.work(answered, self._show, tr("Reading…"))

    def _show(self, found: tuple[Answers, list[str]] | InputError) -> None:
        if isinstance(found, InputError):
            unmatched = found if isinstance(found, Unmatched) else None
            self._show_options(
                unmatched.table.sheet if unmatched else self.sheet.value or self.variable.value, self.way.value
            )
            if unmatched and self.matcher.isHidden():
                self.matcher.ask(unmatched)
            self.refuse(str(found))
            return
        answers, notes = found
        self.cells.answers = answers
        self._show_options(answers.inputs.part, answers.inputs.orientation)
        self.grid.renew((len(answers.cells), len(answers.header) + len(answers.P)), answers)
        self.grid.resizeColumnToContents(0)
        if self.ahead.value():
            self.grid.scrollToBottom()
        self.copy.setEnabled(True)
        untrained = [tr("No step has been made, so the weights are as they were drawn, typed or loaded.")]
        count = len(answers.cells)
        summary = tr("{n:,} file", "{n:,} files", n=count) if answers.files else tr("{n:,} row", "{n:,} rows", n=count)
        self.succeed(summary, untrained * (not self._snapshot.steps) + notes)

    def _show_options(self, part: str, way: str) -> None:
        of_variables = isinstance(self._opened, Opened) and isinstance(self._opened.contents, Matrices)
        (self.variable if of_variables else self.sheet).present(self._parts, part, len(self._parts) > 1)
        self.way.present(WAYS, way, of_variables and (part or len(self._parts) == 1))

    def _copy(self) -> None:
        def copied(text: str) -> None:
            put_on_clipboard(text)
            self.succeed(tr("The answers are on the clipboard."), list(self.cells.answers.notes))

        rows = self.cells.answers.report(self.with_inputs.isChecked())
        self.work(partial(csv_text, rows, "excel-tab"), copied, tr("Copying…"))

    def _save(self, path: Path) -> None:
        rows = self.cells.answers.report(self.with_inputs.isChecked())

        def write() -> None:
            write_files({path: for_excel(csv_text(rows)).encode()}, overwrite=True)  # confirmed in pick_file

        def saved(_: None) -> None:
            self._done(tr("Saved {name}.", name=path.name))
            self.accept()

        self.work(write, saved, tr("Writing…"), may_retry=True)


def _opened_with_parts(source: Path | str) -> tuple[Opened | Folder, dict[str, str]]:
    opened = opened_for_answers(source)
    return opened, {} if isinstance(opened, Folder) else opened.parts()
