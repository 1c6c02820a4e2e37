"""The SSE as a function of two weights, with the others held where they are."""

from dataclasses import dataclass, replace

import numpy as np

from nnsim.core.arrays import Array
from nnsim.network.dense import Dense
from nnsim.network.layer import Layer
from nnsim.network.network import Network, Weight
from nnsim.rules.least_squares import compressed
from nnsim.rules.passes import can_chain
from nnsim.rules.problem import Problem

GRID = 49
BUDGET = 4000
"""Samples times neurons at each grid point. Past this, a surface that is not a bowl is estimated."""
MAX_STARTS, MAX_VISITED_POINTS = 4, 200
"""Limits of the search for the minimum."""


@dataclass(frozen=True, eq=False)
class Surface:
    x: Array
    y: Array
    sse: Array
    """A row for each y."""
    minimum: Array
    """x, y and the SSE there."""
    is_global: bool
    """Whether `minimum` is proven over all x and y. Otherwise it is the lowest point found in the window."""
    sampled: int
    """How many samples it was estimated from, or 0 if it is exact."""


def has_surface(network: Network) -> bool:
    """Not where the weights are a table or a record, of which any two say next to nothing."""
    return network.corrected and can_chain(network)


class Landscape:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        layers = problem.network.layers
        self.linear = len(layers) == 1 and layers[0].activation.name == "purelin"
        self._sampled = 0
        self._Z, self._T = problem.Z, problem.T
        most = max(100, BUDGET // sum(layer.units for layer in layers))
        if self.linear:
            self._Z, self._T = compressed(problem.Z, problem.T)
        elif problem.samples > most:
            some = np.random.default_rng(0).choice(problem.samples, most, replace=False)
            self._Z, self._T, self._sampled = problem.Z[some], problem.T[some], most
        self._gain = problem.samples / self._sampled if self._sampled else 1.0

    def sse(self, network: Network, pair: tuple[Weight, Weight], points: Array) -> Array:
        """The SSE at each row (x, y) of `points`."""
        return np.asarray(np.square(self._compute_residuals(network, pair, points)).sum(axis=1) * self._gain)

    def _compute_residuals(self, network: Network, pair: tuple[Weight, Weight], points: Array) -> Array:
        """Return the errors of all outputs and samples, with a row for each point."""
        z = a = self._Z.T
        for number, layer in enumerate(network.layers):
            moved = [
                (weight[1:], values) for weight, values in zip(pair, points.T, strict=True) if weight.layer == number
            ]
            if isinstance(layer, Dense):
                n = np.array(np.broadcast_to(layer.Wb @ z, (len(points), layer.units, len(self._Z))))
                for (row, column), values in moved:
                    n[:, row] += (values - layer.Wb[row, column])[:, None] * z[..., column, :]
            else:
                n = _first_sums(layer, z[: layer.inputs], moved, len(points))
            z = a = layer.activation.f(n)
            if number + 1 < len(network.layers) and network.layers[number + 1].bias:
                z = np.concatenate([a, np.ones_like(a[:, :1])], axis=1)
        return np.asarray((self._T.T - a) * network.error_scale[:, None]).reshape(len(points), -1)

    def bottom(self, network: Network, pair: tuple[Weight, Weight]) -> Array:
        """Where a linear network's bowl is lowest; of a trough, the point nearest to the present one."""
        Wb = network.layers[0].Wb
        slopes = np.zeros((2, *self._T.shape))
        for slope, weight in zip(slopes, pair, strict=True):
            slope[:, weight.row] = self._Z[:, weight.column]
        move = np.linalg.lstsq(slopes.reshape(2, -1).T, (self._T - self._Z @ Wb.T).ravel())[0]
        return np.asarray(move + [Wb[weight[1:]] for weight in pair])

    def surface(self, network: Network, pair: tuple[Weight, Weight], visited: Array, last: Surface | None) -> Surface:
        """Over a window that holds the visited points and the minimum: the last one, while that will do."""
        bottom = self.bottom(network, pair) if self.linear else None
        low, high = window(visited if bottom is None else np.vstack([visited, bottom]), last)
        x, y = np.linspace(low, high, GRID).T
        sse = np.array([self.sse(network, pair, np.column_stack([x, np.full(GRID, row)])) for row in y])
        if bottom is None:
            bottom = self._search_minimum(network, pair, x, y, sse, visited)
        minimum = np.append(bottom, self.sse(network, pair, bottom[None]))
        return Surface(x, y, sse, minimum, self.linear, self._sampled)

    def _search_minimum(
        self, network: Network, pair: tuple[Weight, Weight], x: Array, y: Array, sse: Array, visited: Array
    ) -> Array:
        """Descend from the grid's lowest local minima and from the best visited point, within the grid's bounds."""
        from scipy.optimize import least_squares

        low, high = np.array([x[0], y[0]]), np.array([x[-1], y[-1]])
        rows, columns = np.nonzero(sse == sse.min())
        middle = np.argmin(np.hypot(rows - rows.mean(), columns - columns.mean()))  # of a plateau
        starts = [np.array([x[columns[middle]], y[rows[middle]]])]
        neighborhoods = np.lib.stride_tricks.sliding_window_view(np.pad(sse, 1, mode="edge"), (3, 3))
        rows, columns = np.nonzero(sse == neighborhoods.min(axis=(2, 3)))
        starts += [np.array([x[columns[k]], y[rows[k]]]) for k in np.argsort(sse[rows, columns])[1:MAX_STARTS]]
        present = network.flat[[*map(network.index, pair)]]
        known = np.vstack([visited[:: -(len(visited) // MAX_VISITED_POINTS + 1)], present]).clip(low, high)
        starts.append(known[self.sse(network, pair, known).argmin()])

        def compute_residuals(point: Array) -> Array:
            return np.asarray(self._compute_residuals(network, pair, point[None])[0])

        if not any(layer.activation.hard for layer in network.layers):  # a hard limit has no gradient
            with np.errstate(all="ignore"):
                starts += [
                    least_squares(compute_residuals, start, bounds=(low, high), xtol=1e-14, gtol=None, max_nfev=40).x
                    for start in starts
                ]
        return self._lowest_near(network, pair, np.array(starts), x[1] - x[0], (low, high))

    def _lowest_near(
        self, network: Network, pair: tuple[Weight, Weight], points: Array, spacing: float, bounds: tuple[Array, Array]
    ) -> Array:
        """By ever finer grids, since a narrow valley slips between the points of the first. A tie goes to the first."""
        around = np.array([(0, 0), *np.ndindex(7, 7)], float)
        around[1:] = around[1:] / 3 - 1
        for level in range(4):
            best = points[self.sse(network, pair, points).argmin()]
            points = np.clip(best + around * spacing / 3**level, *bounds)
        return np.asarray(best)


def _first_sums(layer: Layer, X: Array, moved: list[tuple[tuple[int, int], Array]], points: int) -> Array:
    """n at each point, for a layer in which it is not linear in the weights. Each version of a row acts as a unit."""
    n = np.tile(layer.net(X), (points, 1, 1))
    for row in {row for (row, _), _ in moved}:
        versions = np.tile(layer.Wb[row], (points, 1))
        for (own, column), values in moved:
            if own == row:
                versions[:, column] = np.where(values, values, 1e-30)  # a dilation cannot be 0
        n[:, row] = replace(layer, Wb=versions).net(X)
    return n


def window(points: Array, last: Surface | None) -> tuple[Array, Array]:
    low, high = points.min(axis=0), points.max(axis=0)
    reach = max(0.8 * (high - low).max(), 1.5, 1e-3 * np.abs(points).max())
    if last:
        old_low, old_high = np.array([last.x[0], last.y[0]]), np.array([last.x[-1], last.y[-1]])
        if (old_low < low).all() and (high < old_high).all() and last.x[-1] - last.x[0] < 8 * reach:
            return old_low, old_high
    return (low + high) / 2 - reach, (low + high) / 2 + reach
