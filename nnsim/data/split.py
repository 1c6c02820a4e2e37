"""Share the samples out between training, validation and test."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.settings import NONE, Real, Several, is_word, outside
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset
from nnsim.data.repeats import group_repeats, hash_samples

USUAL_SHARES = (0.7, 0.15, 0.15)
SPLIT_METHODS = RANDOM, TIME, INPUTS = "random", "time", "inputs"
MIN_GROUP_COUNT = 10
"""nnsim does not by itself keep groups together if there are fewer of them."""
STRATUM = 20
"""For a fit, this many samples with neighbouring targets count as a class."""


class Shares:
    def read(self, value: Any) -> str | tuple[float, ...]:
        if is_word(value, NONE):
            return NONE
        shares = Several(Real()).read(value.replace("/", ",") if isinstance(value, str) else value)
        if len(shares) != 3 or not shares[0]:
            raise outside(self, value)
        return shares

    def describe(self) -> str:
        return tr("none, or the shares of training, validation and test, as in 0.7,0.15,0.15")


class SplitMethod:
    def read(self, value: Any) -> str:
        text = " ".join(str(value).split())
        if not text:
            raise outside(self, value)
        return text.lower() if text.lower() in SPLIT_METHODS else text

    def describe(self) -> str:
        return tr("random, time, inputs, or the name of a column")


def split_samples(
    data: Dataset, shares: str | tuple[float, ...], split_by: str, coding: Coding | None, seed: int
) -> Dataset:
    """Return the samples with their roles. Samples that already have roles keep them."""
    if isinstance(shares, str):
        return replace(data, roles=None)
    if data.roles is not None:
        return data
    if split_by == TIME:
        return replace(data, roles=_cut_positions(get_time_positions(data), shares))
    groups = get_groups(data, split_by)
    if groups is None:
        return replace(data, roles=_cut_positions(_draw_positions(data, coding, seed), shares))
    _, first_indices, codes = np.unique(groups, return_index=True, return_inverse=True)
    if split_by == INPUTS and len(first_indices) > 0.95 * data.samples:
        # A few repeats join their earliest set, and all others keep the roles that a random split gives them.
        roles = np.full(len(first_indices), 2, np.int8)
        np.minimum.at(roles, codes, _cut_positions(_draw_positions(data, coding, seed), shares))
        return replace(data, roles=roles[codes])
    positions = _draw_positions(data.taken(first_indices), coding, seed)
    roles = _cut_positions(positions, shares)
    roles[positions < 0] = 0  # there may be more classes than the training set's share of groups
    return replace(data, roles=roles[codes] if roles.any() else None)


def get_groups(data: Dataset, split_by: str) -> Indices | None:
    """Return a code for each sample, which those that must stay in one set share; None if there are no such."""
    if split_by in (RANDOM, TIME):
        return data.groups  # the frames of a recording are too alike to test each other
    if split_by == INPUTS:
        return group_repeats(data.P) if data.groups is None else data.groups
    if split_by in data.metadata.group_codes:
        return data.metadata.group_codes[split_by]
    rows = [row for row, name in enumerate(data.inputs) if name == split_by or name.startswith(f"{split_by}=")]
    if not rows:
        raise InputError(
            tr(
                "split_by: {value} is not one of {options}. To split by an excluded column, open the file with it.",
                value=quoted(split_by),
                options=listed([*SPLIT_METHODS, *data.metadata.group_codes, *data.inputs]),
            )
        )
    return np.unique(hash_samples(data.P[rows]), return_inverse=True)[1]


def get_time_positions(data: Dataset) -> np.ndarray:
    """Return numbers that put the samples in time order. Samples of one moment share theirs."""
    timestamps = data.metadata.timestamps
    if timestamps is None or data.series:
        return np.arange(data.samples) if data.groups is None else data.groups
    if len(np.unique(timestamps)) >= MIN_GROUP_COUNT:
        return timestamps
    return timestamps.argsort(kind="stable").argsort()  # too few moments to share out whole


def _cut_positions(positions: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """Return the roles: the lowest positions train, and equal positions get the same role."""
    ends = np.maximum(np.round(np.cumsum(shares) / sum(shares) * len(positions)), 1).astype(int)
    last_trained, last_validated = np.partition(positions, ends[:2] - 1)[ends[:2] - 1]
    return np.asarray((positions > last_trained).astype(np.int8) + (positions > last_validated))


def _draw_positions(data: Dataset, coding: Coding | None, seed: int) -> Array:
    """Spread each class evenly from 0 to 1. Its first sample gets a negative position, so that training sees it."""
    random, count = np.random.default_rng(seed), data.samples
    shuffled = random.permutation(count)
    T = (data.T if len(data.T) else data.P[:1]).take(shuffled, axis=1)
    if coding:
        _, strata, sizes = np.unique(coding.index(coding.on(T)), return_inverse=True, return_counts=True)
        members = _grouped(np.arange(count), strata)
    else:
        sizes = np.diff(np.arange(0, count, STRATUM), append=count)
        members = _grouped(_argsort_stably(T[0]), np.arange(count) // STRATUM)
    firsts = sizes.cumsum() - sizes
    spread = np.arange(count, dtype=float)  # in place from here on, since fresh memory is slow
    spread -= firsts.repeat(sizes)
    spread += random.random(len(sizes)).repeat(sizes)
    spread /= sizes.repeat(sizes)
    spread[firsts] = members[firsts] - count
    positions = np.empty(count)
    positions[shuffled[members]] = spread
    return positions


def _argsort_stably(values: Array) -> Indices:
    """As `values.argsort(kind="stable")`, which is quick once an integer sort by the leading bits has gone first."""
    bits = (values + 0.0).view(np.int64)  # adding 0 turns −0 into 0
    keys = np.where(bits < 0, bits ^ (2**63 - 1), bits) >> len(values).bit_length()
    order = _grouped(np.arange(len(values)), keys)
    return order[values[order].argsort(kind="stable")]


def _grouped(numbers: Indices, groups: Indices) -> Indices:
    """The numbers from 0, sorted by their groups and then among themselves. It uses `groups` up."""
    bits = len(numbers).bit_length()
    groups <<= bits
    groups |= numbers
    groups.sort()
    groups &= (1 << bits) - 1
    return groups
