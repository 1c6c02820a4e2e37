"""The diagram's panel: what a click on each part does."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from nnsim.core.messages import glossed, tr
from nnsim.core.numbers import exact, number
from nnsim.core.settings import as_text
from nnsim.editing import edits, layer_edits
from nnsim.gui.painting.lettering import CENTRE, lettering
from nnsim.gui.painting.pictures import Picture
from nnsim.gui.painting.theme import theme
from nnsim.gui.panels.diagram.canvas import Canvas, Target
from nnsim.gui.panels.diagram.drawing import diagram_font
from nnsim.gui.panels.diagram.layout import Part, Spot
from nnsim.gui.panels.diagram.offers import Offer, offers, tip
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.controls import plain, triggering
from nnsim.gui.widgets.panel import READING, Panel
from nnsim.network.layer import CUT
from nnsim.network.network import Weight

FEW_PARTS = 16
"""A diagram of more takes too long to paint in every frame."""
CAPTION_HEIGHT = 20


class Diagram(Panel):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Network"))
        self.canvas, self.caption = Canvas(desk), self.add_caption()
        self.canvas.setAccessibleName(self.title)
        self.entry = Entry(self.canvas)
        self.column.addWidget(self.canvas)
        self._fold = self.add_button(
            tr("Fold"), tr("Show only a few rows of each long column"), lambda: self._unfold(False)
        )
        self.add_button("−", tr("Zoom out"), lambda: self.canvas.zoom(1 / 1.3))
        self.add_button("+", tr("Zoom in"), lambda: self.canvas.zoom(1.3))
        self.add_button(tr("Fit"), tr("Show the whole diagram"), self.canvas.fit)
        self.canvas.clicked.connect(self._click)
        self.canvas.pointed.connect(self._point)
        self.canvas.menu_wanted.connect(self._pop_up)
        self._document: object = None

    def draw(self, snapshot: Snapshot) -> None:
        if snapshot.document != self._document:
            self._document, self.canvas.unfolded = snapshot.document, False
            self.canvas.fit()
        self.canvas.renew()
        self.pace = READING / 2 * (len(self.canvas.plan.spots) > FEW_PARTS)
        self._fold.setVisible(self.canvas.unfolded)
        self.caption.setText(self.canvas.drawing.describe() or tr("click an edge to type its weight"))
        self._update_tooltip()

    def picture(self, blank: bool = False) -> Picture:
        """Without its buttons; and if `blank`, with the weights alone and no sample passing through."""
        self.canvas.renew(blank)
        drawing, font = self.canvas.drawing, diagram_font(self.font())
        bounds, caption = drawing.layout.bounds, drawing.describe()

        def paint(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            painter.setPen(theme().muted)
            lettering(font).write(painter, QRectF(0, bounds.height(), bounds.width(), CAPTION_HEIGHT), caption, CENTRE)
            painter.translate(-bounds.topLeft())
            drawing.paint(painter, buttons=False)

        return Picture(bounds.size() + QSizeF(0, CAPTION_HEIGHT if caption else 0), paint)

    def save_picture(self, path: Path) -> None:
        with self.desk.refusing():
            self.picture().save(path)

    def _click(self, target: Target, position: QPointF) -> None:
        self.canvas.setFocus()
        if isinstance(target, Spot) and target.part is Part.HEAT:
            target = self.canvas.weight_in(target, position)
        if isinstance(target, Weight):
            self._click_weight(target, position)
        elif target is None:
            self.desk.select(weight=None, unit=None, sample=None, probe=None)
        elif target.part in (Part.SUM, Part.OUTPUT):
            self.desk.select(weight=None, unit=(target.layer, target.row))
        elif target.part is Part.STATE:
            self._turn_over(target.row)
        elif target.part is Part.INPUT:
            self._type_input(target.row, position)
        elif target.part is Part.FOLD:
            self._unfold(self.canvas.plan.can_unfold)
        elif target.part in (Part.ACTIVATION, Part.HEADING):
            self._pop_up(target, position)
        elif found := offers(target, self.desk.snapshot.experiment):
            self._make(found[0])

    def _click_weight(self, weight: Weight, position: QPointF) -> None:
        layer = self.desk.snapshot.network.layers[weight.layer]
        self.desk.select(weight=weight, unit=None)
        if layer.marks[weight[1:]] == CUT:
            self._pop_up(weight, position)
        else:
            self.entry.ask(
                exact(layer.Wb[weight[1:]]),
                position,
                lambda text: self.desk.edit(tr("Set a weight"), edits.set_weights, {weight: text}),
            )

    def _turn_over(self, unit: int) -> None:
        network, p = self.desk.snapshot.network, list(self.desk.pattern)
        self.desk.select(unit=(0, unit), weight=None)
        if unit < len(p):
            turned = np.where(network.features(np.array(p)[:, None]) > 0, -1.0, 1.0)
            p[unit] = float(network.unscaled_inputs(turned)[unit, 0])
            self.desk.draw_pattern(tuple(p))

    def _type_input(self, row: int, position: QPointF) -> None:
        flow = self.canvas.drawing.flow
        p = (flow.p if flow else self.desk.snapshot.data.P)[:, 0].tolist()

        def pass_through(text: str) -> None:
            with self.desk.refusing():
                p[row] = number(text)
                self.desk.select(probe=tuple(p), sample=None)

        self.entry.ask(exact(p[row]), position, pass_through)

    def _update_tooltip(self) -> None:
        snapshot, target, format_number = self.desk.snapshot, self.canvas.drawing.hovered, self.desk.number
        text = tip(target, snapshot.experiment, snapshot.network, format_number) if target else ""
        if isinstance(target, Weight) and snapshot.before:
            old, new = (network.layers[target.layer].Wb[target[1:]] for network in (snapshot.before, snapshot.network))
            if old != new:
                text = tr(
                    "{weight} (before step {step:,}: {old})", weight=text, step=snapshot.steps, old=format_number(old)
                )
        self.canvas.setToolTip(plain(text))
        self.canvas.setAccessibleDescription(text)

    def _point(self, target: Target) -> None:
        snapshot = self.desk.snapshot
        self._update_tooltip()
        on_unit = isinstance(target, Spot) and target.part in (Part.ACTIVATION, Part.OUTPUT)
        hidden = isinstance(target, Spot) and on_unit and target.layer + 1 < len(snapshot.network.layers)
        self.desk.select(hovered=(target.layer, target.row) if isinstance(target, Spot) and hidden else None)

    def _pop_up(self, target: Target, position: QPointF) -> None:
        experiment = self.desk.snapshot.experiment
        entries: list[tuple[str, Callable[[], object]]] = [
            (offer.text, partial(self._make, offer)) for offer in (offers(target, experiment) if target else [])
        ]
        if (
            isinstance(target, Spot)
            and target.part is Part.HEADING
            and 0 <= target.layer < len(experiment.recipe.hidden)
        ):
            resize = partial(self.desk.edit, tr("Resize a layer"), layer_edits.resize_layer, target.layer)
            sizes = experiment.recipe.hidden
            size = as_text(sizes[target.layer] if len(experiment.network.layers) > 1 else sizes)
            entries.insert(0, (tr("Type its size…"), lambda: self.entry.ask(size, position, resize)))
        if isinstance(target, Weight):
            watching = tr("Stop watching it") if target in self.desk.selection.watched else tr("Watch it as a curve")
            entries.append((watching, partial(self.desk.watch, target)))
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, act in entries or [(tr("Fit"), self.canvas.fit)]:
            action = menu.addAction(text.replace("&", "&&"))
            action.triggered.connect(triggering(act))
            if isinstance(target, Spot) and target.part is Part.ACTIVATION:
                action.setCheckable(True)
                action.setChecked(text == glossed(experiment.recipe.activations[target.layer]))
        menu.popup(self.canvas.mapToGlobal(position.toPoint()))

    def _make(self, offer: Offer) -> None:
        self.desk.edit(offer.text, offer.edit, *offer.arguments)

    def _unfold(self, unfolded: bool) -> None:
        self.canvas.unfolded = unfolded
        self.canvas.fit()
        self.refresh()


class Entry(QLineEdit):
    """The box that opens on the diagram for a number."""

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._then: Callable[[str], object] = str
        self.setAccessibleName(tr("Value"))
        self.setToolTip(tr("Enter sets the value, and Esc leaves it as it was"))
        self.editingFinished.connect(self._send)
        self.hide()

    def ask(self, text: str, centre: QPointF, then: Callable[[str], object]) -> None:
        self._then = then
        self.setText(text)
        self.resize(self.fontMetrics().horizontalAdvance("0" * 12), self.sizeHint().height())
        corner = centre.toPoint() - self.rect().center()
        self.move(max(corner.x(), 0), max(corner.y(), 0))
        self.show()
        self.setFocus()
        self.setSelection(len(text), -len(text))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._canvas.setFocus()
        event.accept()  # or the canvas would take the same key

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.hide()

    def _send(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._then(self.text())
        self.hide()
