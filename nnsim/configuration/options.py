"""Which options of a setting make sense for an experiment, and what to call them."""

from nnsim.core.messages import glossed
from nnsim.network.kinds import KINDS
from nnsim.rules import RULES
from nnsim.training.experiment import Experiment


def choices(experiment: Experiment) -> dict[str, dict[str, str]]:
    """For the settings that need it, each option with its title."""
    kind = KINDS[experiment.recipe.kind]
    suitable = [name for name, rule in RULES.items() if rule.suits(experiment.network)]
    return {
        "kind": {name: other.title for name, other in KINDS.items()},
        "rule": {name: RULES[name].title for name in (*kind.rules, *suitable)},
        "activations": {name: glossed(name) for name in activation_choices(experiment, -1)},
        "init": {name: glossed(name) for name in (*kind.starts, experiment.training.init)},
    }


def activation_choices(experiment: Experiment, layer: int) -> list[str]:
    kind = KINDS[experiment.recipe.kind]
    if experiment.network.layers[layer] is not experiment.network.layers[-1]:
        return [name for name in kind.inner if name != "softmax"]
    # Among kinds that differ in nothing else, an activation picks its kind.
    alike = [
        each for each in KINDS.values() if (each.depths, each.keys, each.inner) == (kind.depths, kind.keys, kind.inner)
    ]
    return [name for each in alike for name in each.outputs]
