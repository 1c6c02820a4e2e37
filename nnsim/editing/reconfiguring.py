"""Changes of kind, shape or rule: which other settings have to give way, and the new run that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nnsim.configuration.resolve import resolve_experiment
from nnsim.core.settings import NONE
from nnsim.data.series import unlagged
from nnsim.editing.succession import restarted, rewired, successor
from nnsim.network.activations import ACTIVATIONS
from nnsim.network.kinds import KINDS, MOST_GENERAL
from nnsim.network.network import Network
from nnsim.network.recipe import Recipe
from nnsim.network.scaling import same_scaling
from nnsim.network.wiring import Wiring, wired
from nnsim.rules import RULES
from nnsim.rules.gradient import Gradient
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.initial_weights import redrawn
from nnsim.training.run import Run
from nnsim.training.settings import checked, declarations

SPLIT_KEYS = frozenset({"split", "split_by", "data_seed"})
SAMPLE_KEYS = SPLIT_KEYS | {"lags", "picture"}
"""The settings that describe the samples, and so stay when the network is replaced."""


def reshaped(
    run: Run,
    changes: Mapping[str, Any],
    origins: Sequence[int | None] | None = None,
    dropped: tuple[int, int] | None = None,
) -> Experiment:
    """Change the layers, saying as `carried` wants it where the new ones come from."""
    values = checked(changes)
    return reconfigured(run, values, set(changes), run.experiment.chosen - values.keys(), origins, dropped)


def reconfigured(
    run: Run,
    values: dict[str, Any],
    keys: set[str],
    chosen: frozenset[str],
    origins: Sequence[int | None] | None = None,
    dropped: tuple[int, int] | None = None,
) -> Experiment:
    """A change of kind, shape or rule: a new run, from the current weights where they still mean the same."""
    old = restarted(run)
    outdated = _outdated(old, values, keys, chosen) | Wiring.declared().keys()
    settings = {key: value for key, value in old.settings().items() if key not in outdated}
    settings |= {key: value for key, value in values.items() if key not in Wiring.declared()}
    if "hidden" in values and KINDS[old.recipe.kind].grows_deep and not outdated & {"kind", "activations"}:
        settings |= _per_layer(old, len(values["hidden"]))
    data = unlagged(old.data) if "lags" in keys else old.data
    data = replace(data, roles=None) if keys & {*SPLIT_KEYS, "lags"} else data
    mode = None if keys & {"kind", "lags"} else old.defaults_mode
    # Least squares takes all samples, unscaled, only where it is named for a network that is being set up.
    is_set_up = "rule" in values and bool(keys & {"kind", "split", "scale"})
    is_set_up |= "rule" not in keys and _is_plain_least_squares(old)
    resolve = partial(resolve_experiment, data, defaults_mode=mode, is_edit=not is_set_up)
    new = resolve(settings)
    if "activations" in outdated - keys and "kind" not in outdated and new.recipe.hidden == old.recipe.hidden:
        # Only the output's activation had to give way.
        new = resolve(settings | {"activations": (*old.recipe.activations[:-1], new.recipe.activations[-1])})
    if not keys & {*SPLIT_KEYS, "lags", "task", "bias", "activations"} and _scaled_alike(old, new):
        new = _with_scaling_of(old, new)
    new = successor(old, new, chosen, origins, dropped)
    wiring = {key: values.get(key, ()) for key in keys & Wiring.declared().keys()}
    return rewired(new, wired(new.network, **wiring))


def _is_plain_least_squares(experiment: Experiment) -> bool:
    """Return whether a closed-form rule that the user named solves on all samples, unscaled; a series is split."""
    is_named = experiment.rule.exact and "rule" not in experiment.chosen
    has_default_split = experiment.usage.split == NONE or experiment.data.series is not None
    return is_named and has_default_split and experiment.recipe.scale == NONE


def _scaled_alike(old: Experiment, new: Experiment) -> bool:
    first, second = ([each.settings()[key] for key in ("kind", "scale", "task")] for each in (old, new))
    return first == second and old.network.outputs == new.network.outputs and not new.network.echo


def _with_scaling_of(old: Experiment, new: Experiment) -> Experiment:
    """Its numbers may have come with loaded weights, or from samples that were edited since."""
    was, now = old.network, new.network
    same_output = was.layers[-1].activation == now.layers[-1].activation
    network = replace(
        now,
        input_scaling=was.input_scaling,
        output_scaling=was.output_scaling if same_output else now.output_scaling,
        tiling=now.tiling and was.tiling and replace(now.tiling, span=was.tiling.span),
    )
    same_inputs = same_scaling(network.input_scaling, now.input_scaling)
    if same_inputs and same_scaling(network.output_scaling, now.output_scaling) and not now.tiling:
        return new
    new = replace(new, network=network, problem=Problem(network, new.data))
    return replace(new, network=redrawn(new))


def _outdated(old: Experiment, values: dict[str, Any], keys: set[str], chosen: frozenset[str]) -> set[str]:
    """The settings that have to be chosen again after a change of these."""
    outdated = forced = keys | _misfits(old, values, keys)
    if "lags" in keys:  # other inputs, for which all is to be chosen anew
        return outdated | (chosen - {"kind"})
    if "rule" in outdated:
        outdated = outdated | (old.rule.declared().keys() - _get_shared_rule_keys(old, values, chosen))
    declared = declarations()
    while more := {key for key in chosen - outdated if outdated.intersection(declared[key].follows)}:
        outdated = outdated | more
    if "rule" in values and "rule" in keys and "kind" not in keys:
        # Another rule meets the same samples, even if it needs another kind.
        if RULES[values["rule"]].teacher == old.rule.teacher:
            outdated -= {"split", "scale", "task"} - forced
        else:
            outdated |= chosen & {"scale"}
    return outdated | (chosen & {"rate"})


def _get_shared_rule_keys(old: Experiment, values: dict[str, Any], chosen: frozenset[str]) -> set[str]:
    """A given weight decay is part of the loss, so it carries over from one gradient rule to another."""
    is_shared = isinstance(old.rule, Gradient) and issubclass(RULES[values.get("rule", old.rule.name)], Gradient)
    return {"decay"} - chosen if is_shared and "rule" in values else set()


def _misfits(old: Experiment, values: dict[str, Any], keys: set[str]) -> set[str]:
    """The settings that cannot stay, even if the user chose them."""
    kind, rule = KINDS[old.recipe.kind], RULES[values.get("rule", old.rule.name)]
    activations = values.get("activations", ())
    if (
        "kind" in keys
        or not set(activations) <= {*kind.inner, *kind.outputs}
        or len(values.get("hidden", old.recipe.hidden)) not in kind.depths
        or not (rule.name in kind.rules or rule.suits(old.network))
        or (values.get("task") == "fit" and kind.classifies)
    ):
        new = KINDS[values["kind"]] if "kind" in values else MOST_GENERAL
        misfits = {key for key in Recipe.declared() if not (kind.allows(key) and new.allows(key))}
        misfits |= {"kind", "hidden", "activations", "rule"} | ({"bias"} if len(old.recipe.bias) > 1 else set())
        misfits |= {"init"} if old.training.init not in new.starts else set()
        return misfits | ({"task"} if new.classifies else set())
    if activations and "rule" not in values:
        return set() if rule.suits(_with_activations(old, activations)) else {"rule"}
    if "rule" in values and not rule.suits(old.network):
        return {"activations"} | ({"hidden"} if rule.teacher != old.rule.teacher else set())
    if "hidden" in keys and not old.rule.teacher and not values.get("hidden", True):
        return {"rule", "activations"}
    return {"activations"} | (old.chosen & {"rule"}) if "task" in keys else set()


def _with_activations(old: Experiment, names: Sequence[str]) -> Network:
    """Just enough of a network to ask a rule whether it suits: as many layers, and the last one's activation."""
    *hidden, last = old.network.layers
    last, depth = replace(last, activation=ACTIVATIONS[names[-1]]), len(names) - 1
    hidden += [last] * depth
    return replace(old.network, layers=(*hidden[:depth], last))


def _per_layer(old: Experiment, depth: int) -> dict[str, Any]:
    """Activations and biases for another number of hidden layers: new ones are like the last, or else usual."""
    *hidden, output = [(layer.activation.name, layer.bias) for layer in old.network.layers]
    hidden += [hidden[-1] if hidden else ("tansig", True)] * depth
    names, biases = zip(*hidden[:depth], output, strict=True)
    return {"activations": names, "bias": biases[:1] if len(set(biases)) == 1 else biases}
