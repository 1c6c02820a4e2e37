"""What several rules share: a batch, a rate, weight decay, or training only the last layer."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.numbers import ascii_marks, exact
from nnsim.core.settings import ALL, AUTO, Choice, Real, Whole, outside, setting, when
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.rules.explanation import Step
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case, Rule
from nnsim.rules.state import CONSTANT, INVERSE, SCHEDULES, SEARCH_THEN_CONVERGE, Plan

MAXLINLR = "*maxlinlr"


class Rate:
    """A positive number, or the text of a multiple of maxlinlr."""

    def read(self, value: Any) -> float | str:
        text = ascii_marks(str(value)).lower().replace(" ", "")
        factor, relative = re.subn(r"^maxlinlr(\(p\))?[*×·]|[*×·]?maxlinlr(\(p\))?$", "", text, count=1)
        try:
            size = Real(strict=True).read((factor or 1) if relative else value)
        except InputError:
            raise outside(self, value) from None
        return exact(size) + MAXLINLR if relative else size

    def describe(self) -> str:
        return tr("a number > 0, or a multiple such as 0.4*maxlinlr")


@dataclass(frozen=True)
class LastLayer(Rule):
    last_only = True

    def error(self, problem: Problem, network: Network, part: str) -> float:
        """What enters the last layer is at hand, and need not be worked out again."""
        last = network.layers[-1]
        if network.tiling or not network.corrected:
            return super().error(problem, network, part)
        Z, T = problem.for_last_layer(network.flat).part(part)
        return float(np.square((T.T - last.activation.f(last.Wb @ Z.T)).T * network.error_scale).sum())

    def remarks(self, network: Network) -> list[str]:
        words = tr("The rule {rule} trains the last layer, and leaves those before it as they start.", rule=self.name)
        return [words] * (len(network.layers) > 1)


@dataclass(frozen=True)
class Decaying(Rule):
    decay: float = setting(
        AUTO,
        Real(),
        tr("Weight decay λ"),
        tr(
            "Pulls all weights but the biases towards 0. A gradient rule adds ½λ·Σw² to what it descends; "
            "Hebb's takes λW off in each step."
        ),
        live=True,
    )


@dataclass(frozen=True)
class Batched(Rule):
    """It takes a batch of samples at a time."""

    batch: int | str = setting(
        AUTO,
        Whole(1, word=ALL),
        tr("Batch"),
        tr("How many samples make one step: 1, a mini-batch, or all. A step adds up their changes."),
        main=True,
    )
    order: str = setting(
        AUTO,
        Choice(("given", "shuffled")),
        tr("Order"),
        tr("Present the samples as given, or shuffled anew in each epoch. Real data are shuffled."),
        live=True,
        applies=lambda settings: settings["batch"] != ALL,
        follows=("batch",),
    )

    @classmethod
    def chosen(cls, case: Case) -> Self:
        rule = super().chosen(case)
        usual = "given" if case.by_the_book or rule.batch == ALL else "shuffled"
        return replace(rule, order=usual) if rule.order == AUTO else rule

    def batch_size(self, problem: Problem) -> int:
        return problem.samples if self.batch == ALL else min(int(self.batch), problem.samples)

    def plan(self, problem: Problem) -> Plan:
        batch = self.batch_size(problem)
        return Plan(problem.samples, batch, shuffle=self.order == "shuffled" and batch < problem.samples)


@dataclass(frozen=True)
class Stepwise(Batched):
    """It moves the weights by a rate."""

    rate: float | str = setting(
        AUTO,
        Rate(),
        tr("Rate η"),
        tr("The learning rate: a number, or a multiple of maxlinlr = 1/λmax(ZZᵀ) such as 0.4*maxlinlr."),
        main=True,
        live=True,
    )
    schedule: str = setting(
        "constant",
        Choice(SCHEDULES),
        tr("Schedule"),
        tr("The rate at step k = 1, 2, …: constant η, inverse η/k, or search-then-converge η/(1 + k/τ)."),
        live=True,
    )
    tau: float = setting(
        100,
        Real(strict=True),
        tr("Search time τ"),
        tr("The step by which search-then-converge has halved the rate."),
        live=True,
        applies=when("schedule", SCHEDULES[SEARCH_THEN_CONVERGE]),
    )

    @classmethod
    def chosen(cls, case: Case) -> Self:
        rule = super().chosen(case)
        return replace(rule, rate=rule.default_rate(case.problem)) if rule.rate == AUTO else rule

    def default_rate(self, problem: Problem) -> float | str:
        raise NotImplementedError

    def plan(self, problem: Problem) -> Plan:
        rate = self.rate
        size = float(rate.removesuffix(MAXLINLR)) * problem.maxlinlr if isinstance(rate, str) else rate
        return super().plan(problem)._replace(rate=size, schedule=SCHEDULES.index(self.schedule), tau=self.tau)

    def rate_formulas(self, step: Step) -> list[Formula]:
        """Where the step's rate came from, if it is not simply the one that was set."""
        k = step.number
        if self.schedule == SCHEDULES[CONSTANT]:
            return []
        if self.schedule == SCHEDULES[INVERSE]:
            return [(f"η = η₀ / k = η₀ / {k} =", step.rate)]
        return [(f"η = η₀ / (1 + k/τ) = η₀ / (1 + {k}/{exact(self.tau)}) =", step.rate)]


@part
def settle(weights: Array, change: Array, free: Array) -> None:
    """Add the change to the weights that are free, and clear it."""
    for i in range(u(len(change))):
        weights[i] += free[i] * change[i]
        change[i] = 0.0
