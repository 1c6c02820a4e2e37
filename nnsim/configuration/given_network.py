"""A network that is given as named matrices beside the samples, and the settings that those matrices imply."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, pairwise, takewhile
from string import ascii_letters
from typing import Any

import numpy as np

from nnsim.configuration.resolve import resolve_experiment
from nnsim.core.arrays import Array, size_text
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.data.dataset import Dataset
from nnsim.training.experiment import Experiment

SCALING_NAMES = ("input_offset", "input_scale", "output_offset", "output_scale")


@dataclass(frozen=True, eq=False)
class GivenNetwork:
    weights: Mapping[str, Array] = field(default_factory=dict)
    """By canonical name: W1, b1, C1, sigma1, … Empty if the source gives no network."""
    scaling: Mapping[str, Array] = field(default_factory=dict)
    """By the names in `SCALING_NAMES`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the source states: `activations` and `degree`."""
    notes: tuple[str, ...] = ()

    @property
    def matrix_names(self) -> list[str]:
        """The name of each layer's weight matrix, up to the first layer that has none."""
        names = ("C1" if number == 1 and "C1" in self.weights else f"W{number}" for number in count(1))
        return list(takewhile(self.weights.__contains__, names))

    def resolve(
        self, data: Dataset, settings: Mapping[str, Any], preferred: Mapping[str, Any] | None = None
    ) -> Experiment:
        """Return the experiment that starts from this network.

        `settings` are the user's and always apply. `preferred` ones, such as the kind that is open in the window,
        apply only if the weights fit them.
        """
        network = self._join_scalar_weights(len(data.P))
        implied, weights = network._infer_settings(), network._build_weights()
        if preferred and weights and implied.get("kind") in (None, preferred.get("kind")):
            with suppress(InputError):
                return self._add_notes(resolve_experiment(data, {**preferred, **implied, **settings}, weights))
        try:
            defaults = implied if weights else preferred or {}
            return self._add_notes(resolve_experiment(data, {**defaults, **settings}, weights))
        except InputError:
            if not settings.keys() & {"kind", "degree", "lags"}:  # these change what the sizes must be
                network.check_sizes(len(data.P), len(data.outputs))
            raise

    def check_sizes(self, input_count: int, output_count: int) -> None:
        """Raise `InputError` unless the matrices chain from `input_count` inputs to `output_count` outputs."""
        if not (names := self.matrix_names):
            return
        if extra := [name for name in self.weights if int(name.lstrip(ascii_letters)) > len(names)]:
            raise InputError(tr("{name} is given, but {missing} is not.", name=extra[0], missing=f"W{len(names) + 1}"))
        for previous, name in pairwise(names):
            if self.weights[name].shape[1] != len(self.weights[previous]):
                raise InputError(
                    tr(
                        "{name} is {size}, but it needs a column for each row of {previous}, which is {previous_size}.",
                        name=name,
                        size=size_text(self.weights[name]),
                        previous=previous,
                        previous_size=size_text(self.weights[previous]),
                    )
                )
        first, last = self.weights[names[0]], self.weights[names[-1]]
        if first.shape[1] != input_count and "degree" not in self.settings:
            raise InputError(
                tr(
                    "{name} is {size}, but it needs a column for each input, and the samples have {count}. "
                    "Give P and T together with the weights, or open matching samples first.",
                    name=names[0],
                    size=size_text(first),
                    count=input_count,
                )
            )
        if output_count and len(last) != output_count:
            raise InputError(
                tr(
                    "{name} is {size}, but the last layer needs a row for each output, and the samples have {count}.",
                    name=names[-1],
                    size=size_text(last),
                    count=output_count,
                )
            )

    def _join_scalar_weights(self, input_count: int) -> GivenNetwork:
        """Read the scalars w1, w2, … as one neuron's weights if there is one for each input."""
        names = self.matrix_names
        is_one_neuron = len(names) == input_count > 1 and self.weights.keys() <= {*names, "b1"}
        if not is_one_neuron or any(array.size > 1 for array in self.weights.values()):
            return self
        bias = {name: array for name, array in self.weights.items() if name not in names}
        return replace(self, weights={"W1": np.hstack([self.weights[name] for name in names]), **bias})

    def _infer_settings(self) -> dict[str, Any]:
        settings, layer_count = dict(self.settings), len(self.matrix_names)
        if self.scaling:
            settings["scale"] = "standard"
        if self.weights.keys() & {"C1", "sigma1"}:
            settings["kind"] = "rbf"
        elif self.weights.keys() & {"shift1", "dilation1"}:
            settings["kind"] = "wavelet"
        elif layer_count > 1:
            settings["kind"] = "mlp"
        elif "activations" in settings and "b1" in self.weights:
            settings["hidden"] = ()
        # A layer without a given bias has none: a random one would make it another network.
        if layer_count > 1 or (layer_count and "activations" in settings):
            numbers = range(1, layer_count + 1) if settings.get("kind") == "mlp" else [layer_count]
            biases = tuple(f"b{number}" in self.weights for number in numbers)
            if not all(biases):
                settings["bias"] = biases if any(biases) else (False,)
        return settings

    def _build_weights(self) -> dict[str, object]:
        """Return the `weights` for `resolve_experiment`. With a scaling they take the form of an export."""
        if not self.scaling or not (names := self.matrix_names):
            return dict(self.weights)
        input_count = next(
            (self.scaling[name].size for name in SCALING_NAMES[:2] if name in self.scaling),
            self.weights[names[0]].shape[1],
        )
        output_count = len(self.weights[names[-1]])
        identity = np.zeros(input_count), np.ones(input_count), np.zeros(output_count), np.ones(output_count)
        return {**dict(zip(SCALING_NAMES, identity, strict=True)), **self.scaling, **self.weights}

    def _add_notes(self, experiment: Experiment) -> Experiment:
        return replace(experiment, notes=(*self.notes, *experiment.notes))
