"""What linear algebra tells of the inputs: the least SSE, the rank and the condition number."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnsim.analysis.diagnostics.finding import Finding, Fix, once, starting_over, undecided
from nnsim.analysis.diagnostics.of_samples import conflicting, outlier
from nnsim.core.arrays import Array, Indices
from nnsim.core.messages import listed, tr
from nnsim.core.numbers import shown
from nnsim.core.settings import AUTO
from nnsim.editing import edits, sample_edits
from nnsim.network.dense import Dense
from nnsim.network.kinds import KINDS
from nnsim.network.network import Network
from nnsim.network.recipe import Recipe
from nnsim.rules.least_squares import compressed, fit_free
from nnsim.rules.problem import Problem, reciprocal
from nnsim.training.experiment import Experiment
from nnsim.training.record import Record
from nnsim.training.run import Run

MOST_WORK = 1e10
"""Samples times the square of the inputs: about a second."""
SLOW_FROM = 1000
"""The condition number from which gradient descent is said to be slow, unless it has more epochs than that."""


def constant(record: Record) -> Iterator[Finding]:
    experiment, network = record.experiment, record.network
    first, (low, high) = network.layers[0], experiment.data.input_range()
    # A picture's corners are often blank, and without a bias a constant input is the bias.
    if not network.taught or isinstance(experiment.usage.picture, tuple) or (type(first) is Dense and not first.bias):
        return
    if experiment.problem.samples > 1 and (inputs := np.flatnonzero(low == high).tolist()):
        text = tr(
            "The input {names} is the same in every training sample, so it tells the network nothing.",
            "The inputs {names} are the same in every training sample, so they tell the network nothing.",
            n=len(inputs),
            names=listed((network.inputs[each] for each in inputs), 6),
        )
        yield Finding("constant-input", text, _leaving_out(experiment, inputs), inputs=tuple(inputs))


def unreachable_goal(record: Record) -> Iterator[Finding]:
    experiment, network, goal = record.experiment, record.network, record.experiment.training.goal
    if not (goal and _is_linear(experiment)) or record.sse <= goal:
        return
    if not is_affordable(problem := experiment.posed(record.steps)):
        yield undecided(tr("whether the goal can be reached"))
        return
    floor = least_sse(problem, network)
    if floor <= goal * (1 + 1e-9):
        return
    text = tr(
        "No weights of this linear layer get the SSE under {floor}, so the goal {goal} is out of reach.",
        floor=shown(floor),
        goal=shown(goal),
    )
    reachable = float(f"{1.02 * floor:.3g}")
    fixes = [
        Fix(tr("Set the goal to {goal}", goal=shown(reachable)), lambda run: edits.change(run, {"goal": reachable}))
    ]
    if len(network.layers) == 1 and network.taught and conflicting(experiment.problem).floor <= goal:
        fixes.append(starting_over(tr("Add a hidden layer"), kind="mlp", epochs=AUTO))
    yield Finding("goal-unreachable", text, tuple(fixes), floor=floor)


def least_sse(problem: Problem, network: Network) -> float:
    """Over the free weights of a linear last layer."""
    (Z, T), Wb = _triangle(problem), network.layers[-1].Wb.copy()
    fit_free(Wb, network.layers[-1].free, Z, T, same_units=problem.layer > 0)
    return float(np.square((T - Z @ Wb.T) * network.error_scale).sum())


def dependent(record: Record) -> Iterator[Finding]:
    experiment, network = record.experiment, record.network
    if not (_is_linear(experiment) and len(network.layers) == 1 and network.taught):
        return
    if not is_affordable(problem := experiment.problem):
        yield undecided(tr("whether the inputs are independent"))
        return
    spare, rank = _spare_columns(problem)
    if rank == problem.samples:  # with so few samples, any inputs would be dependent
        return
    # Constants have a finding of their own, and the inputs that stand for the words of one column always add up to 1.
    names, varies = network.feature_names, np.ptp(problem.Z[:, spare], axis=0) > 0
    if columns := [each for each in spare[varies].tolist() if "=" not in names[each] and network.used_features[each]]:
        text = tr(
            "{names} follows from the inputs before it (Z has rank {rank} of {full}), so many weights fit alike.",
            "{names} follow from the inputs before them (Z has rank {rank} of {full}), so many weights fit alike.",
            n=len(columns),
            names=listed((names[each] for each in columns), 6),
            rank=rank,
            full=network.layers[0].Wb.shape[1],
        )
        if network.terms:
            cut = (*experiment.settings()["cut"], *(f"W1(:,{each + 1})" for each in columns))
            yield Finding("dependent-inputs", text, (starting_over(tr("Switch those terms off"), cut=cut),))
        else:
            yield Finding("dependent-inputs", text, _leaving_out(experiment, columns), inputs=tuple(columns))


def ill_conditioned(record: Record) -> Iterator[Finding]:
    experiment, network, problem = record.experiment, record.network, record.experiment.problem
    by_small_steps = "rate" in experiment.rule.declared() and network.corrected and type(network.layers[0]) is Dense
    if not by_small_steps or network.tiling or record.stop == "goal" or not is_affordable(problem):
        return
    rule = experiment.rule_at(record.steps)
    if any(outlier(record)) or rule.values().get("normalize") or _condition(problem) <= _bearable(experiment):
        return
    if experiment.recipe.scale == "none" and _scaled_condition(problem) < _condition(problem) / 10:
        fix, inputs = starting_over(tr("Scale the data"), scale="standard", rate=AUTO), _ill_scaled(experiment)
    elif _is_linear(experiment):
        fix, inputs = starting_over(tr("Solve by least squares"), rule="least-squares"), ()
    else:
        return
    text = tr(
        "ZZᵀ has the condition number {condition:.2g}, so the weights settle that many times more slowly in one "
        "direction than in another.",
        condition=_condition(problem),
    )
    yield Finding("ill-conditioned", text, (fix,), inputs=inputs)


def _bearable(experiment: Experiment) -> float:
    return max(SLOW_FROM, experiment.training.epochs, experiment.rule.stalls_past)


def _is_linear(experiment: Experiment) -> bool:
    """Whether the outputs are linear in all that is trained."""
    network = experiment.network
    one_layer = len(network.layers) == 1 or (experiment.rule.last_only and not experiment.rule.afresh)
    return one_layer and network.corrected and not network.tiling and network.layers[-1].activation.name == "purelin"


def presented(problem: Problem, normalized: bool) -> Array:
    """Z, as a rule meets it."""
    return problem.Z * reciprocal(np.sqrt(problem.squared_lengths))[:, None] if normalized else problem.Z


def is_affordable(problem: Problem) -> bool:
    width = problem.network.layers[problem.layer].Wb.shape[1] + len(problem.network.outputs)
    return max(problem.samples, 4 * width) * width**2 <= MOST_WORK


@once
def _triangle(problem: Problem) -> tuple[Array, Array]:
    return compressed(problem.Z, problem.T)


@once
def _spare_columns(problem: Problem) -> tuple[Indices, int]:
    """The inputs that follow from the bias and those before them, and the rank of Z."""
    Z, layer = _triangle(problem)[0], problem.network.layers[0]
    basis, spare = np.empty((0, len(Z))), []
    for column in np.roll(np.arange(Z.shape[1]), layer.bias):
        rest = Z[:, column] / (np.linalg.norm(Z[:, column]) or 1)
        for _ in range(2):  # once is not exact enough
            rest = rest - basis @ rest @ basis
        if np.linalg.norm(rest) > 1e-13 * np.sqrt(problem.samples):
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
        else:
            spare.append(column)
    return np.array(spare, np.intp), len(basis)


@once
def _condition(problem: Problem) -> float:
    """Of ZZᵀ, among the directions that matter at all."""
    sizes, rank = np.linalg.svd(_triangle(problem)[0], compute_uv=False), _spare_columns(problem)[1]
    return float(min(sizes[0] / sizes[rank - 1], 1e100) ** 2) if rank else 1.0


@once
def _scaled_condition(problem: Problem) -> float:
    recipe = replace(Recipe.of(problem.network.settings), scale="standard")
    return _condition(Problem(recipe.build(problem.data, problem.network.coding), problem.data))


def _ill_scaled(experiment: Experiment) -> tuple[int, ...]:
    low, high = experiment.data.input_range()
    return tuple(np.flatnonzero((np.maximum(-low, high) > 10) | ((low < high) & (high - low < 0.1))).tolist())


def _leaving_out(experiment: Experiment, inputs: list[int]) -> tuple[Fix, ...]:
    data = experiment.data
    names = [data.inputs[each] for each in inputs]

    def edit(run: Run) -> Experiment:
        return sample_edits.remove_inputs(Run(edits.reset(run)), names)

    possible = not data.series and len(names) < len(data.inputs) and KINDS[experiment.recipe.kind].needs_targets
    return (Fix(tr("Leave out {names}", names=listed(names, 3)), edit),) * possible
