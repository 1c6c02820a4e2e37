"""Somebody who works the window at random, and often does not wait for it."""

import random
from collections import deque

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from nnsim.io.examples import examples

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton
GOOD = ["0", "1", "2", "3", "5", "12", "0.5", "0.01", "-1", "auto", "2 3", "1 2 3", "60 20 20", "0.9*maxlinlr", "1:3"]
BAD = ["", " ", "abc", "nan", "inf", "1e308", "-1e308", "1e-320", "1e12", "1/0", "[", "[1 2; 3]", "<b>", "{x}", "W1"]
PASTED = [
    "P=[0 0 1 1; 0 1 0 1]; T=[0 1 1 0]",
    "P=[1 2 3]; T=[2 4 7]",
    "P=[1]; T=[1]",
    "P=[1 1 1; 2 2 2]; T=[0 0 0]",
    "P=[1e30 -1e30 1e-30]; T=[1 2 3]",
    "P=[1 -1 1; -1 1 1; 1 1 -1]",
    "T=[0 1 1 1]",
    "W=[1 2]; b=3",
    "x,y,类\n1,2,甲\n2,1,乙\n3,3,丙\n0,1,甲\n",
    "1\t2\n3\t4\n",
    "7",
    "P=[1 2",
    "",
]
KEYS = [
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End, Key.Key_PageDown, Key.Key_Tab),
    *(
        Key.Key_Return,
        Key.Key_Space,
        Key.Key_Delete,
        Key.Key_Escape,
        Key.Key_F2,
        Key.Key_Plus,
        Key.Key_Minus,
        Key.Key_1,
    ),
]
MOVES = ["run", "run", "step", "step", "back", "step_phase", "step_epoch", "undo", "undo", "redo", "keep"]
DIALOGS = ["type", "generate", "open", "open_folder", "import", "save_as", "export", "apply", "apply_pasted", "what_if"]
DIALOGS += ["load_weights", "drive", "branch", "sweep", "until_weight", "practise"]


class RandomUser:
    def __init__(self, user, seed, folder):
        self.user, self.window, self.random, self.folder = user, user.window, random.Random(seed), folder
        self.log = deque(maxlen=25)
        (folder / "table.csv").write_text("a,b,c\n" + "".join(f"{k},{k * k % 7},{k % 2}\n" for k in range(20)))
        (folder / "damaged.nnsim").write_bytes(b"PK")

    def act(self):
        front = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if isinstance(front, QFileDialog):
            self.name_a_file(front)
        elif isinstance(front, QMessageBox):
            self.answer(front)
        elif isinstance(front, QMenu):
            self.pick_from(front)
        elif front and not isinstance(front, QDialog):
            front.close()
        elif front or (front := self.random.random() < 0.5 and self.any_of(self.dialogs())):
            self.random.choices([self.fill_in, self.push, self.point, self.leave], [8, 3, 2, 3])[0](front)
        else:
            weights = {
                self.use_a_menu: 14,
                self.move_the_run: 14,
                self.change_a_setting: 14,
                self.open_an_example: 2,
                self.change_the_kind: 4,
                self.turn_a_tab: 12,
                self.fill_in: 3,
                self.push: 6,
                self.point: 30,
                self.resize: 1,
                self.open_a_dialog: 5,
            }
            self.random.choices(list(weights), list(weights.values()))[0](self.window)
        if self.random.random() < 0.5:
            self.user.wait()
        elif self.random.random() < 0.7:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def close_dialogs(self):
        self.user.wait()
        while front := QApplication.activePopupWidget() or self.any_of(self.dialogs()):
            front.close()
            self.user.wait()

    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def any_of(self, things):
        return self.random.choice(things) if things else None

    def within(self, top, *kinds):
        found = [each for each in top.findChildren(QWidget) if isinstance(each, kinds)]
        return [each for each in found if each.isVisible() and each.isEnabled() and each.window() is top]

    def note(self, *what):
        names = [
            f"{type(each).__name__} {each.accessibleName()}" if isinstance(each, QWidget) else each for each in what
        ]
        sees = self.user.sees
        self.log.append(f"{names} in {sees.experiment.title!r}, {sees.settings['kind']}, {sees.settings['rule']}")

    def use_a_menu(self, window):
        def entries(menu):
            menu.aboutToShow.emit()
            for action in menu.actions():
                yield from entries(action.menu()) if action.menu() else [action]

        quit = window.commands["quit"]
        found = [each for top in window.menuBar().actions() for each in entries(top.menu())]
        action = self.any_of([each for each in found if each.text() and each is not quit and not each.objectName()])
        QApplication.clipboard().setText(text := self.any_of(PASTED))
        self.note(action.text(), text)
        action.trigger()

    def move_the_run(self, window):
        self.note(name := self.any_of(MOVES))
        window.commands[name].trigger()

    def open_a_dialog(self, window):
        QApplication.clipboard().setText(text := self.any_of(PASTED))
        self.note(name := self.any_of(DIALOGS), text)
        window.commands[name].trigger()

    def open_an_example(self, window):
        self.note(name := self.any_of(list(examples())))
        window.documents.open(name)

    def change_a_setting(self, window):
        if field := self.any_of(self.within(window, QLineEdit, QComboBox)):
            self.fill(field)

    def change_the_kind(self, window):
        self.fill(window.form.fields[self.any_of(["kind", "kind", "rule"])].widget)

    def turn_a_tab(self, window):
        if tabs := self.any_of(self.within(window, QTabBar)):
            index = self.random.randrange(tabs.count())
            self.note("tab", tabs.tabText(index))
            tabs.setCurrentIndex(index)

    def resize(self, window):
        self.note("resize")
        window.resize(self.random.randint(700, 1500), self.random.randint(500, 900))
        window.arrange()

    def fill_in(self, top):
        if field := self.any_of(self.within(top, QLineEdit, QComboBox, QPlainTextEdit, QSlider)):
            self.fill(field)

    def fill(self, field):
        if isinstance(field, QComboBox):
            if field.count():
                field.setCurrentIndex(self.random.randrange(field.count()))
                self.note(field, field.currentText())
                field.activated.emit(field.currentIndex())
        elif isinstance(field, QSlider):
            self.note(field, value := self.random.randint(field.minimum(), field.maximum()))
            field.setValue(value)
        elif isinstance(field, QPlainTextEdit):
            self.note(field, text := self.any_of(PASTED))
            if not field.isReadOnly():
                field.setPlainText(text)
        else:
            self.note(field, text := self.any_of(GOOD if self.random.random() < 0.75 else BAD))
            field.window().activateWindow()
            field.setFocus()
            field.selectAll()
            QTest.keyClick(field, Key.Key_Delete)
            QTest.keyClicks(field, text)
            if self.random.random() < 0.9:
                QTest.keyClick(field, self.any_of([Key.Key_Return, Key.Key_Tab]))
                QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)  # a cell's editor queues its closing

    def push(self, top):
        if button := self.any_of(self.within(top, QAbstractButton)):
            self.note(button, button.text())
            if menu := getattr(button, "menu", lambda: None)():
                menu.popup(QPoint())  # a click would not return until it is closed
            else:
                button.click()

    def point(self, top):
        """Use the mouse or the keys on a diagram, a plot, a table or a text."""
        drawn = [each for each in self.within(top, QWidget) if not each.children() and each.height() > 50]
        view = self.any_of([*drawn, *(each.viewport() for each in self.within(top, QAbstractScrollArea))])
        if not view:
            return
        start, end = self.place_in(view), self.place_in(view)
        how = self.any_of(["click", "click", "click", "double", "drag", "drag", "menu", "wheel", "keys"])
        self.note(how, view, view.parentWidget(), start.toTuple(), end.toTuple())
        QTest.mouseMove(view, start)
        if how == "menu":
            reason = QContextMenuEvent.Reason.Mouse
            QApplication.sendEvent(view, QContextMenuEvent(reason, start, view.mapToGlobal(start)))
        elif how == "wheel":
            turn, at = QPoint(0, self.any_of([-600, -120, 120, 600])), QPointF(start)
            rest = Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(view, QWheelEvent(at, view.mapToGlobal(at), QPoint(), turn, *rest))
        elif how == "drag":
            QTest.mousePress(view, LEFT, pos=start)
            for at in (start + end) / 2, end:
                QTest.qWait(12)  # plots skip moves that come sooner
                if not isValid(view):  # its dialog has finished meanwhile
                    return
                QTest.mouseMove(view, at)
                if self.random.random() < 0.1:
                    self.move_the_run(self.window)
            QTest.mouseRelease(view, LEFT, pos=end)
        else:
            QTest.mouseClick(view, LEFT, self.any_of([Modifier.NoModifier] * 4 + [Modifier.ShiftModifier]), start)
            if how == "double":
                QTest.mouseDClick(view, LEFT, pos=start)
                QTest.mouseRelease(view, LEFT, pos=start)
        for key in self.random.choices(KEYS, k=4 * (how == "keys")):
            if isValid(view) and not QApplication.activePopupWidget() and not self.dialogs():
                self.note(key.name)
                QTest.keyClick(QApplication.focusWidget() or view, key)
                QApplication.processEvents()  # a cell's editor closes only then
        if isinstance(editor := QApplication.focusWidget(), QLineEdit) and not self.dialogs():
            self.fill(editor)

    def place_in(self, view):
        canvas = self.window.diagram.canvas
        if view is canvas and canvas.plan.spots and self.random.random() < 0.5:
            return canvas.view().map(self.any_of(canvas.plan.spots).area.center()).toPoint()
        return QPoint(self.random.randint(1, max(1, view.width())), self.random.randint(1, max(1, view.height())))

    def leave(self, dialog):
        buttons = dialog.findChild(QDialogButtonBox)
        ok = buttons and buttons.button(QDialogButtonBox.StandardButton.Ok)
        if ok and self.random.random() < 0.75:
            self.note("OK", dialog)
            QTest.qWait(30)  # for its preview
            if isValid(ok):
                ok.click()
        else:
            self.note("close", dialog)
            dialog.close()

    def pick_from(self, menu):
        action = self.any_of([each for each in menu.actions() if each.text()])
        menu.close()
        if action:
            self.note("pick", action.text())
            action.trigger()

    def answer(self, box):
        button = self.any_of(box.buttons())
        self.note(box.text()[:40], button.text())
        button.click()

    def name_a_file(self, dialog):
        """Only ever one in its own folder."""
        if self.random.random() < 0.2:
            dialog.reject()
            return
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            path = self.folder / self.any_of(["first", "second", "第三", "odd.name"])
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.folder / "sounds"
        else:
            path = self.any_of(sorted(each for each in self.folder.glob("[!.]*") if each.is_file()))
        self.note(dialog.windowTitle(), path.name)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
