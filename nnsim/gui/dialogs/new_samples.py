"""The dialogs that make new samples: typed or generated."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFormLayout, QPlainTextEdit, QWidget

from nnsim.core.messages import glossed, tr
from nnsim.data.generators import Generator
from nnsim.editing.edits import with_like_data
from nnsim.gui.dialogs.base import EditDialog
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.field import Field
from nnsim.io.pasting import pasted
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run
from nnsim.training.settings import Usage, checked


class TypingDialog(EditDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        text = QPlainTextEdit("P = [0 0 1 1;\n     0 1 0 1];\nT = [0 0 0 1];")
        hint = tr(
            "P and T as in MATLAB, with a column for each sample; or a table with a row for each, and the target last."
        )
        super().__init__(desk, parent, tr("Type or paste samples"), hint, text)
        self.text = text
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        text.selectAll()

    def edit(self) -> Callable[[Run], Experiment]:
        return partial(pasted, text=self.text.toPlainText())


class GeneratorDialog(EditDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        page = QWidget()
        super().__init__(
            desk, parent, tr("Generate samples"), tr("Simulated samples, in place of the present ones."), page
        )
        declared = Generator.declared() | {"data_seed": Usage.declared()["data_seed"]}
        self._values: dict[str, Any] = {key: setting.default for key, setting in declared.items()}
        self._rows = QFormLayout(page)
        self.fields = {key: Field(setting, partial(self._set, key)) for key, setting in declared.items()}
        for key, field in self.fields.items():
            field.add_to(self._rows)
            field.show_value(self._values[key])
        self._set("generator", self._values["generator"])
        self.fields["generator"].widget.setFocus()

    def edit(self) -> Callable[[Run], Experiment]:
        values = {key: value for key, value in self._values.items() if self.fields[key].setting.applies(self._values)}

        def generate(run: Run) -> Experiment:
            generator, seed = Generator.of(values), Usage.of(checked(Usage.pick(values))).data_seed
            experiment = with_like_data(run, generator.data(seed), data_seed=seed)
            return replace(experiment, title=tr("{name} (simulated)", name=glossed(generator.generator)))

        return generate

    def _set(self, key: str, value: object) -> None:
        self._values[key] = value
        for field in self.fields.values():
            self._rows.setRowVisible(field.widget, field.setting.applies(self._values))
        self.fit_height()
