"""A series: the target over time, the forecast one step ahead, and the network running free."""

from functools import cached_property

import numpy as np

from nnsim.analysis.forecast import Forecast, forecast, is_forecaster
from nnsim.core.messages import tr
from nnsim.data.dataset import part_titles
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.panels.plots.following import Following
from nnsim.gui.panels.plots.traces import Trace, Traces
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.controls import Line

FIRST_SHOWN = 400


class OverTime(Following):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Over time"))
        self.output = self.add_picker(tr("Which target"), self.refresh)
        self.rest = self.add_button(
            tr("t − a"), tr("Show what the network leaves of the target"), self.refresh, checkable=True
        )
        self.free_caption = Line(muted=True)
        self.column.addWidget(self.free_caption)

    @cached_property
    def chart(self) -> Traces:
        return Traces()

    def applies(self, snapshot: Snapshot) -> bool:
        return is_forecaster(snapshot.network, snapshot.data)

    leads = applies

    def compute(self, snapshot: Snapshot) -> tuple[Forecast, tuple[str, ...]]:
        return forecast(snapshot.network, snapshot.data), snapshot.network.outputs

    def present(self, result: tuple[Forecast, tuple[str, ...]]) -> None:
        (found, names), colours = result, theme()
        self.output.offer(names)
        self.output.setVisible(len(names) > 1)
        row, rest, k = self.output.currentIndex(), self.rest.isChecked(), found.times + 1
        traces = [Trace(tr("target"), k, found.T[row], faded(colours.muted, 0.5 if rest else 1), 1 if rest else 2)]
        if rest:
            traces.append(Trace("t − a", k, found.T[row] - found.one_step[row], colours.accent))
        else:
            traces.append(Trace(tr("one step ahead"), k, found.one_step[row], colours.accent))
        if found.free is not None and not rest:
            traces.append(Trace(tr("running free"), k[: found.free.shape[1]], found.free[row], colours.classes[1]))
        # The samples of several series alternate, and each series has its own range of k.
        traces = [trace._replace(x=np.sort(trace.x), y=trace.y[trace.x.argsort()]) for trace in traces]
        span = float(traces[0].x[0]), float(traces[0].x[:FIRST_SHOWN][-1])
        self.chart.draw(
            traces, (tr("k, in the {part} part", part=part_titles()[found.part]), names[row]), span, 1 + rest
        )
        self.turn_to(self.chart)
        errors = {name: "–" if value is None else self.desk.number(value) for name, value in found.errors().items()}
        verdict = tr("It has skill.") if found.has_skill else tr("No sure skill.")
        self.caption.setText(tr("RMSE one step ahead {one_step}; of the last value {last_value}. ", **errors) + verdict)
        self.free_caption.setVisible(found.free is not None)
        if found.free is not None:
            self.free_caption.setText(tr("Running free {free}; holding the last value {last_value_held}.", **errors))
