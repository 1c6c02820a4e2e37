"""Backpropagation: ΔW = η δ aᵀ, with momentum and an adaptive rate if wanted."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.errors import InputError
from nnsim.core.messages import tr, unbroken
from nnsim.core.numbers import significant
from nnsim.core.settings import ALL, AUTO, Flag, Real, setting
from nnsim.core.vectors import aligned, clear, copy
from nnsim.network.dense import Dense
from nnsim.rules import passes
from nnsim.rules.driver import compiled_driver
from nnsim.rules.explanation import Phase, Step, decaying, forward, learning, updates
from nnsim.rules.gradient import Gradient, backward
from nnsim.rules.passes import Chain, descend, loss
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.state import Plan, State, capped
from nnsim.rules.stepwise import Stepwise

RISE, SLOWER, FASTER = 1.04, 0.7, 1.05
LAST, BEFORE_LAST = range(2)
"""The rows of its memory, which are changes. The second is kept only for the explanation."""
FACTOR, USED, OLD_LOSS, NEW_LOSS = range(4)
"""The numbers of an adaptive rate: the next factor on η; and the last step's rate, and loss before and after."""


class Work(NamedTuple):
    net: Chain
    decays: Array
    spare: Array
    """The weights before a step that may be undone."""
    samples: int
    momentum: float
    adaptive: bool
    plain: bool
    """Whether a change can go straight into the weights."""


@part
def learn(work: Work, state: State, order: np.ndarray, first: int, size: int, rate: float, record: bool) -> float:
    net, numbers, count = work.net, state.numbers, len(state.weights)
    direct = work.plain and passes.can_add_in_place(net, size)
    target, gain = (net.weights, rate) if direct else (net.change, 1.0)
    squares = descend(net, state, order, first, size, target, gain, record)
    if direct:
        return squares
    if record:
        copy(count, state.memory, BEFORE_LAST * count, state.memory, LAST * count)
    factor = numbers[FACTOR] if work.adaptive and numbers[FACTOR] else 1.0
    # The loss before and after the move. As a loop, `loss` is compiled into the kernel only once.
    for trial in (OLD_LOSS, NEW_LOSS):
        if trial == NEW_LOSS:
            move(work, state.memory, rate * factor, size / work.samples)
        if work.adaptive:
            numbers[trial] = capped(loss(net, work.samples, work.decays)[0])
            if trial == OLD_LOSS:
                copy(count, work.spare, 0, net.weights, 0)
    if work.adaptive:
        old, new, numbers[USED] = numbers[OLD_LOSS], numbers[NEW_LOSS], rate * factor
        if new > RISE * old:
            numbers[FACTOR] = factor * SLOWER
            copy(count, net.weights, 0, work.spare, 0)
            clear(count, state.memory, LAST * count)
        else:
            numbers[FACTOR] = factor * FASTER if new < old else factor
    return squares


@part
def move(work: Work, memory: Array, rate: float, share: float) -> None:
    weights, change = work.net.weights, work.net.change
    for i in range(u(len(weights))):
        step = (
            rate * work.net.free[i] * (change[i] - share * work.decays[i] * weights[i])
            + work.momentum * memory[LAST, i]
        )
        memory[LAST, i] = step if abs(step) > 1e-200 else 0.0  # denormal numbers are slow
        weights[i] += step
        change[i] = 0.0


@part
def measure(work: Work, first: int, last: int, by_output: Array) -> float:
    return passes.measure(work.net, first, last, by_output)


@dataclass(frozen=True)
class Backprop(Gradient, Stepwise):
    name = "backprop"
    title = tr("Backpropagation")
    memory = ("last", "before-last")
    numbers = 4
    advance = compiled_driver(learn, measure)

    momentum: float = setting(
        AUTO,
        Real(below=1),
        tr("Momentum α"),
        tr("The share of the last change that is added to the next."),
        main=True,
        live=True,
    )
    adaptive: bool = setting(
        False,
        Flag(),
        tr("Adaptive rate"),
        tr("For whole batches: undo a step that raises the error by over 4% and take 0.7η; take 1.05η after a fall."),
        applies=lambda settings: settings["batch"] == ALL or settings["adaptive"],
    )

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        batch = ALL if case.given.get("adaptive") else 1 if case.by_the_book else 16
        return {"batch": batch, "momentum": 0.0 if case.by_the_book else 0.9, "decay": 0.0}

    def default_rate(self, problem: Problem) -> float:
        """A part of the limit for a linear layer on the widest of the layers' inputs."""
        layers, size = problem.network.layers, self.batch_size(problem)
        steepest = max([problem.squared_lengths.mean(), *(layer.inputs / 2 + 1 for layer in layers[1:])])
        if not isinstance(layers[0], Dense):
            steepest *= 4  # a narrow bump or wavelet is steep in its own numbers
        gentle = 4 if layers[-1].activation.name == "logsig" else 1
        return significant(0.4 * gentle * np.sqrt(1 - self.momentum) / (steepest * size**0.75), 2)

    def plan(self, problem: Problem) -> Plan:
        if self.adaptive and self.batch_size(problem) < problem.samples:
            raise InputError(tr("adaptive: it compares the error over all samples, so it needs the batch all."))
        return super().plan(problem)

    def prepare(self, problem: Problem, state: State) -> Work:
        net = passes.chain(problem, state, self.batch_size(problem))
        plain = net.all_free and not (self.momentum or self.decay or self.adaptive)
        spare = aligned(len(state.weights))
        return Work(net, self.decays(problem.network), spare, problem.samples, self.momentum, self.adaptive, plain)

    def explain(self, step: Step) -> list[Phase]:
        formulas, undone = self.rate_formulas(step), False
        if self.adaptive:
            _, used, old, new = step.numbers
            step, undone = replace(step, rate=used), new > RISE * old
            if undone:
                verdict = tr("rose by over 4%: undo the step, and take 0.7η.")
            else:
                verdict = tr("fell: take 1.05η.") if new < old else tr("did not fall: η stays.")
            formulas.append((tr("The error"), old, "→", new, *unbroken(verdict)))
        if not undone:
            for number in reversed(range(len(step.before.layers))):
                name = f"δ{step.mark(number)}"
                formulas += updates(step, number, step.delta[number], name, self._extra(step, number))
        return [*forward(step), *backward(step), learning(step, formulas)]

    def _extra(self, step: Step, number: int) -> list[tuple[str, float, Array]]:
        """The terms besides η δ aᵀ: a symbol in which {} stands for the array, a factor, and a [W b]."""
        layer, terms = step.before.layers[number], []
        if self.decay and isinstance(layer, Dense):
            symbols = " − ηλ{}" if step.share == 1 else f" − ηλ·{step.size}/Q·{{}}"
            terms.append((symbols, -step.rate * self.decay * step.share, decaying(layer)))
        if self.momentum:
            terms.append((tr(" + α·(last Δ{name})", name="{}"), self.momentum, step.memory["before-last"][number]))
        return terms
