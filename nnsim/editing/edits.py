"""Edits of the weights and the settings. Each takes a run as it stands, and gives the next experiment."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nnsim.configuration.imported_weights import Export, is_export
from nnsim.configuration.resolve import resolve_experiment
from nnsim.configuration.rule import make_case, resolve_training
from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES
from nnsim.core.arrays import Array
from nnsim.core.errors import InputError, placed
from nnsim.core.messages import tr
from nnsim.core.numbers import number
from nnsim.core.settings import AUTO, is_auto
from nnsim.data.dataset import Dataset
from nnsim.data.split import SPLIT_METHODS, get_groups
from nnsim.editing.reconfiguring import SAMPLE_KEYS, reconfigured
from nnsim.editing.succession import inheriting, restarted, successor
from nnsim.network.kinds import KINDS
from nnsim.network.layer import CUT
from nnsim.network.network import Weight
from nnsim.network.starts import keeping_frozen
from nnsim.network.wiring import Wiring
from nnsim.rules import Rule
from nnsim.training.experiment import Edit, Experiment
from nnsim.training.initial_weights import redrawn
from nnsim.training.run import Run
from nnsim.training.settings import DefaultsMode, checked

DRAWING = {"seed", "init"}
KEEPING_THE_NETWORK = {"epochs", "goal", "patience", "picture", *DRAWING}
"""The settings that, like a rule's live ones, change neither the problem nor the network's shape."""


def reset(run: Run) -> Experiment:
    """Back to the starting weights, keeping the settings as they now stand."""
    return restarted(run, run.experiment.network) if run.experiment.edits else run.experiment


def reword(run: Run, title: str, lesson: str) -> Experiment:
    old = run.experiment
    return old if (title, lesson) == (old.title, old.lesson.strip()) else replace(old, title=title, lesson=lesson)


def new_weights(run: Run) -> Experiment:
    training = run.experiment.training
    return change(run, {"seed": training.seed + 1} | ({"init": AUTO} if training.init == "zeros" else {}))


def zero_weights(run: Run) -> Experiment:
    new = cure(run, {"init": "zeros"})
    return replace(new, network=keeping_frozen(new.network, redrawn(new)), origin=0.0)


def set_weights(run: Run, values: Mapping[Weight, object], restart: bool = False) -> Experiment:
    network = run.network
    flat = network.flat.copy()
    for weight, value in values.items():
        try:
            for place in network.layers[weight.layer].twins(*weight[1:]):
                flat[network.index(Weight(weight.layer, *place))] = number(value)
            if network.layers[weight.layer].marks[weight[1:]] == CUT and number(value):
                raise InputError(tr("This connection is cut. Draw it again first."))
        except InputError as cause:
            raise placed(network.weight_name(weight), cause) from None
    network = network.with_flat(flat).validated()
    return restarted(run, network) if restart else _in_mid_run(run, weights=flat)


def set_arrays(run: Run, arrays: Mapping[str, object]) -> Experiment:
    """An export makes the network its own, and a new run starts. The samples stay in their parts."""
    if not is_export(arrays):
        return _in_mid_run(run, weights=run.network.with_weights(arrays).flat)
    old, theirs = restarted(run), Export.of(arrays).settings
    kept = set(SAMPLE_KEYS)
    if theirs.get("kind") == old.recipe.kind:
        kept |= {"rule", "epochs", "goal", "patience", "seed", *old.rule.declared()}
    try:
        new = resolve_experiment(old.data, {key: old.settings()[key] for key in kept}, arrays)
    except InputError:  # the rule may not suit these layers
        new = resolve_experiment(old.data, {key: old.settings()[key] for key in SAMPLE_KEYS}, arrays)
    chosen = new.chosen | (old.chosen & kept & new.settings().keys())
    return inheriting(new, old, chosen=chosen, lesson="")


def change(run: Run, changes: Mapping[str, Any]) -> Experiment:
    """Change settings, disturbing the run as little as they allow. The value auto chooses anew."""
    old, values = run.experiment, checked(changes)
    now = run.settings
    keys = {key for key in changes if values.get(key, AUTO) != now.get(key)}
    chosen = (old.chosen - values.keys()) | {key for key in changes if is_auto(changes[key])}
    if keys - _live(old.rule) - KEEPING_THE_NETWORK:
        new = reconfigured(run, values, keys, chosen)
    else:
        new = _rescaled(run, values, keys, chosen) or _adjusted(run, values, keys, chosen)
    if keys & DRAWING:
        return replace(new, network=keeping_frozen(new.network, redrawn(new)), origin=0.0)
    return new


def cure(run: Run, changes: Mapping[str, Any]) -> Experiment:
    """Start over with other settings."""
    return change(Run(reset(run)), changes)


def lasting_settings(experiment: Experiment) -> dict[str, Any]:
    """What stays when new data arrive: the kind, if it suits any data."""
    return {"kind": experiment.recipe.kind} if KINDS[experiment.recipe.kind].takes_any_data else {}


def suiting(lasting: Mapping[str, Any], data: Dataset) -> Mapping[str, Any]:
    """A kind that needs targets gives way to samples that have none."""
    misfit = "kind" in lasting and KINDS[lasting["kind"]].needs_targets and not len(data.T)
    return {key: value for key, value in lasting.items() if key != "kind" or not misfit}


def with_new_data(run: Run, data: Dataset) -> Experiment:
    return resolve_experiment(data, suiting(lasting_settings(run.experiment), data))


def with_like_data(run: Run, data: Dataset, **settings: object) -> Experiment:
    """An experiment on other samples, in which the user's settings stay if they can do the job."""
    old = run.experiment
    typed = {key: value for key, value in run.settings.items() if key not in old.chosen | Wiring.declared().keys()}
    if "split_by" in typed and typed["split_by"] not in SPLIT_METHODS:
        try:
            get_groups(data, typed["split_by"])
        except InputError:  # the new samples lack that column, which is no reason to drop the other settings
            del typed["split_by"]
    try:
        return resolve_experiment(data, lasting_settings(old) | typed | settings)
    except InputError:
        return resolve_experiment(data, lasting_settings(old) | settings)


def with_other_matrix(run: Run, data: Dataset) -> Experiment:
    """The same experiment with another P or T."""
    return successor(restarted(run), with_like_data(run, data), frozenset())


def start_over(run: Run) -> Experiment:
    """What Run does at the end: as Reset, unless weights were typed since the last step."""
    typed = any(edit.step == run.steps and edit.weights is not None for edit in run.experiment.edits)
    return restarted(run) if typed else reset(run)


def _in_mid_run(run: Run, rule: Rule | None = None, weights: Array | None = None) -> Experiment:
    """Go on from this step with other weights or settings, dropping the edits that came later."""
    old, step = run.experiment, run.steps
    rule = rule or old.rule_at(step)
    if step == 0:
        network = old.network if weights is None else old.network.with_flat(weights)
        return replace(old, network=network, rule=rule, edits=())
    if weights is None:
        weights = next((edit.weights for edit in old.edits if edit.step == step), None)
    return replace(old, edits=(*(edit for edit in old.edits if edit.step < step), Edit(step, rule, weights)))


def _live(rule: Rule) -> set[str]:
    return {key for key, declaration in rule.declared().items() if declaration.live}


def _adjusted(run: Run, values: dict[str, Any], keys: set[str], chosen: frozenset[str]) -> Experiment:
    """A change that leaves the problem and the network's shape as they are."""
    new = old = run.experiment
    rule = old.rule_at(run.steps)
    if keys & _live(rule):
        # A rate that nnsim chose was chosen for the other settings.
        outdated = keys | (chosen & {"rate"} if "normalize" in keys else set())
        kept = {key: value for key, value in rule.values().items() if key not in outdated}
        epochs = values.get("epochs", old.training.epochs)
        rule = rule.chosen(make_case(old.posed(run.steps), kept | values, old.defaults_mode, epochs))
        new = _in_mid_run(run, rule=rule)
    kept = {key: value for key, value in old.training.values().items() if key not in keys}
    new = replace(
        new,
        training=resolve_training(old.recipe, type(rule), old.problem, old.defaults_mode, kept | values),
        chosen=chosen,
    )
    if "picture" in keys:
        new = replace(new, usage=replace(old.usage, picture=values.get("picture", AUTO)).fitted_to(old.data))
    return replace(new, rule=rule, edits=()) if keys & DRAWING else new


def _rescaled(run: Run, values: dict[str, Any], keys: set[str], chosen: frozenset[str]) -> Experiment | None:
    """A few samples are scaled only while the rate is nnsim's choice: a typed rate is meant for the typed numbers."""
    old = run.experiment
    if (
        "rate" not in keys
        or "scale" not in chosen
        or old.data.samples > MAX_TEXTBOOK_SAMPLES
        or old.defaults_mode is not DefaultsMode.TEXTBOOK
    ):
        return None
    if (old.recipe.scale == "none") == ("rate" in chosen):
        new = reconfigured(run, values, keys | {"scale"}, chosen)
        if new.recipe.scale != old.recipe.scale:
            return new
    return None
