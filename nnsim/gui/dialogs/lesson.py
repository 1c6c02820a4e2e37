"""The dialog for an experiment's title and lesson."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from nnsim.core.messages import tr
from nnsim.editing.edits import reword
from nnsim.gui.dialogs.base import EditDialog
from nnsim.gui.state.desk import Desk
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run


class LessonDialog(EditDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        page, experiment = QWidget(), desk.snapshot.experiment
        hint = tr("Plain text, saved with the project. An empty line starts a paragraph.")
        super().__init__(desk, parent, tr("Write the lesson"), hint, page)
        self.title, self.text = QLineEdit(experiment.title), QPlainTextEdit(experiment.lesson, tabChangesFocus=True)
        rows = QFormLayout(page)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.addRow(tr("Title"), self.title)
        rows.addRow(tr("Lesson"), self.text)
        self.text.setFocus()
        self.resize(680, 460)

    def edit(self) -> Callable[[Run], Experiment]:
        return partial(reword, title=self.title.text().strip(), lesson=self.text.toPlainText().strip())
