"""Paint the diagram: the network, the sample that flows through it, and the way back for the error."""

from collections.abc import Callable
from functools import cache
from itertools import groupby
from math import ceil

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPolygonF

from nnsim.analysis.recall import is_recurrent
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.core.numbers import subscripted
from nnsim.gui.painting.lettering import CENTRE, LEFT, RIGHT, lettering
from nnsim.gui.painting.theme import draw_arrow, faded, pen, polygon, theme
from nnsim.gui.panels.diagram.edge_labels import WIDTH_STEP, Edge, position_labels
from nnsim.gui.panels.diagram.flow import Flow
from nnsim.gui.panels.diagram.layout import BOX, FOLDED_ROWS, NODE, SUM, WIRE, Layout, Part, Spot, box
from nnsim.gui.panels.diagram.pictures import Thumbnails, has_thumbnails, heat_map
from nnsim.gui.state.desk import Selection
from nnsim.gui.state.snapshot import Snapshot
from nnsim.network.activations import ACTIVATIONS, Activation
from nnsim.network.layer import CUT, FROZEN, SYMBOLS
from nnsim.network.network import Weight
from nnsim.network.polynomial import POWERS, term_name
from nnsim.rules.explanation import Stage

STYLED_EDGES, NAME_ROOM = 500, 90
MAX_LABELED_FAN_IN = 9


def diagram_font(base: QFont) -> QFont:
    font = QFont(base)
    font.setPixelSize(12)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@cache
def _graph(name: str, half: float) -> QPolygonF:
    """Of an activation, in a square around the origin."""
    n, activation = np.concatenate([np.linspace(-1, -1e-3, 9), np.linspace(0, 1, 9)]), ACTIVATIONS[name]
    a = np.clip(activation.f(n[None] * (3 if activation.high == 1 and not activation.hard else 1))[0], -1, 1)
    return polygon(zip(half * n, -half * a, strict=True))


class Drawing:
    """Each `Part` is painted by the method of its name."""

    def __init__(
        self,
        snapshot: Snapshot,
        layout: Layout,
        flow: Flow | None,
        selection: Selection,
        hovered: Spot | Weight | None,
        number: Callable[[float], str],
    ) -> None:
        self.snapshot, self.layout, self.flow = snapshot, layout, flow
        self.selection, self.hovered, self.number = selection, hovered, number
        self.network, self.colours = snapshot.network, theme()
        self.before = snapshot.before if self.flow and self.flow.is_from_step else None
        self.thumbnails = Thumbnails(snapshot) if layout.deep and has_thumbnails(self.network) else None
        self.used = self.network.layers[0].used
        self.labels: dict[Weight, QPolygonF] = {}
        self.fan_in = self._find_fan_in()
        self.shows_old_weights = (
            self.before is not None and len(layout.edges) <= 4 and not any(map(layout.crosses, layout.edges))
        )

    def paint(self, painter: QPainter, buttons: bool = True) -> None:
        self.painter, self.letters = painter, lettering(painter.font())
        self.labels.clear()
        self._edges()
        self._wires()
        if self.network.corrected and not self.network.in_loop:
            self._error_path()
        self._spots(buttons)
        self._edge_labels()

    def describe(self) -> str:
        """Return a caption that names the sample and the instant of the numbers."""
        caption = self.flow.describe() if self.flow else ""
        if self.shows_old_weights and self.layout.labelled and any(map(self._is_changed, self.layout.edges)):
            return tr("{caption} (struck out: before)", caption=caption)
        return caption

    def _spots(self, buttons: bool) -> None:
        for spot in self.layout.spots:
            if buttons or spot.part not in (Part.MORE, Part.FEWER, Part.INSERT):
                idle = spot.part in (Part.ACTIVATION, Part.OUTPUT) and spot.layer == 0 and not self.used[spot.row]
                self.painter.setOpacity(0.3 if idle else 1)
                getattr(self, f"_{spot.part.name.lower()}")(spot)
        self.painter.setOpacity(1)
        flagged = self.snapshot.flagged("units")
        for spot in self.layout.spots if flagged else ():
            if spot.part is Part.ACTIVATION and (spot.layer, spot.row) in flagged:
                self._text(box(spot.area.left() - 2, spot.area.top() - 4, 16, 16), "⚠", self.colours.wrong)

    def _is_idle(self, weight: Weight) -> bool:
        """Whether it belongs to a unit that a growing layer has not filled."""
        unit = weight.column if weight.layer else weight.row
        return weight.layer < 2 and unit < len(self.used) and not self.used[unit]

    def _find_fan_in(self) -> list[Weight]:
        """Return the edges into the hovered or selected neuron, if the layout is too dense to label every edge."""
        hovered, unit = self.hovered, self.selection.unit
        if isinstance(hovered, Spot) and hovered.part in (Part.SUM, Part.ACTIVATION, Part.OUTPUT):
            unit = hovered.layer, hovered.row
        if unit is None or self.layout.labelled or is_recurrent(self.network):
            return []
        weights = [weight for weight in self.layout.edges if weight[:2] == unit]
        return weights if len(weights) <= MAX_LABELED_FAN_IN else []

    def _edge_look(self, weight: Weight, size: float) -> tuple[float, float]:
        """Its opacity and its width."""
        if self._is_idle(weight):
            return 0.15, 0
        if self.fan_in and weight.layer == self.fan_in[0].layer and weight not in self.fan_in:
            return 0.2, 0
        return 0.5 + 0.5 * size, 1 + 3 * size if len(self.layout.edges) <= STYLED_EDGES else 0

    def _edges(self) -> None:
        largest = [max(np.abs(layer.Wb).max(), 1) for layer in self.network.layers]
        for weight, line in self.layout.edges.items():
            value = self.network.layers[weight.layer].Wb[weight[1:]]
            size = abs(value) / largest[weight.layer]
            if weight in (self.selection.weight, self.hovered):
                self.painter.setPen(pen(faded(self.colours.accent, 0.3), 10))
                self.painter.drawLine(line)
            opacity, width = self._edge_look(weight, size)
            edge = pen(faded(self.colours.of_sign(value), opacity), width, dashed=bool(width) and value < 0)
            mark = self.network.layers[weight.layer].marks[weight[1:]]
            if mark == CUT:
                edge = pen(faded(self.colours.muted, 0.5))
                edge.setStyle(Qt.PenStyle.DotLine)
            elif mark == FROZEN:
                edge.setColor(faded(self.colours.muted, 0.7))
            self.painter.setPen(edge)
            self.painter.drawLine(line)

    def _edge_labels(self) -> None:
        pointed = [
            weight
            for weight in (self.selection.weight, self.hovered)
            if isinstance(weight, Weight) and weight in self.layout.edges
        ]
        everywhere = (
            [weight for weight in self.layout.edges if not self._is_idle(weight)] if self.layout.labelled else []
        )
        height = 27 if self.shows_old_weights else 14
        for _, group in groupby(sorted({*pointed, *everywhere, *self.fan_in}), key=lambda weight: weight.layer):
            weights = list(group)
            text_width = max(self.letters.width(text) for weight in weights for text in self._format_weight(weight))
            edges = tuple(
                Edge(self.layout.edges[weight].toTuple(), self.layout.crosses(weight), self.layout.label_places(weight))
                for weight in weights
            )
            area, transforms = position_labels(edges, WIDTH_STEP * ceil((text_width + 4) / WIDTH_STEP), height)
            for weight, transform in zip(weights, transforms, strict=True):
                text, old_text = self._format_weight(weight, area.width() - 4)
                width = max(map(self.letters.width, (text, old_text))) + 4
                label_area = box(0, 0, width, height if old_text else 14)
                self.labels[weight] = transform.map(QPolygonF(label_area))
                is_changed = self._is_changed(weight)
                self.painter.save()
                self.painter.setTransform(transform, combine=True)
                self._label(label_area, text, old_text, self.colours.accent if is_changed else self.colours.ink)
                self.painter.restore()

    def _get_old_value(self, weight: Weight) -> float:
        return float((self.before or self.network).layers[weight.layer].Wb[weight[1:]])

    def _is_changed(self, weight: Weight) -> bool:
        return bool(self._get_old_value(weight) != self.network.layers[weight.layer].Wb[weight[1:]])

    def _format_weight(self, weight: Weight, max_width: float = np.inf) -> tuple[str, str]:
        """Return the label's text, and the text of the value before the last update or an empty string."""
        layer = self.network.layers[weight.layer]
        mark = layer.marks[weight[1:]]
        if mark == CUT:
            return "✂", ""
        prefix = "❄ " if mark == FROZEN and not layer.fixed else ""
        text, old_text = (
            prefix + self.letters.fitting(self.number(value), value, max_width - self.letters.width(prefix))
            for value in (layer.Wb[weight[1:]], self._get_old_value(weight))
        )
        return text, old_text if self.shows_old_weights and old_text != text else ""

    def _label(self, area: QRectF, text: str, struck: str, colour: QColor) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(faded(self.colours.paper, 0.9))
        self.painter.drawRoundedRect(area, 4, 4)
        self._text(area.adjusted(0, area.height() - 15, 0, 1), text, colour)
        if struck:
            self._text(top := area.adjusted(0, 0, 0, -13), struck, self.colours.muted)
            half = QPointF(self.letters.width(struck) / 2, 0)
            self.painter.setPen(pen(faded(self.colours.muted, 0.6), 0.7))
            self.painter.drawLine(top.center() - half, top.center() + half)

    def _wires(self) -> None:
        layout = self.layout
        self.painter.setPen(pen(self.colours.muted, 1.2))
        for spot in layout.spots:
            if spot.part in (Part.INPUT, Part.ACTIVATION if layout.deep else Part.SUM):
                if spot.layer < 0:
                    end = layout.raw.x + NODE / 2
                else:
                    end = layout.end if spot.layer == len(self.network.layers) - 1 else layout.columns[spot.layer + 1].x
                self.painter.drawLine(QLineF(spot.area.center(), QPointF(end, spot.area.center().y())))

        self.painter.setPen(pen(self.colours.faint))
        for row, y in layout.columns[0].y.items() if layout.raw is not layout.columns[0] else []:
            for source in layout.raw.y.keys() & (self.network.terms[row] if self.network.terms else layout.raw.y):
                self.painter.drawLine(
                    QLineF(layout.raw.x + NODE / 2, layout.raw.y[source], layout.columns[0].x - NODE / 2, y)
                )

    def _error_path(self) -> None:
        """Draw what the rule learns from: the error e = t − a, or the target alone."""
        layout, flow, painter, rule = self.layout, self.flow, self.painter, self.snapshot.experiment.rule
        has_feedback = rule.uses_error
        lit = has_feedback and any(map(self._is_at, (Stage.ERROR, Stage.DELTA, Stage.SEARCH)))
        colour = self.colours.accent if lit else self.colours.muted
        x, y, outputs = layout.tap, layout.bus, layout.columns[-1]
        fans = [column.x + NODE / 2 + (45 if layout.deep else 70) for column in layout.columns[:-1]]
        fans = [fan for fan, layer in zip(fans, self.network.layers, strict=True) if not layer.fixed] or fans
        fans = fans[-1:] if rule.last_only else fans
        painter.setPen(pen(colour, 1.2, dashed=True))
        painter.drawLine(QLineF(x if has_feedback else x + 26, y, fans[0], y))
        if has_feedback:
            painter.drawLine(QLineF(x, outputs.top, x, y))
        for fan in fans:
            draw_arrow(painter, QPointF(fan, y), QPointF(fan, y - 22), colour, 1.2)
        if has_feedback:
            draw_arrow(painter, QPointF(x + 26, y), QPointF(x + 9, y), colour, 1.2)
            for row in outputs.y.values():
                painter.drawEllipse(QPointF(x, row), 3, 3)
            self._node(box(x, y, 18, 18), "−", lit=self._is_at(Stage.ERROR), radius=9)
        if not layout.deep or not has_feedback:
            note = self._where_error_is_taken() if has_feedback else tr("no error feedback")
            self._text(
                QRectF(fans[-1] + 6, y - 18, x - fans[-1] - 18 * has_feedback, 16), note, self.colours.muted, RIGHT
            )

        symbol = ("p" if self.network.echo else "t") + "′" * bool(self.network.output_scaling)
        t = flow.t if flow else None
        e = flow.e if flow and flow.has_reached(Stage.ERROR) else None
        left, is_vector = layout.bounds.left() + 4, outputs.count > 1
        self._write_equation(QRectF(x + 29, y - 9, 78, 18), symbol, None if is_vector else t, self.colours.ink, LEFT)
        line = QRectF(left, y + 10, x + 60 - left, 16) if is_vector else QRectF(left, y + 3, x - 12 - left, 16)
        if is_vector and t is not None:
            self._write_equation(line, symbol, t, self.colours.ink, RIGHT)
            line.translate(0, 16)
        if has_feedback:
            name = tr("scaled e") if self.network.output_scaling else "e"  # the samples table has e in T's units
            self._write_equation(line, f"{name} = {symbol} − a", e, colour if lit else self.colours.ink, RIGHT)

    def _write_equation(self, area: QRectF, name: str, values: Array | None, colour: QColor, side: float) -> None:
        """Write `name = values` for the visible outputs. If the area is too narrow, elements lose digits."""
        if values is not None:
            rows = list(self.layout.columns[-1].y)[: FOLDED_ROWS + 1]
            max_width = (area.width() - self.letters.width(f"{name} = " + "[]" * (len(rows) > 1))) / len(rows)
            max_width -= self.letters.width("; ") if len(rows) > 1 else 0
            texts: list[str] = []
            for row, next_row in zip(rows, [*rows[1:], len(values)], strict=True):
                texts += ["…"] if row == rows[0] > 0 else []
                texts.append(self.letters.fitting(self.number(values[row, 0]), values[row, 0], max_width))
                texts += ["…"] if next_row > row + 1 else []
            name += f" = [{'; '.join(texts)}]" if len(values) > 1 else f" = {texts[0]}"
        self._text(area, name, colour, side)

    def _where_error_is_taken(self) -> str:
        if self.network.layers[-1].activation.hard:
            return tr("error taken after the hard limit")
        return tr("error taken before the cut") if self.layout.cuts else tr("error taken at the output")

    def _input(self, spot: Spot) -> None:
        flow, lit, row = self.flow, self._is_at(Stage.PRESENT), spot.row
        self._value(spot.area, flow.p[row, 0] if flow else None, subscripted("p", row), lit)
        name = self.network.inputs[row]
        if flow or name != f"p{row + 1}":
            room = QRectF(spot.area.left() - NAME_ROOM - 5, spot.area.top(), NAME_ROOM, spot.area.height())
            self._text(room, subscripted("p", row) if name == f"p{row + 1}" else name, self.colours.ink, RIGHT)
        if self.network.input_scaling:
            scaled = self.network.scaled_inputs(flow.p)[row, 0] if flow else None
            self._value(spot.area.translated(self.layout.raw.x, 0), scaled, subscripted("p′", row), lit)

    def _term(self, spot: Spot) -> None:
        term, on = self.network.terms[spot.row], self.network.used_features[spot.row]
        name = term_name(term, {index: subscripted("p", index) for index in term}).replace("·", "")
        self._node(spot.area, "", self._is_at(Stage.PRESENT) or spot == self.hovered, radius=6, dashed=not on)
        if self.flow and on:
            self._fitted(spot.area, self.flow.signals.x[spot.row, 0], self.colours.ink)
        elif not on:
            self._text(spot.area, tr("off"), self.colours.muted)
        room = QRectF(spot.area.left() - 64, spot.area.top() - 8, 60, 16) if self.flow or not on else spot.area
        self._text(room, name, self.colours.ink, CENTRE if room is spot.area else RIGHT)

    def _cell(self, spot: Spot) -> None:
        lit = bool(self.flow and spot.row in self.flow.signals.x)
        self._node(
            spot.area.adjusted(-9, 0, 0, 0), "", lit, radius=2, fill=faded(self.colours.accent, 0.15) if lit else None
        )
        self._text(spot.area.adjusted(-9, 0, 0, 0), tr("cell {number}", number=spot.row + 1), self.colours.ink)

    def _extra(self, spot: Spot) -> None:
        name = list(self.network.layers[spot.layer].extras)[spot.row]
        self._node(spot.area, SYMBOLS.get(name, name[0]), lit=False, radius=11)
        room = QRectF(spot.area.left() - 65, spot.area.top(), 60, spot.area.height())
        self._text(room, tr("width") if name in SYMBOLS else name, self.colours.muted, RIGHT)

    def _heat(self, spot: Spot) -> None:
        layer, area, weight = self.network.layers[spot.layer], spot.area, self.selection.weight
        self._node(area, "", self._is_at(Stage.UPDATE), radius=0)
        self.painter.drawImage(area, heat_map(layer))
        if weight and weight.layer == spot.layer:
            rows, columns = layer.Wb.shape
            self.painter.setPen(pen(self.colours.ink, 1.5))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            cell = QPointF(area.width() * (weight.column + 0.5) / columns, area.height() * (weight.row + 0.5) / rows)
            self.painter.drawEllipse(area.topLeft() + cell, 4, 4)
        size = f"{layer.letter}: {layer.units}×{layer.inputs}"
        self._text(box(area.center().x(), area.bottom() + 10, 120, 16), size, self.colours.muted)

    def _bias(self, spot: Spot) -> None:
        on = self.network.layers[spot.layer].bias
        self._node(spot.area, "1" if on else "+", lit=spot == self.hovered, radius=11, dashed=not on)
        room = QRectF(spot.area.left() - 65, spot.area.top(), 60, spot.area.height())
        self._text(room, "" if spot.layer else tr("bias") if on else tr("no bias"), self.colours.muted, RIGHT)

    def _sum(self, spot: Spot) -> None:
        lit, chosen = self._is_at(Stage.SUM, spot.layer), self.selection.unit == (spot.layer, spot.row)
        self._node(spot.area, self.network.layers[spot.layer].sign, lit or chosen, radius=SUM / 2)
        flow, room = self.flow, QRectF(spot.area.right() - 3, spot.area.center().y() - 17, WIRE + 6, 16)
        if flow and flow.has_reached(Stage.SUM, spot.layer):
            self._fitted(
                room, flow.signals.n[spot.layer][spot.row, 0], self.colours.accent if lit else self.colours.ink
            )
        else:
            self._text(room, subscripted("n", spot.row), self.colours.muted)

    def _activation(self, spot: Spot) -> None:
        activation = self.network.layers[spot.layer].activation
        self._node(spot.area, "", self._is_at(Stage.OUTPUT, spot.layer) or spot == self.hovered, radius=3)
        if self.thumbnails and spot.layer + 1 < len(self.network.layers):
            self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not activation.hard)
            self.painter.drawImage(spot.area.adjusted(1.5, 1.5, -1.5, -1.5), self.thumbnails.of(spot.layer, spot.row))
            self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        elif activation.name == "compet":
            self._text(spot.area, "C", self.colours.ink)
        else:
            self._glyph(spot.area.center(), ACTIVATIONS["logsig"] if activation.name == "softmax" else activation)
        if spot.area.center().y() == self.layout.columns[spot.layer + 1].bottom:
            self._name_activation(spot)

    def _name_activation(self, spot: Spot) -> None:
        """Once for the layer. One that only counts votes is named after its vote."""
        layer, vote, x = self.network.layers[spot.layer], self.snapshot.settings.get("vote"), spot.area.center().x()
        at = (x + 28, self.layout.top + 15) if self.layout.deep else (x, spot.area.bottom() + 9)
        self.painter.setOpacity(1)
        self._text(
            box(*at, 90, 16), vote.upper() if vote and layer.fixed else layer.activation.name, self.colours.muted
        )

    def _glyph(self, centre: QPointF, activation: Activation) -> None:
        half = BOX / 2 - 5
        self.painter.setPen(pen(self.colours.faint))
        self.painter.drawLine(QLineF(centre.x() - half, centre.y(), centre.x() + half, centre.y()))
        self.painter.setPen(pen(self.colours.ink, 1.5))
        self.painter.drawPolyline(_graph(activation.name, half).translated(centre))

    def _output(self, spot: Spot) -> None:
        flow, layout, row, network = self.flow, self.layout, spot.row, self.network
        known, lit = flow and flow.has_reached(Stage.OUTPUT, spot.layer), self._is_at(Stage.OUTPUT, spot.layer)
        symbol = subscripted("a" + str(spot.layer + 1).translate(POWERS) * layout.deep, row)
        self._value(spot.area, flow.signals.a[spot.layer][row, 0] if flow and known else None, symbol, lit)
        if flow and flow.delta and flow.has_reached(Stage.DELTA, spot.layer):
            self._delta(spot, flow.delta[spot.layer][row, 0])
        if self.selection.unit == (spot.layer, row) and layout.deep:
            self.painter.setPen(pen(faded(self.colours.accent, 0.35), 4))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawRoundedRect(spot.area.adjusted(-2, -2, 2, 2), 7, 7)
        if spot.layer < len(network.layers) - 1:
            return
        if layout.answer:
            value = None
            if flow and known and layout.cuts and network.coding:
                value = network.coding.high if network.decision(flow.signals)[row, 0] else network.coding.low
            elif flow and known:
                value = network.answer(flow.signals)[row, 0]
            self._value(box(layout.answer, spot.area.center().y(), NODE, 22), value, "", lit)
        name = network.outputs[row] if network.taught or network.echo else f"t{row + 1}"
        room = QRectF(layout.end + 5, spot.area.top(), NAME_ROOM, spot.area.height())
        named = subscripted("a", row) if known and not layout.answer and not layout.deep else ""
        self._text(room, named if name == f"t{row + 1}" else name, self.colours.ink, LEFT)

    def _delta(self, output: Spot, delta: float) -> None:
        room = QRectF(output.area.left() - 2, output.area.bottom(), NODE + 14, 14)
        colour = self.colours.accent if self._is_at(Stage.DELTA, output.layer) else self.colours.muted
        self._text(room, "δ " + self.letters.fitting(self.number(delta), delta, NODE), colour, LEFT)

    def _scaling(self, spot: Spot) -> None:
        self._node(spot.area, "", lit=False, radius=4, fill=self.colours.band)
        self.painter.save()
        self.painter.translate(spot.area.center())
        self.painter.rotate(-90)
        cuts = spot.layer >= 0 and self.layout.cuts
        self._text(box(0, 0, 60, 16), tr("cut-off") if cuts else tr("scale"), self.colours.muted)
        self.painter.restore()

    def _fold(self, spot: Spot) -> None:
        colour = self.colours.accent if spot == self.hovered else self.colours.muted
        self._text(spot.area, tr("⋮ {n:,} more", n=spot.row), colour)

    def _fewer(self, spot: Spot) -> None:
        self._node(spot.area, "−", spot == self.hovered, radius=4, fill=self.colours.band)

    def _insert(self, spot: Spot) -> None:
        self._node(spot.area, "+", spot == self.hovered, radius=8, dashed=True)

    def _heading(self, spot: Spot) -> None:
        count = (self.layout.raw if spot.layer < 0 else self.layout.columns[spot.layer + 1]).count
        title = tr("{n} input", "{n} inputs", n=count) if spot.layer < 0 else tr("{n} neuron", "{n} neurons", n=count)
        if spot.layer == 0 and not self.used.all():
            title = tr("{n:,} of {room:,}", n=int(self.used.sum()), room=count)
        self._text(spot.area, title, self.colours.accent if spot == self.hovered else self.colours.muted)

    def _more(self, spot: Spot) -> None:
        self._node(spot.area, "+", spot == self.hovered, radius=4, fill=self.colours.band)

    def _is_at(self, stage: Stage, layer: int | None = None) -> bool:
        return self.flow is not None and self.flow.is_at(stage, layer)

    def _value(self, area: QRectF, value: float | None, name: str, lit: bool) -> None:
        self._node(area, "", lit, radius=6)
        if value is None:
            self._text(area, name, self.colours.muted)
        else:
            self._fitted(area, value, self.colours.ink)

    def _fitted(self, area: QRectF, value: float, colour: QColor) -> None:
        self._text(area, self.letters.fitting(self.number(value), value, area.width() - 2), colour)

    def _node(
        self, area: QRectF, text: str, lit: bool, radius: float, dashed: bool = False, fill: QColor | None = None
    ) -> None:
        border = self.colours.accent if lit else self.colours.faint if fill else self.colours.muted
        self.painter.setPen(pen(border, 2 if lit else 1.2, dashed))
        self.painter.setBrush(fill or self.colours.paper)
        self.painter.drawRoundedRect(area, radius, radius)
        self._text(area, text, self.colours.ink)

    def _text(self, area: QRectF, text: str, colour: QColor, side: float = CENTRE) -> None:
        if text:
            self.painter.setPen(colour)
            # The end of a name tells its delay or its value.
            self.letters.write(self.painter, area, text, side, Qt.TextElideMode.ElideMiddle)
