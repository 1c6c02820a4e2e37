"""A run's scores. They take a pass over all its samples, so they are worked out no more often than need be."""

import time

from nnsim.gui.state.snapshot import Snapshot
from nnsim.training.cross_validation import get_cross_validation
from nnsim.training.metrics import Metrics
from nnsim.training.run import Run, is_trained
from nnsim.training.scoring import Result, score_sets

PLAYING_SHARE = 0.025
"""Of a playing run's time, how much may go to scoring it."""
QUICK = 0.005
"""If it takes fewer seconds, a run that is not flat out has the time for it in every frame."""
SLOW = 0.03
"""If it takes more seconds, a step or a pause is shown ahead of its scores."""


class Scores:
    def __init__(self) -> None:
        self.results: dict[str, Result] = {}
        self.sse, self._epochs = 0.0, 0
        self._of: tuple[object, ...] = (None,)
        self._began = self._seconds = 0.0

    def lag(self, run: Run) -> bool:
        """Whether they are of another moment of this run, and slow to renew."""
        return self._seconds > SLOW and self._of[0] is run.experiment and self._of != _moment(run)

    def follow(self, run: Run, playing: bool, sprinting: bool, hasty: bool) -> None:
        now = time.monotonic()
        if self._of == _moment(run):
            return
        sparing = playing and (sprinting or self._seconds > QUICK)
        waits = hasty or (sparing and now < self._began + self._seconds / PLAYING_SHARE)
        if not waits or self._of[0] is not run.experiment:
            self.results, self.sse = score_sets(run.network, run.data), run.sse
            self._of, self._began, self._seconds = _moment(run), now, time.monotonic() - now
        else:
            self._of = (run.experiment,)
            if run.epochs != self._epochs or run.steps % run.steps_per_epoch == 0:  # else the last one is newer
                self.sse = float(run.checkpoint.clock["sse"][0])
        self._epochs = run.epochs


def collect_results(snapshot: Snapshot) -> dict[str, Result]:
    """Return the results by set, with the cross-validation once the findings' thread has computed it."""
    is_final = is_trained(snapshot.stop, snapshot.steps)
    return snapshot.results | (get_cross_validation(snapshot.experiment) if is_final else {})


def collect_metrics(snapshot: Snapshot) -> dict[str, Metrics]:
    return {name: result.metrics for name, result in collect_results(snapshot).items()}


def _moment(run: Run) -> tuple[object, ...]:
    return run.experiment, run.steps, run.stop
