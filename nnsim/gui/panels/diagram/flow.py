"""The sample that is passing through the diagram. Its signals are always those of `snapshot.network`."""

from dataclasses import dataclass

import numpy as np

from nnsim.analysis.recall import is_recurrent
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.gui.panels.diagram.layout import FOLDED_ROWS, has_few_active
from nnsim.gui.state.desk import Selection
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.network import Signals
from nnsim.rules.explanation import Stage


@dataclass(frozen=True, eq=False)
class Flow:
    snapshot: Snapshot
    sample: int | None
    """None for an input that was typed, which has no target."""
    p: Array
    signals: Signals
    t: Array | None = None
    e: Array | None = None
    """Both in the network's own units, like the signals."""
    delta: list[Array] | None = None
    """Set only while a step is shown by phase, before its update."""
    is_from_step: bool = False
    """Whether the sample is one of `snapshot.step`."""

    @property
    def is_pending(self) -> bool:
        return self.delta is not None

    @property
    def active(self) -> list[int]:
        """The first few cells that the sample lights, or prototypes that it wins, the nearest first."""
        network = self.snapshot.network
        if network.tiling:
            return self.signals.x[:FOLDED_ROWS, 0].tolist()
        if not has_few_active(network):
            return []
        units = np.flatnonzero(self.signals.a[0][:, 0])
        return units[np.argsort(-self.signals.n[0][units, 0])][:FOLDED_ROWS].tolist()

    def has_reached(self, stage: Stage, layer: int | None = None) -> bool:
        return self.snapshot.has_shown(stage, layer) if self.is_pending else stage is not Stage.DELTA

    def is_at(self, stage: Stage, layer: int | None = None) -> bool:
        phase = self.snapshot.shown_phases[-1] if self.is_pending else None
        return phase is not None and phase.stage is stage and layer in (None, phase.layer)

    def describe(self) -> str:
        """Return a caption that names the sample and the instant."""
        if self.sample is None:
            return tr("your input passing through, without learning")
        step, number = self.snapshot.step, self.sample + 1
        if step is None or not self.is_from_step:
            return tr("sample {number} passing through, without learning", number=number)
        if self.is_pending:
            return tr("sample {number}, before the update of step {step:,}", number=number, step=step.number)
        return tr("sample {number}, after step {step:,}", number=number, step=step.number)


def flow(snapshot: Snapshot, selection: Selection) -> Flow | None:
    step, network, selected = snapshot.step, snapshot.network, selection.sample
    if selection.probe and selected is None:
        p = np.array(selection.probe)[:, None]
        return Flow(snapshot, None, p, network.signals(p))
    # During practice, the outputs of the updated weights could be the answers to the next step.
    is_updated = snapshot.before is not None and snapshot.exercise is None
    if step and (snapshot.pending or is_updated) and (selected is None or selected in step.samples):
        k = [step.column_of(selected)]
        sample, p, target = int(step.samples[k[0]]), step.P[:, k], step.T[:, k]
        n, a, delta = ([each[:, k] for each in layers] for layers in (step.signals.n, step.signals.a, step.delta))
        signals = Signals(step.signals.x[:, k], n, a)
        if snapshot.pending:
            t = network.scaled_targets(target)
            return Flow(snapshot, sample, p, signals, t, step.e[:, k], delta, is_from_step=True)
        if is_recurrent(network):  # the ring draws only the stored pattern, and a recall is slow
            return Flow(snapshot, sample, p, Signals(signals.x, [], []), is_from_step=True)
        return _compute_flow(snapshot, sample, p, target, is_from_step=True)
    if selected is None:
        return None
    p = snapshot.data.P[:, [selected]]
    return _compute_flow(snapshot, selected, p, network.targets(p, snapshot.data.T[:, [selected]]), is_from_step=False)


def _compute_flow(snapshot: Snapshot, sample: int, p: Array, target: Array, is_from_step: bool) -> Flow:
    network = snapshot.network
    signals, t = network.signals(p), network.scaled_targets(target)
    e = t - signals.a[-1] if network.corrected else None
    return Flow(snapshot, sample, p, signals, t, e, is_from_step=is_from_step)
