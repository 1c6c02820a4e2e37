"""What every kind provides, and what its defaults are chosen from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise, takewhile
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnsim.core.arrays import Array, matrix
from nnsim.core.limits import check_cells, check_weights
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset, numbered
from nnsim.data.noise import is_smooth
from nnsim.network.activations import ACTIVATIONS, Activation
from nnsim.network.dense import Dense
from nnsim.network.layer import SSE, Layer
from nnsim.network.network import Network
from nnsim.network.polynomial import term_count, terms_up_to
from nnsim.network.scaling import Scaling, fitted_scaling
from nnsim.network.starts import SPREADS

if TYPE_CHECKING:
    from nnsim.network.recipe import Recipe

UNEVEN = 10
"""Where one input spreads this many times as far as another, distances are all but blind to the other."""


@dataclass(frozen=True)
class Situation:
    data: Dataset
    coding: Coding | None
    by_the_book: bool
    is_small_table: bool
    """Whether the few samples are measurements, whose units must not matter."""
    given: Mapping[str, Any]
    """The settings that were given, with what the starting weights imply."""
    has_weights: bool
    # What the rule asks for, if one was given:
    outputs: Collection[str]
    needs_smooth: bool
    teacher: bool

    @cached_property
    def training(self) -> tuple[Array, Array]:
        return self.data.part("train")

    @property
    def inputs(self) -> int:
        return len(self.data.P)

    @property
    def samples(self) -> int:
        return self.training[0].shape[1]

    @property
    def classes(self) -> int:
        """0 for a fit."""
        return len(np.unique(self.coding.index(self.coding.on(self.training[1])))) if self.coding else 0

    @cached_property
    def smooth(self) -> bool:
        return self.by_the_book or self.needs_smooth or is_smooth(self.data, self.coding)

    @cached_property
    def even_scale(self) -> str:
        """The scaling for a kind that measures distances."""
        if "scale" in self.given or self.has_weights:
            return str(self.given.get("scale", "none"))
        spreads = np.ptp(self.training[0], axis=1)
        uneven = spreads.max() > UNEVEN * spreads[spreads > 0].min(initial=np.inf)
        return "standard" if uneven or self.is_small_table or not self.by_the_book else "none"

    def points(self, most: int) -> tuple[Array, Array]:
        """Some of the training samples as rows, scaled so, and their targets. The same each time."""
        P, T = self.training
        some = np.random.default_rng(0).permutation(self.samples)[:most]
        X = P[:, some] if self.even_scale == "none" else fitted_scaling(P, self.even_scale, True).inward(P[:, some])
        return X.T, T[:, some].T

    def output(self, names: Sequence[str]) -> str:
        """Of those that the rule can train: the one that gives T's two values as they stand, or else the first."""
        names = [name for name in names if name in self.outputs] or names
        values = self.coding and (self.coding.low, self.coding.high)
        return next((name for name in names if (ACTIVATIONS[name].low, ACTIVATIONS[name].high) == values), names[0])


class Kind:
    name: ClassVar[str]
    title: ClassVar[str]
    rules: ClassVar[tuple[str, ...]]
    """Its usual rules; the default is the first that is fit for the data."""
    outputs: ClassVar[tuple[str, ...]] = ("purelin",)
    inner: ClassVar[tuple[str, ...]] = ()
    """The activations that its last layer may have, and those before it. The usual one comes first."""
    depths: ClassVar[range] = range(1)
    """How many numbers `hidden` may have."""
    hidden_is_optional: ClassVar[bool] = False
    keys: ClassVar[tuple[str, ...]] = ()
    """The settings of a recipe that it lets the user choose."""
    starts: ClassVar[tuple[str, ...]] = tuple(SPREADS)
    arrays: ClassVar[tuple[str, ...]] = ()
    """Names of starting weights that only this kind has."""
    classifies: ClassVar[bool] = False
    """Whether that is all it can do."""
    needs_targets: ClassVar[bool] = True
    echoes: ClassVar[bool] = False
    """Whether, if there is no T, it takes its inputs for the targets that it needs."""
    uses_targets: ClassVar[bool] = True
    """Whether it learns from T if there is one."""
    takes_any_data: ClassVar[bool] = True
    """Whether it can stay the kind when other samples arrive."""
    scales: ClassVar[bool] = True
    layered: ClassVar[bool] = False
    """Whether its layers are all fully connected, so that one can be put in or taken out."""
    grows_deep: ClassVar[bool] = False
    """Whether it is still the same kind after that."""
    keeps_units: ClassVar[bool] = True
    """Whether a layer's units stay as they are when it is resized, or have to share out the samples anew."""

    def defaults(self, situation: Situation) -> dict[str, Any]:
        """Recipe settings. Without `scale`, that is left to the rule."""
        return {"hidden": (), "activations": (situation.output(self.outputs),)}

    def allows(self, key: str) -> bool:
        """Whether a setting of the recipe is the user's to choose."""
        return key == "kind" or (self.scales if key == "scale" else key in self.keys)

    def usual_start(self, recipe: Recipe, network: Network, data: Dataset) -> str:
        return self.starts[0]

    def implied(self, weights: Mapping[str, object], inputs: int) -> dict[str, Any]:
        """The settings that starting weights imply."""
        names = list(takewhile(weights.__contains__, (f"W{number}" for number in count(1))))
        return {"hidden": tuple(matrix(weights[name], name).shape[1] for name in names[1:])} if names[1:] else {}

    def depth(self, recipe: Recipe) -> int:
        """The number of layers."""
        return len(recipe.hidden) + 1

    def layers(self, recipe: Recipe, data: Dataset, coding: Coding | None) -> list[Layer]:
        sizes = list(pairwise([term_count(len(data.P), recipe.degree), *recipe.hidden, len(data.T)]))
        check_weights(sum((size + bias) * units for (size, units), bias in zip(sizes, recipe.biases, strict=True)))
        check_cells(sizes[0][0] * data.samples)
        return [
            Dense.blank(inputs, units, ACTIVATIONS[name], bias=bias)
            for (inputs, units), bias, name in zip(sizes, recipe.biases, recipe.activations, strict=True)
        ]

    def network(self, recipe: Recipe, data: Dataset, coding: Coding | None) -> Network:
        layers = self.layers(recipe, data, coding)
        last, taught = layers[-1], layers[-1].measure is SSE
        inputs = outputs = None
        if recipe.scale != "none":
            which = data.parts["train"]
            T = data.T[:, which]
            # A shift would give a layer without a bias one by the back door.
            shift = not _needs_origin(layers[0]) or recipe.scale == "centre"
            inputs = fitted_scaling(data.P, recipe.scale, shift, which)
            outputs = _fit_scaling(T, recipe.scale, last) if taught and len(T) and not coding else None
        if coding and taught:
            outputs = _class_scaling(coding, last.activation, len(data.T))
        names = data.outputs if taught else numbered("a", last.units)
        terms = terms_up_to(len(data.P), recipe.degree) if recipe.degree > 1 else ()
        return Network(tuple(layers), data.inputs, names, inputs, outputs, coding if taught else None, terms)


def rows_given(weights: Mapping[str, object], inputs: int) -> dict[str, Any]:
    """`hidden`, where that is the size of the first layer and its weights are given."""
    name = "C1" if "C1" in weights else "W1"
    if name not in weights:
        return {}
    given = matrix(weights[name], name)
    return {"hidden": (given.size if inputs == 1 else len(given),)}


def _needs_origin(layer: Layer) -> bool:
    return type(layer) is Dense and not layer.bias


def _class_scaling(coding: Coding, activation: Activation, outputs: int) -> Scaling | None:
    """Map the ends of the activation's range to T's two values, unless it can give them as they stand."""
    exact = activation.hard or activation.name == "softmax"
    low, high = activation.low, activation.high if np.isfinite(activation.high) else 1.0
    if (low, high) == (coding.low, coding.high) or (not exact and low <= coding.low and coding.high <= activation.high):
        return None
    scale = (coding.high - coding.low) / (high - low)
    return Scaling(np.full(outputs, coding.low - scale * low), np.full(outputs, scale))


def _fit_scaling(T: Array, method: str, layer: Layer) -> Scaling:
    """An output with a bounded range gets the targets in the middle four fifths of it."""
    low, high = layer.activation.low, min(layer.activation.high, 1)
    if not np.isfinite(low):
        return fitted_scaling(T, method, shift=not _needs_origin(layer) or method == "centre")
    to_range = fitted_scaling(T, "range", shift=True)
    scale = to_range.scale / (0.4 * (high - low))
    return Scaling(to_range.offset - scale * (low + high) / 2, scale)
