"""The registry of metrics: every score that nnsim shows, with its baseline."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nnsim.core.arrays import ROUNDING, Array, Indices, Mask
from nnsim.core.messages import tr
from nnsim.data.coding import Coding
from nnsim.data.dataset import CROSS_VALIDATION

type Metrics = dict[str, Any]
"""One set's scores by key. A score that is undefined on that set is None."""
MAX_ERROR = 1e140
"""The errors of a diverged run are clipped to this, so that their squares stay finite."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """The errors of a regression. Each matrix has a row for each target."""

    T: Array
    E: Array
    last_value_errors: Array | None = None
    """For a series: each target less the one before it, NaN where that is not known."""

    @cached_property
    def absolute_errors(self) -> Array:
        return np.minimum(np.abs(self.E), MAX_ERROR)

    @cached_property
    def mse(self) -> Array:
        return np.asarray(np.square(self.absolute_errors).mean(axis=1))

    @cached_property
    def variance(self) -> Array:
        variance = self.T.var(axis=1)
        return np.where(variance > np.square(ROUNDING * self.T[:, 0]), variance, 0)  # a mean is rounded too


@dataclass(frozen=True, eq=False)
class Decisions:
    """The answers of a classifier. Each matrix has a row for each output."""

    coding: Coding
    expected: Mask
    predicted: Mask
    scores: Array
    """Higher where the output is surer of its class."""

    @cached_property
    def missed(self) -> Mask:
        return np.asarray((self.expected != self.predicted).any(axis=0))

    @cached_property
    def indexed(self) -> tuple[tuple[str, ...], Indices, Indices]:
        """The classes' labels, and the index among them of each sample's true and predicted class."""
        if self.coding.labels:
            return tuple(map(str, self.coding.labels)), *map(self.coding.index, (self.expected, self.predicted))  # type: ignore[return-value]
        both = np.hstack([self.expected, self.predicted])
        _, first_indices, indices = np.unique(self.coding.index(both), return_index=True, return_inverse=True)
        return tuple(self.coding.named(both[:, first_indices]).tolist()), *np.split(indices, 2)  # type: ignore[return-value]

    @cached_property
    def counts(self) -> tuple[Indices, Indices, Indices]:
        """For each class: its samples, the samples put in it, and those rightly put in it."""
        labels, expected, predicted = self.indexed
        support, assigned, correct = (
            np.bincount(indices, minlength=len(labels)) for indices in (expected, predicted, expected[~self.missed])
        )
        return support, assigned, correct


@dataclass(frozen=True)
class Metric[Outcome]:
    key: str
    title: str
    compute: Callable[[Outcome], Any]
    """For regression it returns a value for each target. NaN stands for undefined."""
    is_fraction: bool = False
    """Whether it is shown as a percentage."""
    higher_is_better: bool = False
    baselines: tuple[str, ...] = ()
    """The keys of the metrics to hold it against. The first that a set has is shown."""
    combine: Callable[[Array], Any] = np.mean
    """Makes one value of the targets' own."""


def _compute_r2(residuals: Residuals) -> Array:
    mse, variance = residuals.mse, residuals.variance
    return 1 - np.divide(
        np.minimum(mse, 1e250 * np.minimum(variance, 1e50)), variance, out=np.full_like(mse, np.nan), where=variance > 0
    )


def _compute_mape(residuals: Residuals) -> Array:
    sizes = np.abs(residuals.T)
    return np.where(sizes.all(axis=1), (residuals.absolute_errors / np.maximum(sizes, 1e-150)).mean(axis=1), np.nan)


def _compute_last_value_rmse(residuals: Residuals) -> Array | None:
    errors = residuals.last_value_errors
    return None if errors is None or np.isnan(errors).all() else np.sqrt(np.nanmean(np.square(errors), axis=1))


def _compute_balanced_accuracy(decisions: Decisions) -> float:
    support, _, correct = decisions.counts
    return float(np.mean(correct[support > 0] / support[support > 0]))


def _compute_auc(decisions: Decisions) -> float:
    """The chance that a positive sample outscores a negative one, ties counting half; the mean over the outputs."""
    areas = []
    for is_positive, scores in zip(decisions.expected, decisions.scores, strict=True):
        positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
        if positives.size and negatives.size:
            wins = negatives.searchsorted(positives, "left").sum() + negatives.searchsorted(positives, "right").sum()
            areas.append(wins / (2 * positives.size * negatives.size))
    return _mean_of_defined(np.array(areas))


def _root_mean_square(values: Array) -> float:
    return float(np.sqrt(np.square(values).mean()))


def _mean_of_defined(values: Array) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else np.nan


REGRESSION_METRICS: tuple[Metric[Residuals], ...] = (
    Metric(
        "rmse",
        "RMSE",
        lambda residuals: np.sqrt(residuals.mse),
        baselines=("last_value_rmse", "baseline_rmse"),
        combine=_root_mean_square,
    ),
    Metric("r2", "R²", _compute_r2, higher_is_better=True, combine=_mean_of_defined),
    Metric("mae", "MAE", lambda residuals: residuals.absolute_errors.mean(axis=1)),
    Metric("mape", "MAPE", _compute_mape, is_fraction=True),
    Metric("baseline_rmse", tr("mean"), lambda residuals: np.sqrt(residuals.variance), combine=_root_mean_square),
    Metric("last_value_rmse", tr("last value"), _compute_last_value_rmse, combine=_root_mean_square),
)
CLASSIFICATION_METRICS: tuple[Metric[Decisions], ...] = (
    Metric(
        "accuracy",
        tr("accuracy"),
        lambda decisions: np.mean(~decisions.missed),
        is_fraction=True,
        higher_is_better=True,
        baselines=("baseline_accuracy",),
    ),
    Metric(
        "baseline_accuracy",
        tr("majority class"),
        lambda decisions: decisions.counts[0].max() / len(decisions.missed),
        is_fraction=True,
    ),
    Metric(
        "balanced_accuracy",
        tr("balanced accuracy"),
        _compute_balanced_accuracy,
        is_fraction=True,
        higher_is_better=True,
    ),
    Metric("auc", "AUC", _compute_auc, higher_is_better=True),
)
METRICS: dict[str, Metric[Any]] = {metric.key: metric for metric in REGRESSION_METRICS + CLASSIFICATION_METRICS}


def score_regression(residuals: Residuals, target_names: Sequence[str]) -> Metrics:
    computed = {metric: values for metric in REGRESSION_METRICS if (values := metric.compute(residuals)) is not None}
    per_target = {
        name: {metric.key: _to_score(values[row]) for metric, values in computed.items()}
        for row, name in enumerate(target_names)
    }
    overall = {metric.key: _to_score(metric.combine(values)) for metric, values in computed.items()}
    return overall | {"per_target": per_target}


def score_classification(decisions: Decisions) -> Metrics:
    """As in scikit-learn, a precision or a recall over no samples is 0."""
    per_class = {
        label: {
            "precision": correct / max(assigned, 1),
            "recall": correct / max(support, 1),
            "f1": 2 * correct / max(assigned + support, 1),
            "support": support,
        }
        for label, (support, assigned, correct) in zip(
            decisions.indexed[0], np.transpose(decisions.counts).tolist(), strict=True
        )
    }
    overall = {metric.key: _to_score(metric.compute(decisions)) for metric in CLASSIFICATION_METRICS}
    return overall | {"per_class": per_class}


def get_ranking_key(metrics: Metrics) -> str:
    """Return the key of the metric to compare runs by. An RMSE over several targets would depend on their units."""
    if "accuracy" in metrics:
        return "accuracy"
    return "r2" if len(metrics.get("per_target", ())) > 1 and metrics["r2"] is not None else "rmse"


def get_ranking_set(runs: Sequence[Mapping[str, Metrics]]) -> str:
    """Return the held-out set that most of these runs have, or else "train". It is never the test set."""
    counts = {name: sum(name in run for run in runs) for name in ("validation", CROSS_VALIDATION)}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else "train"


def get_held_out_set(set_names: Collection[str]) -> str | None:
    """Return the set that best tells how a network does on new samples, if there is any."""
    return next((name for name in ("test", CROSS_VALIDATION, "validation") if name in set_names), None)


def get_baseline_key(metrics: Metrics, key: str) -> str | None:
    return next((baseline for baseline in METRICS[key].baselines if baseline in metrics), None)


def _to_score(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
