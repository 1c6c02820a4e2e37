"""The figures of `nnsim.course`, each in a window of its own. A script's figures stay up until they are closed."""

import atexit
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QWidget

from nnsim.core.arrays import Array
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.editing import edits
from nnsim.gui.app import application, collecting_on_this_thread
from nnsim.gui.painting.theme import pen, theme
from nnsim.gui.panels.plots import InputSpace
from nnsim.gui.panels.plots.chart import Chart
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.session import Session
from nnsim.training.run import Run


@dataclass
class Figures:
    windows: list[QWidget] = field(default_factory=list)
    desk: Desk | None = None
    """Of the last plot of samples."""


@cache
def figures() -> Figures:
    application()
    atexit.register(_wait)
    return Figures()


def errors(values: Array) -> None:
    figures()
    chart = Chart(movable=(True, True))
    chart.dress(tr("epoch"), tr("SSE"))
    chart.plot(np.arange(len(values)), values, pen=pen(theme().accent, 0))
    chart.setLogMode(y=bool((values > 0).all()))
    chart.enableAutoRange()
    _show(chart, tr("Error"))


def samples(run: Run) -> None:
    figures().desk = desk = Desk(Session(run), application())
    _show(InputSpace(desk), tr("Input space"))


def boundaries(W: Array, B: Array) -> None:
    if (desk := figures().desk) is None:
        raise InputError(tr("plotpc draws over the samples, so call plotpv first."))
    desk.snapshot.network.with_weights(weights := {"W1": W, "b1": B})  # so that a mistake is raised here
    drawn = QEventLoop()
    desk.worker.submit(
        lambda session: session.edit("", lambda run: edits.set_arrays(run, weights)), lambda _: drawn.quit()
    )
    drawn.exec()


def _show(window: QWidget, title: str) -> None:
    window.setWindowTitle(f"{title} — nnsim")
    window.resize(560, 440)
    window.show()
    figures().windows.append(window)
    application().processEvents()


def _wait() -> None:
    if application().platformName() != "offscreen" and any(window.isVisible() for window in figures().windows):
        with collecting_on_this_thread():
            application().exec()
