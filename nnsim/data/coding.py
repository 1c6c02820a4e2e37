"""Whether targets are classes, and how outputs then name a class."""

from dataclasses import dataclass, replace

import numpy as np

from nnsim.core.arrays import Array, Indices, Mask, frozen
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr
from nnsim.core.numbers import exact, shown
from nnsim.data.dataset import Dataset, Label, plain_labels

CLASSIFY, FIT = "classify", "fit"


@dataclass(frozen=True)
class Coding:
    low: float
    high: float
    """The two values that T takes."""
    labels: tuple[Label, ...]
    """Empty where several outputs answer separate questions: the class is then their pattern."""
    exclusive: bool
    """Whether there is one output a class, so that the largest wins."""

    @property
    def cut(self) -> float:
        return (self.low + self.high) / 2

    def on(self, scores: Array) -> Mask:
        """Which outputs say yes, for scores or targets with a column a sample."""
        if self.exclusive:
            return scores.argmax(axis=0) == np.arange(len(scores))[:, None]
        return scores >= self.cut

    def index(self, on: Mask) -> Indices:
        """A number for each sample's class; a pattern is read as a binary number."""
        return on.argmax(axis=0) if self.exclusive else (1 << np.arange(len(on))[::-1] % 62) @ on

    def classes(self, outputs: int, most: int) -> Mask:
        """A column of `on` for each class, in the order of `index`; none if there are more than `most`."""
        count = outputs if self.exclusive else 2 ** min(outputs, 30)
        if count > most:
            return np.zeros((outputs, 0), bool)
        if self.exclusive:
            return np.eye(count, dtype=bool)
        return (np.arange(count) >> np.arange(outputs)[::-1, None]) % 2 == 1

    def named(self, on: Mask) -> np.ndarray:
        """Each sample's class, as the user wrote it."""
        if self.labels:
            return np.array(self.labels)[self.index(on)]
        patterns, which = np.unique(on, axis=1, return_inverse=True)
        names = [" ".join(exact(self.high if bit else self.low) for bit in pattern) for pattern in patterns.T]
        return np.array(names)[which.ravel()]


def two_values(T: Array) -> tuple[float, float] | None:
    """The lower and the higher value, if T holds no third. A lone value gets its usual partner."""
    low, high = float(T.min()), float(T.max())
    if low == high:
        return (-1.0, 1.0) if low == -1 else (0.0, 1.0) if low == 0 else (min(low, 0.0), max(low, 0.0))
    return (low, high) if np.all((low == T) | (high == T)) else None


def as_typed(data: Dataset) -> Dataset:
    """Classes that are numbers, back in one row of T as the user gave them."""
    if not data.labels or isinstance(data.labels[0], str):
        return data
    return replace(data, T=frozen(data.sample_labels()[None]), labels=())


def coded(data: Dataset, task: str) -> tuple[Dataset, Coding | None]:
    """The samples with T as the network is to be trained on it, and how to read its outputs."""
    if task == FIT or not len(data.T):
        data = as_typed(data)
        if data.labels:
            raise InputError(
                tr("task: the targets are words ({labels}), so they cannot be fitted.", labels=listed(data.labels, 3))
            )
        return data, None
    if not data.labels and (pair := two_values(data.T)):
        high = np.equal(data.T, pair[1])
        if len(high) == 1:
            return data, Coding(*pair, labels=plain_labels(np.array(pair)), exclusive=False)
        exclusive = bool(np.all(high.sum(axis=0) == 1))
        names = data.targets if data.tabular else tuple(range(1, len(high) + 1))
        return data, Coding(*pair, labels=names if exclusive else (), exclusive=exclusive)
    if not data.labels:
        if len(data.T) > 1 or not are_integers(data.T):
            raise InputError(
                tr(
                    "T holds the values {values}. Classes are two values, or one row of whole numbers or words; "
                    "to fit these numbers, use the kind adaline and the task fit.",
                    values=listed(map(shown, np.unique(data.T)[:7]), 6),
                )
            )
        data = data.with_classes(data.T[0])
    return data, Coding(0.0, 1.0, data.labels, exclusive=len(data.labels) > 2)


def are_integers(T: Array) -> bool:
    return bool(np.all(T.round() == T))
