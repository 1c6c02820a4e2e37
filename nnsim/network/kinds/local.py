"""The kinds that add up units which each answer to a part of the inputs' range: RBF, wavelet and CMAC."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nnsim.core.arrays import matrix
from nnsim.core.errors import InputError
from nnsim.core.limits import MAX_CELLS, check_cells
from nnsim.core.messages import tr
from nnsim.core.numbers import significant
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset
from nnsim.network.activations import ACTIVATIONS, GENERAL, WAVELETS
from nnsim.network.dense import Dense
from nnsim.network.distances import squared_distances
from nnsim.network.kinds.kind import Kind, Situation, rows_given
from nnsim.network.kinds.layered import usual_output
from nnsim.network.layer import Layer
from nnsim.network.network import Network
from nnsim.network.radial import Radial
from nnsim.network.scaling import fitted_scaling
from nnsim.network.starts import K_MEANS, SAMPLES, SPREAD, SPREADS, k_means
from nnsim.network.tiling import Table, Tiling, cells_needed
from nnsim.network.wavelet import Wavelet

if TYPE_CHECKING:
    from nnsim.network.recipe import Recipe

MOST_CENTRES, MOST_CELLS = 300, 2**20
BY_HAND, FEW_SAMPLES = 6, 60
OVERLAP = 1.2
"""σ, as a multiple of the distance between neighbouring centres."""


class Basis(Kind):
    """One layer of basis functions, and a fully connected one."""

    outputs = ("purelin", *(name for name in GENERAL if name != "purelin"))
    depths, keeps_units = range(1, 2), False

    def basis(self, recipe: Recipe, inputs: int) -> Layer:
        raise NotImplementedError

    def implied(self, weights: Mapping[str, object], inputs: int) -> dict[str, Any]:
        return rows_given(weights, inputs)

    def layers(self, recipe: Recipe, data: Dataset, coding: Coding | None) -> list[Layer]:
        output = ACTIVATIONS[recipe.activations[-1]]
        basis = self.basis(recipe, len(data.P))
        basis.Wb[:] = basis.started(basis.Wb)
        return [basis, Dense.blank(basis.units, len(data.T), output, bias=recipe.bias[-1])]


class RadialBasis(Basis):
    name, title = "rbf", tr("Radial basis functions")
    rules = ("least-squares", "orthogonal-least-squares", "levenberg-marquardt", "adam", "backprop", "widrow-hoff")
    inner, arrays = ("gaussian",), ("sigma1", "C1")
    keys = ("hidden", "width", "activations", "bias")
    starts = (K_MEANS, SAMPLES, *SPREADS)

    def defaults(self, situation: Situation) -> dict[str, Any]:
        samples = situation.samples
        usual = min(round(3.5 * np.sqrt(samples)), samples // 6, 40 if situation.inputs == 1 else MOST_CENTRES)
        usual = min(usual, MAX_CELLS // situation.data.samples - 4)  # with the bias and the padding
        hidden = situation.given.get("hidden") or (
            _best_count(situation) if samples <= FEW_SAMPLES else max(usual, situation.classes, 2),
        )
        output = "purelin" if "purelin" in situation.outputs else situation.output(self.outputs)
        return {
            "hidden": hidden,
            "width": situation.given.get("width") or _usual_width(situation, hidden[0]),
            "activations": (*self.inner, output),
            "scale": situation.even_scale,
        }

    def implied(self, weights: Mapping[str, object], inputs: int) -> dict[str, Any]:
        found = super().implied(weights, inputs)
        if "sigma1" in weights and (width := np.abs(matrix(weights["sigma1"], "sigma1")).mean()):
            found["width"] = significant(width, 4)
        return found

    def basis(self, recipe: Recipe, inputs: int) -> Layer:
        return Radial.blank(inputs, recipe.hidden[0], ACTIVATIONS["gaussian"], usual_width=recipe.width)


def _best_count(situation: Situation) -> int:
    """A centre on each of a few samples can swing wildly between them. Take what best foretells each from the rest."""
    (points, T), samples = situation.points(FEW_SAMPLES), situation.samples
    if samples <= BY_HAND:
        return samples

    def error(count: int) -> float:
        width = situation.given.get("width") or _usual_width(situation, count)
        squares = squared_distances(points, k_means(points, count, np.random.default_rng(0)).T)
        Z = np.column_stack([np.exp(-squares / (2 * width**2)), np.ones(samples)])
        hat = Z @ np.linalg.pinv(Z)
        return float(np.square((T - hat @ T) / np.maximum(1 - hat.diagonal(), 1e-12)[:, None]).sum())

    return min(range(max(2, min(situation.classes, samples // 2)), 2 * samples // 3 + 1), key=error)


def _usual_width(situation: Situation, centres: int) -> float:
    """From how far apart as many samples lie. Among points at random, the nearest is half a spacing away."""
    points = situation.points(2000)[0]
    some = points[: max(centres, 2)]
    squares = squared_distances(points[-500:], some.T)
    nearest = np.sqrt(np.where(squares > 0, squares, np.inf).min(axis=1))
    nearest = nearest[np.isfinite(nearest)]
    # Samples that are all centres may as well be on a grid, where the nearest is a whole spacing away.
    spacing = nearest.mean() * (2 if len(some) < len(points) else 0.7) if nearest.size else 1
    return significant(OVERLAP * spacing, 2)


class Wavelets(Basis):
    name, title = "wavelet", tr("Wavelet network")
    rules = ("levenberg-marquardt", "adam", "backprop")
    inner, arrays = WAVELETS, ("shift1", "dilation1")
    keys = ("hidden", "activations", "bias")
    starts = (SPREAD, "uniform", "small")

    def defaults(self, situation: Situation) -> dict[str, Any]:
        inputs = situation.inputs
        units = 2 * inputs + 3 if situation.by_the_book else min(12 * inputs + 6, situation.samples // 4)
        return {"hidden": (min(units, 64),), "activations": (self.inner[0], usual_output(situation))}

    def basis(self, recipe: Recipe, inputs: int) -> Layer:
        return Wavelet.blank(inputs, recipe.hidden[0], ACTIVATIONS[recipe.activations[0]])


class Cmac(Kind):
    name, title = "cmac", tr("CMAC")
    rules, keys = ("widrow-hoff",), ("levels", "tilings", "cells")
    starts = ("zeros", "small", "uniform")

    def defaults(self, situation: Situation) -> dict[str, Any]:
        given, samples = situation.given, situation.samples
        # As many cells along each input as leave a dozen samples to a cell; a few samples get one each.
        # With many inputs the cells have to be wide, or no two samples would share one.
        across = round((samples / (2 if situation.by_the_book else 12)) ** (1 / situation.inputs))
        across = np.clip(across, 3, 32) if situation.inputs <= 4 else 9 / situation.inputs
        usual = 4 if situation.by_the_book else 32
        tilings = given.get("tilings", int(np.clip(given.get("levels", usual * across) // across, 1, usual)))
        room = int(np.clip(2 ** np.ceil(np.log2(2 * samples * tilings)), 2**16, MOST_CELLS))
        return {
            **super().defaults(situation),
            "levels": max(round(tilings * across), 2),
            "tilings": tilings,
            "cells": room,
            "bias": (False,),
            "scale": "none" if situation.by_the_book and not situation.is_small_table else "standard",
        }

    def layers(self, recipe: Recipe, data: Dataset, coding: Coding | None) -> list[Layer]:
        if recipe.cells < recipe.tilings:
            raise InputError(tr("cells: each of the {n} tilings needs at least one.", n=recipe.tilings))
        check_cells(data.samples * recipe.tilings)
        cells = min(cells_needed(len(data.P), recipe.levels, recipe.tilings), recipe.cells)
        cells -= cells % recipe.tilings
        return [Table.blank(cells, len(data.T), ACTIVATIONS["purelin"], active=recipe.tilings)]

    def network(self, recipe: Recipe, data: Dataset, coding: Coding | None) -> Network:
        network = super().network(recipe, data, coding)
        span = fitted_scaling(network.scaled_inputs(data.part("train")[0]), "range", shift=True)
        return replace(network, tiling=Tiling(span, recipe.levels, recipe.tilings, recipe.cells))


KINDS = [RadialBasis(), Wavelets(), Cmac()]
