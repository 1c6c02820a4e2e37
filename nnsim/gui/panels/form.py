"""The set-up panel: a form made from the declared settings."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from nnsim.configuration.options import choices
from nnsim.core.messages import tr
from nnsim.core.settings import Setting
from nnsim.editing import edits
from nnsim.formatting.initial_weights import describe_given_weights
from nnsim.gui.painting.projector import usual_font
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.controls import Picker, label, say, tool_button
from nnsim.gui.widgets.field import Field, FieldPage
from nnsim.gui.widgets.panel import Panel
from nnsim.network.network import Network
from nnsim.training.settings import declarations

FIRST = (
    "kind",
    "hidden",
    "vote",
    "width",
    "neighbors",
    "levels",
    "tilings",
    "degree",
    "rule",
    "rate",
    "smoothing",
    "batch",
    "radius",
    "condense",
    "temperature",
    "cooling",
)
"""The order of the main settings. Any others follow."""


class Form(Panel):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Set-up"))
        self.fields: dict[str, Field] = {}
        self._drawn: object = None
        self._document: object = None
        self._experiment: object = None
        self._given_weights: tuple[Network | None, str] = None, ""
        """An initial network, and its description if the `init` setting did not produce it."""
        self._scroll = FieldPage()
        self._rows = self._scroll.rows
        self.limit = label(style="caption")
        self.limit.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.more = tool_button(tr("More"), tr("Show the other settings"), self._unfold, checkable=True)
        self.more.setArrowType(Qt.ArrowType.RightArrow)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        declared = declarations()
        main = [key for key in (*FIRST, *declared) if declared[key].main]
        for key in dict.fromkeys(main):
            self._add(declared[key])
            if key == "rate":
                self._rows.addRow(self.limit)
        self._rows.addRow(self.more)
        for key in sorted(declared, key=lambda key: not declared[key].live):
            if not declared[key].main:
                self._add(declared[key])
        self.column.addWidget(self._scroll)
        self.setMinimumWidth(19 * QFontMetrics(usual_font()).height())

    def draw(self, snapshot: Snapshot) -> None:
        settings = snapshot.settings
        if snapshot.document is not self._document:
            self._document = snapshot.document
            self._scroll.verticalScrollBar().setValue(0)
        if snapshot.experiment is not self._experiment:
            self._experiment = snapshot.experiment
            for key, titles in choices(snapshot.experiment).items():
                self.fields[key].offer(titles)
        for key, value in settings.items():
            self.fields[key].show_value(value)
        if self.more.isChecked():
            self._show_given_weights(snapshot)
        alarming = any(finding.code == "rate-unstable" for finding in snapshot.findings)
        state = (settings, snapshot.rate_in_words, alarming, self.more.isChecked())
        if state == self._drawn:
            return
        self._drawn = state
        for key, field in self.fields.items():
            wanted = key in settings and field.setting.applies(settings)
            self._rows.setRowVisible(field.widget, wanted and (field.setting.main or self.more.isChecked()))
        self._rows.setRowVisible(self.limit, bool(snapshot.rate_in_words))
        say(self.limit, snapshot.rate_in_words, alarming)

    def _show_given_weights(self, snapshot: Snapshot) -> None:
        experiment, picker = snapshot.experiment, self.fields["init"].widget
        assert isinstance(picker, Picker)

        def store_description(text: str) -> None:
            if self._given_weights[0] is experiment.network:
                self._given_weights = experiment.network, text
                self.refresh()

        if self._given_weights[0] is not experiment.network:
            self._given_weights = experiment.network, ""
            # On the worker, since it repeats the initialization, which may be k-means.
            self.desk.worker.submit(lambda _: describe_given_weights(experiment), store_description)
        picker.setPlaceholderText(self._given_weights[1])
        if self._given_weights[1] and not picker.view().isVisible():
            picker.setCurrentIndex(-1)

    def _add(self, setting: Setting) -> None:
        field = self.fields[setting.key] = Field(setting, partial(self._change_setting, setting.key))
        field.add_to(self._rows)

    def _change_setting(self, key: str, value: object) -> None:
        if key == "init" and self._given_weights[1] and value == self.desk.snapshot.settings["init"]:
            # The setting already has this value, so changing it would keep the given weights.
            self.desk.edit(tr("New weights"), edits.zero_weights if value == "zeros" else edits.new_weights)
        else:
            self.desk.change(**{key: value})

    def _unfold(self) -> None:
        unfolded = self.more.isChecked()
        self.more.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self.refresh()
        self._rows.activate()
        self._scroll.page.adjustSize()
        self._scroll.verticalScrollBar().setValue(self.more.y() - 4 if unfolded else 0)
