"""What lies behind the samples in a plane: the regions and curved boundaries, or one hidden unit's response."""

from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QImage

from nnsim.analysis.boundaries import Slice, is_flat, margins
from nnsim.core.arrays import Array
from nnsim.gui.painting.images import grid_points, image, response_image
from nnsim.gui.painting.theme import faded
from nnsim.gui.panels.plots.markers import Markers
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.network import Network, Signals

WORK = 8_000_000
"""Nanoseconds for a picture; a sixteenth of it until the network has come to rest."""
MOST_CURVES = 12


class Backdrop(NamedTuple):
    picture: QImage
    curves: list[Array]
    old_curves: list[Array]


def painted(
    snapshot: Snapshot,
    markers: Markers,
    plane: Slice,
    low: Array,
    high: Array,
    unit: tuple[int, int] | None,
    fine: bool,
) -> Backdrop:
    network, coding = snapshot.network, snapshot.network.coding
    if not network.taught:
        return Backdrop(QImage(), [], [])
    cost = network.cost + 4 * len(network.inputs)  # each point has to be lifted out of the plane, too
    side = int(np.clip(np.sqrt(WORK / cost / (1 if fine else 16)), 12, 200))
    points = grid_points(low, high, side)
    P = plane.lift(points)
    if unit and side**2 * network.layers[unit[0]].units <= WORK:
        a, activation = (
            network.entering(P, unit[0] + 1)[unit[1]].reshape(side, side),
            network.layers[unit[0]].activation,
        )
        return Backdrop(response_image(a, activation, 0.6), [], [])
    signals = network.last_signals(P)
    groups = coding.index(network.decision(signals)) % 40 if coding else markers.shade(network.answer(signals)[0])
    tints = [faded(markers.colour(group), 0.15 if coding else 0.35).rgba() for group in range(groups.max() + 1)]
    picture = image(np.array(tints)[groups].reshape(side, side))
    if not coding or is_flat(network):
        return Backdrop(picture, [], [])
    before = None if snapshot.playing else snapshot.before
    return Backdrop(
        picture, _curves(network, signals, points), _curves(before, before.last_signals(P), points) if before else []
    )


def curved_boundaries(network: Network, plane: Slice, low: Array, high: Array) -> list[Array]:
    points = grid_points(low, high, int(np.clip(np.sqrt(WORK / network.cost / 4), 12, 120)))
    return _curves(network, network.last_signals(plane.lift(points)), points)


def _curves(network: Network, signals: Signals, points: Array) -> list[Array]:
    from contourpy import contour_generator

    side = round(points.shape[1] ** 0.5)
    x, y = points.reshape(2, side, side)
    generators = (
        contour_generator(x, y, z.reshape(side, side), line_type="Separate")
        for z in margins(network, signals)[:MOST_CURVES]
    )
    return [np.asarray(line) for generator in generators for line in generator.lines(0)]
