"""The error curve, with the goal, and other runs behind it."""

import html

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QLabel

from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.data.dataset import part_titles
from nnsim.formatting.run_labels import labels, letter
from nnsim.gui.painting.lettering import lettering
from nnsim.gui.painting.pictures import Picture
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.panels.plots.chart import REACH, Chart, draw_ring, log_ticks, thinned
from nnsim.gui.panels.plots.others import others
from nnsim.gui.panels.plots.plot import Plot, Rows
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.controls import plain
from nnsim.training.experiment import Experiment
from nnsim.training.record import Kept, Record


def envelope(run: Record, column: int = 0) -> Array:
    """Rows (epoch, SSE)."""
    rows = thinned(run.curve[0], run.curve[1][:, column])
    if isinstance(run, Kept) and run.steps % run.steps_per_epoch and not column:  # it was kept within an epoch
        rows = np.vstack([rows, [run.steps / run.steps_per_epoch, run.sse]])
    return rows + np.array([run.experiment.origin, 0])


class ErrorPlot(Plot):
    picked = Signal(object)
    """The step at the end of the epoch that was clicked."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("Error"))
        self.chart = ErrorChart(self)
        self.turn_to(self.chart)
        self.caption.hide()
        self.legend = QLabel(alignment=Qt.AlignmentFlag.AlignCenter, textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.column.addWidget(self.legend)
        self.log = self.add_button(tr("Log"), tr("Logarithmic axis"), self.refresh, checkable=True)
        self._measure: object = None
        self._labelled: tuple[Experiment | None, list[str]] = None, []

    def picture(self) -> Picture:
        return Picture.of(self)

    def draw(self, snapshot: Snapshot) -> None:
        counts_mistakes = snapshot.network.layers[-1].activation.hard or snapshot.network.layers[-1].fixed
        if (measure := (snapshot.document, counts_mistakes)) != self._measure:
            self._measure = measure
            self.log.setChecked(not counts_mistakes)
        self.chart.draw(snapshot, self.log.isChecked())
        keys = self._keys(snapshot)
        self.legend.setVisible(bool(keys))
        self.legend.setText(f'<span style="color:{theme().ink.name()}">{" &nbsp; ".join(keys)}</span>')

    def _keys(self, snapshot: Snapshot) -> list[str]:
        def key(ink: QColor, sign: str, text: str) -> str:
            return f'<nobr><b style="color:{ink.name()}">{sign}</b> {html.escape(text)}</nobr>'

        experiment, colours = snapshot.experiment, theme()
        counts, inks = experiment.problem.counts, (colours.accent, *colours.classes[1:3])
        parts = [
            key(ink, stroke, title + f" × {counts[0] / count:.3g}" * (ink is not inks[0]))
            for ink, stroke, title, count in zip(inks, "━━╍", part_titles().values(), counts, strict=True)
            if count
        ]
        if self._labelled[0] is not experiment:
            self._labelled = experiment, labels([*(each.experiment for each in experiment.kept), experiment])
        # The Runs table names them all; here they are named while they are few and short.
        names = self._labelled[1] * (bool(experiment.kept) and sum(map(len, self._labelled[1])) < 64)
        kept = [key(colours.of_kept(index), letter(index), name) for index, name in enumerate(names[:-1])]
        kept += [key(colours.accent, "━", name) for name in names[-1:] if len(parts) == 1]
        named = [] if snapshot.network.corrected else [" = ".join(snapshot.network.measure)]
        return named + parts * (len(parts) > 1) + kept


class ErrorChart(Chart):
    def __init__(self, panel: ErrorPlot) -> None:
        super().__init__()
        self._panel = panel
        self._earlier: dict[Record, Array] = {}
        self._log = False

    def draw(self, snapshot: Snapshot, log: bool) -> None:
        self.dress(tr("epoch"), snapshot.network.measure.title if snapshot.network.corrected else tr("error"))
        self.snapshot, origin = snapshot, snapshot.experiment.origin
        self._runs = [each for each in others(snapshot) if each.record.network.measure == snapshot.network.measure]
        self._earlier = {run: self._earlier[run] if run in self._earlier else envelope(run) for run, *_ in self._runs}
        self.curve, self._goal = envelope(snapshot), snapshot.settings["goal"]
        self._best = snapshot.best_epoch
        epoch = snapshot.steps / snapshot.steps_per_epoch if self._best is None else self._best
        self._now = np.array([[origin + epoch, snapshot.sse]])
        # The other parts are scaled to the training samples' number, so that the curves can be compared.
        counts = snapshot.experiment.problem.counts
        self.held_out = {
            role: envelope(snapshot, role) * (1, counts[0] / counts[role]) for role in (1, 2) if counts[role]
        }
        self.least = max((each.floor or 0 for each in snapshot.findings), default=0)
        curves = [self.curve, self._now, *self.held_out.values(), *self._earlier.values()]
        errors = np.concatenate([[self._goal, self.least], *(curve[:, 1] for curve in curves)])
        # Zero has no place on a logarithmic axis, so it is drawn a decade under all else.
        least = errors[errors > 0].min(initial=max(errors.max(), 1e-300) if errors.any() else 1)
        self._floor = least / 10 if not errors[2:].all() else least
        self._log = log
        # An earlier run that diverged must not flatten this one.
        own = max(snapshot.sse, self._goal, *(curve[:, 1].max() for curve in (self.curve, *self.held_out.values())))
        low, high = self._heights(np.array([0, min(errors.max(), own * (1e5 if log else 3)) or 1]))
        margin = max(0.07 * (high - low), 1e-3 * log) or 0.5
        epochs = _rounded_up(max(min(5, snapshot.settings["epochs"]), 1, *(curve[-1, 0] for curve in curves)))
        ticks = log_ticks(low - margin, high + margin, self.height() / 30) if log else None
        self.set_ticks("left", ticks)
        room = max(map(lettering(self.font()).width, ["0.00001", *(text for _, text in ticks or ())])) + 26
        if room != self.getAxis("left").fixedWidth:
            self.getAxis("left").setWidth(room)
        self.set_ticks("bottom", spacing=1 if epochs <= 10 else None)
        self.show_range(np.array([-0.015 * epochs, low - margin]), np.array([1.015 * epochs, high + margin]))
        self.overlay.update()

    def numbers(self) -> Rows:
        snapshot, kept = self.snapshot, [(each.letter, each.record) for each in self._runs if each.letter]
        counts = snapshot.experiment.problem.counts
        yield [tr("run"), tr("epoch"), *list(part_titles().values())[: 3 if sum(counts[1:]) else 1]]
        for name, run in [*kept[::-1], (tr("now"), snapshot)]:
            (epochs, errors), held_out = run.curve, sum(counts[1:]) and sum(run.experiment.problem.counts[1:])
            for epoch, row in zip(epochs.tolist(), errors[:, : 3 if held_out else 1].tolist(), strict=True):
                yield [name, run.experiment.origin + epoch, *row]

    def paint_over(self, painter: QPainter) -> None:
        colours, now = theme(), self._now[0, 0] if self._best is None else np.inf
        for other in self._runs:
            self.draw_curve(painter, curve := self._placed(self._earlier[other.record]), other.colour, 1.5)
            other.write_letter(
                painter, self.pixels(curve[curve[:, 1] <= self.limits[1][1]][-1:].sum(axis=0)), self.area
            )
        self._paint_marks(painter)
        for role, curve in self.held_out.items():
            self.draw_curve(painter, self._placed(curve), colours.classes[role], 1.5, dashed=role == 2)
        done = int(np.searchsorted(self.curve[:, 0], now + 1e-9, side="right"))
        self.draw_curve(painter, self._placed(self.curve[max(done - 1, 0) :]), faded(colours.accent, 0.3), 1.5)
        self.draw_curve(painter, self._placed(self.curve[:done]), colours.accent, 2)
        if self._best is None:
            self.draw_curve(
                painter, self._placed(np.vstack([self.curve[done - 1], self._now])), colours.accent, 1, True
            )
        if self.curve[-1, 0] <= 30:
            for pixel in self.pixels(self._placed(self.curve[:done])):
                draw_ring(painter, pixel, colours.accent, 1.5, fill=colours.accent)
        draw_ring(painter, self.pixels(self._placed(self._now))[0], colours.accent, 4, fill=colours.paper)

    def click_at(self, point: Array) -> None:
        snapshot = self.snapshot
        epoch = max(round(point[0] - snapshot.experiment.origin), 0)
        self._panel.picked.emit(min(epoch * snapshot.steps_per_epoch, snapshot.reached))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        near = [run.experiment for run, curve in self._earlier.items() if self._passes(curve, event.position())]
        names = labels([*near, self.snapshot.experiment])[:-1]
        self.setToolTip(plain(" | ".join(names) or tr("Click to go to an epoch")))

    def _paint_marks(self, painter: QPainter) -> None:
        """The goal, and the findings' evidence."""
        colours, area, Align = theme(), self.area, Qt.AlignmentFlag
        least = tr("least possible: {sse}", sse=self._panel.desk.number(self.least))
        levels = (
            (self._goal, tr("goal"), colours.classes[2], Align.AlignLeft),
            (self.least, least, colours.wrong, Align.AlignRight),
        )
        for level, name, colour, side in levels:
            if level > 0:
                line = self._placed(np.column_stack([np.array(self.limits)[:, 0], [level] * 2]))
                self.draw_curve(painter, line, colour, 1.3, dashed=True)
                y = self.pixels(line)[0, 1]
                under = side == Align.AlignRight and y < area.bottom() - 18
                painter.drawText(QRectF(area.left() + 6, y + (1 if under else -18), area.width() - 12, 17), side, name)
        for epoch in {each.epoch for each in self.snapshot.findings if each.epoch}:
            line = np.column_stack([[self.snapshot.experiment.origin + epoch] * 2, np.array(self.limits)[:, 1]])
            self.draw_curve(painter, line, colours.wrong, 1.3, dashed=True)
            painter.drawText(QPointF(self.pixels(line)[0, 0] + 5, area.top() + 13), tr("validation turned"))

    def _passes(self, curve: Array, position: QPointF) -> bool:
        x, y = self.pixels(self._placed(curve)).T
        return bool(abs(np.interp(position.x(), x, y, np.inf, np.inf) - position.y()) < REACH)

    def _heights(self, errors: Array) -> Array:
        return np.log10(np.clip(errors, max(self._floor, 1e-250), 1e250)) if self._log else errors

    def _placed(self, curve: Array) -> Array:
        return np.column_stack([curve[:, 0], self._heights(curve[:, 1])])


def _rounded_up(epochs: float) -> float:
    """The axis grows by steps, so that it does not creep in every frame."""
    decade = 10 ** np.floor(np.log10(epochs))
    return float(next(decade * size for size in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if decade * size >= epochs))
