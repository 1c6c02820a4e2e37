"""What a table tells about its samples, beside their inputs and targets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from nnsim.core.arrays import Array, Indices


@dataclass(frozen=True, eq=False)
class Metadata:
    is_measured: bool = False
    """Whether the samples are measurements from a table, rather than typed matrices, a script or a truth table."""
    declared_task: str = ""
    """The task that the file format declares, if any."""
    missing_markers: tuple[str, ...] = ()
    """Those that the user gave. They hold for new data too."""
    line_unit: str = ""
    lines: Indices | None = None
    """Each sample's line, row or sample number in its file, counted in `line_unit`; 0 if it was added later."""
    timestamps: Array | None = None
    """Each sample's time: seconds since 1970 if `has_dates`, and otherwise in the column's own unit."""
    has_dates: bool = False
    group_codes: Mapping[str, Indices] = field(default_factory=dict)
    """For each excluded column that can group the samples, a code for each sample's value."""

    def select_samples(self, indices: np.ndarray | slice) -> Metadata:
        return replace(
            self,
            lines=None if self.lines is None else self.lines[indices],
            timestamps=None if self.timestamps is None else self.timestamps[indices],
            group_codes={name: codes[indices] for name, codes in self.group_codes.items()},
        )

    def insert_samples(self, index: int, count: int, sample_count: int) -> Metadata:
        """The new samples share the time and the groups of the sample before them."""
        metadata = self.select_samples(np.insert(np.arange(sample_count), [index] * count, max(index - 1, 0)))
        if metadata.lines is not None:
            metadata.lines[index : index + count] = 0
        return metadata
