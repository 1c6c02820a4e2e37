"""A network's outputs over time, one step ahead and running free, held against "same as the last value"."""

from dataclasses import dataclass

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.progress import carry_on
from nnsim.data.dataset import Dataset, Series
from nnsim.data.series import last_changes
from nnsim.network.network import Network

LONGEST_FREE = 2000
SURE = 2
"""Standard errors by which a forecast has to beat the last value."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """Over the final part of a series. Each matrix has a row for each target."""

    part: str
    times: Indices
    """Rows of the series, from 0."""
    T: Array
    one_step: Array
    last_value: Array
    """NaN after a gap."""
    free: Array | None
    """Fed with its own outputs, for the first samples of the part. None if no target is fed back."""

    @property
    def has_skill(self) -> bool:
        """By the test of Diebold and Mariano, with the errors of neighbouring samples taken in blocks."""
        E = np.clip(self.T - self.one_step, -1e70, 1e70)  # the gains' variance takes its fourth power
        baseline = np.square(self.T - self.last_value)
        units = np.nansum(baseline, axis=1, keepdims=True)  # so that no target decides by its unit
        gains = (np.clip((baseline - np.square(E)) / np.where(units > 1e-150, units, 1), -1e140, None)).sum(axis=0)
        if len(gains := gains[~np.isnan(gains)]) < 4:
            return False
        blocks = np.array([block.mean() for block in np.array_split(gains, round(len(gains) ** (2 / 3)))])
        return bool(blocks.mean() > SURE * blocks.std(ddof=1) / np.sqrt(len(blocks)))

    def errors(self) -> dict[str, float | None]:
        """Each an RMSE. Running free is compared with holding the last value that it was given."""
        found = {"one_step": self._rmse(self.one_step), "last_value": self._rmse(self.last_value)}
        if self.free is not None:
            held = np.broadcast_to(self.last_value[:, :1], self.free.shape)
            found |= {"free": self._rmse(self.free), "last_value_held": self._rmse(held)}
        return found

    def _rmse(self, A: Array) -> float | None:
        E = np.clip(self.T[:, : A.shape[1]] - A, -1e140, 1e140)
        return float(np.sqrt(np.nanmean(np.square(E)))) if not np.isnan(E).all() else None


def is_forecaster(network: Network, data: Dataset) -> bool:
    return bool(data.series and network.taught and not network.coding)


def forecast(network: Network, data: Dataset, free: bool = True) -> Forecast:
    if not is_forecaster(network, data):
        raise InputError(tr("A forecast needs a series of numbers. Set lags."))
    assert data.times is not None
    part, which = list(data.parts.items())[-1]
    (P, T), times = data.part(part), data.times[which]
    running = _running_free(network, data, P[:, :LONGEST_FREE], times) if free else None
    return Forecast(part, times, T, network.predict(P), T - last_changes(data)[:, which], running)


def _running_free(network: Network, data: Dataset, P: Array, times: Indices) -> Array | None:
    assert data.series
    inputs = len(data.series.source.P)
    fed_back = [
        (row, column - inputs, delay) for row, (column, delay) in enumerate(data.series.taps) if column >= inputs
    ]
    if not fed_back:
        return None
    outputs: dict[int, Array] = {}
    reach = _reach(data)
    for p, time in zip(np.array(P.T), times.tolist(), strict=False):
        for row, target, delay in fed_back:
            if time - delay in outputs:
                p[row] = outputs[time - delay][target]
        outputs[time] = _answer(network, p, reach)
        carry_on()
    return np.array([*outputs.values()]).T


def can_continue(network: Network, data: Dataset) -> bool:
    """Whether it needs nothing but the targets' own past."""
    return bool(data.series and is_forecaster(network, data) and data.series.fed[0] >= len(data.series.source.P))


def continued(network: Network, series: Series, columns: Array, times: Indices) -> Array:
    """The columns that are fed, with each unknown target filled in by the network, as far as its past is known."""
    columns, inputs = np.array(columns), len(series.source.P)
    rows, delays = np.array(series.taps_among_fed).T
    own = np.array(series.fed) >= inputs
    targets, reach = np.array(series.fed)[own] - inputs, _reach(series.source)
    for index in np.flatnonzero(np.isnan(columns[own]).any(axis=0)):
        earlier = times.searchsorted(times[index] - delays)
        if (times[earlier] == times[index] - delays).all() and not np.isnan(p := columns[rows, earlier]).any():
            known = columns[own, index]
            columns[own, index] = np.where(np.isnan(known), _answer(network, p, reach)[targets], known)
        carry_on()
    return columns


def _reach(data: Dataset) -> float:
    """A network that runs away stays within this, and so finite."""
    return float(1e6 * np.abs(data.T).max())


def _answer(network: Network, p: Array, reach: float) -> Array:
    with np.errstate(all="ignore"):
        return np.clip(np.nan_to_num(network.answer(network.output_signals(p[:, None]))[:, 0]), -reach, reach)
