"""Results by part: the confusion matrix, or outputs against targets and the residuals."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.data.dataset import get_set_title
from nnsim.formatting.scores import format_scores
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.panels.plots.chart import Chart, extent
from nnsim.gui.panels.plots.distribution import Distribution
from nnsim.gui.panels.plots.plot import Plot, Rows
from nnsim.gui.panels.plots.sprites import Sprite, paint_sprites
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.scores import collect_results
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.panel import READING
from nnsim.network.network import Network
from nnsim.network.symmetric import Symmetric
from nnsim.training.scoring import Result

Align = Qt.AlignmentFlag


class Results(Plot):
    pace = READING

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Results"))
        self.part = self.add_picker(tr("Which samples"), self.refresh)
        self.output = self.add_picker(tr("Which output"), self.refresh)
        self.residuals = self.add_button(
            tr("Residuals"), tr("Show t − a against the output"), self.refresh, checkable=True
        )

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion()

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement()

    @cached_property
    def distribution(self) -> Distribution:
        return Distribution()

    def applies(self, snapshot: Snapshot) -> bool:
        """Whole patterns are better seen as pictures."""
        network = snapshot.network
        return network.taught or not network.layers[-1].activation.hard or _machine(network) is not None

    def draw(self, snapshot: Snapshot) -> None:
        network, results = snapshot.network, collect_results(snapshot)
        parts = list(results)
        machine, names = _machine(network), network.outputs if network.taught else network.inputs
        fit = not (network.coding or machine)
        if self.part.offer([get_set_title(name) for name in parts]):
            self.part.setCurrentIndex(len(parts) - 1)
        self.output.offer(names[:1000])
        self.part.setVisible(len(parts) > 1)
        self.output.setVisible(fit and len(names) > 1)
        self.residuals.setVisible(fit)
        result, output = results[parts[self.part.currentIndex()]], self.output.currentIndex()
        if machine:
            self.distribution.draw(machine, network.features(snapshot.data.part(parts[self.part.currentIndex()])[0]))
            self.turn_to(self.distribution)
            self.caption.setText(tr("Grey: how often a state is in the data. Colour: its chance in the machine."))
            return
        if fit:
            name = self.output.currentText()
            axes = (tr("target: {name}", name=name), tr("output")) if network.taught else (name, tr("given back"))
            self.agreement.draw(result.T[output], result.A[output], axes, self.residuals.isChecked())
            note = ""
        else:
            self.confusion.draw(result)
            note = (
                tr("Rows are true classes, columns answers.") if result.classes else tr("Too many classes for a table.")
            )
        self.turn_to(self.agreement if fit else self.confusion)
        metrics = result.metrics.get("per_target", {}).get(self.output.currentText(), result.metrics)
        words = {"part": self.part.currentText(), "scores": format_scores(metrics), "note": note}
        self.caption.setText(tr("On {part} samples: {scores}. {note}", **words))


def _machine(network: Network) -> Symmetric | None:
    """The layer, if its distribution can be worked out."""
    layer = network.layers[0]
    return layer if isinstance(layer, Symmetric) and layer.exact else None


class Agreement(Chart):
    def draw(self, t: Array, a: Array, axes: tuple[str, str], residuals: bool) -> None:
        self._points, self._slope = np.column_stack([a, t - a] if residuals else [t, a]), not residuals
        self.dress(*((axes[1], "t − a") if residuals else axes))
        low, high = extent(np.vstack([self._points, self._points[:, :1] * (1, self._slope)]))
        self.show_range(low - 0.06 * (high - low), high + 0.06 * (high - low))
        self.overlay.update()

    def numbers(self) -> Rows:
        return [self.axis_names, *self._points.tolist()]

    def paint_over(self, painter: QPainter) -> None:
        ends = np.array(self.limits)[:, :1]
        self.draw_curve(painter, ends * (1, self._slope), theme().muted, 1, dashed=True)
        size = 8 if len(self._points) <= 40 else 5
        dot = Sprite("o", theme().classes[0].rgb(), theme().paper.rgb(), size)
        paint_sprites(painter, self.pixels(self._points), [dot] * len(self._points))


class Confusion(QWidget):
    def draw(self, result: Result) -> None:
        self.result = result
        self.update()

    def numbers(self) -> Rows:
        names, counts = self.result.classes, self.result.confusion.tolist()
        return [[tr("true class"), *names], *([name, *row] for name, row in zip(names, counts, strict=True))]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, names, counts = theme(), self.result.classes, self.result.confusion
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.paper)
            height = min((self.height() - 6) / (len(names) + 1), 64)
            font = QFont(self.font())
            font.setPixelSize(
                int(np.clip(0.8 * height, 6, max(self.fontInfo().pixelSize(), min(height / 3, self.width() / 32))))
            )
            painter.setFont(font)
            metrics = painter.fontMetrics()
            margin = min(max(map(metrics.horizontalAdvance, names), default=0) + 14, self.width() / 3)
            width = min((self.width() - margin - 6) / max(len(names), 1), max(margin, 2.5 * height))
            left, top = (
                (self.width() + margin - width * len(names)) / 2,
                (self.height() - height * (len(names) - 1)) / 2,
            )

            def write(area: QRectF, text: str, align: Qt.AlignmentFlag = Align.AlignHCenter) -> None:
                painter.drawText(
                    area,
                    align | Align.AlignVCenter,
                    metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width())),
                )

            painter.setPen(colours.ink)
            for index, name in enumerate(names):
                write(QRectF(left + index * width, top - height, width, height), name)
                write(QRectF(left - margin, top + index * height, margin - 8, height), name, Align.AlignRight)
            for (row, column), count in np.ndenumerate(counts):
                area = QRectF(left + column * width, top + row * height, width - 1, height - 1)
                tint = colours.classes[0] if row == column else colours.wrong
                painter.fillRect(area, faded(tint, 0.12 + 0.35 * count / counts[row].sum()) if count else colours.band)
                painter.setPen(colours.ink if count else colours.faint)
                write(area, str(count))
