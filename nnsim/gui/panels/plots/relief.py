"""The two pictures of an error surface."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from nnsim.analysis.surface import Surface
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.gui.painting.images import image
from nnsim.gui.painting.theme import faded, pen, polygon, theme
from nnsim.gui.panels.plots.chart import Chart, draw_line, draw_ring
from nnsim.gui.panels.plots.others import Other
from nnsim.gui.panels.plots.scene import Scene
from nnsim.gui.panels.plots.sprites import Sprite

LEVELS = 9
Placer = Callable[[Array], Array]


class Walk(NamedTuple):
    """Rows (x, y) of two weights: up to the present, on from it, and in earlier runs."""

    done: Array
    ahead: Array
    others: list[tuple[Other, Array]]
    growing: Array | None
    """The direction in which an unstable rate throws them."""


def heights(surface: Surface) -> Array:
    """From 0 to 1. Taking the root spaces the contours of a bowl evenly."""
    above = surface.sse - surface.sse.min()
    return np.sqrt(above / (above.max() or 1))


def tints(shares: Array) -> np.ndarray:
    """From the paper's colour at the bottom to a deep blue at the top, as 32-bit pixels."""
    low, high = (np.array(colour.getRgb()) for colour in (theme().paper, theme().classes[0]))
    red, green, blue, _ = np.moveaxis((low + (0.04 + 0.6 * shares[..., None]) * (high - low)).astype(np.uint32), -1, 0)
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, np.uint32)


def _find_most_isolated(path: Array, other_paths: list[Array]) -> Array:
    """Return the point of `path` that is farthest from the others, since runs often share their start and end."""
    own, *others = (each[:: len(each) // 60 + 1] for each in (path, *other_paths))
    distances = np.abs(own[:, None] - np.vstack(others)).max(axis=2)
    return np.asarray(own[distances.min(axis=1).argmax()])


def paint_walk(painter: QPainter, walk: Walk, surface: Surface, pixels_of: Placer) -> None:
    colours = theme()
    low, high = np.array([surface.x[[0, -1]], surface.y[[0, -1]]]).T
    for index, (other, points) in enumerate(walk.others):
        # One that has flown out would only cross the view again and again.
        inside = np.logical_and.accumulate(((low < points) & (points < high)).all(axis=1)).sum()
        draw_line(painter, pixels_of(points[: inside + 2] if inside else points), other.colour, 1.3)
        if other.letter and inside:
            other_paths = [walk.done, *(path for k, (_, path) in enumerate(walk.others) if k != index)]
            point = _find_most_isolated(points[:inside], other_paths)
            other.write_letter(painter, pixels_of(point[None])[0], QRectF(-1e6, -1e6, 2e6, 2e6))
    if walk.growing is not None and walk.growing.any():
        reach = np.linspace(-0.4, 0.4, 21)[:, None] * np.ptp(surface.x) * walk.growing / np.linalg.norm(walk.growing)
        draw_line(painter, pixels_of(surface.minimum[:2] + reach), colours.wrong, 1.5, dashed=True)
    draw_line(painter, pixels_of(walk.ahead), faded(colours.accent, 0.3), 1.5)
    draw_line(painter, done := pixels_of(walk.done), colours.accent, 1.8)
    for pixel in done[:40]:
        draw_ring(painter, pixel, colours.accent, 1.3, fill=colours.accent)
    x, y = pixels_of(surface.minimum[None, :2])[0]
    Sprite("star", colours.classes[1].rgb(), colours.ink.rgb(), 13).paint(painter, x, y)
    draw_ring(painter, done[-1], colours.accent, 4, fill=colours.paper)


class Contours(Chart):
    def __init__(self, start_from: Callable[[Array], None]) -> None:
        super().__init__()
        self._start_from = start_from
        self._drawn: object = None

    def draw(self, surface: Surface, walk: Walk, names: tuple[str, str]) -> None:
        self._surface, self._walk = surface, walk
        self.dress(*names)
        if (surface, theme()) != self._drawn:
            from contourpy import contour_generator

            self._drawn, shares = (surface, theme()), heights(surface)
            self._image = image(tints(shares[::-1]))
            # A staircase gets one line at each stair, where a smooth surface gets evenly spaced ones.
            stairs = np.unique(shares)
            levels = (
                (stairs[1:] + stairs[:-1]) / 2 if len(stairs) <= 2 * LEVELS else np.linspace(0, 1, LEVELS + 2)[1:-1]
            )
            generator = contour_generator(surface.x, surface.y, shares, line_type="Separate")
            self._lines: list[Array] = [line for level in levels for line in generator.lines(level)]  # type: ignore[misc]
            self.show_range(np.array([surface.x[0], surface.y[0]]), np.array([surface.x[-1], surface.y[-1]]))
        self.overlay.update()

    def paint_over(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.area, self._image, QRectF(self._image.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
        for line in self._lines:
            self.draw_curve(painter, line, faded(theme().classes[0], 0.55), 0)
        paint_walk(painter, self._walk, self._surface, self.pixels)

    def click_at(self, point: Array) -> None:
        self._start_from(point)


class Relief(Scene):
    def __init__(self, start_from: Callable[[Array], None]) -> None:
        super().__init__(proportions=(1, 1, 0.45))
        self._start_from = start_from

    def draw(self, surface: Surface, walk: Walk, names: tuple[str, str]) -> None:
        self._surface, self._walk, self.names = surface, walk, (*names, tr("SSE"))
        self._mesh = np.dstack([*np.meshgrid(surface.x, surface.y), surface.sse])[::2, ::2]
        self.low = np.array([surface.x[0], surface.y[0], 0])
        self.high = np.array([surface.x[-1], surface.y[-1], surface.sse.max() or 1])
        self.update()

    def paint_scene(self, painter: QPainter) -> None:
        pixels, depths = self.project(self._mesh)
        quads = np.stack([pixels[:-1, :-1], pixels[:-1, 1:], pixels[1:, 1:], pixels[1:, :-1]], axis=2).reshape(-1, 4, 2)
        colours = tints(heights(self._surface)[1::2, 1::2]).ravel().tolist()
        painter.setPen(pen(faded(theme().classes[0], 0.35), 0))
        for index in np.argsort(-(depths[:-1, :-1] + depths[1:, 1:]), axis=None).tolist():
            painter.setBrush(QColor(colours[index]))
            painter.drawConvexPolygon(polygon(quads[index].tolist()))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        paint_walk(painter, self._walk, self._surface, self._pixels_on_surface)

    def click_at(self, pixel: Array) -> None:
        distances = np.linalg.norm(self.project(self._mesh)[0] - pixel, axis=-1)
        if distances.min() < 12:
            self._start_from(self._mesh.reshape(-1, 3)[distances.argmin(), :2])

    def _pixels_on_surface(self, points: Array) -> Array:
        """Heights are read off the grid, between its four nearest points."""
        surface, last = self._surface, len(self._surface.x) - 1
        points = np.clip(points, self.low[:2], self.high[:2])
        cells, (u, v) = _split((points - self.low[:2]) / (self.high - self.low)[:2] * last, last)
        i, j = cells
        z = surface.sse
        height = (1 - v) * ((1 - u) * z[j, i] + u * z[j, i + 1]) + v * ((1 - u) * z[j + 1, i] + u * z[j + 1, i + 1])
        return self.project(np.column_stack([points, height]))[0]


def _split(places: Array, last: int) -> tuple[np.ndarray, Array]:
    cells = np.minimum(places.astype(int), last - 1)
    return cells.T, (places - cells).T
