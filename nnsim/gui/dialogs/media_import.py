"""The import dialog for sounds and images: their features, and a look at each file as the network will see it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from nnsim.configuration.resolve import resolve_experiment
from nnsim.core.arrays import Array
from nnsim.core.messages import glossed, listed, tr
from nnsim.core.numbers import exact
from nnsim.core.settings import AUTO, as_text
from nnsim.data.dataset import PARTS, Dataset, part_titles
from nnsim.data.features import FRAMES, OF_IMAGES, OF_SOUNDS, Features
from nnsim.data.images import resized
from nnsim.editing.edits import suiting
from nnsim.gui.dialogs.base import WorkDialog
from nnsim.gui.painting.images import image
from nnsim.gui.state.desk import Desk
from nnsim.gui.widgets.controls import label
from nnsim.gui.widgets.field import Field
from nnsim.io.choosing import Columns
from nnsim.io.media.folder import Folder
from nnsim.io.sources import title_of
from nnsim.training.run import Run

SHOWN, TALL, WIDE = 40, 32, 96
Row = tuple[Array, list[str]]
"""A small picture, and the cells."""


class MediaDialog(WorkDialog):
    def __init__(
        self, desk: Desk, parent: QWidget, source: Path, settings: Mapping[str, Any], take: Callable[[Run], object]
    ) -> None:
        """`settings` are those that are to stay."""
        self._title = title_of(source)
        super().__init__(desk, parent, tr("Import {name}", name=source.name), tr("Import"))
        self._folder, self._settings, self._take = cache(lambda: Folder(source)), settings, take
        self._given: dict[str, Any] = {}
        self.fields: dict[str, Field] = {}
        self._captions: dict[str, QWidget] = {}
        options = QVBoxLayout()
        for declared in Features.declared(), {key: Columns.declared()[key] for key in ("table", "targets", "sheet")}:
            options.addLayout(row := QHBoxLayout())
            for key, setting in declared.items():
                field = self.fields[key] = Field(setting, partial(self._set, key))
                field.widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
                field.widget.setFixedWidth(130 if key in ("features", *Columns.declared()) else 80)
                self._captions[key] = label(setting.label, tip=field.widget.toolTip())
                row.addWidget(self._captions[key])
                row.addWidget(field.widget)
            row.addStretch()
        self.preview = QTableWidget(0, 4)
        self.preview.setHorizontalHeaderLabels([tr("file"), tr("target"), tr("samples"), tr("used for")])
        self.preview.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.preview.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.preview.setIconSize(QSize(WIDE, TALL))
        self.preview.setColumnWidth(1, 200)
        self.preview.verticalHeader().setDefaultSectionSize(TALL + 4)
        self.preview.verticalHeader().hide()
        self.arrange(options, self.preview)
        self._offer({"features": AUTO})
        self._read()

    def confirm(self) -> None:
        self.accept()
        self._take(self.run)

    def _set(self, key: str, value: object) -> None:
        if key == "features":  # the others were meant for the old ones
            self._given = Columns.pick(self._given)
            self._offer({key: value})
        self._given[key] = value
        self._read()

    def _read(self) -> None:
        given = dict(self._given)

        def read() -> tuple[Run, list[Row]]:
            data = self._folder().dataset(Columns.of(given), Features.of(given))
            run = Run(replace(resolve_experiment(data, suiting(self._settings, data)), title=self._title))
            return run, _rows(self._folder(), run.data)

        self.preview.setRowCount(0)
        self.work(read, self._show, tr("Reading…"))

    def _offer(self, values: Mapping[str, Any]) -> None:
        for key, field in self.fields.items():
            for widget in field.widget, self._captions[key]:
                widget.setVisible(field.setting.applies(values))
            if key != "features":
                field.show_value(
                    as_text(values.get(key, self._given.get(key, AUTO) if key in Columns.declared() else AUTO))
                )

    def _show(self, found: tuple[Run, list[Row]]) -> None:
        self.run, rows = found
        data = self.run.data
        assert data.extractor
        self._offer(data.extractor.settings.values())
        self.fields["features"].offer(
            {name: glossed(name) for name in (OF_SOUNDS if data.extractor.hears else OF_IMAGES)}
        )
        self.fields["features"].show_value(data.extractor.settings.features)
        self.preview.setRowCount(len(rows))
        for row, (picture, cells) in enumerate(rows):
            items = [QTableWidgetItem(text) for text in cells]
            grey = (255 * picture.clip(0, 1)).astype(np.int64)
            items[0].setIcon(QPixmap.fromImage(image(0xFF000000 | 0x010101 * grey)))
            for column, item in enumerate(items):
                self.preview.setItem(row, column, item)
        shown = [tr("The preview has {n} files, picked evenly.", n=SHOWN)] * (len(data.recordings) > SHOWN)
        self.succeed(data.summary(), [*data.notes, *self.run.experiment.notes, *shown])


def _rows(folder: Folder, data: Dataset) -> list[Row]:
    assert data.groups is not None
    numbers, firsts, counts = np.unique(data.groups, return_index=True, return_counts=True)
    rows = []
    for at in np.linspace(0, len(numbers) - 1, min(len(numbers), SHOWN)).round().astype(int):
        name, first = data.recordings[numbers[at]], firsts[at]
        target = data.sample_labels(firsts[[at]]) if data.labels else map(exact, data.T[:, first])
        part = part_titles()[PARTS[0 if data.roles is None else data.roles[first]]]
        picture = _picture(folder, data, name, data.P[:, first : first + counts[at]])
        rows.append((picture, [name, listed(target), f"{counts[at]:,}", part]))
    return rows


def _picture(folder: Folder, data: Dataset, name: str, P: Array) -> Array:
    """An image in grey; the outline of a wave; or bands over time, with the low ones below and the loud ones dark."""
    assert data.extractor
    if not data.extractor.hears:
        return resized(folder.recordings([name])[0].load(), (TALL, TALL))
    if data.extractor.settings.features == FRAMES:
        peaks = np.array([each.max(initial=0) for each in np.array_split(np.abs(P.T.ravel()), WIDE)])
        return (np.abs(np.linspace(-1, 1, TALL))[:, None] * peaks.max() >= peaks).astype(float)
    return resized((P.max() - P[::-1]) / (np.ptp(P) or 1), (TALL, WIDE))
