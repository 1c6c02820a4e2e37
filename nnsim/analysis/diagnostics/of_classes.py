"""Whether one layer can part the classes: if not, the proof; and if so, the margin and how long it can take."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnsim.analysis.diagnostics.finding import Finding, Fix, numbers_of, once, starting_over, undecided
from nnsim.analysis.diagnostics.of_inputs import presented
from nnsim.analysis.diagnostics.of_samples import conflicting, wants_all_right
from nnsim.analysis.separation import Separation, most_updates, separation, widest
from nnsim.core.arrays import Array, Mask
from nnsim.core.messages import tr
from nnsim.core.numbers import shown
from nnsim.core.settings import AUTO
from nnsim.data.coding import two_values
from nnsim.editing import edits
from nnsim.network.dense import Dense
from nnsim.network.layer import CUT, FROZEN
from nnsim.network.network import Network
from nnsim.network.polynomial import term_count
from nnsim.network.recipe import Recipe
from nnsim.rules.perceptron import Perceptron
from nnsim.rules.problem import Problem
from nnsim.rules.state import CONSTANT
from nnsim.training.experiment import Experiment
from nnsim.training.record import Record

SECONDS, MOST_EPOCHS = 3, 1_000_000
MOST_CELLS, MOST_TRIED = 20_000_000, 20_000
"""Of Z: for a verdict at all, and for trying whether polynomial inputs would help."""


class Margin(NamedTuple):
    """Of one neuron."""

    best: Array
    margin: float
    radius: float


def is_threshold(network: Network) -> bool:
    """Whether it is one layer of neurons that each say yes or no."""
    layer, coding = network.layers[0], network.coding
    alone = len(network.layers) == 1 and type(layer) is Dense and not network.tiling and network.taught
    monotone = layer.activation.name not in ("gaussian", "softmax")
    return bool(alone and coding and monotone and (layer.activation.hard or not coding.exclusive))


def separability(record: Record) -> Iterator[Finding]:
    network, problem = record.network, record.experiment.problem
    # Without a bias, only a hard limit turns at n = 0 whatever the targets.
    if not is_threshold(network) or not (network.layers[0].bias or network.layers[0].activation.hard):
        return
    verdicts = _verdicts(problem, network)
    last = verdicts[-1]
    if last.overlap is not None:
        yield _overlap(record, len(verdicts) - 1, last.overlap)
    elif last.weights is None:
        yield undecided(tr("whether the classes are separable"))
    elif network.layers[0].activation.hard and not (network.layers[0].marks == FROZEN).any():
        yield Finding("separable", _how_soon(record), _more_epochs(record), warning=False)


def margin_and_bound(record: Record) -> tuple[float, int | None] | None:
    """For separable classes: the least margin of a neuron, and the most updates that the rule can need."""
    experiment = record.experiment
    layer, plan, rule = experiment.network.layers[0], experiment.plan(), experiment.rule
    if not is_threshold(experiment.network) or _verdicts(experiment.problem, record.network)[-1].weights is None:
        return None
    normalized = isinstance(rule, Perceptron) and rule.normalize
    margins = _margins(experiment.problem, normalized)
    least = min(each.margin for each in margins)
    theorem_holds = isinstance(rule, Perceptron) and plan.batch == 1 and plan.schedule == CONSTANT
    if not theorem_holds or experiment.edits or least <= 0:
        return max(least, 0.0), None
    starts = layer.Wb / (plan.rate * (layer.activation.high - layer.activation.low))
    bound = sum(
        int(min(most_updates(start, *each) * (1 + 1e-9), 1e30)) for start, each in zip(starts, margins, strict=True)
    )
    return least, bound


def _more_epochs(record: Record) -> tuple[Fix, ...]:
    """Each epoch short of the goal makes an update, so the bound is one on the epochs too."""
    if record.stop != "epochs" or not isinstance(record.experiment.rule, Perceptron):
        return ()
    _, bound = margin_and_bound(record) or (0.0, None)
    epochs = min(bound or MOST_EPOCHS, MOST_EPOCHS)
    fix = Fix(tr("Allow {n:,} epochs", n=epochs), lambda run: edits.change(run, {"epochs": epochs}))
    return (fix,) * (epochs > record.epochs)


def _how_soon(record: Record) -> str:
    margin, bound = margin_and_bound(record) or (0.0, None)
    if not margin:
        return tr("The classes are separable.")
    scaled = record.network.input_scaling or record.experiment.rule.values().get("normalize")
    words = {"margin": tr("{margin} (after scaling)", margin=shown(margin)) if scaled else shown(margin)}
    if bound is None:
        return tr("The classes are separable, with the margin γ = {margin}.", **words)
    return tr(
        "The classes are separable, with the margin γ = {margin}, so the rule ends within {count} update.",
        "The classes are separable, with the margin γ = {margin}, so the rule ends within {count} updates.",
        n=bound,
        count=f"{bound:,}" if bound < 1e9 else f"{bound:.2g}",
        **words,
    )


def _overlap(record: Record, neuron: int, rows: np.ndarray) -> Finding:
    experiment, network, problem = record.experiment, record.network, record.experiment.problem
    yes, layer = _answers(problem)[neuron, rows], network.layers[0]
    hulls = tuple(problem.rows[rows[yes]].tolist()), tuple(problem.rows[rows[~yes]].tolist())
    words = {"first": numbers_of(hulls[0]), "second": numbers_of(hulls[1]), "all": numbers_of(sorted(sum(hulls, ())))}
    words["shape"] = _boundary_in_words(network)
    whole = layer.bias and not layer.marks.any()
    text = (
        tr("No {shape} parts the classes: the hull of samples {{{first}}} overlaps that of {{{second}}}.", **words)
        if whole
        else tr(
            "With its missing, cut or frozen weights, this neuron cannot answer sample {all} rightly.",
            "With its missing, cut or frozen weights, this neuron cannot answer all of samples {all} rightly.",
            n=len(rows),
            **words,
        )
    )
    if layer.units > 1:
        text = tr("Output {name}: {text}", name=network.outputs[neuron], text=text)
    warning = wants_all_right(experiment, record.steps)
    fixes = tuple(_fixes(experiment, warning))
    return Finding("not-separable", text, fixes, warning, samples=sum(hulls, ()), hulls=hulls if whole else ())


def _boundary_in_words(network: Network) -> str:
    if (inputs := network.layers[0].inputs) == 1:
        return tr("threshold")
    if network.terms:
        return tr("curve of this degree")
    return tr("line") if inputs == 2 else tr("plane")


def _fixes(experiment: Experiment, warning: bool) -> Iterator[Fix]:
    layer, problem = experiment.network.layers[0], experiment.problem
    if not layer.bias:
        yield starting_over(tr("Add a bias"), bias=True)
    elif layer.marks.any():
        yield starting_over(tr("Free all weights"), cut=(), frozen=())
    elif not conflicting(problem).samples.size or not warning:
        if degree := _degree_that_parts(problem):
            text = tr("Use quadratic inputs") if degree == 2 else tr("Use inputs of degree {degree}", degree=degree)
            yield starting_over(text, degree=degree, epochs=AUTO)
        # Each corner of a cube can be cut off from all the others, so an Adaline for each yes is enough.
        if layer.units == 1 and (corners := int(_answers(problem).sum())) <= 4 and two_values(experiment.data.P):
            yield starting_over(tr("Use a Madaline"), kind="madaline", hidden=corners, scale="range", epochs=AUTO)
        yield starting_over(tr("Add a hidden layer"), kind="mlp", epochs=AUTO)
    if warning and "pocket" in experiment.rule.declared():
        # In a fixed order the rule can fall into a cycle that holds no good weights.
        yield starting_over(tr("Keep the best weights (pocket)"), pocket=True, order="shuffled")


@once
def _degree_that_parts(problem: Problem) -> int | None:
    recipe, data = Recipe.of(problem.network.settings), problem.data
    for degree in range(recipe.degree + 1, recipe.degree + 3):
        if data.samples * term_count(len(data.P), degree) > MOST_TRIED:
            break
        richer = replace(recipe, degree=degree, scale="range").build(data, problem.network.coding)
        if _verdicts(Problem(richer, data), richer)[-1].weights is not None:
            return degree
    return None


def _answers(problem: Problem) -> Mask:
    """Whether each neuron should say yes to each training sample."""
    assert problem.network.coding
    return problem.network.coding.on(problem.data.T[:, problem.rows[: problem.samples]])


def _verdicts(problem: Problem, network: Network) -> list[Separation]:
    """For each neuron, up to the first that fails."""
    layer = network.layers[0]
    held = (layer.marks == FROZEN) * layer.activation.hard  # a smooth output need not turn at n = 0
    return _verdicts_with(problem, (layer.Wb * held).tobytes(), held.tobytes())


@once
def _verdicts_with(problem: Problem, values: bytes, held: bytes) -> list[Separation]:
    layer, deadline, found = problem.network.layers[0], time.monotonic() + SECONDS, []
    if problem.samples * layer.Wb.shape[1] > MOST_CELLS:
        return [Separation()]
    Wb, frozen = np.frombuffer(values).reshape(layer.Wb.shape), np.frombuffer(held, bool).reshape(layer.Wb.shape)
    for row, yes in enumerate(_answers(problem)):
        Z = problem.Z * ((layer.marks[row] != CUT) & ~frozen[row])
        if Wb[row].any():
            # What the frozen weights add is one more input, whose weight one more sample keeps positive.
            Z = np.column_stack([Z, problem.Z @ Wb[row]])
            Z, yes = np.vstack([Z, -np.eye(Z.shape[1])[-1]]), np.append(yes, False)
        verdict = separation(Z, yes, deadline)
        if verdict.overlap is not None:  # without that extra sample
            verdict = Separation(overlap=verdict.overlap[verdict.overlap < problem.samples])
        found.append(verdict)
        if verdict.weights is None:
            break
    return found


@once
def _margins(problem: Problem, normalized: bool) -> list[Margin]:
    Z = presented(problem, normalized)
    deadline, found, verdicts = time.monotonic() + SECONDS, [], _verdicts(problem, problem.network)
    for marks, yes, verdict in zip(problem.network.layers[0].marks, _answers(problem), verdicts, strict=True):
        assert verdict.weights is not None
        G, w = Z * (marks != CUT) * np.where(yes, 1, -1)[:, None], verdict.weights * (marks != CUT)
        best = widest(G, w, deadline) if w.any() else w
        found.append(Margin(best, float((G @ best).min()), float(np.linalg.norm(G, axis=1).max())))
    return found
