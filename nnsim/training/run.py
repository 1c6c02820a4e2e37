"""A run: a pure function of its experiment, which can be taken to any step, forward or back."""

import sys
import time
from typing import Any, Self

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.errors import InputError
from nnsim.core.messages import quoted, tr
from nnsim.core.progress import carry_on
from nnsim.data.dataset import PARTS, Dataset
from nnsim.network.network import Network
from nnsim.rules import Rule
from nnsim.rules.driver import TRAPPED, UNSOUND, combine_output_errors, verdict
from nnsim.rules.explanation import Step
from nnsim.rules.problem import Problem
from nnsim.rules.state import HUGE, NO_TRAP, STOPS, Loop, Order, State, Trap, capped
from nnsim.training.breakpoints import Breakpoint, read_breakpoint
from nnsim.training.cross_validation import collect_metrics
from nnsim.training.experiment import Experiment
from nnsim.training.history import History
from nnsim.training.last_step import last_step
from nnsim.training.metrics import Metrics
from nnsim.training.record import Record
from nnsim.training.scoring import score_sets

END = sys.maxsize
UNFINISHED = (None, "interrupted", "breakpoint")
"""The values of `stop` from which a run can go on."""
DIVERGENCE = 1e12
"""A run has diverged once its SSE is this many times its first."""
LARGEST_WEIGHT = 1e90
"""So has one with a weight past this, since its SSE might no longer be a finite number."""
STRIDE_SECONDS = 0.012
"""How long one call of a kernel should take: the wait for Pause, and the replay after going back."""


class Run:
    def __init__(self, experiment: Experiment, history: History | None = None, step: int = 0) -> None:
        self.experiment = experiment
        self.interrupted = False
        self.breakpoint: Breakpoint | None = None
        """The one at which it stands."""
        self.replay_differed = False
        """Whether a replay has missed a result that was saved on another machine or by another version."""
        self._plan = experiment.plan()
        self._state = experiment.blank_state()
        network = experiment.network
        # A first guess, in nanoseconds, at the steps of one call. From then on they are timed.
        work = (network.cost if self._plan.sparse else network.flat.size) + 20
        self._stride = max(1, int(5_000_000 // (self._plan.batch * work + experiment.rule.overhead)))
        self._prepared: tuple[Rule | None, Problem | None] = None, None
        self._unedited: State | None = None
        """The state before the edit at this step, if there is one."""
        self._kept_at = 0
        if history is None:
            self._set_weights(experiment.network.flat)
            history = History.starting_at(self._state, self._plan)
        self.history = history
        self._restore(history.latest(step))
        self.seek(step)

    def __repr__(self) -> str:
        return f"<Run: {self.steps} steps, {self.epochs} epochs, SSE {self.sse:.6g}, stop {self.stop}>"

    @property
    def data(self) -> Dataset:
        return self.experiment.data

    @property
    def settings(self) -> dict[str, Any]:
        return self.experiment.settings(self.steps)

    @property
    def steps(self) -> int:
        return self._state.step

    @property
    def epochs(self) -> int:
        return self.steps // self.steps_per_epoch

    @property
    def steps_per_epoch(self) -> int:
        return self._plan.steps_per_epoch

    @property
    def stop(self) -> str | None:
        """Why the run has ended, or None."""
        if self.steps == self.history.overflow:
            return "diverged"
        ended = STOPS[verdict(self._state.clock[0], self._plan)] if self.steps % self.steps_per_epoch == 0 else None
        return ended or ("interrupted" if self.interrupted else "breakpoint" if self.breakpoint else None)

    @property
    def network(self) -> Network:
        return self.experiment.network.with_flat(self._state.best if self.returns_best else self._state.weights)

    @property
    def returns_best(self) -> bool:
        """Whether the run has ended with earlier, better weights in place of its last."""
        clock = self._state.clock[0]
        if not self._plan.keep_best or self.stop in (None, "goal", "breakpoint"):
            return False
        return bool(clock["best_score"] < (clock["stopping_error"] if self._plan.patience else self._last_sse()))

    @property
    def best_epoch(self) -> int:
        return int(self._state.clock["best_epoch"][0])

    @property
    def sse(self) -> float:
        return float(self._state.clock["best_sse"][0]) if self.returns_best else self._last_sse()

    @property
    def curve(self) -> tuple[np.ndarray, Array]:
        """The epochs so far, from 0, and the SSE after each. A very long run leaves out more and more."""
        epochs, errors = self.history.curve.filled()
        length = np.searchsorted(epochs, self.epochs, side="right")
        return epochs[:length].copy(), errors[:length, 0].copy()

    @property
    def metrics(self) -> dict[str, Metrics]:
        """The scores by set. Without a test set, a finished run on measured data is cross-validated too."""
        if is_trained(self.stop, self.steps):
            return collect_metrics(self.experiment, self.network, train_network)
        return {name: result.metrics for name, result in score_sets(self.network, self.data).items()}

    @property
    def record(self) -> Record:
        return self.recorded(self.sse)

    def recorded(self, sse: float) -> Record:
        """With an SSE that is at hand, since within an epoch the present one takes a pass over the samples."""
        return Record(
            self.experiment,
            self.network,
            self.steps,
            self.steps_per_epoch,
            self.stop,
            sse,
            self.best_epoch if self.returns_best else None,
            self.history.curve.filled(),
            self.history.path.filled(),
        )

    @property
    def checkpoint(self) -> State:
        """The state as the last step left it. It is the run's own: copy it to keep it."""
        return self._unedited or self._state

    @property
    def last_step(self) -> Step | None:
        """The numbers that the last step used."""
        return last_step(self.experiment, self.checkpoint)

    def step(self, count: int = 1) -> Self:
        """Make this many weight updates, or fewer if the run ends. A negative count goes back."""
        return self.seek(max(0, self.steps + _steps(count, least=-END)))

    def seek(self, step: int) -> Self:
        """Go to the moment after a step; 0 is the start."""
        return self._go(_steps(step, least=0))

    def finish(self) -> Self:
        return self._go(END)

    def until(self, breakpoint: str) -> Self:
        """Run to the next step that fits: change, rise, epoch 5, sample 3, or W1(1,2) > 0.5."""
        return self._go(END, read_breakpoint(breakpoint, self.experiment))

    def approach(self, target: int, breakpoint: Breakpoint | None = None) -> bool:
        """Work towards a step, or a breakpoint before it, for a few milliseconds. Returns whether there is more."""
        history, trap = self.history, breakpoint.trap(self.experiment, self._state.weights) if breakpoint else NO_TRAP
        if breakpoint and breakpoint.epoch is not None:
            target = breakpoint.epoch * self.steps_per_epoch
        if target != self.steps:
            self.interrupted, self.breakpoint = False, None
        # No step may be skipped while a trap is set.
        if target < self.steps or (self.steps < history.reached and not trap.kind):
            self._jump(target)
        trapped = False
        if self.steps < target and not self.stop:
            end = self._plan.epochs * self.steps_per_epoch
            marks = (end, *(edit.step for edit in self.experiment.edits), *history.saved, history.overflow or 0)
            until = min(target, self.steps + self._stride, *(mark for mark in marks if mark > self.steps))
            trapped = self._advance(until, trap)
        if self.stop and (later := [step for step in history.saved if step > self.steps]) and target > self.steps:
            self.replay_differed = True
            self._restore(history.saved[min(later)])
        if breakpoint and (trapped or self.steps == target):
            self.breakpoint = breakpoint
        return self.steps < target and not self.stop

    def interrupt(self) -> None:
        """End the run after Ctrl-C, which may have come in the middle of the bookkeeping."""
        step = min(self.steps, self.history.reached)
        self._restore(self.history.latest(step))
        self.seek(step).interrupted = True

    def next_step(self) -> Step | None:
        """The numbers that the next step will use, or None at the end."""
        now, breakpoint = self.steps, self.breakpoint
        self.history.keep(self.checkpoint)
        step = self.step().last_step if self.stop in UNFINISHED else None
        moved = self.steps > now
        self.seek(now).breakpoint = breakpoint
        return step if moved else None

    def revised(self, experiment: Experiment) -> Run:
        """The run of an edited experiment: at this step if the edit lets it go on, and otherwise at its start."""
        self.history.keep(self.checkpoint)
        history = self.history.carried_over(self.experiment, experiment)
        return Run(experiment, history, self.steps) if history else Run(experiment)

    def copy(self) -> Run:
        """One that stands at the same step, and goes its own way from there."""
        return self.revised(self.experiment)

    def warm_up(self) -> None:
        """Compile the rule's kernel, or load it, so that the first step need not."""
        self._call(self.steps)

    def _go(self, target: int, breakpoint: Breakpoint | None = None) -> Self:
        try:
            while self.approach(target, breakpoint):
                pass
        except KeyboardInterrupt:
            self.interrupt()
            raise
        return self

    def _jump(self, target: int) -> None:
        checkpoint = self.history.latest(target)
        # From close by, a saved result is replayed rather than trusted, so that a difference shows.
        if target < self.steps or checkpoint.step > self.steps + (self._stride if self.history.saved else 0):
            if self.steps == self.history.reached:
                self.history.keep(self.checkpoint)
            self._restore(checkpoint)

    def _advance(self, until: int, trap: Trap) -> bool:
        """Returns whether the trap sprang."""
        history, start, began = self.history, self.steps, time.perf_counter()
        self._unedited = None
        outcome = self._call(until, trap)
        if outcome == UNSOUND or not np.abs(self._state.weights).max() <= LARGEST_WEIGHT:
            self._back_off(start)
            return False
        history.reached = max(history.reached, self.steps)
        if (self._plan.sparse or outcome == TRAPPED) and self.steps < until:
            # Only a call's last step is wholly recorded, and this one came unannounced.
            last = self.steps
            self._restore(history.latest(start))
            self.seek(last)
            return outcome == TRAPPED
        saved = history.saved.get(self.steps)
        if saved and not np.array_equal(saved.weights, self._state.weights):
            self.replay_differed = True
            self._state.restore(saved)
        if self.steps - self._kept_at >= self._stride // 2 + 1:
            history.keep(self._state)
            self._kept_at = self.steps
        if self.steps - start == self._stride:
            # A large state takes a while to copy, which must not become most of the work.
            speedup = max(STRIDE_SECONDS, 5e-9 * self._state.nbytes) / max(time.perf_counter() - began, 1e-6)
            self._stride = max(1, int(self._stride * min(max(speedup, 0.25), 4)))
        self._apply_edit()
        return outcome == TRAPPED

    def _back_off(self, start: int) -> None:
        """The numbers ran away somewhere after `start`. Close in on the last sound step, and end the run there."""
        history = self.history
        if self.steps == start + 1:
            history.overflow = start
        self._stride = max(1, (self.steps - start) // 2)
        history.curve = history.curve.until(history.reached // self.steps_per_epoch)
        history.path = history.path.until(history.reached)
        self._restore(history.latest(start))
        self.seek(start)  # a trap would spring on the steps from the checkpoint to here

    def _call(self, until: int, trap: Trap = NO_TRAP) -> int:
        history, rule = self.history, self.experiment.rule_at(self.steps)
        problem = self.experiment.posed(self.steps)
        if rule is not self._prepared[0] or problem is not self._prepared[1]:
            self._work = rule.prepare(problem, self._state)
            self._order = Order(np.arange(self._plan.samples, dtype=np.uint32), np.full(1, -1, np.int64))
            self._prepared = rule, problem
        history.curve, history.path = history.curve.with_room(), history.path.with_room()
        by_output = np.zeros(len(problem.network.outputs) if self._plan.stops_per_target else 0)
        loop = Loop(self._plan, self._state, self._order, history.curve, history.path, trap, by_output)
        return type(rule).advance(self._work, loop, until)

    def _restore(self, checkpoint: State) -> None:
        self._state.restore(checkpoint)
        self._kept_at, self._unedited = self.steps, None
        self._plan = self.experiment.plan(self.steps - 1)
        self._apply_edit()

    def _apply_edit(self) -> None:
        for edit in self.experiment.edits:
            if edit.step == self.steps:
                self._unedited = self._state.copy()
                kept_best, self._plan = self._plan.keep_best, self.experiment.plan(self.steps)
                if edit.weights is not None:
                    self._set_weights(edit.weights)
                elif self._plan.keep_best and not kept_best:
                    self._set_weights(self._unedited.weights)

    def _set_weights(self, weights: Array) -> None:
        """Take these weights as a fresh start for all that is measured against the past."""
        state, clock = self._state, self._state.clock[0]
        state.weights[:] = state.best[:] = weights
        state.memory[:] = state.numbers[:] = 0
        clock["sse"], clock["validation"], clock["test"] = map(self._measured_sse, PARTS)
        clock["best_sse"], clock["best_epoch"] = clock["sse"], clock["epoch"]
        clock["stopping_error"] = clock["validation"]
        if self._plan.stops_per_target:
            with np.errstate(all="ignore"):
                network = self.experiment.network.with_flat(weights)
                by_output = network.compute_output_errors(*self.data.part("validation"))
            clock["stopping_error"] = combine_output_errors(by_output, self._plan.validation)
        clock["best_score"] = clock["stopping_error"] if self._plan.patience else clock["sse"]
        # An error that starts at 0 gives no scale for divergence.
        ceiling = HUGE if self._plan.min_epochs and not clock["sse"] else DIVERGENCE * clock["sse"]
        clock["ceiling"], clock["ended"] = max(clock["ceiling"], ceiling), 0

    def _last_sse(self) -> float:
        between_epochs = self.steps % self.steps_per_epoch == 0
        return float(self._state.clock["sse"][0]) if between_epochs else self._measured_sse("train")

    def _measured_sse(self, part: str) -> float:
        if part not in self.data.parts:
            return 0.0
        with np.errstate(all="ignore"):
            network = self.experiment.network.with_flat(self._state.weights)
            sse = self.experiment.rule.error(self.experiment.problem, network, part)
        return capped(sse)


def is_trained(stop: str | None, step_count: int) -> bool:
    """Return whether a run has come to a regular end, so that its scores are those of its settings."""
    return stop not in (*UNFINISHED, "diverged") and step_count > 0


def train_network(experiment: Experiment) -> Network:
    """Return the network at the end of the experiment's run. A progress watcher can cancel it."""
    run = Run(experiment)
    while run.approach(END):
        carry_on()
    return run.network


def _steps(value: object, least: int) -> int:
    if not isinstance(value, int | np.integer) or value < least:
        raise InputError(tr("{value} is not a number of steps.", value=quoted(value)))
    return int(value)
