"""A network: scaling, a chain of layers, and the way back to the user's units and labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from nnsim.core.arrays import ROUNDING, Array, Indices, Mask, matrix, size_text
from nnsim.core.blocks import BLOCK_CELLS
from nnsim.core.errors import InputError
from nnsim.core.limits import check_cells
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.tracing import label
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset, Label
from nnsim.data.features import Extractor
from nnsim.network.layer import CUT, SSE, Layer, Measure
from nnsim.network.polynomial import Terms, expanded, term_name
from nnsim.network.scaling import Scaling
from nnsim.network.symmetric import Sampling, Symmetric
from nnsim.network.tiling import Tiling
from nnsim.network.winner import Winner


class Weight(NamedTuple):
    """The place of one weight, all counted from 0. After W's columns come the layer's extras."""

    layer: int
    row: int
    column: int


class Signals(NamedTuple):
    """A forward pass in the network's own units: the features, then each layer's n and a."""

    x: Array
    n: list[Array]
    a: list[Array]


@dataclass(frozen=True, eq=False)
class Network:
    layers: tuple[Layer, ...]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None
    coding: Coding | None = None
    """None for a fit."""
    terms: Terms = ()
    """The polynomial inputs, if there are any."""
    tiling: Tiling | None = None
    echo: bool = False
    """Whether its targets are its inputs."""
    in_loop: bool = False
    """Whether it stands in a running control loop, which can teach it."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of its recipe."""
    dataset: Dataset | None = None
    """The samples that it was built for."""
    extractor: Extractor | None = None
    """What makes its inputs from a sound or an image."""

    def predict(self, P: object) -> Array:
        """The outputs for inputs with a column a sample: S×Q, in T's units."""
        return self.answer(self.last_signals(self._checked(P)))

    def classify(self, P: object) -> np.ndarray:
        """The class of each sample, in the user's labels; or the number, from 1, of the prototype that wins it."""
        if isinstance(last := self.layers[-1], Winner):
            return last.nearest(self.features(self._checked(P)))[:, 0] + 1
        if self.coding is None:
            raise InputError(tr("This network has no classes; use predict."))
        return self.coding.named(self.decision(self.last_signals(self._checked(P))))

    def sample(self, count: int, temperature: float = 1, seed: int = 0) -> Array:
        """The visible states of a Boltzmann machine that runs free, as `count` independent columns."""
        if not isinstance(layer := self.layers[0], Symmetric):
            raise InputError(tr("Only the kinds boltzmann and hopfield have states to sample."))
        asked = Sampling(count, temperature, seed)
        check_cells(asked.count * layer.units)
        S = layer.sampled(asked)[: layer.visible]
        return self.output_scaling.outward(S) if self.output_scaling else S

    def signals(self, P: Array) -> Signals:
        signals = Signals(self.features(P), [], [])
        for layer in self.layers:
            n, a = layer.forward(signals.a[-1] if signals.a else signals.x)
            signals.n.append(n)
            signals.a.append(a)
        return signals

    def entering(self, P: Array, number: int) -> Array:
        """What a layer's weights act on."""
        X = self.features(P)
        for layer in self.layers[:number]:
            X = layer.outputs(X)
        return X

    def last_signals(self, P: Array) -> Signals:
        """Only the output layer's n and a."""
        blocks = [self.output_signals(block) for block in self._blocks(P)]
        return Signals(P[:0], [np.hstack([each.n[0] for each in blocks])], [np.hstack([each.a[0] for each in blocks])])

    def output_signals(self, P: Array) -> Signals:
        """The same in one block. The code exports trace this."""
        *before, last = self.layers
        if before:
            n = label(before[-1].feed(self.entering(P, len(before) - 1), last), "n")
            return Signals(P, [n], [label(last.activation.f(n), "a")])
        n, a = last.forward(self.features(P))
        return Signals(P, [n], [a])

    def rebuilt(self, P: object) -> Array:
        """The inputs as a network without a teacher gives them back."""
        if self.taught:
            raise InputError(tr("This network gives targets, and not its inputs back; use predict."))
        P = self._checked(P)
        if self.echo:
            return self.answer(self.last_signals(P))
        return self.unscaled_inputs(self.layers[0].rebuilt(self.features(P)))

    @property
    def measure(self) -> Measure:
        return self.layers[-1].measure

    @property
    def corrected(self) -> bool:
        """Whether its outputs are compared with targets."""
        return self.measure is SSE

    @property
    def taught(self) -> bool:
        """Whether those are T."""
        return self.corrected and not self.echo

    @property
    def has_classes(self) -> bool:
        """Whether `classify` gives each sample one label."""
        return bool(self.coding and self.coding.labels) or isinstance(self.layers[-1], Winner)

    @property
    def labels(self) -> tuple[Label, ...]:
        if self.coding:
            return self.coding.labels
        return tuple(range(1, len(self.outputs) + 1)) if self.has_classes else ()

    def class_index(self, signals: Signals) -> Indices:
        """Each sample's place in `labels`, as one row."""
        if self.coding and not self.coding.exclusive:
            return self.decision(signals).astype(np.intp)
        return (signals.n if self.coding else signals.a)[-1].argmax(axis=0, keepdims=True)

    @property
    def input_range(self) -> tuple[Array, Array]:
        """The lowest and the highest value of each input among the training samples."""
        assert self.dataset
        return self.dataset.input_range()

    def outside(self, P: object) -> Mask:
        """Which inputs of which samples lie outside that range."""
        (low, high), X = self.input_range, self._checked(P)
        rounding = ROUNDING * np.maximum(-low, high)
        return ((low - rounding)[:, None] > X) | ((high + rounding)[:, None] < X)

    @property
    def cost(self) -> float:
        """About how many nanoseconds a sample takes."""
        return len(self.inputs) + sum(layer.cost for layer in self.layers)

    def targets(self, P: Array, T: Array) -> Array:
        """What it should give for these samples. No rows if nothing says."""
        return P if self.echo else T if self.taught else T[:0]

    def answer(self, signals: Signals) -> Array:
        return self.output_scaling.outward(signals.a[-1]) if self.output_scaling else signals.a[-1]

    def decision(self, signals: Signals) -> Mask:
        """Which outputs say yes."""
        assert self.coding
        return self.coding.on(signals.n[-1] if self.coding.exclusive else self.answer(signals))

    def scaled_inputs(self, P: Array) -> Array:
        return label(self.input_scaling.inward(P), "x") if self.input_scaling else P

    def unscaled_inputs(self, X: Array) -> Array:
        return self.input_scaling.outward(X) if self.input_scaling else X

    def features(self, P: Array) -> Array:
        """What the first layer's weights act on. A term that is switched off is 0; a tiling gives its active cells."""
        X = self.scaled_inputs(P)
        if self.tiling:
            return self.tiling.active(X)  # type: ignore[return-value]
        if not self.terms:
            return X
        terms, used = label(expanded(X, self.terms), "terms"), self.used_features
        return terms if used.all() else terms * used[:, None].astype(float)

    @property
    def used_features(self) -> Mask:
        first = self.layers[0]
        return np.asarray((first.marks[:, : first.inputs] != CUT).any(axis=0))

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(term_name(term, self.inputs) for term in self.terms) or self.inputs

    def scaled_targets(self, T: Array) -> Array:
        if self.output_scaling is None:
            return T
        scaled = self.output_scaling.inward(T)
        # A hard limit must hit its target exactly, whatever the scaling rounded.
        return scaled.round() if self.layers[-1].activation.hard else scaled

    @property
    def error_scale(self) -> Array:
        """What turns each output's error into T's units."""
        return self.output_scaling.scale if self.output_scaling else np.ones(len(self.outputs))

    def errors(self, signals: Signals, T: Array) -> Array:
        """E = T − A, in T's units."""
        return (self.scaled_targets(T) - signals.a[-1]) * self.error_scale[:, None]

    def sse(self, P: Array, T: Array) -> float:
        """The SSE, or the measure that stands in its place."""
        if not self.corrected:
            return self.layers[0].error(self.features(P))
        return float(np.square(self.errors(self.last_signals(P), self.targets(P, T))).sum())

    def compute_output_errors(self, P: Array, T: Array) -> Array:
        """Return each output's sum of squared errors, on the scaled targets."""
        return np.asarray(np.square(self.scaled_targets(T) - self.last_signals(P).a[-1]).sum(axis=1))

    @property
    def weights(self) -> dict[str, Array]:
        """Copies of W1, b1, W2, …, without the room that a growing layer has not used."""
        return {name: array.copy() for name, array in self.trimmed().arrays().items() if name != "stored1"}

    def trimmed(self) -> Network:
        first, *rest = self.layers
        used = first.used
        if used.all() and "stored" not in first.extras:
            return self
        kept = np.append(used, [True] * rest[0].bias).astype(bool)
        layers = (
            replace(first, Wb=first.Wb[used], marks=first.marks[used]),
            replace(rest[0], Wb=rest[0].Wb[:, kept], marks=rest[0].marks[:, kept]),
        )
        return replace(self, layers=layers, settings={**self.settings, "hidden": (int(used.sum()),)})

    def derived_arrays(self) -> dict[str, Array]:
        """Constants of the forward pass that are worked out from the weights."""
        layers = enumerate(self.layers, 1)
        found = {f"{name}{number}": array for number, layer in layers for name, array in layer.derived().items()}
        if self.tiling:
            found |= {f"grid_shifts{number}": row for number, row in enumerate(self.tiling.offsets, 1)}
            found["grid_starts"] = self.tiling.firsts  # type: ignore[assignment]
        return found

    @cached_property
    def flat(self) -> Array:
        """The form in which rules train the weights: every row of every [W b] in one vector, padded with zeros."""
        flat = np.zeros(self.starts[-1])
        for view, layer in zip(self.views(flat), self.layers, strict=True):
            view[:] = layer.Wb
        return flat

    @cached_property
    def free(self) -> Array:
        """Like `flat`: 1 for each weight that training may move."""
        return self.with_matrices([layer.free.astype(float) for layer in self.layers]).flat

    @property
    def all_free(self) -> bool:
        return not any(layer.marks.any() for layer in self.layers)

    @cached_property
    def starts(self) -> list[int]:
        """Where each layer starts in `flat`, and where the last one ends."""
        return list(accumulate((layer.units * layer.stride for layer in self.layers), initial=0))

    @cached_property
    def places(self) -> Indices:
        """The indices in `flat` that are not padding."""
        return np.concatenate([view.ravel() for view in self.views(np.arange(self.starts[-1]))])

    def views(self, flat: np.ndarray) -> list[np.ndarray]:
        """Each layer's [W b] within a vector like `flat`."""
        return [
            flat[start:end].reshape(layer.units, -1)[:, : layer.Wb.shape[1]]
            for layer, (start, end) in zip(self.layers, pairwise(self.starts), strict=True)
        ]

    def with_flat(self, flat: Array) -> Network:
        return self.with_matrices([view.copy() for view in self.views(flat)])

    def with_matrices(self, matrices: Sequence[Array]) -> Network:
        return replace(self, layers=tuple(replace(old, Wb=Wb) for old, Wb in zip(self.layers, matrices, strict=True)))

    def with_weights(self, weights: Mapping[str, object]) -> Network:
        """This network with the named arrays replaced, and its cut weights at 0."""
        network = self.with_matrices([layer.Wb.copy() for layer in self.layers])
        arrays = network.arrays()
        if "stored1" in arrays and "W1" in weights and "stored1" not in weights:  # only the stored samples are given
            count = len(matrix(weights["W1"], "W1"))
            arrays |= {"W1": arrays["W1"][:count], "W2": arrays["W2"][:, :count]}
            arrays["stored1"][:] = np.arange(len(arrays["stored1"])) < count
        for name, value in weights.items():
            if name not in arrays:
                raise InputError(
                    tr("weights: this network has no {name}, only {names}.", name=quoted(name), names=listed(arrays))
                )
            given, wanted = matrix(value, name), np.atleast_2d(arrays[name])
            if given.size == 1 and name.startswith(("sigma", "dilation")):
                given = np.full(wanted.shape, given)
            if given.shape != wanted.shape and not (1 in wanted.shape and given.T.shape == wanted.shape):
                raise InputError(
                    tr(
                        "weights: {name} is {given}, but this network needs {wanted}.",
                        name=name,
                        given=size_text(given),
                        wanted=size_text(wanted if arrays[name].ndim == 2 else wanted.T),
                    )
                )
            wanted[...] = given.reshape(wanted.shape)
        for number, layer in enumerate(network.layers, 1):
            layer.Wb[layer.marks == CUT] = 0
            layer.check(number)
        return network

    def validated(self) -> Network:
        """A copy with its cut weights at 0. Weights that a layer cannot have are refused."""
        return self.with_weights({})

    def index(self, weight: Weight) -> int:
        """Where a weight stands in `flat`."""
        return self.starts[weight.layer] + weight.row * self.layers[weight.layer].stride + weight.column

    def weight_name(self, weight: Weight) -> str:
        """As MATLAB would index it: W(1,2) or b(1), with the layer's number if there are several."""
        number = weight.layer + 1 if len(self.layers) > 1 else ""
        layer = self.layers[weight.layer]
        if weight.column >= layer.inputs:
            return f"{list(layer.extras)[weight.column - layer.inputs]}{number}({weight.row + 1})"
        return f"{layer.letter}{number}({weight.row + 1},{weight.column + 1})"

    def arrays(self) -> dict[str, Array]:
        """W1, b1, W2, … as views of the layers."""
        return {
            f"{name}{number}": array
            for number, layer in enumerate(self.layers, 1)
            for name, array in layer.arrays().items()
        }

    def _blocks(self, P: Array) -> Iterator[Array]:
        """Samples pass in blocks, so that the layers before the last take little memory."""
        block = max(64, BLOCK_CELLS // max(layer.width for layer in self.layers[:-1] or self.layers))
        return (P[:, first : first + block] for first in range(0, P.shape[1], block))

    def _checked(self, given: object) -> Array:
        if hasattr(given, "to_numpy"):
            from nnsim.data import frames

            if frames.is_frame(given):
                return frames.select_inputs(given, self.inputs)
        P, inputs = matrix(given, "P"), len(self.inputs)
        if P.shape == (1, inputs):
            return P.T
        if len(P) != inputs:
            raise InputError(
                tr(
                    "P is {size}, but this network needs {n} row, with a column for each sample.",
                    "P is {size}, but this network needs {n} rows, with a column for each sample.",
                    size=size_text(P),
                    n=inputs,
                )
            )
        return P
