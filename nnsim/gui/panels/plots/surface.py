"""The error over two weights, as contours or in three dimensions, with the path taken and the minimum."""

from functools import cached_property
from itertools import islice

import numpy as np

from nnsim.analysis.surface import Landscape, Surface, has_surface, window
from nnsim.core.arrays import Array
from nnsim.core.messages import sentences, tr
from nnsim.editing import edits
from nnsim.gui.panels.plots.following import SlowPlot
from nnsim.gui.panels.plots.others import among_weights
from nnsim.gui.panels.plots.plot import Rows
from nnsim.gui.panels.plots.relief import Contours, Relief, Walk
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.network import Network, Weight
from nnsim.rules.problem import Problem
from nnsim.training.record import Marks, Record

MOST_LISTED = 1000
DIVERGENCE_RATIO = 10
"""Of a kept run that ends with this many times its first SSE, only the first steps are in view."""


class SurfacePlot(SlowPlot):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Surface"))
        self.first = self.add_picker(tr("The weight across"), self.refresh)
        self.second = self.add_picker(tr("The weight upward"), self.refresh)
        self.solid = self.add_button(
            tr("3-D"), tr("Show the surface in three dimensions"), self.refresh, checkable=True
        )
        self.surface: Surface | None = None
        self._weights: list[Weight] = []
        self._landscape: Landscape | None = None
        self._listed: Problem | None = None
        self._document: object = None
        self._basis: tuple[object, ...] = (None, None)
        self._visited = np.empty(0)

    @cached_property
    def contours(self) -> Contours:
        return Contours(self._start_from)

    @cached_property
    def relief(self) -> Relief:
        return Relief(self._start_from)

    @property
    def pair(self) -> tuple[Weight, Weight]:
        return self._weights[self.first.currentIndex()], self._weights[self.second.currentIndex()]

    def applies(self, snapshot: Snapshot) -> bool:
        return has_surface(snapshot.network) and not snapshot.network.in_loop

    def take(self, result: Surface) -> None:
        self.surface = result

    def numbers(self) -> Rows:
        yield [self.first.currentText(), self.second.currentText(), tr("SSE")]
        if surface := self.surface:
            yield from np.dstack([*np.meshgrid(surface.x, surface.y), surface.sse]).reshape(-1, 3).tolist()

    def draw(self, snapshot: Snapshot) -> None:
        network, problem = snapshot.network, snapshot.experiment.problem
        self._list_weights(snapshot)
        self.pages.setVisible(len(self._weights) > 1)
        if len(self._weights) < 2:
            self.surface, self._basis = None, (None, None)
            self.caption.setText(
                tr(
                    "A surface needs 2 weights that are not frozen or cut, and this network has {n}.",
                    n=len(self._weights),
                )
            )
            return
        indices = [network.index(weight) for weight in self.pair]
        walk = _walk(snapshot, indices)
        held = np.delete(network.flat, indices).tobytes()
        # The far end of a run that diverges would make a dot of the steps so far.
        ahead = walk.ahead if walk.growing is None else walk.ahead[:2]
        subject, visited = (problem, self.pair), np.vstack([walk.done, ahead])
        kept_paths = [
            points[:3] if _has_diverged(other.record) else points for other, points in walk.others if other.letter
        ]
        visited = np.vstack([visited, *kept_paths])
        if subject != self._basis[0]:
            self.surface = None
        # With the same points, another try would only give the same window again.
        moved = not np.array_equal(visited, self._visited) and not _holds(self.surface, visited)
        if not self.waiting and ((subject, held) != self._basis or moved):
            self._basis, self._visited = (subject, held), visited
            self.begin(self._compute, problem, network, self.pair, visited, self.surface)
        if self.surface:
            view = self.relief if self.solid.isChecked() else self.contours
            view.draw(self.surface, walk, (self.first.currentText(), self.second.currentText()))
            self.turn_to(view)
            self.caption.setText(self._described(self.surface, network))

    def _compute(
        self, problem: Problem, network: Network, pair: tuple[Weight, Weight], visited: Array, last: Surface | None
    ) -> Surface:
        if self._landscape is None or self._landscape.problem is not problem:
            self._landscape = Landscape(problem)
        return self._landscape.surface(network, pair, visited, last)

    def _list_weights(self, snapshot: Snapshot) -> None:
        network = snapshot.network
        if self._listed is not snapshot.experiment.problem:
            self._listed = snapshot.experiment.problem
            previous = self.pair if len(self._weights) > 1 else ()
            layers = list(enumerate(network.layers))
            # The first two are the default axes, so the weights that the rule trains come first.
            free_weights = (
                Weight(number, int(row), int(column))
                for number, layer in (layers[::-1] if snapshot.experiment.rule.last_only else layers)
                for row, column in np.argwhere(layer.free)[:MOST_LISTED]
            )
            self._weights = list(islice(free_weights, MOST_LISTED))
            is_kept = bool(previous) and set(previous) <= set(self._weights) and snapshot.document is self._document
            self._document = snapshot.document
            for axis, picker in enumerate((self.first, self.second)):
                picker.offer([network.weight_name(weight) for weight in self._weights])
                picker.setCurrentIndex(self._weights.index(previous[axis]) if is_kept else axis)
        if len(self._weights) > 1 and self.first.currentIndex() == self.second.currentIndex():
            self.second.setCurrentIndex((self.first.currentIndex() + 1) % len(self._weights))

    def _described(self, surface: Surface, network: Network) -> str:
        lowest = surface.minimum[2] * (surface.minimum[2] > 1e-24 * surface.sse.max())  # rounding aside
        sse = self.desk.number(lowest)
        if surface.sampled:
            text = tr("★ Lowest SSE found in view: about {sse}, from {n:,} samples.", sse=sse, n=surface.sampled)
        elif not surface.is_global:
            text = tr("★ Lowest SSE found in view: {sse}.", sse=sse)
        elif network.free.sum() > 2:
            text = tr("★ Lowest SSE over these two weights: {sse}.", sse=sse)
        else:
            text = tr("★ Lowest SSE: {sse}.", sse=sse)
        held = tr("The other weights are held.") if network.places.size > 2 else ""
        return sentences(text, held, tr("Click to start from a point."))

    def _start_from(self, point: Array) -> None:
        values = {weight: float(f"{value:.4g}") for weight, value in zip(self.pair, point, strict=True)}
        self.desk.edit(tr("Start from a point"), edits.set_weights, values, True)


def _walk(snapshot: Snapshot, indices: list[int]) -> Walk:
    def points(path: Marks) -> Array:
        return path[1][:, indices] if path[1].size else np.empty((0, 2))

    path, done = points(snapshot.path), np.searchsorted(snapshot.path[0], snapshot.steps, side="right")
    now = snapshot.network.flat[indices]
    earlier = [(other, points(other.record.path)) for other in among_weights(snapshot)]
    growing = next((each.direction[indices] for each in snapshot.findings if each.direction is not None), None)
    return Walk(np.vstack([path[:done], now]), np.vstack([now, path[done:]]), earlier, growing)


def _has_diverged(run: Record) -> bool:
    return run.stop == "diverged" or run.sse > DIVERGENCE_RATIO * run.curve[1][0, 0]


def _holds(surface: Surface | None, points: Array) -> bool:
    """Whether the surface's window suits these points."""
    return surface is not None and window(np.vstack([points, surface.minimum[:2]]), surface)[0][0] == surface.x[0]
