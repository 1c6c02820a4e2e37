"""The control loop's response under the teacher and under the network, with their scores."""

from functools import cached_property

from PySide6.QtCore import Signal

from nnsim.analysis.control import Comparison, compared_loops, score_lines
from nnsim.control.settings import PD, USER
from nnsim.core.messages import tr
from nnsim.editing import control_edits
from nnsim.gui.painting.theme import theme
from nnsim.gui.panels.plots.following import Following
from nnsim.gui.panels.plots.traces import Trace, Traces
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.controls import Line


class ClosedLoop(Following):
    drive_wanted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Loop"))
        self.effort = self.add_button(
            "u", tr("Show the effort u in place of the output y"), self.refresh, checkable=True
        )
        self.drive = self.add_button(
            tr("Drive"), tr("Be the teacher: drive the plant with a slider"), self.drive_wanted.emit
        )
        self.relabel = self.add_button(
            tr("Relabel"),
            tr("Add the states that the network reaches to the samples, with what the teacher would do there"),
            lambda: desk.edit(tr("Relabel"), control_edits.relabel),
        )
        self.second_caption = Line(muted=True)
        self.column.addWidget(self.second_caption)

    @cached_property
    def chart(self) -> Traces:
        return Traces()

    def applies(self, snapshot: Snapshot) -> bool:
        return snapshot.experiment.control is not None

    leads = applies

    def compute(self, snapshot: Snapshot) -> Comparison:
        return compared_loops(snapshot.experiment, snapshot.network)

    def present(self, result: Comparison) -> None:
        (teacher, network, _), colours, control = result, theme(), result.teacher.control
        self.relabel.setVisible(control.teacher not in (USER, PD))
        self.drive.setVisible(control.teacher != PD)
        names, time = result.names, network.times
        if self.effort.isChecked():
            traces = [
                Trace(names[0], teacher.times, teacher.u, colours.classes[1], 2.6),
                Trace(names[1], time, network.u, colours.accent),
            ]
            if result.feedforward is not None:
                traces.append(Trace(tr("of that, the PD's"), time, network.u - result.feedforward, colours.classes[2]))
        else:
            traces = [
                Trace(tr("set-point"), time, network.r, colours.muted, 1.2, dashed=True),
                Trace(names[0], teacher.times, teacher.y, colours.classes[1], 2.6),
                Trace(names[1], time, network.y, colours.accent),
            ]
        self.chart.draw(traces, (tr("seconds"), "u" if self.effort.isChecked() else "y"), (0, time[-1]), 2)
        self.turn_to(self.chart)
        for line, text in zip((self.caption, self.second_caption), score_lines(result), strict=True):
            line.setText(text)
