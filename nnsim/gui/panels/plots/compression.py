"""A narrow layer: its units' waveforms, the angles between them, and what it keeps beside the best that it could."""

from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from nnsim.analysis import compression
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.gui.painting.images import signed_image
from nnsim.gui.painting.theme import theme
from nnsim.gui.panels.plots.chart import Chart, draw_line, draw_ring
from nnsim.gui.panels.plots.plot import Plot, Rows
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.background import Background
from nnsim.gui.widgets.controls import Line, triggering
from nnsim.gui.widgets.file_picker import pick_file
from nnsim.gui.widgets.panel import READING
from nnsim.io.media.rebuilding import rebuilds_sound, write_rebuilt
from nnsim.training.experiment import Experiment

WAVEFORMS, ANGLES, SIZES = range(3)
MOST_SHOWN = 36
CENTRE = Qt.AlignmentFlag.AlignCenter


class Compression(Plot):
    pace = READING

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Compression"))
        self.waveforms, self.angles, self.sizes = Waveforms(), Angles(), SizeChart()
        self.background, self.kept = Background(desk), Line()
        self.column.insertWidget(1, self.background)
        self.column.addWidget(self.kept)
        self.view = self.add_picker(tr("What to show of the narrow layer"), self.refresh)
        self.view.offer([tr("waveforms"), tr("orthogonality"), tr("by size")])
        self.write = self.add_button(tr("WAV"), tr("Write a sound as the network rebuilds it"), lambda: None)
        self.write.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.write.setMenu(menu := QMenu(self))
        self._offer_sounds(menu)
        self._swept: Experiment | None = None

    def applies(self, snapshot: Snapshot) -> bool:
        return compression.compresses(snapshot.network)

    def leads(self, snapshot: Snapshot) -> bool:
        return self.applies(snapshot) and len(snapshot.network.inputs) > 3  # fewer are best seen in their space

    def draw(self, snapshot: Snapshot) -> None:
        network, view = snapshot.network, self.view.currentIndex()
        self.write.setVisible(rebuilds_sound(network))
        kept = {
            part: float(compression.decibels(1 - result.metrics["r2"]))
            for part, result in snapshot.results.items()
            if "r2" in result.metrics
        }
        self.kept.setText(_in_words(kept))
        self.turn_to((self.waveforms, self.angles, self.sizes)[view])
        if view == SIZES:
            self.sizes.now = compression.size(network), kept.get("train", 0)
            self._sweep(snapshot.experiment)
            self.sizes.draw()
            return
        self._give_up()
        rows = np.nan_to_num(compression.waveforms(network), posinf=0, neginf=0)
        if view == WAVEFORMS:
            self.waveforms.draw(rows, snapshot.settings["picture"])
            self.caption.setText(tr("What each unit of the narrow layer adds to the output."))
        else:
            self.angles.draw(cosines := compression.cosines(rows))
            largest = np.abs(np.triu(cosines, 1)).max()
            self.caption.setText(tr("Cosines between waveforms; 0 is orthogonal. Largest: {c:.2f}", c=largest))

    def offer(self, menu: QMenu) -> None:
        super().offer(menu)
        if rebuilds_sound(self.desk.snapshot.network):
            self._offer_sounds(menu)

    def hideEvent(self, event: object) -> None:
        self._give_up()

    def _sweep(self, experiment: Experiment) -> None:
        def bounded(bound: Array) -> None:
            self.sizes.bound = bound[: max(compression.sizes_to_try(experiment.network))]
            self.sizes.draw()
            self.background.start(lambda: compression.by_size(experiment), trained, self.caption.setText)

        def trained(found: dict[int, float]) -> None:
            self.sizes.trained = found
            self.sizes.draw()
            self.caption.setText(tr("On the training samples. No linear layer can pass the line."))

        if experiment is not self._swept:
            self._swept, self.sizes.bound, self.sizes.trained = experiment, np.empty(0), {}
            self.caption.setText(tr("Training a network of each size…"))
            self.background.start(
                lambda: compression.bound(experiment.network, experiment.data), bounded, self.caption.setText
            )

    def _give_up(self) -> None:
        if self.background.busy:
            self.background.drop()
            self._swept = None

    def _offer_sounds(self, menu: QMenu) -> None:
        def choose() -> None:
            pick_file(self.window(), tr("The sound to rebuild"), {"WAV (*.wav *.WAV)": ""}, self._write)

        menu.addAction(tr("Write the rebuilt samples as WAV…")).triggered.connect(triggering(lambda: self._write(None)))
        menu.addAction(tr("Rebuild another WAV file…")).triggered.connect(triggering(choose))

    def _write(self, source: Path | None) -> None:
        def write(path: Path) -> None:
            self.desk.worker.submit(
                lambda session: write_rebuilt(session.run.network, session.run.data, path, source, overwrite=True),
                lambda _: self.caption.setText(tr("Wrote {name}.", name=path.name)),
                doing=tr("Writing {name}…", name=path.name),
            )

        name = f"{source.stem}-rebuilt" if source else "rebuilt"
        pick_file(self.window(), tr("Write the rebuilt sound"), {"WAV (*.wav)": ".wav"}, write, name)


def _in_words(kept: dict[str, float]) -> str:
    if "test" in kept:
        return tr("Signal to noise: {train:.1f} dB in training, {test:.1f} dB in test.", **kept)
    return tr("Signal to noise: {train:.1f} dB in training.", **kept) if kept else ""


class Waveforms(QWidget):
    def draw(self, rows: Array, picture: str | tuple[int, ...]) -> None:
        self._rows, self._picture = rows, picture
        self.update()

    def numbers(self) -> Rows:
        return [[tr("unit {number}", number=unit + 1) for unit in range(len(self._rows))], *self._rows.T.tolist()]

    def paintEvent(self, event: QPaintEvent) -> None:
        rows, colours = self._rows[:MOST_SHOWN] / (np.abs(self._rows).max() or 1), theme()
        across = ceil(sqrt(len(rows) * (2 if isinstance(self._picture, tuple) else 0.5)))
        width, height = self.width() / across, self.height() / ceil(len(rows) / across)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.paper)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for unit, row in enumerate(rows):
                cell = QRectF(unit % across * width, unit // across * height, width, height)
                box = cell.adjusted(22, 3, -6, -3)
                painter.setPen(colours.muted)
                painter.drawText(QRectF(cell.left(), cell.top(), 22, height), CENTRE, str(unit + 1))
                if isinstance(self._picture, tuple):
                    image = signed_image(row.reshape(self._picture))
                    fitted = QRectF(
                        QPointF(), image.size().toSizeF().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
                    )
                    fitted.moveCenter(box.center())
                    painter.drawImage(fitted, image)
                    continue
                x, middle = np.linspace(box.left(), box.right(), len(row)), box.center().y()
                draw_line(painter, np.array([[box.left(), middle], [box.right(), middle]]), colours.faint)
                draw_line(painter, np.column_stack([x, middle - row * box.height() / 2]), colours.accent, 1.5)


class Angles(QWidget):
    def draw(self, cosines: Array) -> None:
        self._cosines = cosines
        self.update()

    def numbers(self) -> Rows:
        return [[tr("unit {number}", number=unit + 1) for unit in range(len(self._cosines))], *self._cosines.tolist()]

    def paintEvent(self, event: QPaintEvent) -> None:
        count, colours, margin = len(self._cosines), theme(), self.fontMetrics().height() + 4
        width, height = (self.width() - margin - 6) / count, (self.height() - margin) / count
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.paper)
            painter.drawImage(QRectF(margin, margin, width * count, height * count), signed_image(self._cosines, 0.6))
            if width < self.fontMetrics().horizontalAdvance("−0.00") or height < self.fontMetrics().ascent():
                return
            for (row, column), cosine in np.ndenumerate(self._cosines.round(2) + 0.0):
                painter.setPen(colours.ink)
                cell = QRectF(margin + column * width, margin + row * height, width, height)
                painter.drawText(cell, CENTRE, f"{cosine:.2f}".replace("-", "−"))
                if row == column:
                    painter.setPen(colours.muted)
                    painter.drawText(QRectF(cell.left(), 0, width, margin), CENTRE, str(row + 1))
                    painter.drawText(QRectF(0, cell.top(), margin, height), CENTRE, str(row + 1))


class SizeChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.bound, self.now = np.empty(0), (1, 0.0)
        self.trained: dict[int, float] = {}

    def draw(self) -> None:
        self.dress(tr("units in the narrow layer"), tr("signal to noise (dB)"))
        top, most = max([*self.bound, *self.trained.values(), self.now[1], 1]), max(len(self.bound), self.now[0])
        self.set_ticks("bottom", spacing=most // 10 + 1)
        self.show_range(np.array([0.5, -0.05 * top]), np.array([most + 0.5, 1.1 * top]))
        self.overlay.update()

    def numbers(self) -> Rows:
        header = self.axis_names[0], tr("principal components (dB)"), tr("trained (dB)")
        return [
            header,
            *((units, best, self.trained.get(units, "")) for units, best in enumerate(self.bound.tolist(), 1)),
        ]

    def paint_over(self, painter: QPainter) -> None:
        colours, line = theme(), self.fontMetrics().height()
        self.draw_curve(painter, np.column_stack([np.arange(len(self.bound)) + 1, self.bound]), colours.classes[1], 2)
        for point in self.trained.items():
            draw_ring(painter, self.pixels(np.array(point)), colours.accent, 3, fill=colours.accent)
        draw_ring(painter, self.pixels(np.array([self.now[0], max(self.now[1], 0)])), colours.ink, 7, 1.5)
        key = [
            (colours.classes[1], f"— {tr('principal components')}"),
            (colours.accent, f"● {tr('trained to the end')}"),
            (colours.ink, f"○ {tr('this network now')}"),
        ]
        for place, (colour, words) in enumerate(key, 1):
            painter.setPen(colour)
            painter.drawText(self.area.topLeft() + QPointF(10, place * line), words)
