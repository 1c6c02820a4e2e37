"""The examples as pictures, in the order of the course."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QListView,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from nnsim.core.messages import tr
from nnsim.core.resources import RESOURCES
from nnsim.gui.widgets.controls import label, named
from nnsim.io.examples import Example, examples

PICTURES, PICTURE_SIZE = RESOURCES / "gallery", QSize(168, 112)
Button = QDialogButtonBox.StandardButton


class Gallery(QDialog):
    def __init__(self, parent: QWidget, open_example: Callable[[Path], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Gallery of examples"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._examples, line = list(examples().values()), self.fontMetrics().lineSpacing()
        self.search = named(QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True), tr("Search"))
        self.topics, self.tiles = named(QListWidget(), tr("Topics")), named(QListWidget(), tr("Examples"))
        self.topics.setSpacing(3)
        self.topics.addItems([tr("All examples"), *dict.fromkeys(each.topic for each in self._examples)])
        for widget in self.topics, self.search:
            widget.setFixedWidth(self.topics.sizeHintForColumn(0) + 24)
        self.tiles.setViewMode(QListView.ViewMode.IconMode)
        self.tiles.setWordWrap(True)
        self.tiles.setMovement(QListView.Movement.Static)
        self.tiles.setResizeMode(QListView.ResizeMode.Adjust)
        self.tiles.setIconSize(PICTURE_SIZE)
        self.tiles.setSpacing(5)
        for example in self._examples:
            icon, picture = QIcon(), str(PICTURES / f"{example.name}.png")
            for mode in QIcon.Mode.Normal, QIcon.Mode.Selected:  # or Qt would tint it
                icon.addFile(picture, mode=mode)
            tile = QListWidgetItem(icon, example.title, self.tiles)
            tile.setSizeHint(PICTURE_SIZE + QSize(line, 3 * line + 6))
            tile.setToolTip(f"nnsim {example.name}")
        self.about = label(style="caption")
        self.about.setFixedHeight(3 * line)
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        self._open = buttons.button(Button.Open)
        grid = QGridLayout(self)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.topics, 1, 0)
        grid.addWidget(self.tiles, 0, 1, 2, 1)
        grid.addWidget(self.about, 2, 0, 1, 2)
        grid.addWidget(buttons, 3, 0, 1, 2)

        self.search.textEdited.connect(lambda _: self.topics.setCurrentRow(0))
        self.search.textChanged.connect(self._filter)
        self.topics.currentRowChanged.connect(self._filter)
        self.tiles.currentRowChanged.connect(self._describe)
        self.tiles.itemDoubleClicked.connect(self.accept)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: open_example(self._examples[self.tiles.currentRow()].path))
        self.topics.setCurrentRow(0)
        self.search.setFocus()
        self.resize(parent.size().boundedTo(QSize(1290, 900)) - QSize(60, 60))

    def _fits(self, example: Example) -> bool:
        text = " ".join([example.name, example.title, example.topic, example.kind, example.lesson]).casefold()
        in_topic = self.topics.currentRow() == 0 or example.topic == self.topics.currentItem().text()
        return in_topic and all(word in text for word in self.search.text().casefold().split())

    def _filter(self) -> None:
        rows = [row for row, example in enumerate(self._examples) if self._fits(example)]
        for row in range(self.tiles.count()):
            self.tiles.setRowHidden(row, row not in rows)
        self.tiles.setCurrentRow(rows[0] if rows else -1)

    def _describe(self, row: int) -> None:
        self._open.setEnabled(row >= 0)
        self.about.setText(self._examples[row].lesson.split("\n\n")[0] if row >= 0 else tr("No example matches."))
