"""What the driver works on. All are tuples of arrays and numbers, so that compiled code can take them."""

from typing import NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part
from nnsim.core.vectors import aligned
from nnsim.network.network import Network

STOPS = (None, "goal", "epochs", "solved", "converged", "validation", "diverged")
GOING, GOAL, EPOCHS, SOLVED, CONVERGED, VALIDATION, DIVERGED = range(len(STOPS))
SCHEDULES = ("constant", "inverse", "search-then-converge")
CONSTANT, INVERSE, SEARCH_THEN_CONVERGE = range(len(SCHEDULES))
UNARMED, CHANGE, SAMPLE, WEIGHT, RISE = range(5)
"""The kinds of trap."""
HUGE = 1e300
"""What stands for an error that is not finite, which a project file could not hold."""
RECORDED_SAMPLES = 32
"""Of a larger batch, only this many samples leave their numbers behind."""

CLOCK = np.dtype(
    [
        ("step", np.int64),
        ("epoch", np.int64),  # passes completed
        ("sse", np.float64),  # as last measured
        ("ceiling", np.float64),  # an SSE above this has diverged
        ("validation", np.float64),
        ("test", np.float64),
        ("stopping_error", np.float64),  # the validation error that early stopping follows
        ("best_score", np.float64),  # the least SSE so far: on validation if that stops the run, else on training
        ("best_sse", np.float64),
        ("best_epoch", np.int64),
        ("rate", np.float64),  # of the last step
        ("batch", np.int64),  # samples in the last step
        ("ended", np.int64),  # a reason to stop that the rule itself gave
        ("seed", np.int64),
    ],
    align=True,
)


@part
def capped(error: float) -> float:
    return error if error < HUGE else HUGE


class State(NamedTuple):
    """All that changes while a run goes on. A copy of it is a checkpoint."""

    clock: np.ndarray
    weights: Array
    best: Array
    memory: Array
    """The rule's own: a row like the weights for each of its names."""
    numbers: Array
    """The rule's own, too."""
    # What the last step left behind, with a row for each of its samples:
    before: Array
    samples: np.ndarray
    n: Array
    a: Array
    delta: Array
    e: Array

    def copy(self) -> State:
        return State(*(array.copy() for array in self))

    def restore(self, checkpoint: State) -> None:
        """In place, since rules hold views of these arrays."""
        for array, saved in zip(self, checkpoint, strict=True):
            array[...] = saved

    @property
    def step(self) -> int:
        return int(self.clock["step"][0])

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes + 128 for array in self)


def blank_state(network: Network, batch: int, memories: int, numbers: int) -> State:
    rows, size = min(batch, RECORDED_SAMPLES), network.flat.size
    units = sum(layer.units for layer in network.layers)
    return State(
        clock=np.zeros(1, CLOCK),
        weights=aligned(size),
        best=np.zeros(size),
        memory=aligned(memories, size),
        numbers=np.zeros(numbers),
        before=np.zeros(size),
        samples=np.zeros(rows, np.int64),
        n=np.zeros((rows, units)),
        a=np.zeros((rows, units)),
        delta=np.zeros((rows, units)),
        e=np.zeros((rows, len(network.outputs))),
    )


class Plan(NamedTuple):
    """The settings that the driver needs."""

    samples: int
    batch: int
    epochs: int = 0
    goal: float = 0.0
    seed: int = 0
    shuffle: bool = False
    rate: float = 0.0
    schedule: int = CONSTANT
    tau: float = 1.0
    validation: int = 0
    test: int = 0
    """How many samples of these parts follow the training ones."""
    patience: int = 0
    """Stop when this many epochs have not lowered the validation error; 0 for never."""
    stops_per_target: bool = False
    """Whether that error combines each target's own, in place of the SSE, in which the largest unit would decide."""
    min_epochs: int = 0
    """The goal does not end the run before this many epochs."""
    keep_best: bool = False
    watch: bool = False
    """Whether to look for the best weights after every change, and not only after an epoch."""
    sparse: bool = False
    """Whether a step touches so few weights that only a call's last step can afford to fill in `State.before`."""
    ending: int = EPOCHS
    """The reason to stop when the epochs are used up."""
    noted: int = 0
    """How many of the rule's numbers follow the errors in the curve."""

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.samples // self.batch)


class Order(NamedTuple):
    """The order of the samples. It follows from the seed and the epoch, so no checkpoint holds it."""

    samples: np.ndarray
    epoch: np.ndarray
    """One number: the epoch for which `samples` was shuffled, or −1."""


class Trace(NamedTuple):
    """Rows of numbers noted along a run: at every count up to `density`, and ever more thinly after.

    A trace only grows, so a view of its filled part can be shared with another thread.
    """

    at: np.ndarray
    rows: Array
    length: np.ndarray
    density: int

    def filled(self) -> tuple[np.ndarray, Array]:
        return self.at[: self.length[0]], self.rows[: self.length[0]]

    def until(self, count: int) -> Trace:
        """A copy of the rows up to a step or epoch."""
        at, rows = self.filled()
        length = np.searchsorted(at, count, side="right")
        return trace(at[:length], rows[:length], self.density)

    def with_room(self) -> Trace:
        return self if self.length[0] < len(self.at) else trace(*self.filled(), self.density)


def trace(at: np.ndarray, rows: Array, density: int) -> Trace:
    """A trace that starts with these rows and has room for more."""
    length = len(at)
    room = length + max(length // 2, min(4 * density, 1024))
    result = Trace(np.empty(room, np.int64), np.empty((room, rows.shape[1])), np.array([length], np.int64), density)
    result.at[:length], result.rows[:length] = at, rows
    return result


@part
def has_room(trace: Trace) -> bool:
    return bool(trace.length[0] < len(trace.at))


@part
def last_mark(trace: Trace) -> int:
    return int(trace.at[trace.length[0] - 1])


@part
def next_mark(trace: Trace) -> int:
    """The step or epoch at which the next row is due."""
    last = last_mark(trace)
    return last + 1 + last // trace.density


class Trap(NamedTuple):
    """What ends a call before its last step."""

    kind: int = UNARMED
    place: int = 0
    """The row of a sample, or the index of a weight."""
    low: float = 0.0
    high: float = 0.0
    """The weight's bounds."""
    weights: Array = np.empty(0)
    """Those that have yet to change."""


NO_TRAP = Trap()


class Loop(NamedTuple):
    """Everything of a run that is not the rule's own."""

    plan: Plan
    state: State
    order: Order
    curve: Trace
    """SSE by epoch, for training and, if the samples are split, for validation and test; then what the rule notes."""
    path: Trace
    """Weights by step."""
    trap: Trap
    by_output: Array
    """A buffer for each output's validation error; empty unless the plan `stops_per_target`."""
