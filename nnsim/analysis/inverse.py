"""What if: a trained network's response to each input, and a search for the inputs that give wanted outputs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nnsim.analysis.discrete_inputs import Factor, find_factors, mask_continuous_inputs
from nnsim.core.arrays import Array, Mask
from nnsim.core.errors import InputError, placed
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import number, shown
from nnsim.core.progress import report
from nnsim.network.network import Network

LEAST, MOST = "min", "max"
STARTS, TRIES, ROUNDS, HALVINGS = 8, 48, 120, 45
COMBINATION_STARTS = 24
"""The search also starts from the best sample of this many combinations of levels."""
REACHED = 1e-3
"""Of the span that an output has within the bounds."""


@dataclass(frozen=True)
class Found:
    inputs: dict[str, float]
    outputs: dict[str, float]
    reached: bool
    """Whether every output that was wanted as a number has it. If not, these inputs come nearest."""


def responses(network: Network, p: Array, inputs: Sequence[int], points: int = 60) -> tuple[Array, Array]:
    """Each of these inputs swept over its training range, with the others as in p.

    Returns their values, inputs × points, and the outputs, S × inputs × points.
    """
    low, high = network.input_range
    values = np.linspace(low[inputs], high[inputs], points).T
    P = np.tile(p[:, None, None], (1, len(inputs), points))
    P[inputs, np.arange(len(inputs))] = values
    return values, network.predict(P.reshape(len(p), -1)).reshape(-1, len(inputs), points)


def compute_level_responses(network: Network, p: Array, factor: Factor) -> Array:
    """Return the outputs at each level of `factor`, S × levels, with the other inputs as in p."""
    P = np.tile(p[:, None], len(factor.levels))
    P[factor.indices] = factor.codes
    return network.predict(P)


def usual_total(P: Array) -> float | None:
    """What the inputs add up to, if in every sample that is the same but for rounding, as in a mixture."""
    totals = P.sum(axis=0)
    is_mixture = P.shape[1] > len(P) > 1 and P.min() >= 0 and np.ptp(totals) < 0.01 * np.ptp(P, axis=1).max()
    return float(f"{np.median(totals):.4g}") if is_mixture else None


def search(
    network: Network,
    wanted: Mapping[str, float | str],
    bounds: Mapping[str, Any] | None = None,
    total: float | str | None = None,
    among: Collection[str] | None = None,
    near: Sequence[float] | None = None,
) -> Found:
    """Inputs that give the wanted outputs, each a number, "min" or "max".

    An input stays within its `bounds`, by default its training range; one number fixes it. With a `total`, the inputs
    `among` (by default the continuous ones) add up to it. Of many answers, it prefers one `near` these inputs, or the
    middle. A categorical column takes exactly one of its levels, which `bounds` may list, and a 0/1 input is 0 or 1.
    """
    if not network.taught:
        raise InputError(tr("Only a network that has learnt targets can be searched."))
    low, high, factors = _resolve_bounds(network, bounds or {})
    summed = mask_continuous_inputs(factors, len(low))
    if among is not None:
        summed = np.isin(np.arange(len(low)), [_place(name, network.inputs) for name in among])
    elif not summed.any():
        summed = ~summed
    region = Region(low, high, summed & (total is not None), 0 if total is None else _read("total", total), factors)
    rows, goals = _goals(network, wanted)
    random, width = np.random.default_rng(0), (high - low)[:, None]
    P = region.draw_samples(2000, random)
    spans = np.ptp(network.predict(P)[rows], axis=1, keepdims=True)
    spans[spans == 0] = 1
    home, exact = ((low + high) / 2 if near is None else np.array(near))[:, None], np.isfinite(goals[:, 0])

    def cost(P: Array) -> Array:
        A = network.predict(P)[rows] / spans
        misses = np.square(A[exact] - (goals / spans)[exact]).sum(axis=0)
        extremes = -(np.sign(goals[~exact]) * A[~exact]).sum(axis=0)
        distance = np.square((P - home) / np.where(width > 0, width, 1)).mean(axis=0)
        return np.asarray(misses + 1e-4 * extremes + 1e-7 * distance + 1e6 * region.measure_total_error(P))

    p = _polished(cost, region, _evolved(cost, region, _select_starts(P[:, np.argsort(cost(P))], region), random))
    if region.measure_total_error(p).any():
        raise InputError(tr("total: no choice of the 0/1 inputs was found that gives {total}.", total=total))
    a = network.predict(p)
    reached = bool((np.abs(a[rows] - goals) <= REACHED * spans)[exact].all())
    inputs = dict(zip(network.inputs, p[:, 0].tolist(), strict=True))
    outputs = dict(zip(network.outputs, a[:, 0].tolist(), strict=True))
    return Found(inputs, outputs, reached)


@dataclass(frozen=True, eq=False)
class Region:
    """A box, in which the `summed` inputs add up to the total, and each factor is at one of its levels."""

    low: Array
    high: Array
    summed: Mask
    total: float
    factors: list[Factor]

    def __post_init__(self) -> None:
        least, most = self.low[self.summed].sum(), self.high[self.summed].sum()
        if not least - 1e-9 * abs(least) <= self.total <= most + 1e-9 * abs(most):
            words = {"least": shown(least), "most": shown(most)}
            raise InputError(tr("total: within their bounds the inputs add up to between {least} and {most}.", **words))

    @cached_property
    def continuous(self) -> Mask:
        return mask_continuous_inputs(self.factors, len(self.low))

    def draw_samples(self, count: int, random: np.random.Generator) -> Array:
        P = self.low[:, None] + (self.high - self.low)[:, None] * random.random((len(self.low), count))
        self.redraw_levels(P, 1, random)
        return self.nearest(P)

    def redraw_levels(self, P: Array, probability: Array | float, random: np.random.Generator) -> None:
        """In place, give each factor a random level in each column of P with `probability`."""
        for factor in self.factors:
            columns = np.flatnonzero(random.random(P.shape[1]) < probability)
            P[np.ix_(factor.indices, columns)] = factor.codes[:, random.integers(len(factor.levels), size=len(columns))]

    def measure_total_error(self, P: Array) -> Array:
        """Return how far each column's levels put the total beyond what the continuous inputs can make up."""
        adjustable = self.summed & self.continuous
        if np.array_equal(adjustable, self.summed):
            return np.zeros(P.shape[1])
        remainder = self.total - P[self.summed & ~self.continuous].sum(axis=0)
        error = np.abs(remainder - np.clip(remainder, self.low[adjustable].sum(), self.high[adjustable].sum()))
        return np.where(error > 1e-9 * max(abs(self.total), 1), error, 0)

    def nearest(self, P: Array) -> Array:
        """Those that are summed are shifted alike, each by a share of its range, until their sum is right."""
        low, high = self.low[:, None], self.high[:, None]
        P, along = np.clip(P, low, high), (high - low) * (self.summed & self.continuous)[:, None]
        for factor in self.factors:
            P[factor.indices] = factor.codes[:, factor.find_levels(P)]
        if not self.summed.any():
            return P
        shift, step = np.zeros(P.shape[1]), 1.0
        for _ in range(HALVINGS):
            step /= 2
            shift += step * np.sign(self.total - np.clip(P + shift * along, low, high)[self.summed].sum(axis=0))
        return np.asarray(np.clip(P + shift * along, low, high))


def _select_starts(P: Array, region: Region) -> Array:
    """Return the first columns of P, which is sorted by cost, and the first with each further combination of levels."""
    firsts = np.unique(P[~region.continuous], axis=1, return_index=True)[1] if region.factors else np.arange(0)
    return P[:, np.union1d(np.arange(STARTS), np.sort(firsts)[:COMBINATION_STARTS])]


def _evolved(cost: Callable[[Array], Array], region: Region, P: Array, random: np.random.Generator) -> Array:
    """Each column, improved by an evolution strategy. That needs no slope, so it suits every kind of network."""
    start_count = P.shape[1]
    best, size, strides = P[..., None], np.full((start_count, 1), 0.2), np.geomspace(0.1, 3, TRIES)
    width = ((region.high - region.low) * region.continuous)[:, None, None]
    # Every fourth try changes about two levels, but only once the continuous inputs have adapted to the initial ones.
    redraw_probability = np.tile(np.arange(TRIES) % 4 == 1, start_count) * 2 / max(len(region.factors), 1)
    for turn in range(ROUNDS):
        moves = size * random.normal(size=(len(P), start_count, TRIES)) * strides * width
        moves[..., 0] = 0
        tries = (best + moves).reshape(len(P), -1)
        if turn >= ROUNDS // 6:
            region.redraw_levels(tries, redraw_probability, random)
        tries = region.nearest(tries)
        winners = cost(tries).reshape(start_count, TRIES).argmin(axis=1)
        previous, best = best, tries.reshape(moves.shape)[:, np.arange(start_count), winners, None]
        size *= np.where(winners == 0, 0.5, strides[winners] ** 0.5 * 1.3)[:, None]
        size[(best != previous)[~region.continuous].any(axis=0)] = 0.2  # other levels have another optimum
        report(turn / ROUNDS)
    return best[..., 0]


def _polished(cost: Callable[[Array], Array], region: Region, P: Array) -> Array:
    """The best of these columns, after following the slope along the narrow valleys that random moves crawl in."""
    polished = [_polish_continuous_inputs(cost, region, p) for p in P.T[np.argsort(cost(P))[:3]]]
    P = region.nearest(np.column_stack([P, *polished]))
    return P[:, [cost(P).argmin()]]


def _polish_continuous_inputs(cost: Callable[[Array], Array], region: Region, p: Array) -> Array:
    from scipy.optimize import minimize

    free = region.continuous & (region.high > region.low)
    if not 0 < free.sum() <= 100:
        return p
    low, width, summed = region.low[free], (region.high - region.low)[free], region.summed[free]

    def build_inputs(X: Array) -> Array:
        P = np.tile(p[:, None], X.shape[1])
        P[free] = low[:, None] + width[:, None] * X
        return P

    def value_and_slope(x: Array) -> tuple[float, Array]:
        steps = 1e-6 * np.hstack([np.zeros((len(x), 1)), np.eye(len(x)), -np.eye(len(x))])
        here, up, down = np.split(1e6 * cost(build_inputs(x[:, None] + steps)), [1, len(x) + 1])
        return float(here[0]), (up - down) / 2e-6

    rest = region.total - low[summed].sum() - p[region.summed & ~free].sum()
    adding_up = [{"type": "eq", "fun": lambda x: (width * x)[summed].sum() - rest}] if summed.any() else []
    x = minimize(
        value_and_slope, (p[free] - low) / width, jac=True, method="SLSQP", bounds=[(0, 1)] * len(low),
        constraints=adding_up, options={"maxiter": 200, "ftol": 1e-10},
    ).x  # fmt: skip
    return build_inputs(np.nan_to_num(x)[:, None])[:, 0]


def _resolve_bounds(network: Network, given: Mapping[str, Any]) -> tuple[Array, Array, list[Factor]]:
    """Return each input's lower and upper bound, and the factors with the levels that these allow."""
    (low, high), factors = map(np.array, network.input_range), find_factors(network)
    categories = {factor.name: factor for factor in factors if factor.name not in network.inputs}
    listed_levels: dict[Factor, list[int]] = {}
    for name, ends in given.items():
        cells = np.array(ends, object).reshape(-1)
        if factor := categories.get(name):
            listed_levels[factor] = [_place(str(cell), factor.levels) for cell in cells]
            low[factor.indices], high[factor.indices] = 0, 1
    for name, ends in given.items():
        if name in categories:
            continue
        row = _place(name, (*network.inputs, *categories))
        values = [_read(name, end) for end in np.array(ends, object).reshape(-1)]
        if len(values) not in (1, 2) or values[0] > values[-1]:
            raise InputError(tr("{name}: give one number, or two with the lower first.", name=name))
        low[row], high[row] = values[0], values[-1]
    allowed_factors = []
    for factor in factors:
        codes, indices = factor.codes, factor.indices
        if factor.is_switch and not np.isin([low[indices], high[indices]], (0, 1)).all():
            continue  # other bounds than 0 and 1 declare the input continuous
        is_allowed = ((low[indices, None] <= codes) & (codes <= high[indices, None])).all(axis=0)
        if factor in listed_levels:
            is_allowed &= np.isin(np.arange(len(is_allowed)), listed_levels[factor])
        if not is_allowed.any():
            message = tr(
                "{name}: the bounds allow none of the categories {levels}. The chosen one's input is 1, the others 0.",
                name=factor.name,
                levels=listed(factor.levels),
            )
            raise InputError(message)
        allowed_factors.append(factor := factor.select_levels(is_allowed))
        low[indices], high[indices] = factor.codes.min(axis=1), factor.codes.max(axis=1)
    return low, high, allowed_factors


def _goals(network: Network, wanted: Mapping[str, float | str]) -> tuple[list[int], Array]:
    """The outputs' rows, and a column of what is wanted of them, with ±∞ for the most and the least."""
    if not wanted:
        raise InputError(
            tr("Say what is wanted of at least one of the outputs: {names}.", names=listed(network.outputs))
        )
    extremes = {LEAST: -np.inf, MOST: np.inf}
    goals = [extremes.get(str(value).strip().lower()) or _read(name, value) for name, value in wanted.items()]
    return [_place(name, network.outputs) for name in wanted], np.array(goals)[:, None]


def _place(name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise InputError(tr("{name} is not one of {options}.", name=quoted(name), options=listed(names)))
    return names.index(name)


def _read(name: str, value: object) -> float:
    try:
        return number(value)
    except InputError as cause:
        raise placed(name, cause) from None
