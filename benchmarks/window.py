"""The window: how soon it shows, how quickly it answers, and how it keeps up with a run.

It uses the display if there is one, and otherwise paints off screen. Close other programs first.
With a number of seconds as its argument, it only watches the memory over a run of that length: of
mlp-digits, or of the example or file that is named next.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QSettings, QTimer
from PySide6.QtGui import QImage, QPainter, QPicture
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.editing import sample_edits
from nnsim.gui.app import application, beside_a_worker
from nnsim.gui.state.session import Session
from nnsim.io.examples import examples

ENDLESS = {"epochs": 10**12, "goal": 0, "patience": 0}
LAUNCH = """
import os, time
from nnsim.cli import main
from nnsim.gui.app import application
application()
from PySide6.QtCore import QTimer
from nnsim.gui.window import Window
painted = Window.paintEvent
def done():
    print(time.time(), flush=True), os._exit(0)
def step(window):
    window.desk.changed.connect(lambda: window.desk.snapshot.steps and QTimer.singleShot(0, done))
    window.transport.step()
Window.paintEvent = lambda window, event: (painted(window, event), QTimer.singleShot(0, {then}))
main([])
"""
EMPTY = """
import os, time, pyqtgraph as pg
class Plot(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        pg.QtCore.QTimer.singleShot(0, lambda: (print(time.time(), flush=True), os._exit(0)))
app = pg.mkQApp(); plot = Plot(); plot.show(); app.exec()
"""
KERNEL = """
import numba
@numba.njit(cache=True)
def kernel(x):
    return x + 1
kernel(1)
"""


def launching(program, times=5, **variables):
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "launch.py").write_text(program)  # numba caches only what has a file
        run = partial(subprocess.check_output, [sys.executable, script], env=os.environ | variables)
        return min(-time.time() + float(run()) for _ in range(times))


def starts():
    print("\n| From launch | Seconds, best of 5 |\n|---|---|")
    first_step = LAUNCH.format(then="lambda: step(window)")
    programs = {"First paint": LAUNCH.format(then="done"), "The same of an empty pyqtgraph window": EMPTY}
    programs |= {"First step shown": first_step, "An empty window, and a cached kernel of one line": KERNEL + EMPTY}
    for name, program in programs.items():
        print(f"| {name} | {launching(program):.2f} |")
    with tempfile.TemporaryDirectory() as empty:
        print(
            f"| The very first time, with compiling | {launching(first_step, 1, NUMBA_CACHE_DIR=empty):.1f} |",
            flush=True,
        )


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def opened(run):
    from nnsim.gui.window import Window  # after the application is made, as in the program

    run.warm_up()
    window = Window(Session(run))
    window.showNormal()
    window.resize(1366, 740)
    window.transport.speed.setValue(window.transport.speed.maximum())
    wait(0.3)
    while window.examiner.busy:
        wait(0.05)
    return window


def close(window):
    window.shut()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until_shown(window, act, holds=lambda old, new: new is not old):
    """Milliseconds from an action to the end of painting its result."""
    wait(0.3)
    old, start = window.desk.snapshot, time.perf_counter()
    act()
    while not holds(old, window.desk.snapshot):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


def answers(name, run):
    window, random = opened(run), np.random.default_rng(0)
    desk, transport, gesture = window.desk, window.transport, object()

    def drag():
        desk.edit("", sample_edits.set_cells, 0, 0, [[random.normal()]], gesture=gesture)

    def pause():
        transport.run_or_pause()
        wait(0.2)
        return until_shown(window, transport.run_or_pause, lambda old, new: not new.playing)

    times = [
        [until_shown(window, transport.step, lambda old, new: new.steps > old.steps) for _ in range(9)],
        [until_shown(window, drag, lambda old, new: new.data is not old.data) for _ in range(9)],
        [
            until_shown(
                window,
                lambda: desk.change(rate=random.uniform(0.001, 0.01)),
                lambda old, new: new.settings != old.settings,
            )
            for _ in range(9)
        ],
        [pause() for _ in range(5)],
    ]
    print(f"| {name} | " + " | ".join(f"{np.median(each):.0f}, {max(each):.0f}" for each in times) + " |", flush=True)
    close(window)


def step_profile(name, run):
    """The parts of a step's wait. Last, what Qt alone takes to paint the same again from a recording."""
    window, marks, parts = opened(run), [], []
    desk, take = window.desk, window.desk.worker.take
    desk.worker.take = lambda: (take(), marks.append(time.perf_counter()))[0]
    desk.changed.connect(lambda: marks.append(time.perf_counter()))
    for _ in range(9):
        whole = until_shown(window, window.transport.step, lambda old, new: new.steps > old.steps)
        taken, drawn = (whole - 1000 * (time.perf_counter() - mark) for mark in marks[-2:])
        parts.append([taken, drawn - taken, whole - drawn])
    recordings, replays = [], []
    screen = QImage(window.size(), QImage.Format.Format_RGB32)
    for panel in window.diagram, window.samples, window.input_space, window.error, window.explanation:
        recordings.append(QPicture())
        with QPainter(recordings[-1]) as painter:
            panel.render(painter, QPoint())
    for _ in range(9):
        wait(0.3)
        start = time.perf_counter()
        with QPainter(screen) as painter:
            for recording in recordings:
                recording.play(painter)
        replays.append(1000 * (time.perf_counter() - start))
    times = *np.median(parts, axis=0), np.median(replays)
    print(f"| {name} | " + " | ".join(f"{each:.0f}" for each in times) + " |", flush=True)
    close(window)


def seeking(name):
    window = opened(nnsim.load(name, **ENDLESS).seek(10**7))
    times = [
        until_shown(
            window, lambda step=step: window.transport.seek(step), lambda old, new, step=step: new.steps == step
        )
        for step in np.random.default_rng(0).integers(10**7, size=30).tolist()
    ]
    wait(2)  # for the findings, and the finer picture
    start = time.process_time()
    wait(5)
    idle = (time.process_time() - start) / 5
    print(f"| {name} | {np.median(times):.0f}, {max(times):.0f} | {idle:.2%} |", flush=True)
    close(window)


def flat_out(run, seconds=1.5):
    """Frames a second, the longest frame in ms, the share of the speed without a window, and the share of a core that
    the window's thread takes. None if the run ends sooner."""
    alone = run.revised(run.experiment)
    alone.warm_up()
    start = time.perf_counter()
    while time.perf_counter() < start + 0.8:
        if not alone.approach(sys.maxsize):
            return None
    unwatched, frames, window = alone.steps / (time.perf_counter() - start), [], opened(run)
    window.desk.changed.connect(
        lambda: frames.append((time.perf_counter(), window.desk.snapshot.steps, time.thread_time()))
    )
    window.commands["run"].trigger()
    wait(seconds)
    close(window)
    times, steps, busy = np.array(frames[2:]).T
    span = np.ptp(times)
    return len(set(steps)) / span, 1000 * np.diff(times).max(), np.ptp(steps) / span / unwatched, np.ptp(busy) / span


def keeping_up():
    def line(name, rate, longest, share, busy):
        print(f"| {name} | {rate:.0f} | {longest:.0f} ms | {share:.0%} | {busy:.0%} |", flush=True)

    print(
        f"\n| Flat out ({application().platformName()}) | Frames a second | Longest frame | Speed kept | Window busy |"
    )
    print("|---|---|---|---|---|")
    found = {name: result for name in examples() if (result := flat_out(nnsim.load(name, **ENDLESS)))}
    line(f"The median of the {len(found)} examples that can run without end", *np.median([*found.values()], axis=0))
    for name, result in found.items():
        if result[0] < 50 or result[1] > 100 or result[2] < 0.8:
            line(name, *result)
    random = np.random.default_rng(0)
    P = random.random((784, 2000))
    line("784-128-10", *flat_out(nnsim.start(P, P[:10].argmax(axis=0).astype(str), hidden=128, **ENDLESS), 3))
    for inputs in 2, 64:
        P = random.normal(size=(inputs, 100_000))
        T = P.sum(axis=0) + random.normal(size=100_000) > 0
        line(f"Perceptron, 100,000×{inputs}", *flat_out(nnsim.start(P, T, **ENDLESS), 3))


def memory(seconds, source="mlp-digits"):
    window = opened(nnsim.load(source, **ENDLESS))
    window.commands["run"].trigger()
    print(f"\n| {source} flat out, after seconds | MB | Of that, the libraries' files |\n|---|---|---|")
    for part in range(1, 6):
        wait(seconds / 5)
        pages = Path("/proc/self/statm").read_text().split()[1:3]
        resident, shared = (int(each) * resource.getpagesize() / 1e6 for each in pages)
        print(f"| {part * seconds / 5:.0f} | {resident:.0f} | {shared:.0f} |", flush=True)
    print(f"| At its peak | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:.0f} | |")
    close(window)


def main():
    if sys.argv[1:]:
        memory(float(sys.argv[1]), *sys.argv[2:])
        return
    starts()
    print("\n| On screen after ms: median, worst | A step | A drag | An edit | Pause |\n|---|---|---|---|---|")
    runs = {name: nnsim.load(name, **ENDLESS) for name in ("perceptron-xor", "mlp-two-spirals", "mlp-digits")}
    P = np.random.default_rng(0).normal(size=(2, 100_000))
    runs["Perceptron, 100,000×2"] = nnsim.start(P, P[0] * P[1] > 0, **ENDLESS)
    for name, run in runs.items():
        answers(name, run.copy())
    print("\n| A step, in ms | The step and its scores | Panels | Painting | Qt replaying it |\n|---|---|---|---|---|")
    for name, run in runs.items():
        step_profile(name, run.copy())
    print("\n| Ten million steps | To any of them, ms: median, worst | Processor when idle |\n|---|---|---|")
    for name in "perceptron-xor", "xor-mlp":
        seeking(name)
    keeping_up()


if __name__ == "__main__":
    application()
    with tempfile.TemporaryDirectory() as folder, beside_a_worker():
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        main()
