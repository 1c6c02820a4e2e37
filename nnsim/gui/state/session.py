"""The open experiment with its undo stack, and the ways to move through its run. It lives on the worker."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np

from nnsim.analysis import step_table
from nnsim.analysis.practice import Exercise, exercise
from nnsim.analysis.writing import Number
from nnsim.core.messages import tr
from nnsim.editing import comparing, edits
from nnsim.formatting.run_summary import rate_in_words, why_stopped
from nnsim.gui.state.scores import Scores
from nnsim.gui.state.snapshot import Snapshot
from nnsim.io import project
from nnsim.io.examples import is_example
from nnsim.io.overwrite import is_protected, read_project_fingerprint
from nnsim.io.sources import is_project
from nnsim.rules.explanation import Phase, Step
from nnsim.training.breakpoints import Breakpoint
from nnsim.training.experiment import Experiment
from nnsim.training.history import History
from nnsim.training.record import Record
from nnsim.training.run import END, UNFINISHED, Run

GHOSTS = 4
UNDO_BYTES = 1_000_000_000


class Unit(Enum):
    PHASE = "phase"
    SAMPLE = "sample"
    EPOCH = "epoch"


@dataclass(frozen=True, eq=False)
class Moment:
    """What Undo or Redo goes to."""

    action: str
    experiment: Experiment
    history: History
    step: int
    ghosts: tuple[Record, ...]


class Session:
    def __init__(self, run: Run, source: Path | None = None) -> None:
        self.halt = threading.Event()
        """Set by the window to cut a long move short."""
        self._practising = False
        self.open(run, source)

    def open(self, run: Run, source: Path | None = None) -> None:
        self.run, self.playing, self.hurried = run, False, False
        self._until: Breakpoint | None = None
        self._posed: tuple[object, Exercise | None] = None, None
        file = source if source and is_project(source) else None
        self._files = {run.experiment.lineage: file}
        self._fingerprints = {file: read_project_fingerprint(file)} if file else {}
        """Of each project file, when this session last read or wrote it."""
        self._example = source is not None and is_example(source)
        self._saved: tuple[Experiment | None, int] = run.experiment, run.history.reached
        """As it was opened or last saved, and how far it had run."""
        self._past: list[Moment] = []
        self._future: list[Moment] = []
        self._ghosts: tuple[Record, ...] = ()
        self._gesture: object = None
        self._next: Step | None = None
        self._pending = 0
        self._scores, self._sprinted_to = Scores(), -1

    def set_fingerprint(self, fingerprint: str) -> None:
        """Record what `file` held when the run was read from it, which may be well before `open`."""
        if self.file:
            self._fingerprints[self.file] = fingerprint

    def restore(self, run: Run, file: Path | None, fingerprint: str) -> None:
        """Open work that was never saved to its file."""
        self.open(run, file)
        self.set_fingerprint(fingerprint)
        self._saved = None, 0

    def save(self, file: Path, overwrite: bool = False) -> bool:
        """Return False, and write nothing, if `file` has changed since this session saw it, unless `overwrite`."""
        if not overwrite and is_protected(file, self._fingerprints.get(file)):
            return False
        project.save(self.run, file, overwrite=True)
        self._fingerprints[file] = read_project_fingerprint(file)
        self._files = {lineage: other for lineage, other in self._files.items() if other != file}
        self._files[self.run.experiment.lineage] = file
        self._example, self._saved = False, (self.run.experiment, self.run.history.reached)
        return True

    @property
    def file(self) -> Path | None:
        return self._files.get(self.run.experiment.lineage)

    @property
    def fingerprint(self) -> str:
        return self._fingerprints[self.file] if self.file else ""

    @property
    def unsaved(self) -> bool:
        """Running an example is not work to be kept, but training on one's own data is."""
        experiment, reached = self._saved
        return self.run.experiment is not experiment or (not self._example and self.run.history.reached > reached)

    def edit(self, action: str, edit: Callable[[Run], Experiment], gesture: object = None) -> None:
        """Make an edit. Those of one gesture, such as a drag, are undone together."""
        old = self.run
        experiment = edit(old)
        if experiment is old.experiment:
            return
        self._replace(action, old.revised(experiment), gesture)
        same_rule = experiment.rule.name == old.experiment.rule.name and experiment.lineage is old.experiment.lineage
        if experiment.rule.afresh and same_rule and old.stop in ("solved", "goal") and not self.run.steps:
            self.seek(END)  # what had stored its samples stores them again, and is not left empty

    def take_up(self, action: str, other: Run) -> None:
        """Put another run in this one's place, as an edit."""
        self.playing = False
        self._replace(action, comparing.take_up(self.run, other))

    def undo(self) -> None:
        self._swap(self._past, self._future)

    def redo(self) -> None:
        self._swap(self._future, self._past)

    def reset(self) -> None:
        self.playing = False
        self.edit(tr("Reset"), edits.reset)
        self.seek(0)

    def play(self, until: Breakpoint | None = None, hurried: bool = False, again: bool = True) -> None:
        """Run on, flat out if `hurried` or there is a breakpoint. From the end, start over."""
        if self.run.stop not in UNFINISHED and again:
            self.edit(tr("Start over"), edits.start_over)
            self.seek(0)
        self.playing, self._until, self.hurried = True, until, hurried or until is not None

    def practise(self, practising: bool) -> None:
        self._practising, self._pending = practising, 0

    def step_lines(self, first: int, last: int, number: Number, seconds: float = np.inf) -> dict[int, dict[str, str]]:
        """Lines of the step table, by step: as many as there is time for."""
        lines, deadline = {}, time.monotonic() + seconds
        for step in step_table.replayed(self.run, first, min(last, self.run.history.reached)):
            lines[step.number] = step_table.row(step, self.run.steps_per_epoch, number)
            if time.monotonic() > deadline or self.halt.is_set():
                break
        return lines

    def pause(self) -> None:
        self.playing = False

    def forward(self, unit: Unit, count: int = 1) -> None:
        run = self.run
        if unit is Unit.PHASE:
            self._next = self._next if self._pending else run.next_step()
            if self._next and self._pending + 1 < len(self._explained(self._next)):
                self._pending += 1
                return
        self.seek((run.epochs + count) * run.steps_per_epoch if unit is Unit.EPOCH else run.steps + count)

    def back(self, unit: Unit) -> None:
        run = self.run
        if self._pending and (unit is not Unit.EPOCH or run.steps % run.steps_per_epoch == 0):
            self._pending = self._pending - 1 if unit is Unit.PHASE else 0
        elif run.steps:
            last = run.last_step
            self.seek(
                (run.steps - 1) // run.steps_per_epoch * run.steps_per_epoch if unit is Unit.EPOCH else run.steps - 1
            )
            if unit is Unit.PHASE and last:
                self._next, self._pending = last, len(self._explained(last)) - 1

    def seek(self, step: int) -> None:
        self._pending = 0
        while self.run.approach(step) and not self.halt.is_set():
            pass
        self.playing &= self.run.stop in UNFINISHED

    def sprint(self) -> None:
        """A few milliseconds at full speed."""
        self._pending, self.playing = 0, False  # as it stays if the breakpoint is refused
        self.playing = self.run.approach(END, self._until)
        self._sprinted_to = self.run.steps

    @property
    def scores_lag(self) -> bool:
        return not self.playing and self._scores.lag(self.run)

    def snapshot(self, hasty: bool = False) -> Snapshot:
        """A `hasty` one keeps the last scores."""
        run, history = self.run, self.run.history
        step = self._next if self._pending else run.last_step
        self._scores.follow(run, self.playing, self._sprinted_to == run.steps, hasty)
        return Snapshot(
            **vars(run.recorded(self._scores.sse)),
            file=self.file,
            unsaved=self.unsaved,
            undo=self._past[-1].action if self._past else "",
            redo=self._future[-1].action if self._future else "",
            settings=run.settings,
            reached=history.reached,
            playing=self.playing,
            hurried=self.hurried,
            why_stopped=why_stopped(run),
            replay_differed=run.replay_differed,
            results=self._scores.results,
            hasty=hasty,
            ghosts=self._ghosts,
            step=step,
            pending=self._pending,
            exercise=self._exercise() if self._practising and not self.playing else None,
            rate_in_words=rate_in_words(run),
        )

    def _replace(self, action: str, run: Run, gesture: object = None) -> None:
        old, self.run = self.run, run
        if gesture is None or gesture is not self._gesture:
            self._past.append(self._moment(action, old))
            self._forget_oldest()
        was, now = old.experiment, run.experiment
        if old.history.reached > run.history.reached and not comparing.is_among(old, now.kept):
            self._ghosts = (*self._ghosts, old.recorded(0))[-GHOSTS:]
        if now.lineage is not was.lineage or now.network.measure != was.network.measure:
            self._ghosts = ()
        self._future, self._gesture, self._pending = [], gesture, 0
        # A breakpoint names places that the edit may have moved.
        self.playing &= run.stop in UNFINISHED and (self._until is None or now.problem is was.problem)

    def _exercise(self) -> Exercise | None:
        run = self.run
        if self._posed[0] != (run.experiment, run.steps):
            step = run.copy().next_step()  # of a copy, so that no plot gives it away
            self._posed = (run.experiment, run.steps), exercise(step, self._explained(step)) if step else None
        return self._posed[1]

    def _explained(self, step: Step) -> list[Phase]:
        return self.run.experiment.rule_at(step.number - 1).explain(step)

    def _moment(self, action: str, run: Run) -> Moment:
        run.history.keep(run.checkpoint)
        return Moment(action, run.experiment, run.history, run.steps, self._ghosts)

    def _swap(self, source: list[Moment], target: list[Moment]) -> None:
        if source:
            moment = source.pop()
            target.append(self._moment(moment.action, self.run))
            self.run, self._ghosts = Run(moment.experiment, moment.history, moment.step), moment.ghosts
            self.playing, self._gesture, self._pending = False, None, 0

    def _forget_oldest(self) -> None:
        sizes = {}
        for age, moment in enumerate(reversed(self._past)):
            # A problem holds its samples twice: as given and as the kernel takes them.
            sizes[id(moment.experiment.problem)] = 2 * moment.experiment.data.P.nbytes
            sizes[id(moment.history)] = moment.history.nbytes
            if age and sum(sizes.values()) > UNDO_BYTES:
                del self._past[:-age]
                return
