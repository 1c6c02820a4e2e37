"""The inputs that cannot vary continuously: one-hot encoded categories and 0/1 switches."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nnsim.core.arrays import Array, Mask
from nnsim.core.messages import tr
from nnsim.network.network import Network

_DELAY_SUFFIX = re.compile(r"(?:\(k(?:−\d+)?\))?$")


@dataclass(frozen=True, eq=False)
class Factor:
    """A categorical column or a switch."""

    name: str
    indices: list[int]
    """The network inputs that encode it."""
    levels: tuple[str, ...]
    codes: Array
    """The values of those inputs, with a column for each level."""

    @property
    def is_switch(self) -> bool:
        return len(self.indices) == 1

    def find_levels(self, P: Array) -> np.ndarray:
        """Return the index of the nearest level for each column of P."""
        return np.asarray((2 * self.codes.T @ P[self.indices] - self.codes.sum(axis=0)[:, None]).argmax(axis=0))

    def select_levels(self, mask: Mask) -> Factor:
        levels = tuple(level for level, is_selected in zip(self.levels, mask, strict=True) if is_selected)
        return replace(self, levels=levels, codes=self.codes[:, mask])


def find_factors(network: Network) -> list[Factor]:
    """Return the network's factors in input order. Its samples decide, since any column's name may contain `=`."""
    low, high = network.input_range
    assert network.dataset
    P, names = network.dataset.P, network.inputs
    candidates = np.flatnonzero(np.isin(low, (0, 1)) & np.isin(high, (0, 1))).tolist()
    binary = {index: P[index] == 1 for index in candidates if ((P[index] == 0) | (P[index] == 1)).all()}
    factors = []
    for name, levels in _group_by_name({index: names[index] for index in binary}):
        if len(levels) > 1 and levels.keys() <= binary.keys():
            counts = np.sum([binary[index] for index in levels], axis=0)
            if counts.max() == 1:
                name += "=" if name in names else ""  # bounds find inputs and factors by name
                factors.append(_build_category(name, levels, has_reference_level=counts.min() == 0))
                binary = {index: row for index, row in binary.items() if index not in levels}
    while binary:
        if indices := _find_one_hot_block(binary):
            levels = {index: names[index] for index in indices}
            factors.append(_build_category("/".join(levels.values()), levels, has_reference_level=False))
        elif low[index := min(binary)] < high[index]:
            factors.append(Factor(names[index], [index], ("0", "1"), np.array([[0.0, 1.0]])))
        for index in indices or [min(binary)]:
            del binary[index]
    return sorted(factors, key=lambda factor: factor.indices[0])


def mask_continuous_inputs(factors: list[Factor], input_count: int) -> Mask:
    return ~np.isin(np.arange(input_count), [index for factor in factors for index in factor.indices])


def _group_by_name(names: dict[int, str]) -> Iterator[tuple[str, dict[int, str]]]:
    """Yield each possible column name with its levels by input index: for `color=red` first, then for `color_red`."""
    for separator in "(?<![<>])=", "_":
        groups: dict[str, dict[int, str]] = defaultdict(dict)
        for index, name in names.items():
            stem = _DELAY_SUFFIX.sub("", name)
            for match in re.finditer(separator, stem):
                groups[stem[: match.start()] + name[len(stem) :]][index] = stem[match.end() :]
        yield from sorted(groups.items(), key=lambda group: (len(group[1]), len(group[0])), reverse=True)


def _find_one_hot_block(binary: dict[int, Mask]) -> list[int]:
    """Return the adjacent inputs from the first one on, if exactly one of them is 1 in every sample."""
    indices = [min(binary)]
    covered = binary[indices[0]]
    while (row := binary.get(indices[-1] + 1)) is not None and not covered.all() and not (covered & row).any():
        indices.append(indices[-1] + 1)
        covered = covered | row
    return indices if len(indices) > 1 and covered.all() else []


def _build_category(name: str, levels: dict[int, str], has_reference_level: bool) -> Factor:
    """A reference level has no input of its own, and is encoded as all zeros."""
    labels = [*levels.values(), tr("(other)")] if has_reference_level else [*levels.values()]
    return Factor(name, list(levels), tuple(labels), np.eye(len(levels), len(labels)))
