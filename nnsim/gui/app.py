"""Start Qt and open the window. Qt is imported late, so that a bad file or a missing display is refused at once."""

import builtins
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnsim.core.blas import one_blas_thread
from nnsim.core.errors import AmbiguousInputError, InputError
from nnsim.core.messages import tr
from nnsim.core.numbers import shown
from nnsim.core.resources import RESOURCES
from nnsim.gui.state.session import Session
from nnsim.io.examples import examples
from nnsim.io.media.folder import is_media
from nnsim.io.overwrite import read_project_fingerprint
from nnsim.io.sources import is_data, load, located
from nnsim.training.run import Run

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

QUICK_BYTES = 1_000_000
"""A larger file is read after the window is up."""
HAS_DISPLAY_SERVER = sys.platform not in ("win32", "darwin")


def application(visible: bool = True, offscreen: bool = False) -> QApplication:
    """Return the QApplication, creating it if necessary.

    With `visible`, raise InputError unless it has a display. With `offscreen`, do not try to connect to one.
    """
    platforms = [] if offscreen else _get_platforms()
    no_display = tr("There is no display to open a window on. To train without one, see: nnsim train --help")
    if visible and HAS_DISPLAY_SERVER and not platforms:
        raise InputError(no_display)
    from PySide6.QtCore import qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from nnsim.gui.language import translate_qt

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        # For `from __feature__`, PySide reads the source of each later import: 0.1 s and 15 MB with numba and scipy.
        builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
        # Qt takes the first platform that connects, and aborts the process if none does.
        arguments = ["-platform", ";".join([*platforms, "offscreen"])] if HAS_DISPLAY_SERVER else []
        # Its warnings about a display are irrelevant unless a window is to be shown.
        previous_handler = None if visible else qInstallMessageHandler(lambda *_: None)
        app = QApplication(["nnsim", *arguments])
        if not visible:
            qInstallMessageHandler(previous_handler)
        app.setOrganizationName("nnsim")
        app.setApplicationName("nnsim")
        app.setStyle("Fusion")
        translate_qt(app)
        app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    if visible and app.platformName() == "offscreen" and "offscreen" not in ";".join(platforms):
        raise InputError(no_display)
    return app


def _get_platforms() -> list[str]:
    """Return the Qt platforms that the environment names, in order of preference."""
    if platform := os.environ.get("QT_QPA_PLATFORM"):
        return [platform]
    return [name for name, variable in (("wayland", "WAYLAND_DISPLAY"), ("xcb", "DISPLAY")) if os.environ.get(variable)]


def launch(source: str | Run | None = None, settings: Mapping[str, Any] | None = None) -> None:
    """Show the window until it is closed."""
    later = None
    if isinstance(source, Run):
        session = Session(source)
    else:
        first_example = next(iter(examples().values())).path
        path = located(source or first_example).resolve()
        if is_media(path) or path.stat().st_size > QUICK_BYTES:
            later, path = path, first_example
        fingerprint = read_project_fingerprint(path)
        try:
            run = load(path, **({} if later else settings or {}))
        except AmbiguousInputError:
            if settings or not is_data(path):
                raise
            # The import dialog asks the question.
            later, path, run, fingerprint = path, first_example, load(first_example), ""
        session = Session(run, path)
        session.set_fingerprint(fingerprint)
    app = application()
    from nnsim.gui.painting import projector
    from nnsim.gui.recovery import Recovery
    from nnsim.gui.recovery_file import users_folder
    from nnsim.gui.widgets.file_picker import remember
    from nnsim.gui.window import Window

    if projector.is_large():
        projector.set_type(large=True)
    with beside_a_worker():
        window = Window(session)
        recovery = Recovery(window, users_folder())
        app.commitDataRequest.connect(recovery.write_now)  # the user is logging out
        # Ctrl-C in the terminal asks the usual question about unsaved work. The other two leave nobody to ask.
        endings = {"SIGINT": window.close, "SIGTERM": recovery.leave, "SIGHUP": recovery.leave}
        with window.failures.catching(), _on_signals(endings):
            window.show()
            recovery.offer()
            if later:
                window.documents.open(later, settings or None)
            elif not isinstance(source, Run):
                remember(path)
            app.exec()
        app.commitDataRequest.disconnect(recovery.write_now)


def write_report(run: Run, path: str | os.PathLike[str], *, overwrite: bool = False, offscreen: bool = False) -> None:
    application(visible=False, offscreen=offscreen)
    from nnsim.gui.printing import drafted, print_report

    with collecting_on_this_thread():
        print_report(drafted(run.copy(), shown, Path(path).stem), Path(path), overwrite=overwrite)


@contextmanager
def _on_signals(acts: Mapping[str, Callable[[], object]]) -> Iterator[None]:
    """Python hears a signal between any two of its lines, so the act waits for the event loop."""
    from PySide6.QtCore import QTimer

    usual = {
        each: signal.signal(each, lambda number, _: QTimer.singleShot(0, acts[signal.Signals(number).name]))
        for each in signal.Signals
        if each.name in acts and signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for each, handler in usual.items():
            signal.signal(each, handler)


@contextmanager
def beside_a_worker() -> Iterator[None]:
    """The window and the worker have a core each. BLAS's own threads would only spin beside them, and with Python's
    usual turns of 5 ms, the worker would wait that long after every call of a kernel."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0003)
    try:
        with collecting_on_this_thread(), one_blas_thread():
            yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def collecting_on_this_thread() -> Iterator[None]:
    """Qt crashes if the worker's thread happens to collect one of the window's objects."""
    from pyqtgraph.util.garbage_collector import GarbageCollector

    class Collector(GarbageCollector):
        modules = 0

        def check(self) -> None:
            if len(sys.modules) > self.modules:  # What they made is there to stay, and takes 200 ms to look through.
                self.modules = len(sys.modules)
                gc.freeze()
            super().check()

    collector = Collector()
    try:
        yield
    finally:
        collector.timer.stop()
        gc.unfreeze()
        gc.enable()
