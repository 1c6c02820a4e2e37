"""Where the parts of the diagram stand, in the diagram's own units."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF

from nnsim.editing.layer_edits import is_resizable
from nnsim.gui.state.desk import Selection
from nnsim.network.kinds import KINDS
from nnsim.network.network import Network, Weight
from nnsim.network.winner import Winner
from nnsim.training.experiment import Experiment

NODE, SUM, BOX, FAN, WIRE, BLOCK = 56, 28, 26, 140, 58, 20
FOLDED_ROWS = 6
DEEP_FAN = 100
HEAT_FROM = 500
"""A folded layer with more weights is a heat map."""
MOST_EDGES = 2000
"""A network with more stays folded."""


class Part(Enum):
    INPUT = auto()
    BIAS = auto()
    SUM = auto()
    ACTIVATION = auto()
    OUTPUT = auto()
    FOLD = auto()
    MORE = auto()
    FEWER = auto()
    SCALING = auto()
    TERM = auto()
    HEAT = auto()
    HEADING = auto()
    INSERT = auto()
    EXTRA = auto()
    CELL = auto()
    STATE = auto()


class Spot(NamedTuple):
    """Something that can be pointed at. Layer −1 is the inputs."""

    part: Part
    layer: int
    row: int
    area: QRectF

    def __hash__(self) -> int:
        return hash(self[:3])


@dataclass
class Column:
    count: int
    y: dict[int, float]
    """Of each row that is shown."""
    fold: float | None
    top: float
    bottom: float
    x: float = 0
    """The middle of the nodes that hold its values."""


def box(x: float, y: float, width: float, height: float) -> QRectF:
    return QRectF(x - width / 2, y - height / 2, width, height)


def has_few_active(network: Network) -> bool:
    return bool(network.tiling) or isinstance(network.layers[0], Winner)


class Layout:
    def __init__(
        self,
        experiment: Experiment,
        selection: Selection,
        active: list[int],
        unfolded: bool,
        names: tuple[float, float],
    ) -> None:
        """`active` are the cells or prototypes to keep in view. `names` is the room for those at both ends."""
        network, layers = experiment.network, experiment.network.layers
        self.can_unfold = sum(layer.Wb.size for layer in layers) <= MOST_EDGES
        counts = [layers[0].inputs, *(layer.units for layer in layers)]
        self.deep = len(layers) > 1
        """With several layers there is no room for Σ and n, and δ needs some under each output."""
        pitch, wanted = _pitch(max(counts), self.deep), _rows_to_show(network, selection, active)
        self.labelled = max(counts) <= 3 or counts == [4, 2] or (counts[1:] == [1] and not unfolded)
        """Whether there is room for every edge's weight."""
        if self.labelled and self.deep and max(counts) == 3:
            pitch = 68  # a deep diagram is limited by its width, so the labels get their room vertically
        fan = DEEP_FAN if self.deep and max(counts) > 3 else FAN
        unfolded = unfolded and self.can_unfold
        pitches = {0: 56} if counts == [4, 2] else {}  # by layer; spreading the 2 neurons separates their labels
        self.columns = [
            _column(count, pitches.get(layer, pitch), wanted.get(layer, []), unfolded, feeds=layer < len(layers) - 1)
            for layer, count in enumerate(counts, -1)
        ]
        self.spots: list[Spot] = []
        self.edges: dict[Weight, QLineF] = {}
        self.top = min(column.top for column in self.columns) - 34 - 8 * self.deep
        inputs, outputs = self.columns[0], self.columns[-1]

        self.raw = (
            _column(len(network.inputs), pitch, [], unfolded, feeds=True) if network.terms or network.tiling else inputs
        )
        """The inputs as given, before any polynomial terms or cells."""
        self._add_rows(Part.INPUT, -1, 0, NODE, 22)
        if network.input_scaling:
            self._add_block(-1, NODE / 2 + 20)
            self.raw.x = NODE + 40
        if self.raw is not inputs:
            inputs.x = self.raw.x + NODE + 76
            self._add_rows(Part.TERM if network.terms else Part.CELL, -1, inputs.x, NODE, 22)
        self._add_heading(-1, 0, is_resizable(experiment, -1))
        for number in range(len(layers)):
            self._add_layer(experiment, number, fan, pitch, unfolded)

        self.tap = outputs.x + NODE / 2 + 12
        """Where the rule takes its error."""
        self.cuts = bool(network.coding) and not layers[-1].activation.hard and not self.deep
        self.answer = self.tap + 24 + BLOCK / 2 + NODE / 2 + 4 if self.cuts or network.output_scaling else None
        """The middle of the nodes after the cut or the scaling."""
        if self.answer:
            self._add_block(len(layers) - 1, self.tap + 20)
        self.end = self.answer + NODE / 2 if self.answer else self.tap + 14
        self.bus = max(outputs.bottom + 56, *(spot.area.bottom() + 15 for spot in self.spots))
        left = -NODE / 2 - names[0] - 10
        footer_height = 44 if outputs.count > 1 else 24  # t and e of several outputs take a line each
        self.bounds = QRectF(
            QPointF(left, self.top - 14),
            QPointF(
                max(self.end + names[1] + 10, self.tap + 110 * network.corrected),
                self.bus + (footer_height if network.corrected else -10),
            ),
        )

    def crosses(self, weight: Weight) -> bool:
        """Whether other edges cross this one."""
        return len(self.columns[weight.layer + 1].y) > 1

    def label_places(self, weight: Weight) -> tuple[float, ...]:
        """How far along its edge a label may stand, the best first."""
        level = self.crosses(weight) and not self.edges[weight].dy()
        return (0.72, 0.28, 0.6, 0.4) if level else (0.28, 0.72, 0.5, 0.18, 0.38, 0.62)

    def spot_at(self, point: QPointF) -> Spot | None:
        return next((spot for spot in self.spots if spot.area.contains(point)), None)

    def edge_at(self, point: QPointF, reach: float) -> Weight | None:
        def distance(weight: Weight) -> float:
            line = self.edges[weight]
            along = QPointF.dotProduct(point - line.p1(), line.p2() - line.p1()) / line.length() ** 2
            return QLineF(point, line.pointAt(min(max(along, 0), 1))).length()

        nearest = min(self.edges, key=distance, default=None)
        return nearest if nearest and distance(nearest) <= reach else None

    def _add_layer(self, experiment: Experiment, number: int, fan: float, pitch: float, unfolded: bool) -> None:
        """From left to right: its edges or their heat map, the sums, the activations and the outputs."""
        network, kind = experiment.network, KINDS[experiment.recipe.kind]
        layer, source, column = network.layers[number], self.columns[number], self.columns[number + 1]
        left = source.x + NODE / 2
        if len(column.y) > 1:
            edge_count = len(column.y) * (len(source.y) + len(layer.extras))
            label_room = max(10 * len(source.y), (10 if self.deep else 16) * (edge_count - 5), 60 * (len(column.y) - 2))
            x = left + fan + (label_room if self.labelled else 0)
        else:
            x = left + min(fan, FAN - 36 * self.deep)
        x += 4 * len(source.y) * unfolded
        if as_heat_map := layer.Wb.size > HEAT_FROM and not (unfolded or has_few_active(network)):
            top, bottom = min(source.top, column.top) - 10, max(source.bottom, column.bottom) + 10
            self.spots.append(Spot(Part.HEAT, number, 0, QRectF(left + 10, top, x - left - 34, bottom - top)))
        if kind.grows_deep:
            self.spots.append(Spot(Part.INSERT, number, 0, box(x - 51, self.top, 16, 16)))
        starts = {index: QPointF(left, y) for index, y in source.y.items()}
        extras = [name for name in layer.extras if name != "stored"]
        switchable = kind.allows("bias") and not layer.extras
        for index, name in enumerate(extras or ["b"] * switchable):
            y = source.bottom + pitch + 28 * index
            self.spots.append(Spot(Part.BIAS if name == "b" else Part.EXTRA, number, index, box(left - 11, y, 22, 22)))
            if extras:
                starts[source.count + index] = QPointF(left, y)
        for row, y in [] if as_heat_map else column.y.items():
            for index, start in starts.items():
                self.edges[Weight(number, row, index)] = QLineF(start, QPointF(x, y))
        if not self.deep:
            self._add_rows(Part.SUM, number, x, SUM, SUM)
            x += SUM / 2 + WIRE + BOX / 2
        self._add_rows(Part.ACTIVATION, number, x, BOX + 4 * self.deep, BOX + 4 * self.deep)
        self._add_heading(number, x + 28 if self.deep else x - 10, is_resizable(experiment, number))
        column.x = x + BOX / 2 + (6 if self.deep else 12) + NODE / 2
        self._add_rows(Part.OUTPUT, number, column.x, NODE, 22)

    def _add_rows(self, part: Part, layer: int, x: float, width: float, height: float) -> None:
        column = self.raw if part is Part.INPUT else self.columns[layer + 1]
        self.spots += [Spot(part, layer, row, box(x, y, width, height)) for row, y in column.y.items()]
        if column.fold is not None and part in (Part.INPUT, Part.TERM, Part.CELL, Part.OUTPUT):
            self.spots.append(Spot(Part.FOLD, layer, column.count - len(column.y), box(x, column.fold, NODE + 28, 22)))

    def _add_block(self, layer: int, x: float) -> None:
        column = self.raw if layer < 0 else self.columns[layer + 1]
        height = max(column.bottom - column.top + 26, 44)
        self.spots.append(Spot(Part.SCALING, layer, 0, box(x, (column.top + column.bottom) / 2, BLOCK, height)))

    def _add_heading(self, layer: int, x: float, resizable: bool) -> None:
        self.spots.append(Spot(Part.HEADING, layer, 0, box(x, self.top, 80, 18)))
        self.spots += [
            Spot(part, layer, 0, box(x + 49 * side, self.top, 18, 18))
            for part, side in ((Part.FEWER, -1), (Part.MORE, 1))
            if resizable
        ]


def _pitch(rows: int, deep: bool) -> int:
    """From one row to the next, where the longest column has so many."""
    if rows <= 2:
        return 68 if deep else 56
    if rows == 3:
        return 52 if deep else 44
    return 38 if deep else 34


def _rows_to_show(network: Network, selection: Selection, active: list[int]) -> dict[int, list[int]]:
    """By layer, those that folding must not hide, the most wanted first."""
    wanted = {-1 if network.tiling else 0: active}
    places = [selection.unit] if selection.unit else []
    if weight := selection.weight:
        places += [(weight.layer, weight.row), (weight.layer - 1, weight.column)]
    for layer, row in places:
        wanted[layer] = [row, *wanted.get(layer, [])]
    return wanted


def _column(count: int, pitch: float, wanted: list[int], unfolded: bool, feeds: bool) -> Column:
    """Rows centred on y = 0, counting the bias under a column that feeds a layer."""
    rows: list[int | None] = list(range(min(count, MOST_EDGES)))
    if count > FOLDED_ROWS + 1 and not unfolded:
        ranked = dict.fromkeys(row for row in (*wanted, *range(FOLDED_ROWS - 2), count - 1) if row < count)
        *upper, last = sorted(list(ranked)[: FOLDED_ROWS - 1])
        rows = [*upper, None, last]
    top = -(len(rows) + feeds - 1) * pitch / 2
    places = {row: top + index * pitch for index, row in enumerate(rows)}
    fold = places.pop(None, None)
    return Column(
        count, {row: y for row, y in places.items() if row is not None}, fold, top, top + (len(rows) - 1) * pitch
    )
