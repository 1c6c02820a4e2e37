"""What can be done to each part of the diagram, and what to say of it."""

from collections.abc import Callable
from typing import NamedTuple

from nnsim.configuration.options import activation_choices
from nnsim.core.messages import glossed, listed, tr
from nnsim.editing import layer_edits, sample_edits
from nnsim.gui.panels.diagram.layout import Part, Spot
from nnsim.network.layer import CUT, FREE, FROZEN
from nnsim.network.network import Network, Weight
from nnsim.training.experiment import Experiment


class Offer(NamedTuple):
    text: str
    edit: Callable[..., Experiment]
    arguments: tuple[object, ...] = ()


def offers(target: Spot | Weight, experiment: Experiment) -> list[Offer]:
    """A plain click on a button makes the first of these edits."""
    network = experiment.network
    if isinstance(target, Weight):
        return _weight_offers(network, target)
    part, layer, row, _ = target
    if part is Part.ACTIVATION:
        return [
            Offer(glossed(name), layer_edits.set_activation, (layer, name))
            for name in activation_choices(experiment, layer)
        ]
    if part is Part.BIAS:
        switch = Offer(tr("Switch the bias on or off"), layer_edits.switch_bias, (layer,))
        return [] if network.layers[layer].fixed else [switch]
    if part is Part.TERM:
        text = tr("Switch the term {name} on or off", name=network.feature_names[row])
        return [Offer(text, layer_edits.switch_term, (row,))]
    if part is Part.INSERT:
        return [Offer(tr("Insert a hidden layer"), layer_edits.insert_layer, (layer,))]
    if part is Part.MORE and layer < 0:
        return [Offer(tr("Add an input"), sample_edits.add_input)]
    if part is Part.MORE:
        return [Offer(tr("Add a neuron"), layer_edits.add_neuron, (layer,))]
    if part in (Part.HEADING, Part.HEAT):
        return _layer_offers(experiment, layer) if layer >= 0 else []
    removable = part in (Part.INPUT, Part.SUM, Part.OUTPUT, Part.FEWER)
    if not (removable and layer_edits.is_resizable(experiment, layer)):
        return []
    index = -1 if part is Part.FEWER else row
    if layer < 0:
        return [Offer(tr("Remove the input {name}", name=network.inputs[index]), sample_edits.remove_input, (index,))]
    last = layer == len(network.layers) - 1 and network.taught
    text = tr("Remove the neuron for {name}", name=network.outputs[index]) if last else tr("Remove a neuron")
    return [Offer(text, layer_edits.remove_neuron, (layer, index))]


def _weight_offers(network: Network, weight: Weight) -> list[Offer]:
    layer = network.layers[weight.layer]
    mark, found = layer.marks[weight[1:]], []
    if layer.cuttable:
        text = tr("Draw the connection again") if mark == CUT else tr("Cut the connection")
        found.append(Offer(text, layer_edits.switch_cut, (weight,)))
    if mark != CUT:
        text = tr("Unfreeze the weight") if mark == FROZEN else tr("Freeze the weight")
        found.append(Offer(text, layer_edits.switch_frozen, (weight,)))
    return [] if layer.fixed else found


def _layer_offers(experiment: Experiment, layer: int) -> list[Offer]:
    network = experiment.network
    moving = (network.layers[layer].marks == FREE).any()
    found = [
        Offer(
            tr("Freeze the layer") if moving else tr("Unfreeze the layer"), layer_edits.switch_frozen_layer, (layer,)
        ),
        Offer(tr("Insert a hidden layer before it"), layer_edits.insert_layer, (layer,)),
        Offer(tr("Delete the layer"), layer_edits.delete_layer, (layer,)),
    ]
    if not layer_edits.is_layered(experiment):
        return found[:1] * (not network.layers[layer].fixed)
    return found if layer + 1 < len(network.layers) else found[:-1]


def tip(target: Spot | Weight, experiment: Experiment, network: Network, number: Callable[[float], str]) -> str:
    if isinstance(target, Weight):
        layer = network.layers[target.layer]
        state = {FREE: "", FROZEN: tr("frozen"), CUT: tr("cut")}[layer.marks[target[1:]]]
        return f"{network.weight_name(target)} = {number(layer.Wb[target[1:]])} {state}".strip()
    if target.part is Part.SCALING:
        return _scaling_tip(network, target.layer, number)
    tips = {
        Part.SUM: "",
        Part.EXTRA: tr("Click one of its edges to type a neuron's value"),
        Part.CELL: tr("An active cell gives 1, and any other 0"),
        Part.STATE: tr("Unit {number}. Click a visible unit to turn it over", number=target.row + 1),
        Part.OUTPUT: "",
        Part.ACTIVATION: tr("Click to change the activation"),
        Part.INPUT: tr("Click to type a value and see it pass through"),
        Part.HEADING: tr("Click to resize, freeze or delete the layer") if target.layer >= 0 else "",
        Part.HEAT: tr("The layer's weights, with a row for each neuron. Click one to type it"),
        Part.FOLD: tr("Click to show them all, or select one in the Weights table"),
    }
    return tips.get(target.part, "".join(offer.text for offer in offers(target, experiment)[:1]))


def _scaling_tip(network: Network, layer: int, number: Callable[[float], str]) -> str:
    if scaling := network.input_scaling if layer < 0 else network.output_scaling:
        formula = "p′ = (p − offset) / scale" if layer < 0 else "t′ = (t − offset) / scale"
        numbers = {name: listed(map(number, getattr(scaling, name)[:9]), 8) for name in ("offset", "scale")}
        return tr("{formula}, with offset {offset} and scale {scale}", formula=formula, **numbers)
    assert network.coding
    if network.coding.exclusive:
        return tr("The largest output wins")
    return tr("The higher class from a = {cut} up", cut=number(network.coding.cut))
