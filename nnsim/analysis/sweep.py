"""Train for each value of one or two settings and each of several seeds, on all cores, and rank the results."""

import math
import os
import threading
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched, product
from typing import Any

import numpy as np

from nnsim.configuration.options import choices
from nnsim.core.blas import one_blas_thread
from nnsim.core.errors import InputError, placed
from nnsim.core.messages import tr
from nnsim.core.progress import Cancelled, carry_on, report, watching
from nnsim.core.settings import AUTO, Choice, Flag, Real, Several, Whole, as_text, in_words
from nnsim.editing import edits
from nnsim.network.starts import keeping_frozen
from nnsim.rules.stepwise import MAXLINLR
from nnsim.training.experiment import Experiment
from nnsim.training.initial_weights import redrawn
from nnsim.training.metrics import METRICS, Metrics, get_ranking_key, get_ranking_set
from nnsim.training.run import END, Run
from nnsim.training.settings import checked, declarations

MOST_RUNS = 10_000
IMPLIED_KEYS = ("kind", "hidden", "decay")
"""The settings that another rule can bring with it."""


@dataclass(frozen=True)
class Trial:
    """One run."""

    settings: dict[str, Any]
    seed: int
    stop: str
    epochs: int
    steps: int
    sse: float
    metrics: dict[str, Metrics]


@dataclass(frozen=True)
class Candidate:
    """One choice of the settings, with a trial for each seed."""

    settings: dict[str, Any]
    trials: tuple[Trial, ...]
    implied_settings: dict[str, Any]
    """Those of `IMPLIED_KEYS` that differ among the candidates because the rule does; None if it has no such."""

    def scores(self, part: str, measure: str) -> np.ndarray:
        """Of the trials that did not diverge and have that set. The measure may be `epochs` too."""
        sound = [trial for trial in self.trials if trial.stop != "diverged"]
        scores = [each.epochs if measure == "epochs" else each.metrics.get(part, {}).get(measure) for each in sound]
        return np.array([score for score in scores if score is not None])

    @property
    def diverged(self) -> int:
        return sum(trial.stop == "diverged" for trial in self.trials)


@dataclass(frozen=True)
class Sweep:
    start: Experiment
    values: dict[str, list[Any]]
    candidates: tuple[Candidate, ...]
    """In the order of the values."""
    part: str
    """The one that ranks them: validation, else cross-validation, else train. Never test."""
    measure: str

    @cached_property
    def ranking(self) -> list[Candidate]:
        return sorted(self.candidates, key=self._badness)

    @property
    def converged_trials(self) -> list[Trial]:
        return _select_converged([trial for candidate in self.candidates for trial in candidate.trials])

    def run(self, trial: Trial) -> Run:
        """At its start. Finishing it gives the trial's result again."""
        return Run(_seeded(_varied(self.start, trial.settings), trial.seed))

    def _badness(self, candidate: Candidate) -> tuple[float, ...]:
        trials = candidate.trials
        if candidate.diverged:
            return (candidate.diverged,)
        if not all(self.part in trial.metrics for trial in trials):
            return 0, np.inf
        score = float(candidate.scores(self.part, self.measure).mean()) * (
            -1 if METRICS[self.measure].higher_is_better else 1
        )
        if self.part == "train" and all(trial.stop == "goal" for trial in trials):
            score = -np.inf  # how far under the goal they came is chance, so the sooner is the better
        return 0, float(f"{score:.9g}"), float(np.mean([trial.epochs for trial in trials]))


def sweep(run: Run, vary: Mapping[str, Sequence[Any] | str], seeds: int = 1, threads: int | None = None) -> Sweep:
    """Train from the run's start for each combination of the values, with `seeds` seeds from the run's own on."""
    start, values = replace(edits.reset(run), kept=()), _values(vary)
    count = _counted("seeds", seeds)
    if count * math.prod(map(len, values.values())) > MOST_RUNS:
        raise InputError(tr("A sweep has a limit of {limit:,} runs.", limit=MOST_RUNS))
    grid = [dict(zip(values, choice, strict=True)) for choice in product(*values.values())]
    halt, done = threading.Event(), [0.0] * (count * len(grid))
    seeding = range(start.training.seed, start.training.seed + count)

    def check_halt(_: float) -> None:
        if halt.is_set():
            raise Cancelled

    def train(number: int, settings: dict[str, Any], seed: int) -> Trial:
        run = Run(_seeded(_varied(start, settings), seed))
        while run.approach(END) and not halt.is_set():
            done[number] = run.epochs / max(run.experiment.training.epochs, 1)
        with watching(check_halt):  # the metrics may train folds
            metrics = run.metrics
        done[number] = 1
        return Trial(settings, seed, run.stop or "", run.epochs, run.steps, run.sse, metrics)

    # Kernels release the GIL, so threads use all cores. Each run is a function of its experiment alone.
    with one_blas_thread(), ThreadPoolExecutor(_counted("threads", threads or os.cpu_count() or 1)) as pool:
        resolved = []
        for settings in grid:  # a value that cannot be used is refused before any training
            resolved.append(_varied(start, settings).settings())
            carry_on()
        tasks = [pool.submit(train, number, *each) for number, each in enumerate(product(grid, seeding))]
        try:
            while (state := wait(tasks, 0.1, FIRST_EXCEPTION)).not_done:
                for task in state.done:
                    task.result()  # which raises what went wrong
                report(sum(done) / len(done))
        finally:
            halt.set()
            pool.shutdown(cancel_futures=True)
    trials = [task.result() for task in tasks]
    implied_keys = _find_implied_keys(values, resolved)
    candidates = tuple(
        Candidate(settings, tuple(own_trials), {key: all_settings.get(key) for key in implied_keys})
        for settings, own_trials, all_settings in zip(grid, batched(trials, count, strict=True), resolved, strict=True)
    )
    scored = [trial.metrics for trial in _select_converged(trials)]
    part = get_ranking_set(scored)
    measures = {get_ranking_key(metrics.get(part, metrics["train"])) for metrics in scored}
    if len(measures) > 1:
        raise InputError(tr("vary: some of these values classify and some fit, so they cannot be ranked together."))
    return Sweep(start, values, candidates, part, measures.pop())


def suggested(experiment: Experiment, key: str, value: Any) -> str:
    """Values to try for a setting, as they would be typed."""
    domain = declarations()[key].domain
    if isinstance(domain := domain.each if isinstance(domain, Several) else domain, Choice | Flag):
        options = choices(experiment).get(key, domain.describe().split(" | "))
        before = value[:-1] if isinstance(value, tuple) else ()
        return ("; " if before else ", ").join(as_text((*before, each)) for each in options)
    if str(value).endswith(MAXLINLR):
        return ", ".join(f"{factor}{MAXLINLR}" for factor in (0.1, 0.4, 1, 1.7))
    if isinstance(domain, Real) and domain.below == 1:
        return "0, 0.5, 0.9" if not domain.strict else "0.5, 0.9, 0.99"
    if isinstance(value, float):
        return ", ".join(f"{(value or 0.01) * factor:.2g}" for factor in (0.1, 0.3, 1, 3))
    sizes = value if isinstance(value, tuple) else (value,)
    if not sizes or not all(isinstance(each, int) for each in sizes):
        return as_text(value)
    tried = (as_text([max(1, round(each * factor)) for each in sizes]) for factor in (0.25, 0.5, 1, 2, 3))
    return ("; " if len(sizes) > 1 else ", ").join(dict.fromkeys(tried))


def _find_implied_keys(varied_keys: Collection[str], resolved: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = [key for key in IMPLIED_KEYS if key not in varied_keys] if "rule" in varied_keys else []
    return [key for key in keys if len({settings.get(key) or None for settings in resolved}) > 1]


def _select_converged(trials: list[Trial]) -> list[Trial]:
    """A diverged trial is not cross-validated, and must not take that score from the others."""
    return [trial for trial in trials if trial.stop != "diverged"] or trials


def _values(vary: Mapping[str, Sequence[Any] | str]) -> dict[str, list[Any]]:
    if not isinstance(vary, Mapping) or not 1 <= len(vary) <= 2:
        raise InputError(tr("vary: name one setting or two, each with its values."))
    found = {}
    for key, given in vary.items():
        if key == "seed":
            raise InputError(tr("vary: to try several seeds, give their number as seeds."))
        if isinstance(given, str):
            text = given.replace("，", ",").replace("；", ";")
            given = [each for each in text.split(";" if ";" in text else ",") if each.strip()]
        if not np.iterable(given) or not len(given):
            raise InputError(tr("vary: give {key} a list of values.", key=key))
        found[key] = list(dict.fromkeys(checked({key: value}).get(key, AUTO) for value in given))
    return found


def _counted(name: str, value: object) -> int:
    try:
        return int(Whole(1, most=MOST_RUNS).read(value))
    except InputError as cause:
        raise placed(name, cause) from None


def _varied(start: Experiment, settings: Mapping[str, Any]) -> Experiment:
    try:
        # All are judged on the same samples, though a kind by itself might do without a split.
        new = edits.change(Run(start), {"split": start.usage.split, **settings})
    except InputError as cause:
        raise placed(in_words(dict(settings), list(settings)), cause) from None
    # An edit keeps what weights it can. A trial starts as if it had been set up so, unless weights were given.
    drawn = start.network.flat.tobytes() == redrawn(start).flat.tobytes()
    network = keeping_frozen(new.network, redrawn(new)) if drawn else new.network
    # A problem remembers what enters the last layer for a few starts only, so such runs do not share one.
    problem = replace(new.problem) if new.rule.last_only and len(network.layers) > 1 else new.problem
    return replace(new, network=network, problem=problem)


def _seeded(experiment: Experiment, seed: int) -> Experiment:
    return edits.change(Run(experiment), {"seed": seed})
