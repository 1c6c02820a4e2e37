"""Resolve every `auto` setting, in stages: data, architecture, rule, initial weights."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nnsim.configuration.architecture import resolve_kind, resolve_recipe
from nnsim.configuration.notices import notes_on
from nnsim.configuration.request import parse_request
from nnsim.configuration.rule import make_case, resolve_rule, resolve_training
from nnsim.configuration.usage import prepare_samples, resolve_defaults_mode, resolve_usage
from nnsim.data.dataset import Dataset
from nnsim.network.kinds import KINDS
from nnsim.rules import RULES
from nnsim.training.experiment import Experiment
from nnsim.training.initial_weights import draw_initial_weights
from nnsim.training.settings import DefaultsMode, checked


def wants_targets(settings: Mapping[str, Any]) -> bool:
    """Whether a table should give up a column of numbers as the target."""
    given = checked(settings)
    if "rule" in given and not RULES[given["rule"]].teacher:
        return False
    return "kind" not in given or KINDS[given["kind"]].uses_targets


def resolve_experiment(
    data: Dataset,
    settings: Mapping[str, Any],
    weights: Mapping[str, object] | None = None,
    *,
    defaults_mode: DefaultsMode | None = None,
    is_edit: bool = False,
) -> Experiment:
    """Return the experiment with the given settings and weights, and all else chosen for these samples.

    For an edit of another experiment, pass `is_edit`, and its `defaults_mode` if that is to be kept.
    """
    request = parse_request(settings, weights, defaults_mode, is_edit)
    given, typed = request.settings, prepare_samples(data, request)
    kind = resolve_kind(typed, request)
    mode = resolve_defaults_mode(typed, kind, request)
    usage, data, coding = resolve_usage(typed, kind, mode, request)

    recipe = resolve_recipe(data, coding, kind, mode, request)
    rule, recipe, problem = resolve_rule(data, coding, recipe, mode, request)
    training = resolve_training(recipe, rule, problem, mode, given)

    has_all_weights = request.weights.keys() == problem.network.arrays().keys()
    network = problem.network if has_all_weights else draw_initial_weights(problem, training)
    network = network.with_weights(request.weights)

    case = make_case(problem.for_last_layer(network.flat) if rule.last_only else problem, given, mode, training.epochs)
    experiment = Experiment(problem, network, usage, recipe, training, rule.chosen(case), defaults_mode=mode)
    experiment.plan()  # a rule that cannot take these settings says so now
    experiment = replace(experiment, chosen=frozenset(experiment.settings().keys() - given.keys()))
    return replace(experiment, notes=tuple(notes_on(experiment, recoded=bool(data.labels and not typed.labels))))
