"""Works out the findings on a thread of its own, so that neither the window nor the run waits for them."""

import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from nnsim.analysis.diagnostics import QUICK, Finding, examine
from nnsim.core.progress import Cancelled, watching
from nnsim.data.dataset import CROSS_VALIDATION
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.scores import collect_results
from nnsim.gui.state.snapshot import Snapshot

PLAYING_SECONDS = 0.5
"""The pause between two looks at a run that is playing."""
PAINTING_SECONDS = 0.04
"""The head start that the window gets after a change, since the two threads share Python."""
LARGE, PATIENCE_MILLISECONDS = 20_000, 300
"""From so many cells of data, the quick findings are shown ahead of the rest, if those take longer than this."""


class Examiner(QObject):
    _found = Signal(object, object, bool)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self._thread = desk, ThreadPoolExecutor(1, "nnsim findings")
        self._examined: Snapshot | None = None
        self._working, self._stopped, self._due = False, False, 0.0
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._look)
        self._found.connect(self._take)

    @property
    def busy(self) -> bool:
        return self._working or self._is_outdated()

    def begin(self) -> None:
        self._desk.changed.connect(self._look_soon)
        self._look()

    def stop(self) -> None:
        self._stopped = True
        self._thread.shutdown(cancel_futures=True)

    def _is_outdated(self) -> bool:
        old, new = self._examined, self._desk.snapshot
        return old is None or (old.experiment, old.steps, old.sse) != (new.experiment, new.steps, new.sse)

    def _look_soon(self) -> None:
        if not self._later.isActive() or self._later.remainingTime() > 1000 * PAINTING_SECONDS:
            self._later.start(round(1000 * PAINTING_SECONDS))

    def _look(self) -> None:
        snapshot, old = self._desk.snapshot, self._examined
        if self._working or self._stopped or not self._is_outdated():
            return
        if snapshot.playing and (wait := self._due - time.monotonic()) > 0:
            self._later.start(round(1000 * wait))
            return
        self._examined, self._working = snapshot, True
        unseen = old is None or old.experiment.problem is not snapshot.experiment.problem
        self._thread.submit(self._examine, snapshot, unseen and snapshot.data.P.size > LARGE)

    def _examine(self, snapshot: Snapshot, in_stages: bool) -> None:
        found: list[Finding] = []
        try:
            with watching(partial(self._go_on, snapshot)):
                if in_stages:
                    self._found.emit(snapshot, examine(snapshot, QUICK), False)
                found = examine(snapshot)
        except Cancelled:
            self._examined = None  # so that nothing is shown, and it is tried again
        except MemoryError:
            pass  # findings are a help that a large problem has to do without
        except Exception:
            self._desk.worker.failed.emit(traceback.format_exc())
        self._found.emit(snapshot, found, True)

    def _go_on(self, snapshot: Snapshot, _: float) -> None:
        now = self._desk.snapshot
        # The folds of a finished run may take long to train, and are of no use once it has been edited.
        is_edited = snapshot.stop is not None and snapshot.experiment is not now.experiment
        if self._stopped or is_edited or snapshot.experiment.problem is not now.experiment.problem:
            raise Cancelled

    def _take(self, snapshot: Snapshot, found: list[Finding], whole: bool) -> None:
        def show() -> None:
            if self._examined is snapshot and self._working:
                self._desk.show_findings(snapshot, found, whole)

        if whole:
            show()
            if CROSS_VALIDATION in collect_results(snapshot):  # which the findings have just computed
                self._desk.changed.emit()
            self._working, self._due = False, time.monotonic() + PLAYING_SECONDS
            self._look_soon()
        else:
            QTimer.singleShot(PATIENCE_MILLISECONDS, self, show)
