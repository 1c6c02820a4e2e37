"""Edits of the layers and their connections. Each starts a new run and keeps the weights that it does not touch."""

from typing import Any

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.editing import sample_edits
from nnsim.editing.edits import change
from nnsim.editing.reconfiguring import reshaped
from nnsim.editing.succession import restarted, rewired
from nnsim.network.kinds import KINDS
from nnsim.network.layer import CUT, FREE, FROZEN
from nnsim.network.network import Weight
from nnsim.network.wiring import marked
from nnsim.training.experiment import Experiment
from nnsim.training.initial_weights import redrawn
from nnsim.training.run import Run

NEW_LAYER = 3


def insert_layer(run: Run, before: int = -1) -> Experiment:
    """A hidden layer in front of a layer. A perceptron, an Adaline or a Madaline becomes a multilayer perceptron."""
    _check_layered(run.experiment)
    recipe, layers = run.experiment.recipe, run.experiment.network.layers
    before %= len(layers)
    like = layers[max(before - 1, 0)] if recipe.hidden else None
    hidden = [*recipe.hidden[:before], like.units if like else NEW_LAYER, *recipe.hidden[before:]]
    changes: dict[str, Any] = {"hidden": hidden}
    if len(hidden) in KINDS[recipe.kind].depths:
        kept = [(layer.activation.name, layer.bias) for layer in layers]
        kept.insert(before, (like.activation.name if like else "tansig", True))
        changes["activations"], changes["bias"] = zip(*kept, strict=True)
    columns = range(len(layers) + 1)
    return reshaped(run, changes, [*columns[: before + 1], None, *columns[before + 1 :]])


def delete_layer(run: Run, layer: int = -2) -> Experiment:
    recipe, layers = run.experiment.recipe, run.experiment.network.layers
    _check_layered(run.experiment)
    if not recipe.hidden:
        raise InputError(tr("This network has no hidden layer."))
    layer %= len(layers)
    changes: dict[str, Any] = {"hidden": recipe.hidden[:layer] + recipe.hidden[layer + 1 :]}
    if len(changes["hidden"]) in KINDS[recipe.kind].depths:
        kept = [(each.activation.name, each.bias) for each in layers if each is not layers[layer]]
        changes["activations"], changes["bias"] = zip(*kept, strict=True)
    return reshaped(run, changes, [column for column in range(len(layers) + 1) if column != layer + 1])


def is_layered(experiment: Experiment) -> bool:
    return KINDS[experiment.recipe.kind].layered


def is_resizable(experiment: Experiment, layer: int) -> bool:
    """Layer −1 is the inputs. One pixel more or less would shear a picture."""
    if layer < 0:
        return not isinstance(experiment.usage.picture, tuple)
    return layer < len(experiment.recipe.hidden) or _gives_targets(experiment, layer)


def _gives_targets(experiment: Experiment, layer: int) -> bool:
    return experiment.network.taught and layer + 1 == len(experiment.network.layers)


def _check_layered(experiment: Experiment) -> None:
    if not is_layered(experiment):
        raise InputError(tr("The kind {kind} needs just these layers; mlp takes any.", kind=experiment.recipe.kind))


def resize_layer(run: Run, layer: int, size: object) -> Experiment:
    hidden: list[object] = list(run.experiment.recipe.hidden)
    hidden[layer] = size
    return change(run, {"hidden": hidden if len(run.experiment.network.layers) > 1 else size})


def add_neuron(run: Run, layer: int) -> Experiment:
    if _gives_targets(run.experiment, layer):
        return sample_edits.add_output(run)
    hidden = list(run.experiment.recipe.hidden) or [0]
    # A map grows along its shorter side.
    hidden[layer if len(run.experiment.network.layers) > 1 else int(np.argmin(hidden))] += 1
    return change(run, {"hidden": hidden})


def remove_neuron(run: Run, layer: int, row: int = -1) -> Experiment:
    experiment, hidden = run.experiment, list(run.experiment.recipe.hidden)
    if _gives_targets(experiment, layer):
        return sample_edits.remove_output(run, row)
    units = experiment.network.layers[layer].units
    if layer >= len(hidden) or (units == 1 and not is_layered(experiment)):
        raise InputError(tr("This layer has no units to spare."))
    if hidden[layer] != units:  # a map, or a machine's hidden units
        hidden[int(np.argmax(hidden))] -= 1
        return change(run, {"hidden": [size for size in hidden if size]})
    if units == 1:
        return delete_layer(run, layer)
    hidden[layer] -= 1
    return reshaped(run, {"hidden": hidden}, dropped=(layer + 1, row % units))


def set_activation(run: Run, layer: int, name: str) -> Experiment:
    names = list(run.experiment.recipe.activations)
    names[layer] = name
    return change(run, {"activations": names})


def switch_bias(run: Run, layer: int = 0) -> Experiment:
    flags = [each.bias for each in run.experiment.network.layers]
    if not is_layered(run.experiment):  # only its last layer can have one
        return change(run, {"bias": not flags[-1]})
    flags[layer] = not flags[layer]
    return change(run, {"bias": flags[:1] if len(set(flags)) == 1 else flags})


def switch_cut(run: Run, weight: Weight) -> Experiment:
    return _switched(run, weight.layer, _twins(run, weight), CUT)


def switch_term(run: Run, column: int) -> Experiment:
    return _switched(run, 0, np.s_[:, column], CUT)


def switch_frozen(run: Run, weight: Weight) -> Experiment:
    return _switched(run, weight.layer, _twins(run, weight), FROZEN)


def switch_frozen_layer(run: Run, layer: int) -> Experiment:
    return _switched(run, layer, run.experiment.network.layers[layer].marks != CUT, FROZEN)


def _twins(run: Run, weight: Weight) -> Any:
    return tuple(zip(*run.experiment.network.layers[weight.layer].twins(*weight[1:]), strict=True))


def _switched(run: Run, layer: int, where: Any, mark: int) -> Experiment:
    """Give these weights the mark or, if all have it, take it off. A connection drawn again gets a new weight."""
    old = restarted(run)
    if old.network.layers[layer].fixed:
        raise InputError(tr("These weights are part of the kind, and are never learnt."))
    if mark == CUT and not old.network.layers[layer].cuttable:
        raise InputError(tr("This is no connection that could be cut; it can be frozen."))
    marks = [each.marks.copy() for each in old.network.layers]
    freed = np.all(marks[layer][where] == mark)
    marks[layer][where] = FREE if freed else mark
    network = marked(old.network, marks)
    if freed and mark == CUT:
        matrices = [each.Wb.copy() for each in network.layers]
        matrices[layer][where] = redrawn(rewired(old, network)).layers[layer].Wb[where]
        network = network.with_matrices(matrices)
    return rewired(old, network)
