"""A panel with a plot, which can be copied, or saved as a picture or as its numbers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from nnsim.core.messages import tr
from nnsim.exporters.to_csv import csv_text
from nnsim.gui.painting.pictures import Picture
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.controls import Line
from nnsim.gui.widgets.file_picker import pick_file
from nnsim.gui.widgets.panel import Panel
from nnsim.io.overwrite import write_files
from nnsim.io.paths import check_suffix

Rows = Iterable[Iterable[Any]]
"""A header, and then the numbers."""


class Plot(Panel):
    """It shows one of several views, each of which has `numbers`, over a caption."""

    def __init__(self, desk: Desk, title: str) -> None:
        super().__init__(desk, title)
        self.pages, self.caption = QStackedWidget(), Line(muted=True)
        self.column.addWidget(self.pages, 1)
        self.column.addWidget(self.caption)

    def turn_to(self, view: QWidget) -> None:
        if self.pages.indexOf(view) < 0:
            self.pages.addWidget(view)
            view.setAccessibleName(self.title)
        self.pages.setCurrentWidget(view)

    def settle(self) -> None:
        """Wait for what is worked out in the background."""

    def stop(self) -> None:
        """End that work."""

    def picture(self) -> Picture:
        return Picture.of(self.pages)

    def numbers(self) -> Rows:
        view: Any = self.pages.currentWidget()
        return view.numbers() if view else []

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(self.picture().image())

    def save(self, path: Path) -> None:
        with self.desk.refusing():
            check_suffix(path, ".png", ".svg", ".csv")
            if path.suffix.lower() == ".csv":
                contents = csv_text(self.numbers()).encode("utf-8-sig")
                write_files({path: contents}, overwrite=True)  # confirmed in pick_file
            else:
                self.picture().save(path)

    def offer(self, menu: QMenu) -> None:
        filters = {"PNG (*.png)": ".png", "SVG (*.svg)": ".svg", tr("Its numbers") + " (*.csv)": ".csv"}
        name = self.title.lower().replace(" ", "-")
        menu.addAction(tr("Copy the plot")).triggered.connect(self.copy)
        menu.addAction(tr("Save the plot…")).triggered.connect(
            lambda: pick_file(self.window(), tr("Save the plot"), filters, self.save, name)
        )

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.offer(menu)
        menu.popup(event.globalPos())
