"""One input: the samples and the network's output over it."""

import numpy as np
from PySide6.QtGui import QPainter

from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.panels.plots.curve_figures import curve_figure
from nnsim.gui.panels.plots.legend import paint_before_legend
from nnsim.gui.panels.plots.markers import Markers
from nnsim.gui.panels.plots.sample_chart import SampleChart
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.network import Network

MOST_OUTPUTS = 8


class CurveView(SampleChart):
    def draw(self, snapshot: Snapshot, markers: Markers) -> None:
        data, network = snapshot.data, snapshot.network
        names = data.inputs[0], ", ".join(data.outputs[:MOST_OUTPUTS]) if network.taught else tr("as given back")
        self.dress(*names)
        self.take(snapshot, markers, names, curve_figure(network))

    def places(self, P: Array, T: Array) -> Array:
        T = T[:MOST_OUTPUTS] if self.snapshot.network.taught else P
        return np.column_stack([np.tile(P[0], len(T)), T.ravel()])

    def groups(self) -> np.ndarray:
        markers = self.markers
        if not self.snapshot.network.taught:
            return markers.groups
        rows = min(len(markers.T), MOST_OUTPUTS)
        return np.tile(markers.groups, rows) if markers.coding else np.arange(rows).repeat(len(markers.samples))

    def spread(self) -> Array:
        """A few samples share the view with the line that they start from, so that it can be seen to come."""
        network, P = self.snapshot.experiment.network, self.markers.P
        if P.size > MAX_TEXTBOOK_SAMPLES or not network.taught:
            return super().spread()
        start = self.places(P, network.predict(P))
        near = np.abs(start[:, 1] - self.markers.T.mean()) < 10 * np.ptp(self.markers.T)
        return np.vstack([super().spread(), start[near]])

    def sample_at(self, point: Array) -> tuple[Array, Array]:
        if self.new_class is not None:
            return point[:1], self.new_class
        return point[:1], np.full(len(self.markers.T), point[1])

    def input_at(self, point: Array) -> Array:
        return point[:1, None]

    def cells_at(self, point: Array) -> list[list[float]]:
        free = not self.markers.coding and len(self.markers.T) == 1 and self.snapshot.network.taught
        return [[value] for value in point[: 1 + free]]

    def paint_network(self, painter: QPainter) -> None:
        snapshot, colours = self.snapshot, theme()
        (low, high), network = self.limits, snapshot.network
        if network.coding and not network.layers[-1].activation.hard and not network.coding.exclusive:
            cut = np.array([[low[0], network.coding.cut], [high[0], network.coding.cut]])
            self.draw_curve(painter, cut, colours.faint)
        self.paint_others(painter)
        for shown, dashed in (snapshot.before, True), (network, False):
            for output, curve in enumerate(self.lines(shown) if shown else []):
                colour = colours.of_neuron(output, len(network.outputs) if network.taught else 1)
                self.draw_curve(painter, curve, faded(colour, 0.55) if dashed else colour, 1.3 if dashed else 2, dashed)
        paint_before_legend(painter, self.area.topLeft(), snapshot)

    def lines(self, network: Network) -> list[Array]:
        low, high = self.limits
        p = np.linspace(low[0], high[0], 300)
        A = network.answer(network.last_signals(p[None])) if network.taught else network.rebuilt(p[None])
        return [np.column_stack([p, a]) for a in A[:MOST_OUTPUTS]]
