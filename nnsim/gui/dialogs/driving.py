"""The user as the teacher: the plant runs in real time, and a slider is its actuator."""

import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QSlider, QVBoxLayout, QWidget

from nnsim.control.loop import Loop, programme
from nnsim.control.recording import samples_of
from nnsim.control.settings import USER, Control
from nnsim.core.messages import tr
from nnsim.editing import control_edits
from nnsim.gui.dialogs.base import Button
from nnsim.gui.painting.theme import theme
from nnsim.gui.panels.plots.traces import Trace, Traces
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.controls import Line, Picker, label

NOTCHES, FRAME_MILLISECONDS, FEWEST_TICKS = 200, 20, 10
SPEEDS = (0.25, 0.5, 1, 2, 4, 10, 100)


class DriveDialog(QDialog):
    def __init__(self, desk: Desk, parent: QWidget, control: Control) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Drive the plant"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._desk, self._control = desk, replace(control, teacher=USER)
        self.chart, self.slider, self.reading = Traces(), QSlider(Qt.Orientation.Vertical), Line(sample="u = −0.0000")
        self.slider.setAccessibleName(tr("The effort u"))
        self.slider.setRange(0, NOTCHES)
        self.slider.setSingleStep(2)
        self.slider.setValue(round(float(np.interp(0, control.limits, (0, NOTCHES)))))
        self.speed = Picker(tr("How fast time passes"))
        self.speed.offer([tr("real time") if each == 1 else f"× {each:g}" for each in SPEEDS])
        self.speed.setCurrentIndex(SPEEDS.index(1))
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.ok, self.start = (
            self.buttons.button(Button.Ok),
            self.buttons.addButton("", QDialogButtonBox.ButtonRole.ActionRole),
        )
        self.ok.setText(tr("Use as samples"))
        self.start.setDefault(True)
        self.start.clicked.connect(self._start_or_pause)
        self.buttons.accepted.connect(self._hand_in)
        self.buttons.rejected.connect(self.reject)
        hint = tr(
            "Press Start, and keep y on the set-point with the slider or the arrow keys. Each drive adds samples."
        )
        middle, foot, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        middle.addWidget(self.chart, 1)
        middle.addWidget(self.slider)
        for widget in self.speed, self.reading, self.buttons:
            foot.addWidget(widget, widget is self.buttons)
        column.addWidget(label(hint, "caption"))
        column.addLayout(middle, 1)
        column.addLayout(foot)
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._advance)
        self.slider.valueChanged.connect(lambda _: self._show())
        self.loop = Loop(self._control, programme(self._control))
        self._clock = self._seconds = 0.0
        self.resize(760, 440)
        self._show()

    @property
    def effort(self) -> float:
        return float(np.interp(self.slider.value(), (0, NOTCHES), self._control.limits))

    def _start_or_pause(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
        else:
            if self.loop.ended:
                self.loop, self._seconds = Loop(self._control, programme(self._control)), 0.0
            self._clock = time.monotonic()
            self._timer.start()
            self.slider.setFocus()
        self._show()

    def _advance(self) -> None:
        before, self._clock = self._clock, time.monotonic()
        self._seconds += (self._clock - before) * SPEEDS[self.speed.currentIndex()]
        while not self.loop.ended and len(self.loop.done) * self._control.interval <= self._seconds:
            self.loop.tick(lambda _: self.effort)
        if self.loop.ended:
            self._timer.stop()
        self._show()

    def _show(self) -> None:
        response, r, colours = self.loop.response(), self.loop.programme.r, theme()
        times = np.arange(len(r)) * self._control.interval
        traces = [
            Trace(tr("set-point"), times, r, colours.muted, 1.2, dashed=True),
            Trace("", times[:1], np.zeros(1), colours.muted),
            Trace("u", response.times, response.u, colours.classes[1], 1.2),
            Trace("y", response.times, response.y, colours.accent, 2),
        ]
        self.chart.draw(traces, (tr("seconds"), "y, u"), (0, times[-1]), leading=2)
        self.reading.setText(f"u = {self._desk.number(self.effort)}")
        running = self._timer.isActive()
        self.start.setText(tr("Pause") if running else tr("Start over") if self.loop.ended else tr("Start"))
        self.ok.setEnabled(len(self.loop.done) >= FEWEST_TICKS and not running)

    def _hand_in(self) -> None:
        data = samples_of(self.loop, tr("Recorded from your driving of a simulated plant."))
        self._desk.edit(tr("Drive the plant"), lambda run: control_edits.drive(run, data))
        self.accept()
