"""The samples as a plot shows them: which are drawn, in what colour and shape, and which are singled out."""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter

from nnsim.core.arrays import Array, Indices, Mask
from nnsim.gui.painting.theme import faded, pen, symbol, theme
from nnsim.gui.panels.plots.chart import REACH, draw_ring
from nnsim.gui.panels.plots.sprites import Sprite, paint_sprites
from nnsim.gui.state.snapshot import Snapshot
from nnsim.training.experiment import Experiment
from nnsim.training.scoring import find_misclassified

MOST_DRAWN, MOST_RINGS, SHADES = 2000, 200, 11
QUICK_WORK = 1_000_000
"""Nanoseconds for finding the wrong samples while the run is playing."""
Placer = Callable[[Array, Array], Array]
"""From columns of P and T to rows of pixels."""


class Markers:
    def __init__(self, experiment: Experiment) -> None:
        data, coding = experiment.data, experiment.coding
        self.problem, self.coding = experiment.problem, coding
        self.samples: Indices = np.arange(data.samples)
        if data.samples > MOST_DRAWN:
            self.samples = np.sort(np.random.default_rng(0).choice(data.samples, MOST_DRAWN, replace=False))
        self.P, self.T = data.P[:, self.samples], data.T[:, self.samples]
        self.held_out = np.zeros(len(self.samples), bool) if data.roles is None else data.roles[self.samples] > 0
        self.size = 12 if data.samples <= 40 else 8 if data.samples <= 400 else 5
        first = self.T[0] if len(self.T) else np.zeros(len(self.samples))
        self._range = first.min(), np.ptp(first) or 1
        self.groups = coding.index(coding.on(self.T)) if coding else self.shade(first)
        """Each sample's class; in a fit, the shade of its first target."""

    @cached_property
    def axes(self) -> Array:
        """The principal ones, of the inputs as the network sees them."""
        return np.asarray(np.linalg.svd(self.problem.network.scaled_inputs(self.P[:, :500]), full_matrices=False)[0])

    def shade(self, values: Array) -> Indices:
        return np.clip((values - self._range[0]) / self._range[1] * SHADES, 0, SHADES - 1).astype(np.intp)

    def colour(self, group: int) -> QColor:
        if self.coding or len(self.P) == 1:
            return theme().of_class(group)
        low, high = (np.array(theme().classes[end].getRgbF()) for end in (0, 1))
        middle, share = np.array(theme().faint.getRgbF()), 2 * group / (SHADES - 1) - 1
        return QColor.fromRgbF(*(middle + abs(share) * ((high if share > 0 else low) - middle)))

    def sprite(self, group: int, hollow: bool = False) -> Sprite:
        colours = self.colour(group).rgb(), theme().paper.rgb()
        return Sprite(symbol(group if self.coding else 0), colours[hollow], colours[not hollow], self.size)

    def classes(self) -> list[tuple[str, QIcon, Array]]:
        """Each class's name, marker and column of T."""
        assert self.coding
        coding, on = self.coding, self.coding.classes(len(self.T), 50)
        if not on.size:
            on = np.unique(coding.on(self.T), axis=1)[:, :50]
        targets = np.where(on, coding.high, coding.low).T
        return [
            (str(name), QIcon(self.sprite(group).image(2)), t)
            for name, group, t in zip(coding.named(on), coding.index(on).tolist(), targets, strict=True)
        ]

    def nearest(self, pixels: Array, pointer: Array) -> int | None:
        distances = np.linalg.norm(pixels - pointer, axis=-1).reshape(-1, len(self.samples)).min(axis=0)
        return int(self.samples[distances.argmin()]) if distances.min() <= REACH else None

    def paint(self, painter: QPainter, pixels: Array, groups: Indices, which: Indices | slice = slice(None)) -> None:
        """`groups` has a class or an output for each of `pixels`, in which the samples may repeat."""
        looks = list(zip(groups[which].tolist(), np.resize(self.held_out, len(groups))[which].tolist(), strict=True))
        sprites = {look: self.sprite(*look) for look in set(looks)}
        paint_sprites(painter, pixels[which], [sprites[look] for look in looks])

    def paint_rings(self, painter: QPainter, snapshot: Snapshot, selected: int | None, pixels_of: Placer) -> None:
        """A thin ring for each wrong sample, a thick one for the step's and the selected, a box for evidence."""
        step, data, radius = snapshot.step, snapshot.data, self.size / 2
        if 0 < (missed := self._missed(snapshot)).sum() <= MOST_RINGS:
            painter.setPen(pen(theme().wrong))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for x, y in pixels_of(self.P[:, missed], self.T[:, missed]).tolist():
                painter.drawEllipse(QPointF(x, y), radius + 2, radius + 2)
        for finding in snapshot.findings:
            for hull in finding.hulls if len(data.P) <= 3 else ():
                self._paint_hull(painter, pixels_of(data.P[:, hull], data.T[:, hull]))
        flagged = sorted(snapshot.flagged("samples"))
        painter.setPen(pen(theme().ink, 1.2, dashed=True))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, y in pixels_of(data.P[:, flagged], data.T[:, flagged]) if flagged else ():
            painter.drawRect(QRectF(x - radius - 4, y - radius - 4, 2 * radius + 8, 2 * radius + 8))
        singled = step.samples.tolist() if step and step.share < 1 else []
        for samples, colour in ((singled, theme().accent), ([] if selected is None else [selected], theme().ink)):
            for pixel in pixels_of(data.P[:, samples], data.T[:, samples]) if samples else ():
                draw_ring(painter, pixel, colour, radius + 5.5)

    def _missed(self, snapshot: Snapshot) -> Mask:
        """The scores of a run that is playing may be older than its boundary."""
        network = snapshot.network
        if not (snapshot.playing or snapshot.hasty):
            return snapshot.missed[self.samples]
        if network.coding and len(self.samples) * network.cost < QUICK_WORK:
            return find_misclassified(network, network.last_signals(self.P), self.T)
        return np.zeros(len(self.samples), bool)

    @staticmethod
    def _paint_hull(painter: QPainter, corners: Array) -> None:
        """It has so few corners that every two of them make an edge."""
        painter.setPen(pen(faded(theme().wrong, 0.7), 1.5, dashed=True))
        painter.drawLines([QLineF(*start, *end) for start, end in combinations(corners.tolist(), 2)])
