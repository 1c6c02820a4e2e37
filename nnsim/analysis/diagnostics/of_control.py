"""Samples that the teacher, as it is now set, would not have given."""

from collections.abc import Iterator

import numpy as np

from nnsim.analysis.diagnostics.finding import Finding, Fix
from nnsim.control.settings import PD, USER
from nnsim.control.teachers import teacher_of
from nnsim.core.messages import tr
from nnsim.editing import control_edits
from nnsim.training.record import Record

LOOKED_AT = 200


def stale_samples(record: Record) -> Iterator[Finding]:
    control, data = record.experiment.control, record.experiment.data
    if control is None or control.teacher in (PD, USER):
        return
    teacher = teacher_of(control)
    if (data.inputs, data.targets) != (teacher.inputs, (teacher.target,)):
        return
    now = [teacher.act(p) for p in data.P[:, :LOOKED_AT].T.tolist()]
    if np.isclose(now, data.T[0, :LOOKED_AT], rtol=1e-6, atol=1e-12).mean() < 0.9:  # a few may have been edited
        text = tr("The samples were recorded with other settings, so the network learns another teacher than this.")
        yield Finding("stale-samples", text, (Fix(tr("Record the teacher"), control_edits.record),))
