"""Keeps a copy of unsaved work on the disk, and offers the copies that a crash has left behind."""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.gui.documents import get_document_name
from nnsim.gui.recovery_file import RecoveryFile, orphans
from nnsim.gui.state.session import Session
from nnsim.gui.widgets.controls import finish_typing
from nnsim.gui.window import Window
from nnsim.io.project import open_project
from nnsim.training.run import Run

EDIT_SECONDS, PLAYING_SECONDS = 2.0, 20.0
"""How long a change waits to be written, and how long the steps of a run that is playing."""
WRITING_SHARE = 0.05
"""Of the time, how much may go to writing, which takes long with large data."""
Role = QMessageBox.ButtonRole


class Recovery(QObject):
    """The worker copies the run and a thread of its own writes it, so the file follows the session in order."""

    _written = Signal()

    def __init__(self, window: Window, folder: Path) -> None:
        super().__init__(window)
        self._window, self._desk, self._worker = window, window.desk, window.desk.worker
        self._file, self._orphans = RecoveryFile(folder), orphans(folder)
        self._writer = ThreadPoolExecutor(1, "nnsim recovery")
        self._copied: tuple[object, ...] | None = None
        self._writes, self._rested_at = 0, 0.0
        self._warned = self._leaving = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        self._written.connect(self._finish)
        self._desk.changed.connect(self._plan)
        window.closed.connect(self._close)

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self._writes > 0

    def offer(self) -> None:
        """Ask about one orphan after another, until one is restored. The rest wait for the next start."""
        orphan = next(self._orphans, None)
        if orphan is None:
            return
        title, file_name, fingerprint = orphan.origin()
        file = Path(file_name) if file_name else None
        question = tr(
            "nnsim ended before the changes to “{title}” were saved. Restore them?",
            title=get_document_name(title, file),
        )
        box = QMessageBox(QMessageBox.Icon.Question, "nnsim", question, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setInformativeText(tr("What you neither restore nor discard is offered again at the next start."))
        restore = box.addButton(tr("Restore"), Role.AcceptRole)
        discard = box.addButton(tr("Discard"), Role.DestructiveRole)
        box.setEscapeButton(box.addButton(tr("Later"), Role.RejectRole))
        box.setDefaultButton(restore)

        def answered() -> None:
            if box.clickedButton() is restore:
                self._window.documents.when_safe(partial(self._restore, orphan, file, fingerprint))
                return
            with self._desk.refusing():
                (orphan.remove if box.clickedButton() is discard else orphan.release)()
            self.offer()

        box.finished.connect(answered)
        box.open()

    def write_now(self) -> None:
        """Return once the copy is up to date."""
        done = threading.Event()
        finish_typing()
        self._worker.interrupt()
        self._worker.submit(self._copy)
        self._worker.submit(lambda _: self._writer.submit(done.set))
        done.wait()

    def leave(self) -> None:
        """Close with no question, and leave unsaved work for the next start."""
        if self._window.isVisible():
            self.write_now()
            self._leaving = True
            self._window.shut()

    def _restore(self, orphan: RecoveryFile, file: Path | None, fingerprint: str) -> None:
        def adopt() -> None:
            old, self._file = self._file, orphan
            old.remove()

        def restore(session: Session) -> None:
            try:
                session.restore(open_project(orphan.path), file, fingerprint)
            except InputError as error:
                self._worker.refused.emit(str(error))
                self._worker.afterwards(self.offer)
            else:
                self._writer.submit(self._guarded, adopt)

        self._worker.submit(restore, doing=tr("Restoring unsaved work…"))

    def _at_stake(self) -> tuple[object, ...] | None:
        snapshot = self._desk.snapshot
        return (snapshot.experiment, snapshot.steps, snapshot.reached, snapshot.file) if snapshot.unsaved else None

    def _plan(self) -> None:
        at_stake = self._at_stake()
        if at_stake is None and self._copied:
            self._start()
        elif at_stake == self._copied:
            self._timer.stop()
        elif at_stake and not self._writes:
            only_steps = self._desk.snapshot.playing and self._copied and self._copied[0] is at_stake[0]
            delay = PLAYING_SECONDS if only_steps else EDIT_SECONDS
            wait = round(1000 * max(delay, self._rested_at - time.monotonic()))
            if not 0 <= self._timer.remainingTime() <= wait:
                self._timer.start(wait)

    def _start(self) -> None:
        self._timer.stop()
        self._copied, self._writes = self._at_stake(), self._writes + 1
        self._worker.submit(self._copy)
        self._worker.submit(lambda _: self._writer.submit(self._written.emit))

    def _finish(self) -> None:
        self._writes -= 1
        self._plan()

    def _copy(self, session: Session) -> None:
        """On the worker."""
        began = time.monotonic()
        run = session.run.copy() if session.unsaved else None
        self._writer.submit(self._guarded, partial(self._store, run, session.file, session.fingerprint, began))

    def _store(self, run: Run | None, file: Path | None, fingerprint: str, began: float) -> None:
        if run:
            self._file.write(run, file, fingerprint)
        else:
            self._file.remove()
        self._rested_at = began + (time.monotonic() - began) / WRITING_SHARE

    def _guarded(self, work: Callable[[], object]) -> None:
        try:
            work()
        except (InputError, MemoryError) as error:
            if not self._warned:
                self._warned = True
                self._worker.refused.emit(
                    tr("Unsaved work could not be kept safe from a crash, so save often. {cause}", cause=error)
                )
        except Exception:
            self._worker.failed.emit(traceback.format_exc())

    def _close(self) -> None:
        self._desk.changed.disconnect(self._plan)
        self._timer.stop()
        self._writer.shutdown()
        self._guarded(self._file.release if self._leaving else self._file.remove)
