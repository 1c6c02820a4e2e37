"""Samples that stand in the way: far-out ones, targets out of reach, and the same input with two targets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nnsim.analysis.diagnostics.finding import MOST_MARKED, Finding, numbers_of, once, starting_over
from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES
from nnsim.core.arrays import Indices
from nnsim.core.messages import tr
from nnsim.core.numbers import shown
from nnsim.core.settings import AUTO
from nnsim.data.repeats import hash_samples
from nnsim.network.kinds import KINDS
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.record import Record

FAR_OUT = 10
"""Times the median length."""


class Conflicts(NamedTuple):
    samples: Indices
    """The training samples that share their inputs with one of another target."""
    first_group: Indices
    floor: float
    """The SSE that they force."""


def outlier(record: Record) -> Iterator[Finding]:
    experiment = record.experiment
    if experiment.rule_at(record.steps).values().get("normalize", True):  # it is on, or the rule has no such cure
        return
    rows, ratio = _far_out(problem := experiment.posed(record.steps))
    if 0 < len(rows) <= max(1, problem.samples // 20):
        samples = problem.rows[rows].tolist()
        text = tr(
            "Sample {numbers} is {ratio:,.0f} times as long as the usual one, so its updates drown the others'.",
            "Samples {numbers} are up to {ratio:,.0f} times as long as the usual one, so their updates drown the rest.",
            n=len(samples),
            numbers=numbers_of(samples),
            ratio=ratio,
        )
        fix = starting_over(tr("Normalise the rule"), normalize=True, rate=AUTO)
        yield Finding("outlier", text, (fix,), samples=tuple(samples[:MOST_MARKED]))


@once
def _far_out(problem: Problem) -> tuple[Indices, float]:
    lengths = np.sqrt(problem.squared_lengths)
    usual = np.median(lengths) or np.inf
    return np.flatnonzero(lengths > FAR_OUT * usual), float(lengths.max() / usual)


def targets_out_of_range(record: Record) -> Iterator[Finding]:
    experiment, network = record.experiment, record.network
    f, problem = network.layers[-1].activation, experiment.problem
    if not network.corrected or f.low == -np.inf or not (rows := _out_of_range(problem)).size:
        return
    samples, ends = problem.rows[rows].tolist(), np.tile([f.low, f.high], (len(network.outputs), 1))
    low, high = (network.output_scaling.outward(ends) if network.output_scaling else ends)[0]
    text = tr(
        "The output, {f}, stays between {low} and {high}, so it cannot reach the target of sample {numbers}.",
        "The output, {f}, stays between {low} and {high}, so it cannot reach the targets of samples {numbers}.",
        n=len(samples),
        f=f.name,
        low=shown(low),
        high=shown(high).replace("inf", "∞"),
        numbers=numbers_of(samples),
    )
    linear = starting_over(tr("Use a linear output"), activations=(*experiment.recipe.activations[:-1], "purelin"))
    fixes = [linear] * ("purelin" in KINDS[experiment.recipe.kind].outputs)
    fixes += [starting_over(tr("Scale the data"), scale="range")] * (experiment.recipe.scale == "none")
    yield Finding("targets-out-of-range", text, tuple(fixes), samples=tuple(samples[:MOST_MARKED]))


@once
def _out_of_range(problem: Problem) -> Indices:
    f = problem.network.layers[-1].activation
    return np.flatnonzero(((f.low - 1e-9 > problem.T) | (f.high + 1e-9 < problem.T)).any(axis=1))


def conflicts(record: Record) -> Iterator[Finding]:
    experiment, network = record.experiment, record.network
    goal, few = experiment.training.goal, experiment.data.samples <= MAX_TEXTBOOK_SAMPLES
    # Among many measurements to fit, a repeated one is no news.
    if not (network.taught and (few or goal or network.coding)):
        return
    samples, first_group, floor = conflicting(experiment.problem)
    if not samples.size or 0 < floor <= goal:
        return
    words = {"numbers": numbers_of(first_group.tolist()), "n": len(samples) - len(first_group), "sse": shown(floor)}
    text = (
        tr(
            "Samples {numbers} have the same inputs but different targets, and {n:,} more clash likewise, so no "
            "network gets the SSE under {sse}.",
            **words,
        )
        if words["n"]
        else tr(
            "Samples {numbers} have the same inputs but different targets, so no network gets the SSE under {sse}.",
            **words,
        )
    )
    warning = bool(goal) or (bool(network.coding) and wants_all_right(experiment, record.steps))
    marked = tuple(samples[:MOST_MARKED].tolist())
    yield Finding("conflicting-samples", text, warning=warning, samples=marked, floor=floor)


def wants_all_right(experiment: Experiment, step: int) -> bool:
    """Whether one wrong sample means failure: in an exercise, or to a rule that never rests while there is one."""
    restless = experiment.network.layers[-1].activation.hard
    return not experiment.plan(step).keep_best and (restless or experiment.data.samples <= MAX_TEXTBOOK_SAMPLES)


@once
def conflicting(problem: Problem) -> Conflicts:
    samples, data = problem.rows[: problem.samples], problem.data
    _, first, group, counts = np.unique(
        hash_samples(data.P)[samples], return_index=True, return_inverse=True, return_counts=True
    )
    repeated = np.flatnonzero(counts[group] > 1)
    samples, group, leaders = samples[repeated], group[repeated], samples[first[group[repeated]]]
    same = (data.P[:, samples] == data.P[:, leaders]).all(axis=0)
    clashing = same & np.isin(group, group[same & (data.T[:, samples] != data.T[:, leaders]).any(axis=0)])
    samples, group = samples[clashing], group[clashing]
    floor = sum(
        float(np.square(t - (np.bincount(group, t) / np.bincount(group))[group]).sum()) for t in data.T[:, samples]
    )
    return Conflicts(samples, samples[group == group[:1]], floor)
