import gc

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, QSettings, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox

import nnsim
from nnsim.core.blas import one_blas_thread
from nnsim.gui.dialogs.base import WorkDialog
from nnsim.gui.recovery import Recovery
from nnsim.gui.state.session import Session
from nnsim.gui.window import Window
from nnsim.io.sources import located

LEFT = Qt.MouseButton.LeftButton


class User:
    """Works the window with the mouse and the keyboard, and waits for the worker after each move."""

    def __init__(self, qtbot, run, recovery_folder):
        self.qtbot, self.window = qtbot, Window(Session(run, located("perceptron-four-points")))
        self.recovery = Recovery(self.window, recovery_folder)
        self.failures = []
        self.window.desk.worker.failed.connect(self.failures.append)
        self.window.showNormal()
        self.window.resize(1366, 740)
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)
        self.wait()

    @property
    def sees(self):
        return self.window.desk.snapshot

    @property
    def message(self):
        return self.window.toast.label.text() if self.window.toast.isVisible() else ""

    @property
    def findings(self):
        """Their codes, once they are in."""
        self.qtbot.waitUntil(lambda: not self.window.examiner.busy, timeout=120_000)
        return [finding.code for finding in self.sees.findings]

    def follow_link(self, text):
        page = self.window.lesson.page
        found = page.document().find(text)
        found.setPosition(found.selectionStart() + 2)
        page.setTextCursor(found)
        page.ensureCursorVisible()
        self.click(page.viewport(), page.cursorRect(found).center())

    def turn_to(self, panel):
        dock = next(dock for dock in self.window.docks.values() if panel in dock.panels)
        index = [dock.tabs.tabText(index) for index in range(dock.tabs.count())].index(panel.title)
        self.click(dock.tabs, dock.tabs.tabRect(index).center())

    @property
    def dialog(self):
        """The open one, once its work is done."""
        dialog = self.window.findChild(WorkDialog)
        if dialog:
            self.qtbot.waitUntil(lambda: not dialog.background.busy, timeout=60_000)
        return dialog

    def confirm(self, path=None):
        self.click(self.dialog.ok)
        if path:
            self.name_file(path)
            self.qtbot.waitUntil(lambda: not any(each.isVisible() for each in self.window.findChildren(WorkDialog)))
        self.wait()
        self.window.activateWindow()

    def wait(self):
        # An answer may lead to another command, as in opening a file.
        for _ in range(3):
            done = []
            QApplication.processEvents()
            self.window.desk.worker.submit(lambda session: None, done.append)
            while not done:  # qtbot's waiting would sleep between its looks
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert not self.failures, self.failures[0]

    def choose(self, command, times=1):
        for _ in range(times):
            action = self.window.commands[command]
            if button := self.window.transport.widgetForAction(action):
                self.qtbot.mouseClick(button, LEFT)
            else:
                action.trigger()
            self.wait()

    def run(self):
        self.window.transport.speed.setValue(self.window.transport.speed.maximum())
        self.choose("run")
        self.wait_for_the_end()

    def wait_for_the_end(self):
        self.wait()
        self.qtbot.waitUntil(lambda: not self.sees.playing, timeout=120_000)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        self.wait()

    def type(self, text):
        self.qtbot.keyClicks(QApplication.focusWidget(), text)
        self.press(Qt.Key.Key_Return)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.choose("paste")

    def set(self, key, value):
        self.fill(self.window.form.fields[key].widget, value)

    def fill(self, widget, value):
        if isinstance(widget, QLineEdit):
            widget.setFocus()
            widget.selectAll()
            self.qtbot.keyClicks(widget, value)
            if widget.window() is self.window:
                self.press(Qt.Key.Key_Return)
            else:  # Return would close a dialog
                widget.editingFinished.emit()
        else:
            widget.setCurrentText(value)
            widget.activated.emit(widget.currentIndex())
            self.wait()

    def click(self, widget, at=None):
        self.qtbot.mouseClick(widget, LEFT, pos=widget.rect().center() if at is None else pixel(at))
        self.wait()

    def place_of(self, part, layer, row=0):
        canvas = self.window.diagram.canvas
        return canvas.view().map(
            next(spot for spot in canvas.plan.spots if spot[:3] == (part, layer, row)).area.center()
        )

    def click_part(self, part, layer, row=0):
        self.click(self.window.diagram.canvas, self.place_of(part, layer, row))

    def drag(self, widget, start, end):
        self.qtbot.mousePress(widget, LEFT, pos=pixel(start))
        for share in (0.5, 1):
            self.qtbot.mouseMove(widget, pixel(np.add(start, share * np.subtract(end, start))))
            self.wait()
        self.qtbot.mouseRelease(widget, LEFT, pos=pixel(end))
        self.wait()

    def pick(self, text):
        [menu] = [menu for menu in self.window.findChildren(QMenu) if menu.isVisible()]
        next(action for action in menu.actions() if text in action.text()).trigger()
        menu.close()
        self.wait()

    def name_file(self, path):
        dialog = self.window.findChild(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.wait()
        self.window.activateWindow()

    @property
    def boxes(self):
        return [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]

    def answer(self, text):
        [box] = self.boxes
        standard = getattr(QMessageBox.StandardButton, text, QMessageBox.StandardButton.NoButton)
        self.click(box.button(standard) or next(button for button in box.buttons() if button.text() == text))
        self.window.activateWindow()


def pixel(at):
    return at if isinstance(at, QPoint) else at.toPoint() if isinstance(at, QPointF) else QPointF(*at).toPoint()


@pytest.fixture
def recovery_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data") / "nnsim" / "recovery"


@pytest.fixture
def open_window(qtbot, tmp_path, recovery_folder, monkeypatch):
    monkeypatch.setattr("click.get_app_dir", lambda name: tmp_path / "settings" / name)  # the choice of language
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    QApplication.setOrganizationName("nnsim")
    users = []

    def opened(source="perceptron-four-points", **settings):
        run = nnsim.load(source, **settings) if isinstance(source, str) else source
        users.append(User(qtbot, run, recovery_folder))
        return users[-1]

    gc.disable()  # as in the program: collecting on the worker's thread would crash Qt
    with one_blas_thread():
        yield opened
    for user in users:
        user.window.shut()
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
