"""For a long run: NNSIM_SEEDS="1 2 3" NNSIM_ACTIONS=2000 pytest tests/gui/test_random_user.py

A seed fixes the choices, but not how far the worker has come, so a fault is reported with the actions before it.
"""

import gc
import os
import threading
import traceback
from collections import deque

import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QObject, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QDialog
from random_user import RandomUser
from recordings import sounds

import nnsim
from nnsim.gui.painting import projector
from nnsim.gui.state.session import Session
from nnsim.io.examples import examples
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run

SEEDS = [int(seed) for seed in os.environ.get("NNSIM_SEEDS", "0").split()]
ACTIONS, ROUND = int(os.environ.get("NNSIM_ACTIONS", "200")), 100
MOST_NEW = {"threads": 8, "objects": 2200, "experiments": 60, "dialogs": 1}
"""Views are built when first seen, and hidden ones hold what they last drew. After that, nothing may grow."""


def undo_everything(user, start, path):
    """And redo it. What stands then has to survive saving."""
    user.window.desk.worker.interrupt()
    user.window.desk.worker.submit(Session.pause)
    user.window.documents.save_to(path)
    user.wait()
    last, count = user.sees, 0
    assert_array_equal(nnsim.load(path).network.flat, last.network.flat)
    while user.sees.undo:
        user.choose("undo")
        count += 1
    assert user.sees.experiment is start
    user.choose("redo", count)
    assert (user.sees.experiment, user.sees.steps) == (last.experiment, last.steps)
    assert_array_equal(user.sees.network.flat, last.network.flat)


def census(window):
    gc.collect()
    return {
        "threads": threading.active_count(),
        "objects": len({*window.findChildren(QObject), *QApplication.allWidgets()}),
        "dialogs": len(window.findChildren(QDialog)),
        "experiments": sum(type(each) is Experiment for each in gc.get_objects()),
    }


@pytest.mark.timeout(300 + ACTIONS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_user_breaks_nothing(seed, open_window, qtbot, tmp_path, monkeypatch, request):
    faults, threads = set(), set(threading.enumerate())
    folder = sounds(tmp_path / "files" / "sounds", each=2).parent
    monkeypatch.chdir(folder)
    user = open_window()
    request.addfinalizer(lambda: projector.set_type(large=False))
    user.window.desk.worker.failed.disconnect(user.failures.append)
    monkey, starts = RandomUser(user, seed, folder), deque([user.sees.experiment], maxlen=1)

    def note_starts(session):
        session.open = lambda run, source: (starts.append(run.experiment), Session.open(session, run, source))

    def fault(details):
        if details not in faults and not details.startswith("This plugin does not support"):
            faults.add(details)
            print(details, *monkey.log, sep="\n", flush=True)

    user.window.desk.worker.submit(note_starts)
    user.window.desk.worker.failed.connect(fault)
    monkeypatch.setattr("sys.excepthook", lambda *raised: fault("".join(traceback.format_exception(*raised))))
    usual = qInstallMessageHandler(lambda kind, context, message: fault(message))
    request.addfinalizer(lambda: qInstallMessageHandler(usual))
    first = census(user.window)
    for _ in range(ACTIONS // ROUND):
        for _ in range(ROUND):
            monkey.act()
        monkey.close_dialogs()
        undo_everything(user, starts[-1], folder / "round.nnsim")
        user.window.documents.open(monkey.any_of(list(examples())))
        monkey.close_dialogs()
        for name, count in census(user.window).items():
            assert count - first[name] <= MOST_NEW[name], name

    monkey.change_the_kind(user.window)
    user.window.commands["run"].trigger()
    user.window.shut()
    assert not faults
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= threads, timeout=60_000)


def test_the_window_goes_at_once_when_it_is_closed_while_compiling(open_window, monkeypatch):
    compiling, closed = threading.Event(), threading.Event()
    monkeypatch.setattr(Run, "warm_up", lambda run: (compiling.set(), closed.wait(60)))
    user = open_window()
    user.qtbot.waitUntil(compiling.is_set)
    hidden = []
    user.window.closed.connect(lambda: (hidden.append(user.window.isHidden()), closed.set()))
    user.window.commands["quit"].trigger()
    user.qtbot.waitUntil(lambda: hidden == [True])
