"""The architecture stage: resolve the kind of network and its recipe."""

from dataclasses import replace

from nnsim.configuration.request import Request
from nnsim.configuration.task import infer_task
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.settings import ALL, as_text
from nnsim.data.coding import FIT, Coding
from nnsim.data.dataset import Dataset
from nnsim.network.kinds import KINDS, Kind, Situation
from nnsim.network.recipe import COMMON, Recipe
from nnsim.rules import RULES
from nnsim.training.settings import DefaultsMode


def resolve_kind(data: Dataset, request: Request) -> Kind:
    """The first kind that goes best with the given layers, rule and task. An earlier test outweighs all later ones."""
    given, weights = request.settings, request.weights
    if "kind" in given:
        return KINDS[given["kind"]]
    fit = (given.get("task") or infer_task(data.one_of_each())) == FIT
    activations = given.get("activations", ())
    layers = max(len(activations), sum(str(name).startswith("W") for name in weights))
    depth = len(given["hidden"]) if "hidden" in given else layers - 1 if layers > 1 else None
    of_rules = given.keys() & {key for rule in RULES.values() for key in rule.declared()}
    particular = given.keys() & Recipe.declared().keys() - {*COMMON, "vote"}
    return max(
        KINDS.values(),
        key=lambda kind: (
            bool(len(data.T)) or not kind.needs_targets or (kind.echoes and bool(data.extractor)),
            particular <= set(kind.keys),
            bool(weights.keys() & kind.arrays),
            depth is None or min(depth, 2) in kind.depths,
            set(activations) <= {*kind.inner, *kind.outputs},
            given.get("rule") in kind.rules,
            "rule" in given or any(of_rules <= RULES[name].declared().keys() for name in kind.rules),
            not (fit and kind.classifies),
            # Among so many inputs a perceptron stops at the first plane that works, which seldom holds for new ones.
            bool(data.extractor) and kind.grows_deep and not fit,
        ),
    )


def resolve_recipe(data: Dataset, coding: Coding | None, kind: Kind, mode: DefaultsMode, request: Request) -> Recipe:
    """Return the recipe. Its `scale` stays `auto` if the kind leaves that to the rule stage."""
    given, rule = kind.implied(request.weights, len(data.P)) | request.settings, request.rule
    situation = Situation(
        data,
        coding,
        by_the_book=mode is not DefaultsMode.MEASURED,
        is_small_table=mode is DefaultsMode.SMALL_TABLE,
        given=given,
        has_weights=bool(request.weights),
        outputs=rule.outputs,
        needs_smooth=rule.needs_smooth,
        teacher=rule.teacher,
    )
    if ALL in given.get("hidden", ()):
        given["hidden"] = tuple(situation.samples if size == ALL else size for size in given["hidden"])
    usual = Recipe.of(kind.defaults(replace(situation, given=given)) | {"kind": kind.name})
    for key, value in Recipe.pick(given).items():
        same = set(value) == set(usual.bias) if key == "bias" else value == getattr(usual, key)
        if not (kind.allows(key) or same or key == "hidden"):
            words = {"key": key, "kind": kind.name, "value": as_text(value)}
            raise InputError(tr("{key}: the kind {kind} does not take {key} = {value}.", **words))
    return replace(usual, **Recipe.pick(given))
