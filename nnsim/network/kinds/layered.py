"""The kinds that are fully connected layers: perceptron, Adaline, Madaline and the multilayer perceptron."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset
from nnsim.data.noise import is_noisy_series
from nnsim.network.activations import GENERAL
from nnsim.network.kinds.kind import Kind, Situation
from nnsim.network.layer import FROZEN, Layer
from nnsim.network.network import Network
from nnsim.network.scaling import Scaling
from nnsim.network.starts import NGUYEN_WIDROW, SPREADS

if TYPE_CHECKING:
    from nnsim.network.recipe import Recipe

VOTES = ("or", "and", "majority")
WIDEST_GUESS = 100


class Layered(Kind):
    keys: ClassVar[tuple[str, ...]] = ("degree", "activations", "bias")
    starts, layered = (*SPREADS, NGUYEN_WIDROW), True


class Perceptron(Layered):
    name, title = "perceptron", tr("Perceptron")
    rules, outputs = ("perceptron",), ("hardlim", "hardlims")
    classifies, takes_any_data = True, False


class Adaline(Layered):
    name, title = "adaline", tr("Adaline")
    rules = ("widrow-hoff", "least-squares")


class Multilayer(Layered):
    name, title = "mlp", tr("Multilayer perceptron")
    rules = ("levenberg-marquardt", "adam", "backprop")
    outputs = inner = GENERAL
    depths, hidden_is_optional, grows_deep = range(65), True, True
    keys, echoes = ("hidden", *Layered.keys), True

    def defaults(self, situation: Situation) -> dict[str, Any]:
        if not len(situation.data.T):
            return _bottleneck(situation)
        if not situation.by_the_book and is_noisy_series(situation.data, situation.coding):
            # A series leaves the range that it had in training. A few relu units go on straight, where tansig flattens.
            hidden, inner = _hidden(situation, 8), "relu"
        else:
            # 2R + 1 is the course's guess. Real data get more, since decay and validation keep spare neurons in check.
            least = 12 if situation.is_small_table else 0 if situation.by_the_book else 20 if situation.smooth else 64
            hidden = _hidden(situation, min(max(2 * situation.inputs + 1, least), WIDEST_GUESS))
            inner = "tansig" if situation.smooth else "relu"
        return {"hidden": hidden, "activations": (*[inner] * len(hidden), usual_output(situation))}

    def usual_start(self, recipe: Recipe, network: Network, data: Dataset) -> str:
        if data.series and "relu" in recipe.activations:
            return "small"  # so that it starts out nearly linear
        if network.echo and set(recipe.activations) == {"purelin"}:
            return "small"  # what a large start has outside the principal subspace is slow to fade
        return NGUYEN_WIDROW if recipe.hidden else "uniform"

    def network(self, recipe: Recipe, data: Dataset, coding: Coding | None) -> Network:
        if len(data.T):
            return super().network(recipe, data, coding)
        network = super().network(recipe, replace(data, T=data.P, targets=data.inputs), None)
        inward, outward = network.input_scaling, network.output_scaling
        if inward and outward and data.extractor:  # one unit for all, or the least error would not be the least noise
            inward = Scaling(inward.offset, np.full_like(inward.scale, np.sqrt(np.square(inward.scale).mean())))
            outward = inward if network.layers[-1].activation.low == -np.inf else outward
        return replace(network, input_scaling=inward, output_scaling=outward, echo=True)


def _hidden(situation: Situation, size: int) -> tuple[int, ...]:
    """The given sizes; or else this one, for each hidden layer that the given activations imply."""
    depth = max(len(situation.given.get("activations", ())) - 1, 1)
    return tuple(situation.given.get("hidden", (size,) * depth))


def _bottleneck(situation: Situation) -> dict[str, Any]:
    """The narrowest layer is linear, so that alone it can match the principal components."""
    hidden = _hidden(situation, min(max(situation.inputs // 4, 1), 16))
    inner = ["purelin" if size == min(hidden) else "tansig" for size in hidden]
    return {"hidden": hidden, "activations": (*inner, "purelin")}


class Madaline(Layered):
    name, title = "madaline", tr("Madaline")
    rules = ("madaline",)
    outputs = inner = ("hardlims",)
    depths, keys = range(1, 2), ("hidden", "vote", *Layered.keys)
    classifies, takes_any_data = True, False

    def defaults(self, situation: Situation) -> dict[str, Any]:
        return {"hidden": (2,) if situation.by_the_book else (3,), "activations": self.outputs * 2}

    def layers(self, recipe: Recipe, data: Dataset, coding: Coding | None) -> list[Layer]:
        adalines, voter = super().layers(recipe, data, coding)
        if voter.units > 1:
            raise InputError(tr("A Madaline has one output and so two classes. For more, use the kind mlp."))
        spare = adalines.units - 1
        Wb = np.array([[*[1.0] * adalines.units, {"or": spare, "and": -spare, "majority": 0}[recipe.vote]]])
        return [adalines, replace(voter, Wb=Wb, bias=True, marks=np.full(Wb.shape, FROZEN, np.int8), fixed=True)]


def usual_output(situation: Situation) -> str:
    """That of a network with hidden layers."""
    coding = situation.coding
    if coding and coding.exclusive and "softmax" in situation.outputs:
        return "softmax"
    usual = [name for name in (("logsig", "tansig") if coding else ("purelin",)) if name in situation.outputs]
    return situation.output(usual or GENERAL)


KINDS = [Perceptron(), Adaline(), Multilayer(), Madaline()]
