"""Where a neuron's answer turns, in the user's units, and the flat slices in which that can be drawn."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from nnsim.core.arrays import Array
from nnsim.network.dense import Dense
from nnsim.network.network import Network, Signals, Weight
from nnsim.network.winner import Winner


def is_flat(network: Network) -> bool:
    """Whether `planes` are the boundaries that matter: those of one layer, or of a first layer of hard limits."""
    first = network.layers[0].activation
    plain = isinstance(network.layers[0], Dense) and network.taught and not network.terms
    return plain and (first.hard or (len(network.layers) == 1 and first.name == "purelin"))


def margins(network: Network, signals: Signals) -> Array:
    """For each output of a classifier, a smooth number that is 0 on its boundary."""
    assert network.coding
    n = signals.n[-1]
    if isinstance(network.layers[0], Winner):  # votes come in steps, and can tie over whole regions
        return np.where(network.decision(signals), 1.0, -1.0)
    if network.coding.exclusive:
        second, first = np.partition(n, -2, axis=0)[-2:]
        return n - np.where(n == first, second, first)
    return n if network.layers[-1].activation.hard else network.answer(signals) - network.coding.cut


def planes(network: Network) -> tuple[Array, Array]:
    """W and b such that each first-layer neuron turns where Wp + b = 0."""
    layer, scaling = network.layers[0], network.input_scaling
    W = layer.W / scaling.scale if scaling else layer.W
    return W, layer.b - _turning_point(network) - (W @ scaling.offset if scaling else 0)


def weights_for_plane(network: Network, neuron: int, w: Array, b: float) -> dict[Weight, float]:
    """The weights that put a neuron's boundary at w·p + b = 0."""
    scaling = network.input_scaling
    row = list(w * scaling.scale if scaling else w)
    if network.layers[0].bias:
        row.append(b + _turning_point(network) + (w @ scaling.offset if scaling else 0))
    return {Weight(0, neuron, column): float(value) for column, value in enumerate(row)}


def _turning_point(network: Network) -> float:
    """The n at which a neuron turns: a linear one is cut halfway between its two targets."""
    linear = network.layers[0].activation.name == "purelin"
    return network.coding.cut if network.coding and linear else 0.0


def section(w: Array, b: float, low: Array, high: Array) -> Array:
    """The corners, in order, of the line or plane w·p + b = 0 within a box. No rows if it misses the box."""
    corners = np.array(list(product(*zip(low, high, strict=True))))
    heights = corners @ w + b
    found = [
        corners[i] + (corners[j] - corners[i]) * (heights[i] / (heights[i] - heights[j]))
        for i in range(len(corners))
        for axis in range(len(w))
        if (j := i | 1 << axis) != i and (heights[i] < 0) != (heights[j] < 0)
    ]
    points = np.array(found).reshape(-1, len(w))
    if len(points) < 3:
        return points
    centred = (points - points.mean(axis=0)) / (high - low)
    x, y = np.linalg.svd(centred)[2][:2] @ centred.T
    return points[np.argsort(np.arctan2(y, x))]


@dataclass(frozen=True, eq=False)
class Slice:
    """A plane through the input space: p = origin + axes · (x, y)."""

    origin: Array
    axes: Array
    projection: Array
    """(x, y) = projection · (p − origin)"""

    def place(self, P: Array) -> Array:
        return self.projection @ P - self.projection @ self.origin[:, None]

    def lift(self, xy: Array) -> Array:
        return self.origin[:, None] + self.axes @ xy

    def lines(self, network: Network) -> tuple[Array, Array]:
        """`planes`, within the slice."""
        W, b = planes(network)
        return W @ self.axes, b + W @ self.origin


def input_slice(P: Array, first: int, second: int) -> Slice:
    """Two inputs, with the others at their means."""
    axes, origin = np.zeros((len(P), 2)), P.mean(axis=1)
    axes[[first, second], [0, 1]], origin[[first, second]] = 1, 0
    return Slice(origin, axes, axes.T)


def principal_directions(P: Array, network: Network) -> Array:
    """The two directions in which the inputs, as the network sees them, spread most."""
    X = network.scaled_inputs(P[:, :: max(1, P.size // 100_000)])
    triangle = np.linalg.qr((X - X.mean(axis=1, keepdims=True)).T, mode="r")  # it has the same directions
    U = np.linalg.svd(np.transpose(triangle), full_matrices=False)[0]
    return np.pad(U[:, :2], ((0, 0), (0, 2 - min(2, U.shape[1]))))


def projected_slice(P: Array, network: Network, directions: Array, across: Array | None = None) -> Slice:
    """The plane of two directions through the mean; or of the weights `across`, and the first beside them."""
    if across is not None and across.any():
        directions = np.linalg.qr(np.column_stack([across, directions[:, 0]]))[0]
        directions = directions * np.where(directions.T @ across < -1e-9 * np.abs(across).max(), -1, 1)
    scale = network.input_scaling.scale[:, None] if network.input_scaling else np.ones((len(P), 1))
    return Slice(P.mean(axis=1), directions * scale, (directions / scale).T)
