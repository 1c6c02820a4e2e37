"""Plain statements about why training fails or will fail, each with its evidence and its fixes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nnsim.analysis.diagnostics import (
    data_quality,
    generalization,
    of_classes,
    of_control,
    of_inputs,
    of_samples,
    of_series,
    of_training,
)
from nnsim.analysis.diagnostics.finding import Finding, Fix
from nnsim.training.record import Record

__all__ = ["QUICK", "SLOW", "Finding", "Fix", "examine"]

Check = Callable[[Record], Iterator[Finding]]
QUICK: list[Check] = [
    of_training.unstable_rate,
    of_samples.targets_out_of_range,
    of_samples.outlier,
    of_training.saturated,
    of_training.idle_layers,
    of_training.overfitting,
    of_inputs.constant,
    data_quality.check_constant_targets,
]
SLOW: list[Check] = [
    data_quality.check_extreme_values,
    generalization.check_held_out_scores,
    of_series.no_skill,
    of_control.stale_samples,
    of_samples.conflicts,
    of_inputs.unreachable_goal,
    of_inputs.dependent,
    of_inputs.ill_conditioned,
    of_classes.separability,
]
"""These may take seconds, the first time that they meet a problem."""


def examine(record: Record, checks: Sequence[Check] = (*QUICK, *SLOW)) -> list[Finding]:
    """The warnings come first."""
    if record.experiment.data.loop:  # T plays no part
        checks = [of_training.unstable_rate]
    with np.errstate(all="ignore"):  # a run that is diverging is examined too
        found = [finding for check in checks for finding in check(record)]
    return sorted(found, key=lambda finding: not finding.warning)
