"""The dialog that keeps the run, and goes on from its weights with other settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from nnsim.configuration.options import choices
from nnsim.core.messages import tr
from nnsim.core.settings import AUTO, as_text
from nnsim.editing import comparing
from nnsim.gui.dialogs.base import EditDialog
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.field import Field
from nnsim.rules import RULES
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run
from nnsim.training.settings import declarations


def branch(desk: Desk, parent: QWidget) -> None:
    desk.when_paused(lambda: BranchDialog(desk, parent).open())


class BranchDialog(EditDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        page, snapshot = QWidget(), desk.snapshot
        hint = tr(
            "The present run is kept, and a branch goes on from its weights at step {step:,} with these settings.",
            step=snapshot.steps,
        )
        super().__init__(desk, parent, tr("Branch"), hint, page)
        self._now, self._rows = snapshot.settings, QFormLayout(page)
        self._values: dict[str, Any] = {}
        declared = declarations()
        live = [key for key, setting in declared.items() if setting.live and setting.main]
        keys = dict.fromkeys(["rule", "rate", *live, "epochs"])
        self.fields = {key: Field(declared[key], partial(self._set, key)) for key in keys}
        self.fields["rule"].offer(choices(snapshot.experiment)["rule"])
        for field in self.fields.values():
            field.add_to(self._rows)
        self._set("rule", self._now["rule"])
        self.fields["rate" if "rate" in self._now else "rule"].widget.setFocus()
        self.accepted.connect(lambda: desk.worker.submit(lambda session: session.play(again=False)))

    def edit(self) -> Callable[[Run], Experiment]:
        changed = {key: value for key, value in self._values.items() if value != as_text(self._now.get(key))}
        return partial(comparing.branch, changes=changed)

    def _set(self, key: str, value: Any) -> None:
        if key != "rule":
            self._values[key] = as_text(value)
            return
        # Another rule's settings are chosen for it, unless they are typed.
        self._values, own = {"rule": value}, {"epochs", *RULES[value].declared()}
        for other, field in self.fields.items():
            self._rows.setRowVisible(field.widget, other in own or other == "rule")
            stays = value == self._now["rule"] or other == "epochs"
            field.show_value(value if other == "rule" else self._now.get(other, AUTO) if stays else AUTO)
        self.fit_height()
