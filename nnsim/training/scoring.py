"""Score a network on the sets of a data set."""

from dataclasses import dataclass, field

import numpy as np

from nnsim.control import assisted
from nnsim.control.settings import Control
from nnsim.core.arrays import Array, Indices, Mask
from nnsim.data.dataset import Dataset
from nnsim.data.series import last_changes
from nnsim.network.network import Network, Signals
from nnsim.training.metrics import Decisions, Metrics, Residuals, score_classification, score_regression

MAX_CONFUSION_CLASSES, MAX_PLOTTED_SAMPLES = 40, 2000


@dataclass(frozen=True, eq=False)
class Result:
    metrics: Metrics
    T: Array
    A: Array
    """Of some of the samples."""
    classes: tuple[str, ...] = ()
    confusion: np.ndarray = field(default_factory=lambda: np.empty((0, 0), int))
    """Counts, with a row for each true class and a column for each answer. Empty for a fit, or too many classes."""
    missed: Mask = field(default_factory=lambda: np.empty(0, bool))
    """Whether each sample was put in a wrong class. Empty for a fit."""


def find_misclassified(network: Network, signals: Signals, T: Array) -> Mask:
    """Return which samples a classifier puts in another class than their own."""
    assert network.coding
    return np.asarray((network.decision(signals) != network.coding.on(T)).any(axis=0))


def score_sets(network: Network, data: Dataset) -> dict[str, Result]:
    """Return the result on each set that has samples."""
    if isinstance(data.loop, Control):  # what counts is how the plant follows the set-point
        response = assisted.steady(data.loop, network.predict(data.P)[0])
        r, y = response.r[None], response.y[None]
        return {"train": Result(score_regression(Residuals(r, r - y), ["y"]), r, y)}
    if not network.taught:
        return {name: _score_reconstruction(network, data.part(name)[0]) for name in data.parts}
    x, [n], [a] = network.last_signals(data.P)  # of all at once, since a part of P would be a copy
    return {
        name: score_outputs(network, Signals(x, [n[:, indices]], [a[:, indices]]), data, indices)
        for name, indices in data.parts.items()
    }


def score_outputs(network: Network, signals: Signals, data: Dataset, indices: slice | Indices) -> Result:
    """Return the result of the last layer's `signals`, which are those of the samples at `indices`."""
    T, coding = data.T[:, indices], network.coding
    plotted = _thin(T), _thin(network.answer(signals))
    if not coding:
        last_value_errors = last_changes(data)[:, indices] if data.series else None
        residuals = Residuals(T, network.errors(signals, T), last_value_errors)
        return Result(score_regression(residuals, network.outputs), *plotted)
    # A hard limit has no degrees of sureness, but its net input has.
    scores = signals.n[-1] if network.layers[-1].activation.hard else signals.a[-1]
    decisions = Decisions(coding, coding.on(T), network.decision(signals), scores)
    metrics, classes = score_classification(decisions), coding.classes(len(T), MAX_CONFUSION_CLASSES)
    if not (count := classes.shape[1]):
        return Result(metrics, *plotted, missed=decisions.missed)
    pairs = count * coding.index(decisions.expected) + coding.index(decisions.predicted)
    confusion = np.bincount(pairs, minlength=count**2).reshape(count, count)
    return Result(metrics, *plotted, tuple(map(str, coding.named(classes))), confusion, decisions.missed)


def _score_reconstruction(network: Network, P: Array) -> Result:
    """Without T, the inputs are held against what the network makes of them."""
    if network.layers[-1].activation.hard:
        A = network.answer(signals := network.last_signals(P))
        agrees = signals.a[-1] * network.features(P) > 0
        # A unit whose n is 0 keeps any state, which is not to have stored one.
        decided = (signals.n[-1] != 0) | network.corrected
        metrics = {"accuracy": float(np.mean((agrees & decided).all(axis=0)))}
    else:
        A = network.rebuilt(P)
        E, X = np.clip(A - P, -1e140, 1e140), network.scaled_inputs(P)
        lost = np.square(E / (network.input_scaling.scale[:, None] if network.input_scaling else 1)).mean(axis=1).sum()
        whole = X.var(axis=1).sum()
        unexplained = lost / whole if whole > lost * 1e-300 else float(lost > 1e-24)
        metrics = {"rmse": float(np.sqrt(np.square(E).mean())), "r2": float(1 - unexplained)}
    return Result(metrics, _thin(P), _thin(A))


def _thin(X: Array) -> Array:
    return X[:, :: X.shape[1] // MAX_PLOTTED_SAMPLES + 1].copy()
