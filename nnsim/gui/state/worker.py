"""The thread that owns the run. It takes commands from a queue and leaves its newest snapshot to be collected."""

import queue
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.gui.state.session import Session, Unit
from nnsim.gui.state.snapshot import Snapshot

Command = Callable[[Session], Any]


class Speed(NamedTuple):
    unit: Unit
    per_second: float


FLAT_OUT = Speed(Unit.SAMPLE, float("inf"))
SPEEDS = [
    *(Speed(Unit.PHASE, pace) for pace in (1, 2, 5)),
    *(Speed(Unit.SAMPLE, pace) for pace in (2, 5, 10, 30, 100, 300, 1000, 10_000)),
    FLAT_OUT,
]
FRAME_SECONDS = 1 / 60


class Worker(QObject):
    fresh = Signal()
    """There is a snapshot to take. Not sent again until it has been taken."""
    busy = Signal(str)
    refused = Signal(str)
    failed = Signal(str)
    answered = Signal(object, object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.speed = FLAT_OUT
        self._session = session
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._snapshot: Snapshot | None = None
        self._lock = threading.Lock()
        self._due = 0.0
        self._thread = threading.Thread(target=self._serve, name="nnsim worker", daemon=True)
        self._thread.start()

    def submit(self, command: Command, then: Callable[[Any], object] | None = None, doing: str = "") -> None:
        """Have the worker do something. If that succeeds, `then` gets its result on the window's thread.

        Neither may be the last to hold a living Qt object: letting go of one on the worker can deadlock Qt.
        """

        def task(session: Session) -> None:
            if doing:
                self.busy.emit(doing)
            try:
                result = command(session)
            finally:
                if doing:
                    self.busy.emit("")
            if then:
                # Saving and closing go on even if the run can no longer be shown.
                self._guarded(self._publish)
                self.answered.emit(then, result)

        self._commands.put(task)

    def afterwards(self, act: Callable[[], object]) -> None:
        """Act on the window's thread, once the commands so far are done and shown."""
        self.submit(lambda _: None, lambda _: act())

    def interrupt(self) -> None:
        """Cut short the long moves that were asked for so far."""
        self._session.halt.set()
        self._commands.put(lambda session: session.halt.clear())

    def take(self) -> Snapshot | None:
        with self._lock:
            snapshot, self._snapshot = self._snapshot, None
        return snapshot

    def stop(self) -> None:
        self._session.halt.set()
        self._commands.put(None)
        self._thread.join()

    def _serve(self) -> None:
        session = self._session
        while True:
            try:
                command = self._commands.get(timeout=max(0, self._due - time.monotonic()) if session.playing else None)
            except queue.Empty:
                command = self._play
            if command is None:
                return
            self._guarded(command)
            # While more is to come at once, a snapshot that has not been taken is not worth renewing.
            more_to_come = not self._commands.empty() or (session.playing and self._due < time.monotonic())
            if not (more_to_come and self._snapshot):
                if session.scores_lag:
                    self._guarded(partial(self._publish, hasty=True))
                    if more_to_come:
                        continue
                self._guarded(self._publish)

    def _guarded(self, command: Command) -> None:
        try:
            command(self._session)
        except InputError as error:
            self.refused.emit(str(error))
        except MemoryError:
            self._session.pause()
            self.refused.emit(tr("There is not enough memory for that."))
        except Exception:
            self._session.pause()
            self.failed.emit(traceback.format_exc())

    def _play(self, session: Session) -> None:
        speed = self.speed
        if speed == FLAT_OUT or session.hurried:
            session.sprint()
        else:
            count = max(1, round(speed.per_second * FRAME_SECONDS))
            self._due = time.monotonic() + count / speed.per_second
            session.forward(speed.unit, count)

    def _publish(self, session: Session, hasty: bool = False) -> None:
        snapshot = session.snapshot(hasty)
        with self._lock:
            waiting, self._snapshot = self._snapshot, snapshot
        if not waiting:
            self.fresh.emit()
