"""What an experiment takes over from the one that it is an edit of."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnsim.network.carrying import carried
from nnsim.network.kinds import KINDS
from nnsim.network.network import Network
from nnsim.network.recipe import Recipe
from nnsim.network.scaling import same_scaling
from nnsim.network.starts import keeping_frozen
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run


def inheriting(new: Experiment, old: Experiment, **changes: Any) -> Experiment:
    """`new`, with all of `old` that is neither samples, network nor training."""
    passed_on = {name: getattr(old, name) for name in ("title", "lesson", "lineage", "kept", "control")}
    return replace(new, **passed_on | changes)


def restarted(run: Run, network: Network | None = None) -> Experiment:
    """A new run with the settings as they now stand, from the given weights or else the current ones."""
    old = run.experiment
    network = network or (old.network if run.stop == "diverged" or old.rule.afresh else run.network)
    origin = old.origin if network is old.network else 0.0
    return replace(old, network=network, rule=old.rule_at(run.steps), edits=(), origin=origin)


def rewired(experiment: Experiment, network: Network) -> Experiment:
    """The experiment with a network of the same shape, which may be cut or frozen otherwise."""
    problem = experiment.problem
    # A problem has worked out much from its samples, all of which holds while the marks stay.
    if not all(
        np.array_equal(new.marks, old.marks) for new, old in zip(network.layers, problem.network.layers, strict=True)
    ):
        problem = Problem(network, experiment.data)
    experiment = replace(experiment, network=network, problem=problem)
    experiment.plan()  # a rule that cannot take so many free weights says so now
    return experiment


def successor(
    old: Experiment,
    new: Experiment,
    chosen: frozenset[str],
    origins: Sequence[int | None] | None = None,
    dropped: tuple[int, int] | None = None,
) -> Experiment:
    """`new` as an edit of `old`, with its title, and with its weights if they still act on the same numbers."""
    if _goes_on(old, new, reshaped=bool(origins or dropped)):
        kept = carried(old.network, new.network, origins, dropped)
        if not same_scaling(old.network.input_scaling, new.network.input_scaling):
            kept = keeping_frozen(kept, kept.with_flat(new.network.flat))
        before, now, fresh = old.recipe.values(), new.recipe.values(), new.network.arrays()
        void = [name for key in now if now[key] != before.get(key) for name in Recipe.declared()[key].redraws]
        new = rewired(new, kept.with_weights({name: fresh[name] for name in void}))
    return inheriting(new, old, chosen=new.chosen | chosen.intersection(new.settings()))


def _goes_on(old: Experiment, new: Experiment, reshaped: bool) -> bool:
    """Whether the old weights still mean something in the new experiment."""
    if old.rule.name != new.rule.name and (old.rule.afresh or new.rule.afresh):
        return False
    if old.recipe.kind != new.recipe.kind:
        return reshaped or not (old.recipe.hidden or new.recipe.hidden)
    grown = abs(new.network.layers[0].units - old.network.layers[0].units)
    return KINDS[new.recipe.kind].keeps_units or grown <= 1
