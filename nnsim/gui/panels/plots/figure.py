"""What a first layer looks like among the samples, and how it can be dragged there."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QPainter

from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.editing import edits
from nnsim.gui.panels.plots.chart import REACH, Drag
from nnsim.network.network import Network, Weight

if TYPE_CHECKING:
    from nnsim.gui.panels.plots.sample_chart import SampleChart


class Figure:
    """This plain one adds nothing."""

    hint = ""
    follows_pointer = False
    floor = 0.0
    """The share of the view's height that it needs under the samples."""

    def __init__(self, view: SampleChart) -> None:
        self.view, self.snapshot, self.network = view, view.snapshot, view.snapshot.network
        self.layer, self.unscaled = self.network.layers[0], self.network.unscaled_inputs

    def landmarks(self) -> Array:
        """Inputs that a fitted view should hold besides the samples, as columns."""
        return np.empty((len(self.network.inputs), 0))

    def paint_under(self, painter: QPainter) -> None:
        """Behind the samples."""

    def paint_over(self, painter: QPainter) -> None:
        """In front of them."""

    def grab_at(self, pointer: Array) -> Drag | None:
        """`pointer` is in pixels."""
        return None

    @property
    def query(self) -> Array:
        """The input to explain, as a column: the one under the pointer, or else the one of interest."""
        view, step, selection = self.view, self.snapshot.step, self.view.desk.selection
        if view.pointer is not None:
            return view.input_at(view.pointer)
        if selection.sample is None and selection.probe:
            return np.array(selection.probe)[:, None]
        sample = selection.sample if selection.sample is not None else int(step.samples[0]) if step else 0
        return self.snapshot.data.P[:, [sample]]

    @property
    def scale(self) -> Array:
        """Of each input: the user's units in one of the network's."""
        scaling = self.network.input_scaling
        return scaling.scale if scaling else np.ones(len(self.network.inputs))

    def points(self, network: Network | None = None) -> Array:
        """The centres or prototypes in the user's units, as columns."""
        return self.unscaled((network or self.network).layers[0].W.T)

    def unit_near(self, distances: Array) -> int | None:
        distances = np.where(self.layer.used[: len(distances)], distances, np.inf)
        return int(distances.argmin()) if self.view.editable and distances.min() <= REACH else None

    def moving(self, unit: int) -> Drag:
        gesture = object()

        def drag(to: Array) -> None:
            x = self.network.scaled_inputs(self.view.input_at(self.view.tidy(to)))[:, 0]
            self.set(tr("Move a unit"), unit, dict(enumerate(x)), gesture)

        return drag

    def set(self, action: str, unit: int, values: dict[int, float], gesture: object) -> None:
        weights = {Weight(0, unit, column): float(value) for column, value in values.items()}
        self.view.desk.select(unit=(0, unit), weight=None)
        self.view.desk.edit(action, edits.set_weights, weights, gesture=gesture)

    def is_chosen(self, unit: int) -> bool:
        selection = self.view.desk.selection
        return (0, unit) in (selection.unit, selection.hovered, selection.weight and selection.weight[:2])
