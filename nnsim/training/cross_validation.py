"""Cross-validation: train an experiment's settings anew on each fold, and score the out-of-fold predictions."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nnsim.core.arrays import Mask
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.data.dataset import CROSS_VALIDATION
from nnsim.data.folds import make_folds
from nnsim.data.media import with_components
from nnsim.data.split import split_samples
from nnsim.network.network import Network, Signals
from nnsim.network.starts import keeping_frozen
from nnsim.network.wiring import wired, wiring_of
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.initial_weights import draw_initial_weights, redrawn
from nnsim.training.metrics import Metrics
from nnsim.training.scoring import Result, score_outputs, score_sets

MIN_CROSS_VALIDATED_SAMPLES = 12
DEFAULT_FOLD_COUNT = 5
AUTOMATIC_FOLD_COUNTS = DEFAULT_FOLD_COUNT, 10, 20
"""The first is used that leaves enough training samples for the settings."""
MAX_FIVE_FOLD_SAMPLES = 20_000
"""On more samples, two folds give a score as good for a fraction of the time."""
MAX_TRAINING_ERROR_GAP = 0.25
"""By this fraction of T's variance, the training MSE of the folds may differ from that of the run they stand for."""
type Fold = tuple[Mask, Mask]
"""A training mask and a test mask."""
type Trainer = Callable[[Experiment], Network]


def needs_cross_validation(experiment: Experiment) -> bool:
    """Return whether it learns the targets of measured data that have no test set."""
    data = experiment.data
    is_measured = data.metadata.is_measured and data.samples >= MIN_CROSS_VALIDATED_SAMPLES
    return is_measured and experiment.network.taught and "test" not in data.parts


def is_cross_validated(experiment: Experiment) -> bool:
    """Return whether a finished run is cross-validated automatically.

    Frozen weights rule it out, since they may have been trained on the samples that the folds test.
    """
    return needs_cross_validation(experiment) and not wiring_of(experiment.network)["frozen"]


def collect_metrics(experiment: Experiment, network: Network, train: Trainer | None = None) -> dict[str, Metrics]:
    """Return the metrics of a finished run's `network` by set, with those of `get_cross_validation`."""
    results = score_sets(network, experiment.data) | get_cross_validation(experiment, train)
    return {name: result.metrics for name, result in results.items()}


def get_cross_validation(experiment: Experiment, train: Trainer | None = None) -> dict[str, Result]:
    """Return the automatic cross-validation under its key, or nothing if there is none.

    It is computed once for each `make_cache_key`. Without `train`, it is returned only if that has been done.
    """
    if not is_cross_validated(experiment):
        return {}
    cache, key = experiment.problem.memo, make_cache_key(CROSS_VALIDATION, experiment)
    if key not in cache and train:
        cache[key] = _score_default_folds(experiment, train)
    return {CROSS_VALIDATION: result} if (result := cache.get(key)) else {}


def make_cache_key(name: str, experiment: Experiment) -> Hashable:
    """Return the key in `problem.memo` for a result of training: the settings, the initial weights and the edits."""
    edits = tuple(
        (edit.step, repr(edit.rule.values()), None if edit.weights is None else edit.weights.tobytes())
        for edit in experiment.edits
    )
    return name, repr(experiment.settings()), experiment.network.flat.tobytes(), edits


def score_representative_folds(experiment: Experiment, folds: Sequence[Fold], train: Trainer) -> Result | None:
    """As `score_folds`, but return None if the run owes its fit, good or bad, to weights that the folds do not get."""
    has_typed_weights = any(edit.weights is not None for edit in experiment.edits)
    if not has_typed_weights and np.array_equal(experiment.network.flat, redrawn(experiment).flat):
        return score_folds(experiment, folds, train)
    errors = []

    def train_and_measure(own: Experiment) -> Network:
        network, (P, T) = train(own), own.data.part("train")
        errors.append(network.sse(P, T) / T.shape[1])
        return network

    result = score_folds(experiment, folds, train_and_measure)
    with np.errstate(all="ignore"):
        train_and_measure(experiment)
        gap = abs(np.median(errors[:-1]) - errors[-1])
    return result if gap <= MAX_TRAINING_ERROR_GAP * experiment.data.T.var(axis=1).sum() else None


def cross_validate(experiment: Experiment, fold_count: int, train: Trainer) -> Metrics:
    if not experiment.network.taught or experiment.data.loop:
        raise InputError(tr("Cross-validation needs a network that learns from targets."))
    return score_folds(experiment, _make_folds(experiment, fold_count), train).metrics


def score_folds(experiment: Experiment, folds: Sequence[Fold], train: Trainer) -> Result:
    """Return the result of all folds' predictions together."""
    data, net_inputs, outputs = experiment.data, np.empty(experiment.data.T.shape), np.empty(experiment.data.T.shape)
    for is_trained, is_tested in folds:
        fold = _build_fold_experiment(experiment, is_trained)
        with np.errstate(all="ignore"):
            network = train(fold)
            signals = network.last_signals(fold.data.P[:, is_tested])
            net_inputs[:, is_tested], outputs[:, is_tested] = signals.n[-1], network.answer(signals)
    tested = np.flatnonzero(np.any([is_tested for _, is_tested in folds], axis=0))
    # Each fold has its own scaling, so the outputs are pooled in T's units.
    signals = Signals(data.P[:0], [net_inputs[:, tested]], [outputs[:, tested]])
    return score_outputs(replace(experiment.network, output_scaling=None), signals, data, tested)


def _score_default_folds(experiment: Experiment, train: Trainer) -> Result | None:
    for fold_count in AUTOMATIC_FOLD_COUNTS if experiment.data.samples <= MAX_FIVE_FOLD_SAMPLES else (2,):
        if len(folds := _make_folds(experiment, fold_count, may_reduce=True)) < 2:
            break
        with suppress(InputError):  # a setting such as `neighbors` needs more samples than a fold has
            return score_representative_folds(experiment, folds, train)
    return None


def _make_folds(experiment: Experiment, fold_count: int, may_reduce: bool = False) -> list[Fold]:
    usage = experiment.usage
    return make_folds(experiment.data, fold_count, usage.split_by, experiment.coding, usage.data_seed, may_reduce)


def _build_fold_experiment(experiment: Experiment, is_trained: Mask) -> Experiment:
    """The scaling and the initial weights come from the fold alone, since given ones may have seen all samples."""
    data, usage, network = experiment.data, experiment.usage, experiment.network
    roles = np.where(is_trained, 0, 2).astype(np.int8)
    if experiment.plan().patience and isinstance(usage.split, tuple):
        own = replace(data, roles=None).taken(np.flatnonzero(is_trained))
        inner = split_samples(own, (*usage.split[:2], 0), usage.split_by, experiment.coding, usage.data_seed).roles
        roles[is_trained] = 0 if inner is None else inner
    data = with_components(replace(data, roles=roles))
    wiring = wiring_of(network)
    problem = Problem(wired(experiment.recipe.build(data, network.coding), **wiring), data)
    start = draw_initial_weights(problem, experiment.training)
    if wiring["frozen"] and start.flat.shape == network.flat.shape:
        typed = [edit.weights for edit in experiment.edits if edit.weights is not None]
        start = keeping_frozen(start.with_flat(typed[-1] if typed else network.flat), start)
    rule = experiment.edits[-1].rule if experiment.edits else experiment.rule
    return replace(experiment, problem=problem, network=start, rule=rule, edits=(), kept=())
