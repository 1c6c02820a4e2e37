"""The settings from which a network is built."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.limits import MAX_VALUE, MAX_WEIGHTS
from nnsim.core.messages import listed, tr
from nnsim.core.settings import ALL, AUTO, Choice, Flag, Real, Settings, Several, Whole, setting
from nnsim.data.coding import CLASSIFY, FIT, Coding
from nnsim.data.dataset import Dataset
from nnsim.network.activations import ACTIVATIONS
from nnsim.network.kinds import KINDS
from nnsim.network.kinds.layered import VOTES
from nnsim.network.network import Network

COMMON = ("kind", "hidden", "degree", "activations", "bias", "scale")
"""The settings that every kind has, whether or not it lets them be chosen."""


def _of_kind(key: str) -> Callable[[Mapping[str, Any]], bool]:
    return lambda settings: KINDS[settings["kind"]].allows(key)


@dataclass(frozen=True)
class Recipe(Settings):
    kind: str = setting(
        AUTO,
        Choice(KINDS),
        tr("Network"),
        tr(
            "The kind of network. Unless you choose, classes get a perceptron (an mlp, if of sounds or images) and a "
            "fit gets an Adaline."
        ),
        main=True,
    )
    hidden: tuple[int, ...] = setting(
        AUTO,
        Several(Whole(1, word=ALL)),
        tr("Hidden"),
        tr(
            "The sizes of the hidden layers, as in 8,8; the number of centres (all is one on each sample), "
            "prototypes or principal axes; or the rows and columns of a map."
        ),
        main=True,
        applies=lambda settings: bool(settings["hidden"]) or KINDS[settings["kind"]].hidden_is_optional,
    )
    vote: str = setting(
        VOTES[0], Choice(VOTES), tr("Vote"), tr("The fixed unit that joins a Madaline's Adalines."), main=True
    )
    width: float = setting(
        AUTO,
        Real(1e-40),
        tr("Width σ"),
        tr("The σ with which each centre starts, in the units of the scaled inputs."),
        main=True,
        follows=("hidden", "scale"),
        redraws=("sigma1",),
    )
    neighbors: int = setting(
        AUTO,
        Whole(1, most=1000),
        tr("Neighbours"),
        tr("How many of the nearest stored samples vote, or are averaged."),
        main=True,
        follows=("condense",),
    )
    levels: int = setting(
        AUTO,
        Whole(1, most=10**9),
        tr("Levels"),
        tr("The steps into which a CMAC cuts each input's training range."),
        main=True,
        redraws=("W1",),
    )
    tilings: int = setting(
        AUTO,
        Whole(1, most=4096),
        tr("Tilings C"),
        tr("A CMAC's offset grids. A sample has one active cell in each, and an update reaches C levels to each side."),
        main=True,
        redraws=("W1",),
    )
    cells: int = setting(
        AUTO,
        Whole(1, most=MAX_WEIGHTS),
        tr("Most cells"),
        tr("The room in a CMAC's table. If the grids have more cells, they share it by hashing."),
        follows=("levels", "tilings"),
        redraws=("W1",),
    )
    degree: int = setting(
        1,
        Whole(1, most=50),
        tr("Degree"),
        tr("From 2 on, the inputs are joined by their products: p1, p2, p1², p1p2, p2², …"),
        main=True,
        applies=lambda settings: _of_kind("degree")(settings) and (settings["degree"] > 1 or not settings["hidden"]),
    )
    activations: tuple[str, ...] = setting(
        AUTO,
        Several(Choice(ACTIVATIONS)),
        tr("Activation"),
        tr("The function f in a = f(n), one for each layer."),
        applies=_of_kind("activations"),
    )
    bias: tuple[bool, ...] = setting(
        True,
        Several(Flag()),
        tr("Bias"),
        tr("Whether neurons have a bias b: one flag, or one for each layer."),
        applies=_of_kind("bias"),
    )
    scale: str = setting(
        AUTO,
        Choice(("none", "range", "standard", "centre")),
        tr("Scaling"),
        tr("Scale the inputs, and the targets of a fit: to the range ±1, to mean 0 and variance 1, or just to mean 0."),
        applies=_of_kind("scale"),
        follows=("kind", "task"),
    )

    def values(self) -> dict[str, Any]:
        return {key: value for key, value in super().values().items() if key in COMMON + KINDS[self.kind].keys}

    @property
    def biases(self) -> tuple[bool, ...]:
        return self.bias * KINDS[self.kind].depth(self) if len(self.bias) == 1 else self.bias

    def build(self, data: Dataset, coding: Coding | None) -> Network:
        """The network for these samples, with its scaling fitted to the training ones and its weights blank."""
        self._check(len(data.T))
        task = {"task": CLASSIFY if coding else FIT} if KINDS[self.kind].needs_targets and len(data.T) else {}
        network = replace(
            KINDS[self.kind].network(self, data, coding),
            settings=self.values() | task,
            dataset=data,
            extractor=data.extractor,
            in_loop=bool(data.loop),
        )
        if network.terms and np.abs(network.scaled_inputs(data.P)).max() > MAX_VALUE ** (1 / self.degree):
            raise InputError(
                tr("degree: the inputs' powers are over the limit of {limit:g}; scale them.", limit=MAX_VALUE)
            )
        return network

    def _check(self, outputs: int) -> None:
        kind = KINDS[self.kind]
        if len(self.hidden) not in kind.depths:
            words = {"kind": kind.name, "n": kind.depths[-1]}
            if kind.grows_deep:
                raise InputError(tr("hidden: the kind {kind} has a limit of {n} hidden layers.", **words))
            raise InputError(
                tr(
                    "hidden: the kind {kind} takes one size.",
                    "hidden: the kind {kind} takes one size, or {n}.",
                    **words,
                )
                if kind.depths[-1]
                else tr("hidden: the kind {kind} has no hidden layers; mlp has.", **words)
            )
        for key, values in ("activations", self.activations), ("bias", self.biases):
            if len(values) != kind.depth(self):
                raise InputError(
                    tr(
                        "{key}: give one for each layer, the output's too: {layers}, not {given}.",
                        key=key,
                        layers=kind.depth(self),
                        given=len(values),
                    )
                )
        for names, allowed in (self.activations[:-1], kind.inner), (self.activations[-1:], kind.outputs):
            if wrong := [name for name in names if name not in allowed]:
                raise InputError(
                    tr(
                        "activations: the kind {kind} takes {allowed} there, not {given}.",
                        kind=kind.name,
                        allowed=listed(allowed),
                        given=wrong[0],
                    )
                )
        if "softmax" in (self.activations if outputs < 2 else self.activations[:-1]):
            raise InputError(tr("activations: softmax is for an output layer with a neuron for each class."))
