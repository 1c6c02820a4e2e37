"""A run at one moment, as a value that any thread may read."""

from dataclasses import dataclass

import numpy as np

from nnsim.core.arrays import Array
from nnsim.network.network import Network
from nnsim.training.experiment import Experiment
from nnsim.training.history import History
from nnsim.training.metrics import Metrics

Marks = tuple[np.ndarray, Array]
"""Steps or epochs, and a row of numbers for each."""


@dataclass(frozen=True, eq=False)
class Record:
    experiment: Experiment
    network: Network
    steps: int
    steps_per_epoch: int
    stop: str | None
    sse: float
    best_epoch: int | None
    """Where the weights came from, if the run ended with earlier ones."""
    curve: Marks
    path: Marks
    """Both go on past the present if the run was wound back."""

    @property
    def epochs(self) -> int:
        return self.steps // self.steps_per_epoch


@dataclass(frozen=True, eq=False)
class Kept(Record):
    """One that was set aside for comparison, and can be opened again."""

    history: History
    metrics: dict[str, Metrics]
