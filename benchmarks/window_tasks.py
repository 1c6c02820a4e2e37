"""The tasks of tasks.py through the window: how long each takes, and the longest that the window is held meanwhile."""

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QSettings, QTimer
from tasks import EXPORTS, SIZES
from window import close, opened, wait

import nnsim
from nnsim.exporters import FORMATS
from nnsim.gui.app import application, beside_a_worker
from nnsim.gui.dialogs.base import WorkDialog


def timed(act, is_done):
    """Milliseconds: until it is done, and the longest between two ticks of a timer."""
    ticks, timer = [time.perf_counter()], QTimer(interval=2)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    act()
    while not is_done():
        wait(0.005)
    timer.stop()
    ticks.append(time.perf_counter())
    return 1000 * np.array([np.ptp(ticks), np.diff(ticks).max()])


def times(folder, samples, hidden):
    X = np.random.default_rng(0).normal(size=(samples, 20))
    data, project, header = folder / "data.csv", folder / "run.nnsim", ",".join(f"x{k}" for k in range(21))
    np.savetxt(data, np.column_stack([X, X[:, 0] * X[:, 1] > 0]), "%.6g", ",", header=header, comments="")
    window, said = opened(nnsim.load(data, hidden=hidden, epochs=1).finish()), []
    desk, documents = window.desk, window.documents
    documents.done.connect(said.append)

    def ready():
        return next((each for each in window.findChildren(WorkDialog) if each.isVisible() and each.ok.isEnabled()), 0)

    def writing(act, path):
        said.clear()

        def pick(parent, title, filters, then, *_):
            then(path)

        with patch("nnsim.gui.documents.pick_file", pick), patch("nnsim.gui.dialogs.exporting.pick_file", pick):
            return timed(act, lambda: said)

    def replacing(act):
        old = desk.snapshot.document
        return timed(act, lambda: desk.snapshot.document is not old)

    found = {"Save": writing(documents.save, project), "Open": replacing(lambda: documents.open(project))}
    timed(int, lambda: not window.examiner.busy)
    found["Predict"] = timed(lambda: documents.apply_to(data), ready)
    ready().reject()
    exports = []
    for suffix in EXPORTS:

        def choose(suffix=suffix):
            dialog = ready()
            dialog.format.setCurrentIndex(index := list(FORMATS).index(suffix))
            dialog.format.activated.emit(index)

        exports.append(np.maximum(timed(documents.export, ready), timed(choose, ready)))
        exports.append(writing(ready().confirm, folder / f"net{suffix}"))
    found["The export dialog, at its slowest"] = np.max(exports[::2], axis=0)
    found["Writing the slowest export"] = np.max(exports[1::2], axis=0)
    found["Report"] = writing(documents.report, folder / "run.pdf")
    found["Import a CSV file: the dialog"] = timed(lambda: documents.open(data), ready)
    found["The samples on screen"] = replacing(ready().confirm)
    found["Their findings"] = timed(int, lambda: not window.examiner.busy)
    close(window)
    return found


if __name__ == "__main__":
    application()
    with tempfile.TemporaryDirectory() as name, beside_a_worker():
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        small, large = (times(Path(name), *size) for size in SIZES)
    print("\n| Task, in ms: whole, longest stall | First use | Ten times as much |\n|---|---|---|")
    for task in small:
        print(f"| {task} | " + " | ".join("{:,.0f}, {:,.0f}".format(*each[task]) for each in (small, large)) + " |")
