"""Draw a pattern, spoil it, and see what the network recalls or recognises."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QCursor, QImage
from PySide6.QtWidgets import QHBoxLayout, QMenu, QVBoxLayout

from nnsim.analysis.recall import is_recurrent, recalled
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.data.coding import two_values
from nnsim.data.picture import squarest
from nnsim.editing import sample_edits
from nnsim.gui.painting.images import signed_image
from nnsim.gui.panels.patterns.board import Board, inked
from nnsim.gui.panels.patterns.picture_list import PictureList
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.controls import Line, Picker
from nnsim.gui.widgets.panel import READING, Panel
from nnsim.network.network import Network

NOISE, MOST_SCORES, MOST_CLASSES = 0.1, 12, 50
SAMPLES, WEIGHTS, RECALLED = range(3)


class Patterns(Panel):
    pace = READING

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Patterns"))
        self.board, self.answer, self.pictures, self.caption = Board(), Board(), PictureList(), Line(muted=True)
        self.shelf = Picker(tr("Which pictures to list"))
        row, side = QHBoxLayout(), QVBoxLayout()
        side.addWidget(self.shelf)
        side.addWidget(self.pictures)
        row.addWidget(self.board, 3)
        row.addWidget(self.answer, 3)
        row.addLayout(side, 3)
        self.column.addLayout(row, 1)
        self.column.addWidget(self.caption)
        self.noise = self.add_button(tr("Noise"), tr("Turn a tenth of the pixels over"), self._add_noise)
        self.conceal = self.add_button(tr("Hide"), tr("Hide a third of the picture; each time another"), self._hide)
        self.clear = self.add_button(
            tr("Clear"), tr("Start a new drawing"), lambda: self._change(slice(None), self._low)
        )
        self.add = self.add_button(tr("Add"), tr("Add the drawing to the samples"), self._add)
        self.board.setCursor(Qt.CursorShape.CrossCursor)
        self.board.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.board.setAccessibleName(self.title)
        self.board.stroked.connect(self._stroke)
        self.pictures.clicked.connect(self._pick)
        self.shelf.activated.connect(lambda _: self.refresh())
        self._random, self._hidden, self._ink = np.random.default_rng(0), 0, 0.0
        self._measured: object = None
        self._low, self._high = 0.0, 1.0

    def applies(self, snapshot: Snapshot) -> bool:
        return isinstance(snapshot.settings["picture"], tuple) or self.leads(snapshot)

    def leads(self, snapshot: Snapshot) -> bool:
        return snapshot.network.echo and len(snapshot.network.layers) == 1

    def draw(self, snapshot: Snapshot) -> None:
        data, network, picture = snapshot.data, snapshot.network, snapshot.settings["picture"]
        self._shape = picture if isinstance(picture, tuple) else squarest(len(data.P))[::-1]
        if self._measured is not data:
            self._measured = data
            self._low, self._high = two_values(data.P[:, :2000]) or (data.P.min(), data.P.max())
        p = np.array(self.desk.pattern)[:, None]
        self.board.show_picture(tr("Input"), self._shares(p))
        self._show_answer(network, p)
        rows_are_pictures = not (network.terms or network.tiling)
        self.shelf.offer(
            [tr("samples"), *[tr("weights")] * rows_are_pictures, *[tr("recalled")] * (not network.taught)]
        )
        shelf, selection = self.shelf.currentIndex(), self.desk.selection
        if shelf == WEIGHTS:
            self._units = np.flatnonzero(network.layers[0].used)
            chosen = selection.unit[1] if selection.unit and not selection.unit[0] else -1
            self.pictures.show_pictures(
                len(self._units),
                partial(self._weight_picture, network),
                next(iter(np.flatnonzero(self._units == chosen).tolist()), None),
            )
        else:
            shown = network.rebuilt if shelf == RECALLED else np.asarray
            self.pictures.show_pictures(
                data.samples, lambda q: inked(self._shares(shown(data.P[:, [q]]))), selection.sample
            )
        self.caption.setText(tr("Draw on the input; the right button hides pixels. Click a sample to start from it."))

    def _show_answer(self, network: Network, p: Array) -> None:
        if not network.flat.any():
            self.answer.show_picture(tr("Nothing is stored yet"), np.full(self._shape, 0.0))
        elif is_recurrent(network):
            recall = recalled(network, self.desk.pattern)
            visits = recall.reached(self.desk.selection.visit)
            done, unit = visits == len(recall.units), int(recall.units[visits - 1]) if visits else len(p)
            title = tr("Recalled") if done else tr("After {n:,} update", "After {n:,} updates", n=visits)
            shares = (recall.state(visits)[: len(p)].reshape(self._shape) + 1) / 2
            self.answer.show_picture(title, shares, None if done or unit >= len(p) else unit)
        elif not network.taught:
            title = tr("Unit {number} wins", number=network.classify(p)[0]) if network.has_classes else tr("Recalled")
            self.answer.show_picture(title, self._shares(network.rebuilt(p)))
        elif len(network.outputs) == len(p) and not network.has_classes:
            T = self.desk.snapshot.data.T[:, :2000]
            self.answer.show_picture(
                tr("Output"), ((network.predict(p) - T.min()) / (np.ptp(T) or 1)).reshape(self._shape)
            )
        else:
            a, coding = network.predict(p)[:, 0], network.coding
            shares = np.clip((a - coding.low) / (coding.high - coding.low), 0, 1) if coding else np.zeros(len(a))
            order = np.argsort(-a, kind="stable") if coding and coding.exclusive else np.arange(len(a))
            scores = [(network.outputs[s], float(shares[s]), self.desk.number(a[s])) for s in order[:MOST_SCORES]]
            self.answer.show_scores(
                tr("Class {label}", label=network.classify(p)[0]) if coding else tr("Output"), scores
            )

    def _weight_picture(self, network: Network, index: int) -> QImage:
        layer = network.layers[0]
        w = layer.W[self._units[index], : len(network.inputs)]
        if layer.holds_points:
            return inked(self._shares(network.unscaled_inputs(w[:, None])))
        return signed_image(w.reshape(self._shape) / (np.abs(w).max() or 1))

    def _shares(self, p: Array) -> Array:
        return np.asarray((p.reshape(self._shape) - self._low) / (self._high - self._low))

    @property
    def _unknown(self) -> float:
        """A memory takes the middle value as no vote either way. Other networks just see nothing there."""
        return (self._low + self._high) / 2 if self.desk.snapshot.network.echo else self._low

    def _change(self, where: int | slice | np.ndarray, values: Array | float) -> None:
        p = np.array(self.desk.pattern)
        p[where] = values
        self.desk.draw_pattern(tuple(p.tolist()))

    def _stroke(self, pixel: int, first: bool, hiding: bool) -> None:
        if first:
            self._ink = self._low if self.desk.pattern[pixel] > (self._low + self._high) / 2 else self._high
        self._change(pixel, self._unknown if hiding else self._ink)

    def _add_noise(self) -> None:
        p = np.array(self.desk.pattern)
        some = self._random.choice(len(p), max(round(NOISE * len(p)), 1), replace=False)
        self._change(some, self._low + self._high - p[some])

    def _hide(self) -> None:
        pixels, self._hidden = np.arange(np.prod(self._shape)).reshape(self._shape), self._hidden + 1
        sides = [side for side in (np.rot90(pixels, turns) for turns in (2, 1, 0, 3)) if len(side) > 1] or [pixels]
        side = sides[(self._hidden - 1) % len(sides)]
        self._change(side[: max(round(len(side) / 3), 1)], self._unknown)

    def _add(self) -> None:
        network, data, p = self.desk.snapshot.network, self.desk.snapshot.data, np.array(self.desk.pattern)
        add = partial(self.desk.edit, tr("Add a sample"), sample_edits.add_sample, p)
        coding = self.desk.snapshot.experiment.coding
        if not (coding and (classes := coding.classes(len(data.T), MOST_CLASSES)).size):
            add(network.predict(p[:, None])[:, 0] if network.taught else data.T[:, -1])
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, on in zip(coding.named(classes), classes.T, strict=True):
            action = menu.addAction(tr("as class {label}", label=name).replace("&", "&&"))
            action.triggered.connect(lambda _=False, on=on: add(np.where(on, coding.high, coding.low)))
        menu.popup(QCursor.pos())

    def _pick(self, index: QModelIndex) -> None:
        if self.shelf.currentIndex() == WEIGHTS:
            self.desk.select(unit=(0, int(self._units[index.row()])), weight=None)
        else:
            self.desk.select(sample=index.row())
