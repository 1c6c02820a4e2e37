"""The tool bar that moves the run: stepping, speed and the timeline."""

from collections.abc import Callable, Mapping
from math import log

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QStyle, QToolBar

from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES
from nnsim.core.messages import tr
from nnsim.gui.painting.icons import icon
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.session import Session, Unit
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.state.worker import FLAT_OUT, SPEEDS, Speed
from nnsim.gui.widgets.controls import Line, Picker
from nnsim.training.run import UNFINISHED

TICKS = 1_000_000
LESSON_SECONDS = 12


class Slider(QSlider):
    """A slider that goes straight to where it is pressed."""

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setToolTip(name)
        self.setAccessibleName(name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        grip = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        x = round(event.position().x() - grip / 2)
        self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), x, self.width() - grip))
        super().mousePressEvent(event)


class Transport(QToolBar):
    def __init__(self, desk: Desk) -> None:
        super().__init__(tr("Training"))
        self.setObjectName("transport")
        self.setMovable(False)
        self.setIconSize(QSize(16, 16))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self.desk = desk
        self.unit = Picker(tr("How far Step and Back go"))
        self.speed, self.timeline = Slider(tr("Speed")), Slider(tr("Timeline: drag to any step made so far"))
        self.speed_name = Line(muted=True, sample=_speed_name(SPEEDS[-2]))
        widest = tr("epoch {epoch:,}", epoch=8888), tr("sample {number}/{of}", number=888, of=888), tr("SSE")
        self.position = Line(sample=" · ".join(widest) + " 0.0008888")
        self._document: object = None
        self._wanted = 0

    def fill(self, actions: Mapping[str, QAction]) -> None:
        self._actions = actions
        self.addActions([actions["reset"], actions["new_weights"]])
        self.addSeparator()
        self.addActions([actions["back"], actions["step"]])
        self.addWidget(self.unit)
        self.addSeparator()
        self.addAction(actions["run"])
        self.speed.setRange(0, len(SPEEDS) - 1)
        self.speed.setPageStep(1)
        self.speed.setFixedWidth(110)
        self.speed.valueChanged.connect(self._set_speed)
        self.timeline.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.timeline.valueChanged.connect(self._scrub)
        self.addWidget(self.speed)
        self.addWidget(self.speed_name)
        self.addSeparator()
        self.addWidget(self.timeline)
        self.addWidget(self.position)
        self.desk.changed.connect(self.refresh)
        self.paint_icons()
        self.refresh()

    def paint_icons(self) -> None:
        """In the present theme's colours."""
        for name in "reset", "new_weights", "back", "step":
            self._actions[name].setIcon(icon(name))
        self._run_icons = {False: icon("run"), True: icon("pause")}
        self._actions["run"].setIcon(self._run_icons[self.desk.snapshot.playing])

    def step(self, unit: Unit | None = None) -> None:
        chosen = unit or self._unit()
        self._move(lambda session: session.forward(chosen))

    def back(self) -> None:
        unit = self._unit()
        self._move(lambda session: session.back(unit))

    def reset(self) -> None:
        self.desk.worker.interrupt()
        self.desk.worker.submit(Session.reset)

    def run_or_pause(self) -> None:
        self.desk.worker.interrupt()
        self.desk.worker.submit(lambda session: session.pause() if session.playing else session.play())

    def seek(self, step: int) -> None:
        # Of many requests in one drag, all go to the newest place, so only the first has work to do.
        self._wanted = step
        self.desk.worker.interrupt()
        self._move(lambda session: session.seek(self._wanted))

    def refresh(self) -> None:
        snapshot, actions = self.desk.snapshot, self._actions
        if snapshot.document != self._document:
            self._document = snapshot.document
            self.speed.setValue(SPEEDS.index(_opening_speed(snapshot)))
        single, unit = snapshot.steps_per_epoch == snapshot.experiment.problem.samples, self.unit.currentIndex()
        if self.unit.offer([tr("by phase"), tr("by sample") if single else tr("by batch"), tr("by epoch")]):
            self.unit.setCurrentIndex(1 if unit < 0 else unit)
        if (text := tr("Pause") if snapshot.playing else tr("Run")) != actions["run"].text():
            actions["run"].setText(text)
            actions["run"].setIcon(self._run_icons[snapshot.playing])
        widest = max(map(self.fontMetrics().horizontalAdvance, (tr("Pause"), tr("Run"))))
        self.widgetForAction(actions["run"]).setFixedWidth(widest + 40)
        actions["step"].setEnabled(snapshot.stop in UNFINISHED)
        actions["back"].setEnabled(snapshot.steps + snapshot.pending > 0)
        if not self.timeline.isSliderDown():
            ticks = min(snapshot.reached, TICKS)
            self.timeline.blockSignals(True)
            self.timeline.setRange(0, ticks)
            self.timeline.setValue(snapshot.steps * ticks // max(snapshot.reached, 1))
            self.timeline.blockSignals(False)
        measure = snapshot.network.measure.title if snapshot.network.corrected else tr("error")
        self.position.setText(f"{_position(snapshot)} · {measure} {self.desk.number(snapshot.sse)}")

    def _unit(self) -> Unit:
        return list(Unit)[self.unit.currentIndex()]

    def _move(self, move: Callable[[Session], None]) -> None:
        def paused(session: Session) -> None:
            session.pause()
            move(session)

        self.desk.worker.submit(paused)

    def _set_speed(self, index: int) -> None:
        self.desk.worker.speed = SPEEDS[index]
        self.speed_name.setText(_speed_name(SPEEDS[index]))

    def _scrub(self, tick: int) -> None:
        self.seek(tick * self.desk.snapshot.reached // max(self.timeline.maximum(), 1))


def _opening_speed(snapshot: Snapshot) -> Speed:
    """Slow enough to watch a lesson or a few samples; real data go flat out."""
    if not snapshot.experiment.lesson:
        return Speed(Unit.SAMPLE, 30) if snapshot.data.samples <= MAX_TEXTBOOK_SAMPLES else FLAT_OUT
    pace = max(snapshot.settings["epochs"] * snapshot.steps_per_epoch / LESSON_SECONDS, 1)
    return min(
        (speed for speed in SPEEDS[:-1] if speed.unit is Unit.SAMPLE),
        key=lambda speed: abs(log(speed.per_second / pace)),
    )


def _speed_name(speed: Speed) -> str:
    if speed == FLAT_OUT:
        return tr("flat out")
    if speed.unit is Unit.PHASE:
        return tr("{n} phase/s", "{n} phases/s", n=int(speed.per_second))
    return tr("{n:,} step/s", "{n:,} steps/s", n=int(speed.per_second))


def _position(snapshot: Snapshot) -> str:
    """The step that This step explains."""
    step, per_epoch = snapshot.steps + bool(snapshot.pending), snapshot.steps_per_epoch
    if step == 0:
        return tr("start")
    epoch, within = divmod(step - 1, per_epoch)
    parts = [tr("epoch {epoch:,}", epoch=epoch + 1)]
    if per_epoch > 1:
        counted = {"number": within + 1, "of": per_epoch}
        in_order = per_epoch == snapshot.data.samples and snapshot.settings.get("order") == "given"
        parts.append(tr("sample {number}/{of}", **counted) if in_order else tr("step {number}/{of}", **counted))
    return " · ".join(parts)
