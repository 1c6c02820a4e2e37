"""The one training loop: order, schedule, checking and history, around a rule's `learn`.

A rule with a loop over samples compiles it into its kernel. A rule that is one piece of linear algebra runs
it as plain Python. Either way one step and a million are the same code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import Kernel, part, u
from nnsim.core.vectors import copy
from nnsim.rules.randomness import shuffle
from nnsim.rules.state import (
    CONSTANT,
    DIVERGED,
    GOAL,
    GOING,
    HUGE,
    INVERSE,
    RISE,
    SAMPLE,
    UNARMED,
    VALIDATION,
    WEIGHT,
    Loop,
    Plan,
    Trace,
    Trap,
    capped,
    has_room,
    last_mark,
    next_mark,
)

UNSOUND, SOUND, TRAPPED = range(3)
"""How a call ended."""
NEGLIGIBLE_MSE = 1e-5
"""On a scaled target. Fitting one target closer than this does not make up for overfitting another."""

Drive = Callable[[Any, Loop, int], int]


def compiled_driver(learn: Callable[..., float], measure: Callable[..., float], light: bool = False) -> Drive:
    return Kernel(driver(learn, measure, light), learn.__module__, uses_blas=not light)


def driver(learn: Callable[..., float], measure: Callable[..., float], light: bool = False) -> Drive:
    """The loop around a rule. It makes steps up to step `until`, or until the run stops or a trace is full.

    `learn(work, state, order, first, size, rate, record)` makes one step on `size` samples from `order[first]`
    on, and returns their squared error before it. With `record`, it leaves its numbers in the state.
    `measure(work, first, last, by_output)` is the SSE of the weights as they stand, over those rows of the samples.
    Unless `by_output` is empty, it also adds each output's squared errors on the scaled targets to that.
    A rule is `light` if a step takes so few nanoseconds that the loop's own share is worth a longer compile.

    The loop returns UNSOUND if its last step met an error past the ceiling, and so should not have been made;
    and TRAPPED if that step sprang the trap, in which case it may not have been recorded.
    """

    def drive(work: Any, loop: Loop, until: int) -> int:
        plan, state, order, curve, path, trap, by_output = loop
        clock = state.clock[0]
        per_epoch = -(-plan.samples // plan.batch)
        path_mark, curve_mark = next_mark(path), next_mark(curve)
        while clock["step"] < until and has_room(curve) and has_room(path):
            if plan.shuffle and order.epoch[0] != clock["epoch"]:
                shuffle(order, plan.seed, clock["epoch"])

            # A stretch of steps with nothing to note between them.
            epoch_end = (clock["epoch"] + 1) * per_epoch
            end = clock["step"] + 1 if plan.watch else min(until, epoch_end, max(path_mark, clock["step"] + 1))
            first = (clock["step"] - clock["epoch"] * per_epoch) * plan.batch
            keeps = end == until or not plan.sparse
            if light and plan.batch == 1 and plan.schedule == CONSTANT:
                # The same code, but with these two known the compiler leaves out much of it.
                error, trapped = stretch(learn, work, loop, first, end, keeps, 1, CONSTANT)
            else:
                error, trapped = stretch(learn, work, loop, first, end, keeps, plan.batch, plan.schedule)
            if not error <= clock["ceiling"]:
                return UNSOUND
            end = clock["step"]
            if end >= path_mark:
                note_weights(path, end, state.weights)
                path_mark = next_mark(path)

            if end == epoch_end or (plan.watch and error > 0):
                last_sse = clock["sse"]
                measure_parts(measure, work, plan, clock, by_output)
                if not clock["sse"] < HUGE:
                    return UNSOUND
                if trap.kind == RISE and clock["sse"] > last_sse * (1 + 1e-12):  # rounding aside
                    trapped = True
                score = clock["stopping_error"] if plan.patience else clock["sse"]
                if plan.keep_best and score < clock["best_score"]:
                    clock["best_score"], clock["best_sse"] = score, clock["sse"]
                    clock["best_epoch"] = clock["epoch"] + 1
                    copy(len(state.best), state.best, 0, state.weights, 0)
            if end == epoch_end:
                clock["epoch"] += 1
                stopped = verdict(clock, plan) != GOING
                if clock["epoch"] >= curve_mark or (stopped and clock["epoch"] > last_mark(curve)):
                    note_errors(curve, clock, state.numbers, plan.noted)
                    curve_mark = next_mark(curve)
                if stopped:
                    break
            if trapped:
                return TRAPPED
        return SOUND

    return drive


@part
def stretch(
    learn: Callable[..., float], work: Any, loop: Loop, first: int, end: int, keeps: bool, batch: int, schedule: int
) -> tuple[float, bool]:
    """Make the steps up to `end`, within one epoch, or until the trap springs.

    If it `keeps`, the weights before the last step go into the state.
    Returns the squared error that the last one met, and whether it sprang the trap.
    """
    plan, state, clock = loop.plan, loop.state, loop.state.clock[0]
    k, ceiling, armed = clock["step"], clock["ceiling"], loop.trap.kind != UNARMED
    while True:
        k += 1
        size = 1 if batch == 1 else min(batch, plan.samples - first)
        rate = plan.rate if schedule == CONSTANT else plan.rate / (k if schedule == INVERSE else 1 + k / plan.tau)
        if k == end and keeps:
            copy(len(state.before), state.before, 0, state.weights, 0)
        error = learn(work, state, loop.order.samples, first, size, rate, k == end)
        first += size
        if k == end or armed or not error <= ceiling:
            trapped = armed and springs(loop.trap, state.weights, loop.order.samples, first - size, size)
            if k == end or trapped or not error <= ceiling:
                clock["step"], clock["rate"], clock["batch"] = k, rate, size
                return error, trapped


@part
def springs(trap: Trap, weights: Array, order: np.ndarray, first: int, size: int) -> bool:
    if trap.kind == WEIGHT:
        return not trap.low <= weights[u(trap.place)] <= trap.high
    found = False
    if trap.kind == SAMPLE:
        for i in range(u(first), u(first + size)):
            found |= order[i] == trap.place
    for i in range(u(len(trap.weights))):
        found |= weights[i] != trap.weights[i]
    return found


@part
def measure_parts(measure: Callable[..., float], work: Any, plan: Plan, clock: Any, by_output: Array) -> None:
    """As a loop, so that `measure` is compiled into the kernel only once."""
    first, counts = 0, (plan.samples, plan.validation, plan.test)
    for s in range(len(by_output)):
        by_output[s] = 0.0
    for role in range(3 if plan.validation + plan.test else 1):
        sse = measure(work, first, first + counts[role], by_output[: len(by_output) if role == 1 else 0])
        first += counts[role]
        if role == 0:
            clock["sse"] = sse
        elif role == 1:
            clock["validation"] = capped(sse)
            clock["stopping_error"] = combine_output_errors(by_output, counts[1]) if len(by_output) else capped(sse)
        else:
            clock["test"] = capped(sse)


@part
def combine_output_errors(by_output: Array, sample_count: int) -> float:
    """Return the geometric mean of the outputs' MSEs, in which halving any one counts alike, whatever its unit."""
    total = 0.0
    for s in range(len(by_output)):
        total += np.log(capped(by_output[s]) / sample_count + NEGLIGIBLE_MSE)
    return float(np.exp(total / len(by_output)))


@part
def verdict(clock: Any, plan: Plan) -> int:
    """The check between two epochs."""
    if not clock["sse"] <= clock["ceiling"]:
        return DIVERGED
    if clock["ended"] != GOING:
        return int(clock["ended"])
    if clock["sse"] <= plan.goal and clock["epoch"] >= plan.min_epochs:
        return GOAL
    if plan.patience and clock["epoch"] - clock["best_epoch"] >= plan.patience:
        return VALIDATION
    return plan.ending if clock["epoch"] >= plan.epochs else GOING


@part
def note_weights(path: Trace, step: int, weights: Array) -> None:
    width = path.rows.shape[1]
    if width:
        copy(width, path.rows, path.length[0] * width, weights, 0)
    path.at[path.length[0]] = step
    path.length[0] += 1


@part
def note_errors(curve: Trace, clock: Any, numbers: Array, noted: int) -> None:
    row, errors = u(curve.length[0]), curve.rows.shape[1] - noted
    curve.rows[row, 0] = clock["sse"]
    if errors > 1:
        curve.rows[row, 1], curve.rows[row, 2] = clock["validation"], clock["test"]
    if noted:
        for k in range(noted):
            curve.rows[row, errors + k] = numbers[k]
    curve.at[row] = clock["epoch"]
    curve.length[0] += 1
