"""What the panels share: the newest snapshot, the selection, and the way to ask for edits."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from nnsim.analysis.diagnostics import Finding
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.numbers import DECIMALS, shown
from nnsim.editing import edits
from nnsim.gui.state.session import Session
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.state.worker import FRAME_SECONDS, Worker
from nnsim.network.network import Weight
from nnsim.training.breakpoints import Breakpoint
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run
from nnsim.training.settings import declarations


class Selection(NamedTuple):
    sample: int | None = None
    weight: Weight | None = None
    unit: tuple[int, int] | None = None
    """Layer and row."""
    hovered: tuple[int, int] | None = None
    """The hidden unit under the pointer."""
    probe: tuple[float, ...] | None = None
    """An input that was typed, to see it pass through."""
    pattern: tuple[float, ...] | None = None
    """The input that was last drawn or picked. Unlike the probe, it outlasts a step."""
    visit: int | None = None
    """How many units its recall has updated; None for all."""
    watched: tuple[Weight, ...] = ()
    """Those that are plotted over the steps."""


class Desk(QObject):
    changed = Signal()
    reworded = Signal()
    """Only the findings' words have changed, so that most panels can stay as they are."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.snapshot = session.snapshot()
        self.selection = Selection()
        self.decimals = DECIMALS
        self.examining = False
        """Whether more findings are on their way."""
        self.worker = Worker(session)
        self._drawn_at = 0.0
        # Started by the worker and not left running, so that an idle window takes no processor time.
        self._frame = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame.timeout.connect(self._collect)
        self.worker.fresh.connect(self._schedule)
        self.worker.answered.connect(self._answer)

    def number(self, value: float) -> str:
        return shown(value, self.decimals)

    def show_decimals(self, decimals: int) -> None:
        self.decimals = decimals
        self.changed.emit()

    @property
    def racing(self) -> bool:
        """Whether steps pass too quickly to follow one by one."""
        return self.snapshot.playing and (self.snapshot.hurried or self.worker.speed.per_second > 10)

    @property
    def pattern(self) -> tuple[float, ...]:
        return self.selection.pattern or tuple(self.snapshot.data.P[:, 0].tolist())

    def draw_pattern(self, pattern: tuple[float, ...]) -> None:
        self.select(pattern=pattern, probe=pattern, sample=None, visit=None)

    def select(self, **what: Any) -> None:
        if (sample := what.get("sample")) is not None:
            what |= {"pattern": tuple(self.snapshot.data.P[:, sample].tolist()), "visit": None}
        if (selection := self.selection._replace(**what)) != self.selection:
            self.selection = selection
            self.changed.emit()

    def watch(self, weight: Weight) -> None:
        """Or stop watching it."""
        watched = self.selection.watched
        self.select(
            watched=tuple(each for each in watched if each != weight) if weight in watched else (*watched, weight)
        )

    def run_until(self, breakpoint: Breakpoint) -> None:
        self.worker.interrupt()
        self.worker.submit(lambda session: session.play(breakpoint))

    def show_findings(self, of: Snapshot, findings: Sequence[Finding], whole: bool) -> None:
        old = self.snapshot.findings
        reworded = [each.text for each in findings] != [each.text for each in old]
        if _same_places(of, self.snapshot) and (reworded or self.examining == whole):
            self.snapshot, self.examining = replace(self.snapshot, findings=findings), not whole
            (self.reworded if _marks(findings) == _marks(old) else self.changed).emit()

    def edit(self, action: str, edit: Callable[..., Experiment], *arguments: Any, gesture: object = None) -> None:
        """Ask for `edit(run, *arguments)`, to be undone under the name `action`."""
        seen = self.snapshot.experiment

        def checked(run: Run) -> Experiment:
            # The arguments may name places in what was on screen, which an edit just before has since moved.
            if arguments and (_shape(run.experiment) != _shape(seen) or run.data.samples < seen.data.samples):
                raise InputError(tr("The experiment had just changed, so that edit was not made. Please repeat it."))
            return edit(run, *arguments)

        self.worker.submit(lambda session: session.edit(action, checked, gesture))

    def change(self, **settings: object) -> None:
        action = tr("Change {setting}", setting=declarations()[next(iter(settings))].label)
        self.edit(action, lambda run: edits.change(run, settings))

    def when_paused(self, act: Callable[[], object]) -> None:
        self.worker.submit(Session.pause, lambda _: act())

    def refuse(self, why: str) -> None:
        self.worker.refused.emit(why)

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Show a user's mistake on this thread as the worker shows its own."""
        try:
            yield
        except InputError as error:
            self.refuse(str(error))

    def _schedule(self) -> None:
        self._frame.start(max(0, int(1000 * (self._drawn_at + FRAME_SECONDS - time.monotonic()))))

    def _answer(self, then: Callable[[Any], object], result: object) -> None:
        self._collect()
        then(result)

    def _collect(self) -> None:
        old, new = self.snapshot, self.worker.take()
        if new is None:
            return
        # The old findings stay until there are new ones, so that they do not flicker in a drag.
        self.snapshot = replace(new, findings=old.findings) if _same_places(old, new) else new
        self._drawn_at = time.monotonic()
        if _shape(new.experiment) != _shape(old.experiment):
            same_inputs = _shape(new.experiment)[:2] == _shape(old.experiment)[:2]
            self.selection = Selection(pattern=self.selection.pattern if same_inputs else None)
        elif new.data.samples != old.data.samples or (
            new.experiment is old.experiment and (new.steps, new.pending) != (old.steps, old.pending)
        ):
            # A step takes the attention to its own sample.
            self.selection = self.selection._replace(sample=None, probe=None)
        self.changed.emit()


def _marks(findings: Sequence[Finding]) -> set[object]:
    return {(each.code, each.evidence) for each in findings if each.warning or any(each.evidence)}


def _same_places(old: Snapshot, new: Snapshot) -> bool:
    return (_shape(old.experiment), old.data.samples) == (_shape(new.experiment), new.data.samples)


def _shape(experiment: Experiment) -> tuple[object, ...]:
    network = experiment.network
    return experiment.lineage, network.inputs, [layer.Wb.shape for layer in network.layers]
