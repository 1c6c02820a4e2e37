"""What the window draws: one moment of a run, which no thread changes afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nnsim.analysis.diagnostics import Finding
from nnsim.analysis.practice import Exercise
from nnsim.core.arrays import Mask
from nnsim.data.dataset import Dataset
from nnsim.network.network import Network
from nnsim.rules.explanation import Phase, Stage, Step
from nnsim.training.record import Record
from nnsim.training.scoring import Result


@dataclass(frozen=True, eq=False)
class Snapshot(Record):
    file: Path | None
    unsaved: bool
    undo: str
    redo: str
    settings: dict[str, Any]
    reached: int
    playing: bool
    hurried: bool
    """Whether it plays flat out, whatever the speed."""
    why_stopped: str
    replay_differed: bool
    results: dict[str, Result]
    """By part. While a large run is playing, they may be from a moment ago."""
    hasty: bool
    """Whether they and the SSE are, and another snapshot is on its way with the present ones."""
    ghosts: tuple[Record, ...]
    """The last few runs, which stay behind in grey."""
    step: Step | None
    """The step just made or, if `pending`, the one that is being shown phase by phase."""
    pending: int
    """How many phases of the next step have been shown."""
    exercise: Exercise | None
    """The next step, while the user is to work it out."""
    rate_in_words: str
    findings: Sequence[Finding] = ()
    """The desk adds them. They may be from a moment ago, but always fit the samples' and the network's shape."""

    def flagged(self, evidence: str) -> set[Any]:
        """The samples, inputs or units that the findings point to."""
        return {each for finding in self.findings for each in getattr(finding, evidence)}

    @cached_property
    def missed(self) -> Mask:
        """Whether each sample is in a wrong class, as far as the results say."""
        missed = np.zeros(self.data.samples, bool)
        for name, result in self.results.items():
            if result.missed.size:
                missed[self.data.parts[name]] = result.missed
        return missed

    @property
    def data(self) -> Dataset:
        return self.experiment.data

    @property
    def document(self) -> object:
        """Differs each time something is opened or new data arrive."""
        return self.experiment.lineage

    @cached_property
    def phases(self) -> list[Phase]:
        """Of that step. Most snapshots of a racing run are never asked for them."""
        return self.experiment.rule_at(self.step.number - 1).explain(self.step) if self.step else []

    @property
    def shown_phases(self) -> list[Phase]:
        return self.phases[: self.pending] if self.pending else self.phases

    def has_shown(self, stage: Stage, layer: int | None = None) -> bool:
        return any(phase.stage is stage and layer in (None, phase.layer) for phase in self.shown_phases)

    @property
    def before(self) -> Network | None:
        """The weights that the step just made has changed, unless something else has changed them since."""
        if self.step and not self.pending and np.array_equal(self.step.after.flat, self.network.flat):
            return self.step.before
        return None
