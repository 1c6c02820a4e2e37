"""The import dialog: a preview of any file or text, each column's role, and all that was guessed."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from nnsim.core.errors import Answer, InputError
from nnsim.core.messages import quoted, tr
from nnsim.core.settings import AUTO, NONE
from nnsim.data.coding import CLASSIFY, FIT
from nnsim.data.dataset import ROWS
from nnsim.data.split import INPUTS, RANDOM, TIME
from nnsim.data.table import Role
from nnsim.gui.dialogs.base import WAYS, Option, WorkDialog
from nnsim.gui.dialogs.preview import ROLE_NAMES, Preview
from nnsim.gui.dialogs.questions import QuestionBar
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.controls import label, tool_button
from nnsim.gui.widgets.field import Field
from nnsim.gui.widgets.file_picker import pick_file
from nnsim.io.attempt import Attempt, attempted
from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened
from nnsim.io.tabular.matrices import Matrices
from nnsim.training.cross_validation import is_cross_validated
from nnsim.training.run import Run
from nnsim.training.settings import Usage

TASKS = {tr("classification"): CLASSIFY, tr("regression"): FIT}
SPLIT_METHODS = {tr("random"): RANDOM, tr("time order"): TIME, tr("equal inputs together"): INPUTS}
ENCODINGS = {
    tr("detected"): AUTO,
    "UTF-8": "utf-8",
    "GB18030 (GBK)": "gb18030",
    "Windows-1252": "cp1252",
    "UTF-16": "utf-16",
}
MAX_SPLIT_COLUMNS = 100


class ImportDialog(WorkDialog):
    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        source: Path | str,
        settings: Mapping[str, Any],
        take: Callable[[Run], object],
    ) -> None:
        """A `str` is the text itself. `settings` are those that are to stay."""
        name = source.name if isinstance(source, Path) else tr("the clipboard")
        super().__init__(desk, parent, tr("Import {name}", name=name), tr("Import"))
        self._opened, self._settings, self._take = cache(lambda: Opened(source)), settings, take
        self._title = source.stem if isinstance(source, Path) else ""
        self._choice, self.found = Columns(), Attempt()
        self._answers: dict[str, Answer] = {}
        self.questions, self.preview, options = QuestionBar(), Preview(), QVBoxLayout()
        for row in self._build_source_row(), self._build_reading_row(), self._build_role_row():
            options.addLayout(row)
        options.addWidget(self.questions)
        self.questions.answered.connect(self._answer)
        self.preview.role_picked.connect(lambda index, role: self._give([index], role))
        self.arrange(options, self.preview)
        self._read()

    def confirm(self) -> None:
        assert self.found.run
        run = Run(replace(self.found.run.experiment, title=self._title), self.found.run.history)
        self.accept()
        self._take(run)

    def _build_source_row(self) -> QHBoxLayout:
        row = QHBoxLayout()
        self.sheet = Option(row, tr("Sheet"), lambda name: self._choose_anew(sheet=name, header=AUTO))
        self.target_sheet = Option(row, tr("Target sheet"), lambda name: self._choose_anew(target_sheet=name))
        self.inputs = Option(row, tr("Inputs"), lambda _: self._pick_variables())
        self.targets = Option(row, tr("Targets"), lambda _: self._pick_variables())
        self.way = Option(row, tr("Samples are"), lambda way: self._choose_anew(orientation=way))
        self.encoding = Option(row, tr("Encoding"), lambda encoding: self._choose_anew(encoding=encoding))
        row.addStretch()
        tip = Columns.declared()["target_file"].help
        self.target_file = tool_button(tr("Target file…"), tip, self._toggle_target_file, checkable=True)
        self.target_file.setAutoRaise(False)
        row.addWidget(self.target_file)
        return row

    def _build_reading_row(self) -> QHBoxLayout:
        row = QHBoxLayout()
        self.header = QCheckBox(tr("Header"))
        self.header.clicked.connect(lambda on: self._choose_anew(header=on))
        self.header.setToolTip(Columns.declared()["header"].help)
        self.header.hide()
        row.addWidget(self.header)
        self.missing = Field(Columns.declared()["missing"], self._set_missing_markers)
        self.lags = Field(Usage.declared()["lags"], lambda lags: self._set(lags=NONE if lags == AUTO else lags))
        for field, value in (self.missing, AUTO), (self.lags, NONE):
            field.show_value(value)
            field.widget.setFixedWidth(110)
            field.widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            row.addWidget(label(field.setting.label, tip=field.widget.toolTip()))
            row.addWidget(field.widget)
        row.addStretch()
        return row

    def _build_role_row(self) -> QHBoxLayout:
        row = QHBoxLayout()
        self.task = Option(row, tr("Task"), lambda task: self._set(task=task))
        self.split_by = Option(row, tr("Split by"), lambda split_by: self._set(split_by=split_by))
        row.addStretch()
        row.addWidget(label(tr("Selected columns:")))
        tip = tr("Give all the selected columns this role")
        self.role_buttons = [
            tool_button(text, tip, partial(self._give_selected, role)) for role, text in enumerate(ROLE_NAMES)
        ]
        for button in self.role_buttons:
            button.setAutoRaise(False)
            row.addWidget(button)
        return row

    def _choose_anew(self, **choices: Any) -> None:
        """These make other columns, so the roles, the task and the split are resolved again."""
        self._choice = replace(self._choice, inputs=AUTO, targets=AUTO, **choices)  # type: ignore[arg-type]
        self._set(task=AUTO, split_by=AUTO)

    def _set(self, **settings: object) -> None:
        self._settings = {**self._settings, **settings}
        self._read()

    def _answer(self, answer: Answer) -> None:
        for question, _ in self.found.questions:
            if answer in question.choices:  # its choices may set different options
                self._answers |= {choice.key: answer for choice in question.choices}
        self._choose_anew()

    def _set_missing_markers(self, markers: Any) -> None:
        self._choice = replace(self._choice, missing=markers)
        self._read()

    def _toggle_target_file(self) -> None:
        self.target_file.setChecked(False)  # until a file has been picked
        if "target_file" in self._choice.given():
            self._choose_anew(target_file=AUTO, target_sheet=AUTO)
            return

        def use_file(path: Path) -> None:
            self.target_file.setChecked(True)
            self._choose_anew(target_file=str(path), target_sheet=AUTO, variables=AUTO)

        pick_file(self, tr("Target file"), {tr("All files") + " (*)": ""}, use_file)

    def _pick_variables(self) -> None:
        inputs = self.inputs.value or next(iter(self.found.variables.values()))
        self._choose_anew(variables=tuple(dict.fromkeys(inputs + (self.targets.value or ()))), orientation=AUTO)

    def _give_selected(self, role: int) -> None:
        self._give([index for index in self.preview.selected() if index in self.found.roles], role)

    def _give(self, columns: list[int], role: int) -> None:
        if not columns or not self.found.table:
            return
        if role == Role.TARGET or any(self.found.roles[index] is Role.TARGET for index in columns):
            self._settings = {**self._settings, "task": AUTO}
        roles = self.found.roles = self.found.roles | dict.fromkeys(columns, Role(role))
        inputs, targets = ([index + 1 for index in roles if roles[index] == each] for each in (Role.INPUT, Role.TARGET))
        self.preview.display(self.found.table, roles, None)
        if inputs:
            # Given targets suppress the question about their sheet, so its answer has to be kept.
            self._choice = replace(self._choice, target_sheet=self.found.choice.target_sheet)
            self._choice = replace(self._choice, inputs=tuple(inputs), targets=tuple(targets or [NONE]))
            self._read()
        else:
            self.refuse(tr("At least one column has to be an input."))

    def _read(self) -> None:
        """In two parts, since only the first can say how far it has come."""
        choice, settings, answers = self._choice, self._settings, dict(self._answers)

        def read() -> None:
            if not isinstance((opened := self._opened()).contents, Matrices):
                with suppress(InputError):  # it comes again, with as much as can be shown
                    opened.table(choice)

        def prepare(_: None) -> None:
            self.work(
                lambda: attempted(self._opened(), choice, settings, answers), self._show, tr("Preparing the samples…")
            )

        self.work(read, prepare, tr("Reading…"))

    def _show(self, found: Attempt) -> None:
        self.found = found
        self._show_options(found)
        self._show_usage(found)
        self.questions.show_questions(found.questions)
        self.preview.display(found.table, found.roles, found.wrong_cell)
        if found.run is None:
            self.refuse(found.mistake)
            return
        data, experiment = found.run.data, found.run.experiment
        self.succeed(data.summary(), [*data.notes, *experiment.notes])

    def _show_options(self, found: Attempt) -> None:
        table, variables, given = found.table, found.variables, self._choice.given()
        sheets = {name: name for name in found.sheets}
        target_sheets = {tr("the same"): AUTO, **sheets}
        asked_keys = {choice.key for question, _ in found.questions for choice in question.choices}
        has_target_sheet_option = found.sheets[1:] and "target_file" not in given and "target_sheet" not in asked_keys
        self.target_sheet.present(target_sheets, str(self._choice.target_sheet), has_target_sheet_option)
        if table:
            self.sheet.present(sheets, table.sheet, found.sheets[1:])
            self.header.setChecked(table.has_header)
            self.header.setVisible(not table.variables)
        taken = tuple(table.variables if table else self._choice.given().get("variables", ()))
        inputs, targets = (taken, ()) if table and not table.paired else (taken[:-1] or taken, taken[1:][-1:])
        alone = {title: names for title, names in variables.items() if len(names) == 1}
        self.inputs.present(variables, inputs, len(alone) > 1 or (alone and (self._choice.given() or not table)))
        self.targets.present({tr("among the inputs"): (), **alone}, targets, len(alone) > 1)
        is_asked = "orientation" in asked_keys
        orientation = (table and table.orientation) or given.get("orientation", ROWS)
        self.way.present(WAYS, orientation, not is_asked and (table or variables or "orientation" in given))
        self.encoding.present(ENCODINGS, given.get("encoding", AUTO), found.is_text_file)

    def _show_usage(self, found: Attempt) -> None:
        settings = found.run.settings if found.run else self._settings
        self.task.present(TASKS, settings.get("task"), Role.TARGET in found.roles.values())
        columns = found.table.columns if found.table else []
        names = [column.name for column in columns if found.roles.get(column.index, Role.TARGET) is not Role.TARGET]
        methods = SPLIT_METHODS | {
            quoted(name): name for name in names[:MAX_SPLIT_COLUMNS] if name.lower() not in SPLIT_METHODS.values()
        }
        is_split = found.run and (found.run.data.roles is not None or is_cross_validated(found.run.experiment))
        self.split_by.present(
            methods, settings.get("split_by"), is_split or self._settings.get("split_by", AUTO) != AUTO
        )
