"""The rule stage: resolve the scaling, the learning rule and the limits of training."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from nnsim.configuration.request import Request
from nnsim.configuration.usage import solves_on_all_samples, starts_from_zeros
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr
from nnsim.core.settings import AUTO
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset
from nnsim.network.kinds import KINDS, Kind
from nnsim.network.recipe import Recipe
from nnsim.network.wiring import Wiring, wired
from nnsim.rules import RULES, Case, Rule
from nnsim.rules.problem import Problem
from nnsim.rules.rule import USUAL_EPOCHS
from nnsim.training.settings import DefaultsMode, Training, Usage


def resolve_rule(
    data: Dataset, coding: Coding | None, recipe: Recipe, mode: DefaultsMode, request: Request
) -> tuple[type[Rule], Recipe, Problem]:
    """Return the first rule that is a good default, the recipe with its scaling, and the scaled samples."""
    kind, given = KINDS[recipe.kind], request.settings

    @cache
    def build_problem(scale: str) -> Problem:
        network, wiring = replace(recipe, scale=scale).build(data, coding), Wiring.pick(given)
        network = request.export.fitted(network) if request.export else network
        return Problem(wired(network, **wiring) if wiring else network, data)

    scale = _resolve_fixed_scale(kind, recipe, mode, request)
    *rules, last = _list_candidates(kind, build_problem(scale or "none"), given)
    hints = given | ({"weights": request.weights} if request.weights else {})
    for rule in (*rules, last):
        own_scale = scale or _resolve_textbook_scale(rule, build_problem)
        case = make_case(build_problem(own_scale), hints, mode, given.get("epochs", USUAL_EPOCHS))
        if rule is last or rule.fit_for(case):
            break
    return rule, replace(recipe, scale=own_scale), case.problem


def make_case(problem: Problem, given: Mapping[str, Any], mode: DefaultsMode, epochs: int) -> Case:
    return Case(problem, given, mode is not DefaultsMode.MEASURED, epochs, mode is DefaultsMode.SMALL_TABLE)


def resolve_training(
    recipe: Recipe, rule: type[Rule], problem: Problem, mode: DefaultsMode, given: Mapping[str, Any]
) -> Training:
    kind = KINDS[recipe.kind]
    start = None if rule.last_only and kind.depth(recipe) > 1 else rule.start
    usual = {
        "rule": rule.name,
        "init": start or kind.usual_start(recipe, problem.network, problem.data),
        **rule.usual_limits(problem),
    }
    if mode is DefaultsMode.SMALL_TABLE:
        usual |= rule.get_small_table_training(problem.network)
    training = Training.of(usual | dict(given))
    if training.init not in kind.starts:
        words = {"kind": kind.name, "allowed": listed(kind.starts), "given": training.init}
        raise InputError(tr("init: the kind {kind} starts from {allowed}, not {given}.", **words))
    return training


def _resolve_fixed_scale(kind: Kind, recipe: Recipe, mode: DefaultsMode, request: Request) -> str | None:
    """Return the scaling, or None if the samples keep their own units unless those would stall the rule."""
    if recipe.scale != AUTO:
        return recipe.scale
    if solves_on_all_samples(kind, request) or request.weights or starts_from_zeros(kind, request):
        return "none"
    if mode is DefaultsMode.TEXTBOOK:
        return "none" if "rate" in request.settings else None
    # A converged linear layer fits alike in any units, and its weights say more in the user's.
    is_linear = recipe.activations == ("purelin",)
    return None if mode is DefaultsMode.SMALL_TABLE and is_linear else "standard"


def _resolve_textbook_scale(rule: type[Rule], build_problem: Callable[[str], Problem]) -> str:
    return "standard" if rule.stalls(build_problem("none"), build_problem("standard")) else "none"


def _list_candidates(kind: Kind, problem: Problem, given: Mapping[str, Any]) -> list[type[Rule]]:
    """The rules that suit the network and have every setting that was given, the usual one first."""
    suitable = [name for name, rule in RULES.items() if rule.suits(problem.network)]
    if "rule" in given and given["rule"] not in suitable:
        raise InputError(
            tr(
                "rule: {rule} cannot train the kind {kind}; {suitable} can.",
                rule=given["rule"],
                kind=kind.name,
                suitable=listed(suitable),
            )
        )
    usual = [name for name in kind.rules if name in suitable] or suitable
    rules = [RULES[name] for name in ([given["rule"]] if "rule" in given else usual)]
    wanted = given.keys() - {key for section in (Usage, Recipe, Wiring, Training) for key in section.declared()}
    if able := [rule for rule in rules if wanted <= rule.declared().keys()]:
        return able
    missing = min(wanted - rules[0].declared().keys())
    raise InputError(tr("{key}: the rule {rule} has no such setting.", key=missing, rule=rules[0].name))
