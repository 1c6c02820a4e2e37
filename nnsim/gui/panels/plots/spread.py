"""A sweep's results: a dot for each run, with the mean and the range of each choice."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from nnsim.analysis.sweep import Sweep, Trial
from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.core.settings import as_text
from nnsim.formatting.sweep_table import measure_title
from nnsim.gui.painting.theme import faded, symbol, theme
from nnsim.gui.panels.plots.chart import REACH, Chart, draw_ring, extent, log_ticks
from nnsim.gui.panels.plots.plot import Rows
from nnsim.gui.panels.plots.sprites import Sprite, paint_sprites
from nnsim.training.metrics import METRICS


class Spread(Chart):
    def __init__(self, pick: Callable[[Trial], object]) -> None:
        super().__init__()
        self._pick = pick
        self.setToolTip(tr("Click a dot to open that run"))

    def draw(self, sweep: Sweep) -> None:
        self.sweep, ((key, across), *rest) = sweep, sweep.values.items()
        self._lines = [f"{rest[0][0]} {as_text(value)}" for value in rest[0][1]] if rest else [""]
        # Where all reach the goal, or are equally right, what differs is how soon.
        every = np.concatenate([each.scores(sweep.part, sweep.measure) for each in sweep.candidates])
        stops = {trial.stop for each in sweep.candidates for trial in each.trials} - {"diverged"}
        tied = every.size and not np.ptp(every) and stops != {"epochs"}
        timed = tied or (stops == {"goal"} and sweep.part == "train")
        scores = [each.scores(sweep.part, "epochs" if timed else sweep.measure) for each in sweep.candidates]
        every = np.concatenate(scores) if every.size else np.zeros(1)
        log = every.min() > 0 and every.max() > 30 * every.min()
        heights, count = np.log10 if log else np.positive, len(self._lines)
        places = [at // count + 0.4 * ((at % count + 0.5) / count - 0.5) for at in range(len(scores))]
        self._dots = [np.column_stack([[x] * len(y), heights(y)]) for x, y in zip(places, scores, strict=True)]
        self._places = places
        self.dress(key, tr("epochs") if timed else measure_title(sweep, sweep.part))
        [low], [high] = extent(heights(every)[:, None].astype(float))
        low, high = low - 0.08 * (high - low), high + 0.2 * (high - low)
        names = list(enumerate(map(as_text, across)))
        self.set_ticks("bottom", names[:: len(names) // 12 + 1])
        self.set_ticks("left", log_ticks(low, high, 8) if log else None)
        self.show_range(np.array([-0.5, low]), np.array([len(across) - 0.5, high]))
        self.overlay.update()

    def numbers(self) -> Rows:
        trials = [trial for each in self.sweep.candidates for trial in each.trials]
        scores = sorted(
            {
                (part, name)
                for trial in trials
                for part in trial.metrics
                for name in trial.metrics[part]
                if name in METRICS
            }
        )
        yield [*self.sweep.values, "seed", "stop", "epochs", "sse", *(" ".join(each) for each in scores)]
        for trial in trials:
            values = (each if isinstance(each, int | float) else as_text(each) for each in trial.settings.values())
            measured = (
                "" if (score := trial.metrics.get(part, {}).get(name)) is None else score for part, name in scores
            )
            yield [*values, trial.seed, trial.stop, trial.epochs, trial.sse, *measured]

    def paint_over(self, painter: QPainter) -> None:
        colours, count, x = theme(), len(self._lines), self.area.left() + 8
        for line, name in enumerate(self._lines):
            colour, groups = colours.of_class(line), [each for each in self._dots[line::count] if each.size]
            self.draw_curve(painter, np.array([each.mean(axis=0) for each in groups]).reshape(-1, 2), colour, 2)
            dot = Sprite(symbol(line), colour.rgb(), colours.paper.rgb(), 8)
            for each in groups:
                self.draw_curve(painter, np.array([each.min(axis=0), each.max(axis=0)]), faded(colour, 0.3), 9)
                paint_sprites(painter, self.pixels(each), [dot] * len(each))
            if name:
                paint_sprites(painter, np.array([[x + 4, self.area.top() + 10]]), [dot])
                painter.setPen(colours.ink)
                painter.drawText(QPointF(x + 13, self.area.top() + 15), name)
                x += painter.fontMetrics().horizontalAdvance(name) + 28
        for place, dots, candidate in zip(self._places, self._dots, self.sweep.candidates, strict=True):
            if candidate.diverged:
                painter.setPen(colours.wrong)
                painter.drawText(QPointF(self.pixels(np.array([place, 0]))[0] - 5, self.area.top() + 32), "✗")
            elif candidate is self.sweep.ranking[0]:
                draw_ring(painter, self.pixels(dots.mean(axis=0)), colours.accent, 10)

    def click_at(self, point: Array) -> None:
        trials = [trial for each in self.sweep.candidates for trial in each.trials if trial.stop != "diverged"]
        distances = np.linalg.norm(self.pixels(np.vstack(self._dots)) - self.pixels(point), axis=1)
        if trials and distances.min() <= REACH:
            self._pick(trials[distances.argmin()])
