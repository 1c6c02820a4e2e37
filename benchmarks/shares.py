"""Where a run's time goes: the two costs that the peers do not have."""

from functools import cache

import numpy as np
from timing import best_times

from nnsim.core.compiled import Kernel

HEADS = "Of nnsim's time: set-up | SSE passes | Ratio without these"


@cache
def repeating(measure):
    def passes(work, samples, count, total):
        for _ in range(count):
            total[0] += measure(work, 0, samples)  # through memory, so that no pass can be left out

    return Kernel(passes, measure.__module__)


def shares(train, seconds, peer_seconds, measure):
    """Cells for a table. `train()` gives a finished run in `seconds`, and `train(1)` one of a single epoch."""
    run = train()
    problem, epochs = run.experiment.problem, run.epochs
    work = run.experiment.rule.prepare(problem, run.checkpoint.copy())
    first, passes = best_times(
        lambda: train(1), lambda: repeating(measure)(work, problem.samples, epochs, np.zeros(1)), repeats=2
    )
    set_up = first - (seconds - first) / (epochs - 1)
    return f"{set_up / seconds:.0%} | {passes / seconds:.0%} | {peer_seconds / (seconds - set_up - passes):.1f}×"
