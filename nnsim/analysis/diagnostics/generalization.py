"""Scores that say less than they seem to: no skill, interpolation, and rows that follow each other in time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnsim.analysis.diagnostics.finding import Finding, once, starting_over
from nnsim.analysis.forecast import SURE, is_forecaster
from nnsim.core.arrays import Array
from nnsim.core.messages import listed, quoted, sentences, tr
from nnsim.core.numbers import shown
from nnsim.core.settings import AUTO
from nnsim.data.dataset import get_set_title
from nnsim.data.split import INPUTS, RANDOM, TIME, USUAL_SHARES, get_groups, split_samples
from nnsim.network.kinds import KINDS
from nnsim.rules.problem import Problem
from nnsim.training.cross_validation import (
    collect_metrics,
    is_cross_validated,
    make_cache_key,
    needs_cross_validation,
    score_representative_folds,
)
from nnsim.training.experiment import Experiment
from nnsim.training.metrics import Metrics, get_held_out_set
from nnsim.training.record import Record
from nnsim.training.run import is_trained, train_network

MIN_UNSURE_R2, MIN_UNSURE_GAIN = 0.05, 0.25
"""With this R², or this fraction of the baseline's wrong answers put right, there may be skill that is not yet sure."""
INTERPOLATING_R2 = 0.999
MIN_AUTOCORRELATION, MIN_SERIAL_SAMPLES = 0.6, 30
MIN_SERIAL_LOSS = 0.1
"""By how much the R² or the accuracy has to fall in time order for a random split to have flattered."""


def check_held_out_scores(record: Record) -> Iterator[Finding]:
    experiment, network = record.experiment, record.network
    if not network.taught or not is_trained(record.stop, record.steps):
        return
    metrics = collect_metrics(experiment, network, train_network)
    set_name = get_held_out_set(metrics)
    yield from _check_interpolation(record, metrics, set_name)
    if not set_name and needs_cross_validation(experiment):
        yield _describe_missing_cross_validation(experiment)
    if set_name and not is_forecaster(network, experiment.data):
        yield from _check_skill(experiment, metrics[set_name], set_name)
        yield from _check_serial_correlation(experiment, metrics[set_name])


def _describe_missing_cross_validation(experiment: Experiment) -> Finding:
    cause = (
        tr("There is no cross-validated score: folds that start from new weights cannot reproduce this run.")
        if is_cross_validated(experiment)
        else tr("There is no cross-validated score: the frozen weights may have been trained on these samples.")
    )
    text = sentences(cause, tr("The training score says nothing about new samples."))
    return Finding("not-cross-validated", text, warning=False)


def _check_interpolation(record: Record, metrics: dict[str, Metrics], set_name: str | None) -> Iterator[Finding]:
    experiment, r2 = record.experiment, metrics["train"].get("r2")
    weight_count, value_count = int(record.network.trimmed().free.sum()), experiment.problem.T.size
    if not experiment.has_measured_data or r2 is None or r2 < INTERPOLATING_R2 or weight_count < value_count:
        return
    if set_name and (metrics[set_name]["r2"] or 0) > 0.95:  # the data are that clean
        return
    text = tr(
        "The network has {weights:,} weights for {values:,} training values, so it can fit any targets. "
        "Its training R² says nothing about new samples.",
        weights=weight_count,
        values=value_count,
    )
    yield Finding("interpolating", text)


def _check_skill(experiment: Experiment, metrics: Metrics, set_name: str) -> Iterator[Finding]:
    data, set_title = experiment.data, get_set_title(set_name)
    groups = get_groups(data, experiment.usage.split_by)
    independent_fraction = 1 if groups is None else len(np.unique(groups)) / data.samples
    if "accuracy" in metrics:
        if (gain := _measure_class_gain(metrics, independent_fraction)) is None:
            return
        format_args = {"set": set_title, "accuracy": metrics["accuracy"], "baseline": metrics["baseline_accuracy"]}
        scores = tr(
            "the {set} accuracy is {accuracy:.1%}, and the majority class alone gets {baseline:.1%}", **format_args
        )
        is_unsure = gain >= MIN_UNSURE_GAIN
    else:
        count = independent_fraction * data.T[0, data.parts.get(set_name, slice(None))].size
        # By chance alone, R² is at most the squared correlation, which is about 1/count.
        weak = {
            name: own["r2"]
            for name, own in metrics["per_target"].items()
            if own["r2"] is not None and own["r2"] <= min(SURE**2 / count, 0.9)
        }
        if not weak:
            return
        values = listed(tr("{r2} for {name}", r2=shown(r2, 2), name=quoted(name)) for name, r2 in weak.items())
        scores = tr("the {set} R² is {values}, and the mean alone gets 0", set=set_title, values=values)
        is_unsure = min(weak.values()) >= MIN_UNSURE_R2
    if is_unsure:
        yield Finding("skill-unsure", tr("On so few samples this may be luck: {scores}.", scores=scores), warning=False)
        return
    is_linear = len(experiment.network.layers) == 1 and KINDS[experiment.recipe.kind].layered
    fixes = (starting_over(tr("Add a hidden layer"), kind="mlp", epochs=AUTO),) if is_linear else ()
    yield Finding("no-skill", tr("The network shows no skill: {scores}.", scores=scores), fixes)


def _measure_class_gain(metrics: Metrics, independent_fraction: float) -> float | None:
    """Return the fraction of the baseline's errors that are removed, or None if that is surely more than 0."""
    supports = independent_fraction * np.array(
        [own["support"] for own in metrics["per_class"].values() if own["support"]]
    )
    accuracy, baseline, chance = metrics["accuracy"], metrics["baseline_accuracy"], 1 / len(supports)
    if len(supports) == 1:  # a set of one class can tell only of errors
        return None if accuracy == 1 else 0.0
    if accuracy - baseline > SURE * np.sqrt(baseline * (1 - baseline) / supports.sum()):
        return None
    # A network that finds a rare class has skill, though it may be right less often than the majority class.
    balanced_gain = metrics["balanced_accuracy"] - chance
    if balanced_gain > SURE * chance * np.sqrt((chance * (1 - chance) / supports).sum()):
        return None
    return float((accuracy - baseline) / (1 - baseline))


def _check_serial_correlation(experiment: Experiment, metrics: Metrics) -> Iterator[Finding]:
    data, usage = experiment.data, experiment.usage
    if usage.split_by not in (RANDOM, INPUTS) or data.extractor or experiment.control:
        return
    key = "accuracy" if "accuracy" in metrics else "r2"
    if metrics[key] is None or not _is_serially_correlated(experiment.problem):
        return
    cache, cache_key = experiment.problem.memo, make_cache_key(TIME, experiment)
    if cache_key not in cache:
        shares = usage.split if isinstance(usage.split, tuple) and usage.split[2] else USUAL_SHARES
        roles = split_samples(replace(data, roles=None), shares, TIME, None, 0).roles
        assert roles is not None
        ordered = replace(experiment, usage=replace(usage, split_by=TIME))
        result = score_representative_folds(ordered, [(roles < 2, roles == 2)], train_network)
        cache[cache_key] = result.metrics[key] if result else None
    if (score := cache[cache_key]) is None or score > metrics[key] - MIN_SERIAL_LOSS:
        return
    text = tr(
        "Neighboring rows are alike, as in a log, so a random split tests on near copies of training samples. "
        "Split in time order, {metric} is {ordered} instead of {random}.",
        metric=tr("accuracy") if key == "accuracy" else "R²",
        ordered=f"{score:.1%}" if key == "accuracy" else shown(score, 2),
        random=f"{metrics[key]:.1%}" if key == "accuracy" else shown(metrics[key], 2),
    )
    fix = starting_over(tr("Split in time order"), split_by=TIME)
    yield Finding("serial-correlation", text, (fix,))


@once
def _is_serially_correlated(problem: Problem) -> bool:
    """Whether a target and an input each resemble their previous row, in rows that are not merely sorted."""
    data = problem.data
    if data.samples < MIN_SERIAL_SAMPLES or _compute_autocorrelations(data.T).max() < MIN_AUTOCORRELATION:
        return False
    # An input that advances evenly is the log's clock, whatever its name.
    measured = np.array([row for row in data.P if not _is_clock(row)])
    if not len(measured) or _is_sorted(measured, data.T):
        return False
    return bool(_compute_autocorrelations(measured).max() >= MIN_AUTOCORRELATION)


def _is_clock(values: Array) -> bool:
    steps = np.diff(values)
    return bool(np.ptp(steps) < 0.1 * abs(steps.mean()))


def _is_sorted(P: Array, T: Array) -> bool:
    """By a column, or by class: each class is then one block of rows."""
    steps = (np.diff(row) for row in (*P, *T))
    if any(step.any() and ((step >= 0).all() or (step <= 0).all()) for step in steps):
        return True
    block_count = np.count_nonzero(np.diff(T).any(axis=0)) + 1
    return bool(block_count <= T.shape[1] / 2 and block_count == np.unique(T, axis=1).shape[1])


def _compute_autocorrelations(matrix: Array) -> Array:
    """At a lag of one row, for each row of the matrix; 0 for a constant."""
    return np.array([1 - np.square(np.diff(row)).mean() / (2 * row.var()) if np.ptp(row) else 0 for row in matrix])
