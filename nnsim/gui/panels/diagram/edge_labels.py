"""Position the weight labels on their edges so that no two overlap."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QTransform

from nnsim.core.arrays import Array, Mask

WIDTH_STEP = 6
"""Label widths are multiples of this, so that labels stay in position while their digits change."""
START_MARGIN, END_MARGIN = 4, 15
"""An edge ends at the center of a node."""
FINE_FRACTIONS = tuple(sorted((percent / 100 for percent in range(10, 92, 4)), key=lambda each: abs(each - 0.5)))
MAX_SEARCH_NODES = 1500


class Edge(NamedTuple):
    coordinates: tuple[float, float, float, float]
    is_rotated: bool
    """Whether the label takes the edge's slope, which identifies its edge among crossing ones."""
    preferred_fractions: tuple[float, ...]


@lru_cache(256)
def position_labels(edges: tuple[Edge, ...], width: int, height: int) -> tuple[QRectF, list[QTransform]]:
    """Return the label rectangle and its transform for each edge. Labels that do not all fit are narrowed."""
    candidates = [(index, *pose) for index, edge in enumerate(edges) for pose in _list_poses(edge, width)]
    table = np.array(candidates)
    domains = table[:, 0] == np.arange(len(edges))[:, None]
    chosen = _search(domains, ~_find_overlaps(table[:, 1:], width, height), iter(range(MAX_SEARCH_NODES)))
    if chosen is None:
        if width > WIDTH_STEP:
            return position_labels(edges, width - WIDTH_STEP, height)
        chosen = domains.argmax(axis=1).tolist()
    poses = table[sorted(chosen), 1:].tolist()
    area = QRectF(-width / 2, -height / 2, width, height)
    return area, [QTransform.fromTranslate(x, y).rotateRadians(angle) for x, y, angle in poses]


def _list_poses(edge: Edge, width: int) -> list[tuple[float, float, float]]:
    """Return the candidate (x, y, angle) of a label, the preferred ones first."""
    line = QLineF(*edge.coordinates)
    low = min((width / 2 + START_MARGIN) / line.length(), 0.5)
    high = max(1 - (width / 2 + END_MARGIN) / line.length(), low)
    angle = -np.radians((line.angle() + 90) % 180 - 90) if edge.is_rotated else 0.0
    fractions = dict.fromkeys(min(max(each, low), high) for each in edge.preferred_fractions + FINE_FRACTIONS)
    return [(point.x(), point.y(), angle) for point in map(line.pointAt, fractions)]


def _find_overlaps(poses: Array, width: int, height: int) -> Mask:
    """Return which pairs of rotated rectangles intersect, by the separating axis theorem."""
    x, y, angle = poses.T
    dx, dy, difference = x - x[:, None], y - y[:, None], angle - angle[:, None]
    cos, sin = np.abs(np.cos(difference)), np.abs(np.sin(difference))
    along = dx * np.cos(angle) + dy * np.sin(angle)
    across = dy * np.cos(angle) - dx * np.sin(angle)
    is_near = 2 * np.abs(along) <= width * (1 + cos) + height * sin + 0.1
    is_near &= 2 * np.abs(across) <= height * (1 + cos) + width * sin + 0.1
    return np.asarray(is_near & is_near.T)


def _search(domains: Mask, is_compatible: Mask, budget: Iterator[int]) -> list[int] | None:
    """Choose one candidate from each row of `domains` by backtracking, starting with the most constrained row."""
    if not len(domains):
        return []
    row = domains.sum(axis=1).argmin()
    remaining = np.delete(domains, row, axis=0)
    for candidate, _ in zip(np.flatnonzero(domains[row]).tolist(), budget, strict=False):
        if (chosen := _search(remaining & is_compatible[candidate], is_compatible, budget)) is not None:
            return [candidate, *chosen]
    return None
