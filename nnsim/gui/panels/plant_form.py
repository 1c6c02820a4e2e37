"""The control loop's settings, as a form."""

from functools import partial

from nnsim.control.settings import PD, USER, Control
from nnsim.core.messages import tr
from nnsim.editing import control_edits
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.field import Field, FieldPage
from nnsim.gui.widgets.panel import Panel


class PlantForm(Panel):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Plant"))
        self.record = self.add_button(
            tr("Record"),
            tr("Record the teacher anew, with the settings as they now stand"),
            lambda: desk.edit(tr("Record"), control_edits.record),
        )
        self.fields: dict[str, Field] = {}

    def applies(self, snapshot: Snapshot) -> bool:
        return snapshot.experiment.control is not None

    def draw(self, snapshot: Snapshot) -> None:
        assert snapshot.experiment.control
        if not self.fields:
            self._build()
        values = snapshot.experiment.control.values()
        self.record.setVisible(values["teacher"] not in (USER, PD))
        for key, field in self.fields.items():
            field.show_value(values[key])
            self._rows.setRowVisible(field.widget, field.setting.applies(values))

    def _build(self) -> None:
        """Only when it is needed, since each widget delays the first paint."""
        page = FieldPage()
        self._rows = page.rows
        for key, setting in Control.declared().items():
            self.fields[key] = Field(setting, partial(self._change, key))
            self.fields[key].add_to(self._rows)
        self.column.addWidget(page)

    def _change(self, key: str, value: object) -> None:
        action = tr("Change {setting}", setting=self.fields[key].setting.label)
        self.desk.edit(action, lambda run: control_edits.change_control(run, {key: value}))
