"""A sweep's ranking as text, for the window and the command line."""

from collections import Counter

import numpy as np

from nnsim.analysis.sweep import Candidate, Sweep
from nnsim.analysis.writing import Number
from nnsim.core.arrays import Array
from nnsim.core.messages import glossed, listed, sentences, tr
from nnsim.core.numbers import shown
from nnsim.core.settings import as_text
from nnsim.data.dataset import CROSS_VALIDATION, PARTS
from nnsim.formatting.scores import format_baseline, format_percentage, format_score_title
from nnsim.training.metrics import METRICS


def measure_title(sweep: Sweep, part: str) -> str:
    return format_score_title(part, sweep.measure)


def how_ranked(sweep: Sweep) -> str:
    seeds = len(sweep.candidates[0].trials)
    metrics = next(trial.metrics[sweep.part] for trial in sweep.converged_trials if sweep.part in trial.metrics)
    title = sentences(measure_title(sweep, sweep.part), format_baseline(metrics, sweep.measure))
    return sentences(
        tr("Ranked by {measure}.", measure=title)
        if sweep.part != "train"
        else tr(
            "With no validation samples, ranked by how soon they reach the goal, and else by {measure}.",
            measure=title,
        ),
        *[tr("Means of {n} seeds ± their standard deviation.", n=seeds)] * (seeds > 1),
    )


def table(sweep: Sweep, number: Number) -> list[list[str]]:
    """A header, and then the best first."""
    scored = [
        part for part in (*PARTS, CROSS_VALIDATION) if any(part in trial.metrics for trial in sweep.converged_trials)
    ]
    parts = sorted(scored, key=lambda part: part != sweep.part)
    score = format_percentage if METRICS[sweep.measure].is_fraction else number

    def line(candidate: Candidate) -> list[str]:
        stops = Counter(trial.stop for trial in candidate.trials).most_common()
        return [
            *map(as_text, candidate.settings.values()),
            *("–" if value in (None, ()) else as_text(value) for value in candidate.implied_settings.values()),
            *(_spread(candidate.scores(part, sweep.measure), score) for part in parts),
            _spread(candidate.scores(sweep.part, "epochs"), lambda epochs: shown(epochs, 1)),
            listed(glossed(stop) + f" ×{count}" * (len(stops) > 1) for stop, count in stops),
        ]

    keys = [*sweep.values, *sweep.candidates[0].implied_settings]
    header = [*keys, *(measure_title(sweep, part) for part in parts), tr("epochs"), tr("stop")]
    return [header, *map(line, sweep.ranking)]


def _spread(scores: Array, number: Number) -> str:
    if not scores.size:
        return "–"
    if scores.size == 1:
        return number(scores[0])
    spread = scores.std(ddof=1)
    rounded = float(f"{spread:.2g}") if spread > 1e-9 * np.abs(scores).max() else 0.0  # less is only rounding
    return f"{number(scores.mean())} ± {number(rounded)}"
