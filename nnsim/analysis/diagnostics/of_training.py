"""What shows in the run: a rate that is too high, units that have stopped learning, and overfitting."""

from collections.abc import Iterator

import numpy as np

from nnsim.analysis.diagnostics.finding import MOST_MARKED, Finding, Fix, numbers_of, once, starting_over
from nnsim.analysis.diagnostics.of_inputs import is_affordable, least_sse, presented
from nnsim.analysis.diagnostics.of_samples import targets_out_of_range
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.core.numbers import shown
from nnsim.core.settings import AUTO
from nnsim.editing import edits
from nnsim.network.dense import Dense
from nnsim.network.network import Network
from nnsim.rules.gradient import Gradient
from nnsim.rules.problem import Problem
from nnsim.rules.state import CONSTANT
from nnsim.training.record import Record
from nnsim.training.scoring import find_misclassified

GROWTH = 100
"""Where no limit is exact, a run is seen to be unstable when its SSE is this many times its first."""
FLAT = 0.01
"""An activation is flat where its slope is under this share of its steepest."""
TURNED = 1.25
"""The validation error has turned when it stays this many times its least."""
MIN_VALIDATION_LOSS = 0.01
"""The validation MSE has to grow by this fraction of the targets' variance to matter."""
SPELLED_OUT = 6


def unstable_rate(record: Record) -> Iterator[Finding]:
    experiment, errors = record.experiment, _curve(record)[1][:, 0]
    rule, plan = experiment.rule_at(record.steps), experiment.plan(record.steps)
    problem = experiment.posed(record.steps)
    limit, is_sharp = rule.stable_rate(problem) or (0.0, False)
    if "rate" not in rule.declared() or plan.rate < limit * (1 - 1e-12):
        return
    grown = record.stop == "diverged" or errors[-1] > GROWTH * errors[0] > 0 or _has_exploded(record)
    words, direction = {"rate": shown(plan.rate), "limit": shown(limit)}, None
    if is_sharp and plan.schedule == CONSTANT:
        words["factor"], last = shown(float(f"{1 - 2 * plan.rate / limit:.4g}")), experiment.network.layers[-1]
        words["direction"] = tr("the steepest direction")
        if last.Wb.shape[1] <= SPELLED_OUT and not experiment.network.tiling:
            steepest = _steepest(problem, rule.values()["normalize"])
            words["direction"] = f"{last.names('')} = [{' '.join(shown(each, 2) for each in steepest.round(2))}]"
            direction = np.zeros(experiment.network.flat.size)
            experiment.network.views(direction)[-1][:] = steepest
        text = tr(
            "The rate {rate} is not below the stable limit {limit}, so along {direction} each step multiplies the "
            "weights' error by {factor}.",
            **words,
        )
    elif limit and (grown or _is_stuck(record, problem, errors)):
        text = tr("The steps overshoot, because η = {rate} is too high; rates below {limit} are safe.", **words)
    elif grown and not experiment.network.layers[-1].activation.hard:
        text = tr("The steps overshoot and the weights grow, because η = {rate} is too high.", **words)
    else:
        return
    stable = float(f"{plan.rate / 10:.2g}") if "rate" in experiment.chosen else AUTO
    yield Finding("rate-unstable", text, (starting_over(tr("Use a stable rate"), rate=stable),), direction=direction)


def _has_exploded(record: Record) -> bool:
    """Behind a bounded output, that does not show in the error."""
    sizes = [np.abs(each).max(initial=1) for each in (record.experiment.network.flat, record.experiment.problem.T)]
    return isinstance(record.experiment.rule, Gradient) and bool(np.abs(record.network.flat).max() > 1e6 * max(sizes))


def _is_stuck(record: Record, problem: Problem, errors: Array) -> bool:
    """Whether a linear layer circles far above the least that it could reach."""
    if len(errors) < 20 or errors[-1] < 0.99 * errors[-10] or record.network.tiling or not is_affordable(problem):
        return False
    return bool(errors[-1] > 5 * least_sse(problem, record.network) + 1e-6 * errors[0])


@once
def _steepest(problem: Problem, normalized: bool) -> Array:
    """The first eigenvector of ZZᵀ, with its largest entry positive."""
    Z = presented(problem, normalized)
    vector: Array = np.linalg.eigh(Z.T @ Z)[1][:, -1]
    return vector if vector[np.abs(vector).argmax()] > 0 else -vector


def saturated(record: Record) -> Iterator[Finding]:
    experiment, network = record.experiment, record.network
    if (
        not isinstance(experiment.rule, Gradient)
        or record.stop in ("goal", "diverged")
        or any(targets_out_of_range(record))
        or _has_exploded(record)
    ):
        return
    problem, data = experiment.problem, experiment.data
    some = problem.rows[: problem.samples][:: problem.samples // 200 + 1]
    P, T = data.P[:, some], network.targets(data.P[:, some], data.T[:, some])
    if not (found := _flat_units(network, P, T)):
        return
    layer, units = found
    text = tr(
        "Neuron {numbers} of layer {layer} is on a flat part of {f} for the samples that are still wrong, so it "
        "hardly learns.",
        "Neurons {numbers} of layer {layer} are on a flat part of {f} for the samples that are still wrong, so they "
        "hardly learn.",
        n=len(units),
        numbers=numbers_of(units),
        layer=layer + 1,
        f=network.layers[layer].activation.name,
    )
    fix = Fix(tr("Take new weights"), edits.new_weights)
    if layer == 0 and not network.input_scaling and np.abs(P).max() > 10:  # new ones would be no better
        fix = starting_over(tr("Scale the data"), scale="standard")
    yield Finding("saturated", text, (fix,), units=tuple((layer, unit) for unit in units[:MOST_MARKED]))


def _flat_units(network: Network, P: Array, T: Array) -> tuple[int, list[int]] | None:
    """A layer of which at least half is flat for nearly all wrong samples, if those are many."""
    signals, goals = network.signals(P), network.scaled_targets(T)
    far = (np.abs(goals - signals.a[-1]) > goals.std(axis=1, keepdims=True) / 2).any(axis=0)
    missed = find_misclassified(network, signals, T) if network.coding else far
    if missed.mean() < 0.2:
        return None
    for number, layer in enumerate(network.layers):
        f, n = layer.activation, signals.n[number][:, missed]
        if isinstance(layer, Dense) and not f.hard and f.name != "softmax":
            flat = np.abs(f.f(n + 1e-4) - f.f(n)) < FLAT * np.abs(np.diff(f.f(np.arange(-2, 2, 1e-4)))).max()
            units = np.flatnonzero((flat.mean(axis=1) >= 0.9) & layer.free.any(axis=1))
            if len(units) >= layer.units / 2:
                return number, units.tolist()
    return None


def idle_layers(record: Record) -> Iterator[Finding]:
    """Hidden layers that add nothing to the one after them."""
    experiment, hidden = record.experiment, record.network.layers[:-1]
    if not (hidden and isinstance(experiment.rule, Gradient) and record.network.taught) or record.stop == "goal":
        return
    if all(type(layer) is Dense and layer.activation.name == "purelin" for layer in hidden):
        text = tr("Linear hidden layers only make one linear layer together, so they add nothing.")
        bent = (*["tansig"] * len(hidden), experiment.recipe.activations[-1])
        yield Finding("linear-layers", text, (starting_over(tr("Use tansig in them"), activations=bent),))
    elif (
        hidden[0].units > 1
        and not np.ptp(hidden[0].Wb, axis=0).any()
        and not np.ptp(record.network.layers[1].W, axis=1).any()
    ):
        text = tr("The neurons of layer 1 are all alike, so they get the same changes and stay alike.")
        units = tuple((0, unit) for unit in range(min(hidden[0].units, MOST_MARKED)))
        yield Finding("identical-units", text, (Fix(tr("Take new weights"), edits.new_weights),), units=units)


def overfitting(record: Record) -> Iterator[Finding]:
    experiment, (epochs, errors) = record.experiment, _curve(record)
    plan, layers = experiment.plan(record.steps), experiment.network.layers
    if not plan.validation or plan.keep_best or layers[-1].activation.hard or record.stop == "diverged":
        return
    training, validation = errors[:, 0], errors[:, 1]
    best = int(validation.argmin())
    lately = validation[best:][-max(5, len(validation) // 10) :]
    # Two errors that have both all but vanished differ by chance.
    least = max(validation[best], 1e-6 * validation[0])
    if best and len(lately) >= 5 and lately.min() > TURNED * least and training[-1] < training[best]:
        if record.network.corrected:
            variance = record.network.targets(*experiment.data.part("train")).var(axis=1).sum()
            if validation[-1] - least < MIN_VALIDATION_LOSS * plan.validation * variance:
                return
        epoch = int(epochs[best])
        text = tr(
            "Since epoch {epoch:,} the training error has fallen, but the validation error has grown "
            "{factor:.2g}-fold: the network is learning the noise.",
            epoch=epoch,
            factor=validation[-1] / least,
        )
        fix = Fix(tr("Go back to epoch {epoch:,}", epoch=epoch), lambda run: edits.change(run, {"epochs": epoch}))
        yield Finding("overfitting", text, (fix,), epoch=epoch)


def _curve(record: Record) -> tuple[np.ndarray, Array]:
    """Up to the present."""
    epochs, errors = record.curve
    length = np.searchsorted(epochs, record.epochs, side="right")
    return epochs[:length], errors[:length]
