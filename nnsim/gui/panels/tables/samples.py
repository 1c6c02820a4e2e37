"""P and T, with the network's outputs A and errors E beside them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal

from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES
from nnsim.core.messages import tr
from nnsim.data.dataset import part_titles
from nnsim.editing import sample_edits
from nnsim.gui.painting.theme import faded, theme
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.grid import ACROSS, Cell, Cells, Grid
from nnsim.gui.widgets.panel import READING, Panel
from nnsim.io.pasting import pasted_samples

PAGE = 64


class Field(NamedTuple):
    """A row of one of the matrices. The typed ones come first."""

    matrix: str
    row: int
    title: str


def fields(snapshot: Snapshot) -> list[Field]:
    data, network = snapshot.data, snapshot.network
    found = [Field("P", row, name) for row, name in enumerate(data.inputs)]
    if data.labels:
        found += [Field("labels", 0, data.targets[0]), *[Field("classes", 0, tr("answer"))] * network.taught]
    if network.taught or not data.labels:
        found += [Field("T", row, f"t{row + 1}" if data.labels else data.targets[row]) for row in range(len(data.T))]
    if network.has_classes and not network.taught:
        found += [Field("winners", 0, tr("winner"))]
    else:
        matrices, outputs = "AE" if network.corrected and not network.in_loop else "A", range(len(network.outputs))
        found += [Field(matrix, row, f"{matrix.lower()}{row + 1}") for matrix in matrices for row in outputs]
    return found + [Field("parts", 0, tr("part"))] * (data.roles is not None)


class Page:
    """The numbers of some samples. Outputs are worked out only for the pages that are looked at."""

    def __init__(self, snapshot: Snapshot, samples: slice) -> None:
        self._data, self._network, self._samples = snapshot.data, snapshot.network, samples
        self.P, self.T = snapshot.data.P[:, samples], snapshot.data.T[:, samples]
        self._signals = self._network.last_signals(self.P)
        self.A = self._network.answer(self._signals)

    @cached_property
    def E(self) -> np.ndarray:
        return self._network.errors(self._signals, self._network.targets(self.P, self.T))

    @cached_property
    def winners(self) -> np.ndarray:
        return self.A.argmax(axis=0)[None] + 1

    @cached_property
    def labels(self) -> np.ndarray:
        return self._data.sample_labels(self._samples)[None]

    @cached_property
    def parts(self) -> np.ndarray:
        assert self._data.roles is not None
        return np.array(list(part_titles().values()))[None, self._data.roles[self._samples]]

    @cached_property
    def classes(self) -> np.ndarray:
        assert self._network.coding
        return self._network.coding.named(self._network.decision(self._signals))[None]

    @cached_property
    def wrong(self) -> np.ndarray:
        """For each output. A fit has errors, but nothing that is simply wrong."""
        coding = self._network.coding
        if self._network.layers[-1].activation.hard:
            return np.asarray(self.E != 0)
        return self._network.decision(self._signals) != coding.on(self.T) if coding else np.zeros(self.A.shape, bool)


def _lines(snapshot: Snapshot, chosen: list[Field], samples: range, across: bool) -> Iterator[Iterable[Any]]:
    page = Page(snapshot, slice(samples.start, samples.stop))
    values = [getattr(page, field.matrix)[field.row].tolist() for field in chosen]
    yield from values if across else zip(*values, strict=True)


class SampleCells(Cells):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.across = True
        """Whether samples are columns, as in the course."""
        self.fields: list[Field] = []
        self._pages: dict[int, Page] = {}
        self._current: set[int] = set()
        self.flagged: tuple[set[int], set[int]] = set(), set()

    def take(self, snapshot: Snapshot) -> None:
        if not self.fields or snapshot.experiment.problem is not self.snapshot.experiment.problem:
            self.fields = fields(snapshot)
        self.flagged = snapshot.flagged("inputs"), snapshot.flagged("samples")
        self._colours = theme()
        self._computed, self._lit = faded(self._colours.band, 0.6), faded(self._colours.accent, 0.14)
        self.snapshot, self._pages, step = snapshot, {}, snapshot.step
        self._current = set(step.samples.tolist()) if step and step.share < 1 else set()

    def place(self, row: int, column: int) -> tuple[int, int]:
        """Field and sample, from row and column; or the other way round."""
        return (row, column) if self.across else (column, row)

    def cell(self, row: int, column: int) -> Cell:
        (index, sample), colours = self.place(row, column), self._colours
        number, k = divmod(sample, PAGE)
        if number not in self._pages:
            self._pages[number] = Page(self.snapshot, slice(number * PAGE, (number + 1) * PAGE))
        page, field = self._pages[number], self.fields[index]
        if self.snapshot.exercise and field.matrix in ("A", "E", "classes", "winners"):
            return Cell("?", fill=self._computed)
        value = getattr(page, field.matrix).item(field.row, k)
        missed = (
            value != page.labels.item(0, k)
            if field.matrix == "classes"
            else field.matrix == "A" and page.wrong[field.row, k]
        )
        if missed:
            return Cell(value, colours.wrong, faded(colours.wrong, 0.13), "✗ ")
        if sample in self._current or sample == self.desk.selection.sample:
            return Cell(value, fill=self._lit)
        return Cell(value, fill=None if self.editable(row, column) else self._computed)

    def block(self, rows: range, columns: range) -> Iterable[Iterable[Any]]:
        indices, samples = (rows, columns) if self.across else (columns, rows)
        return _lines(self.snapshot, [self.fields[index] for index in indices], samples, self.across)

    def as_table(self, rows: range, columns: range) -> Iterable[Iterable[Any]]:
        (indices, samples), data = (rows, columns) if self.across else (columns, rows), self.snapshot.data
        names = data.inputs + data.targets
        if indices.start or indices.stop < len(names) or len(data.targets) > 1:
            return []
        return chain([names], _lines(self.snapshot, self.fields[: len(names)], samples, across=False))

    def title(self, section: int, orientation: Qt.Orientation) -> str:
        of_sample = self.across == (orientation == ACROSS)
        name = str(section + 1) if of_sample else self.fields[section].title
        return "⚠ " * (section in self.flagged[of_sample]) + name

    def editable(self, row: int, column: int) -> bool:
        data = self.snapshot.data
        return self.place(row, column)[0] < len(data.inputs) + len(data.targets)

    def may_grow(self, row: int, column: int) -> bool:
        hard = self.snapshot.network.layers[-1].activation.hard
        return self.fields[self.place(row, column)[0]].matrix in ("A", "E") and not hard

    def write(self, row: int, column: int, text: str) -> None:
        self.desk.edit(tr("Edit a sample"), sample_edits.set_cells, *self.place(row, column), [[text]])


class SampleTable(Panel):
    pace = READING

    replace_wanted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("P and T"))
        self.cells = SampleCells(desk)
        self.grid = Grid(self.cells)
        self.column.addWidget(self.grid)
        self.add_button(
            tr("Paste"),
            tr("Replace the samples with P=[…]; T=[…], or a table, from the clipboard"),
            self.replace_wanted.emit,
        )
        self.add_button(tr("Insert"), tr("Insert a sample after the selected one"), self.insert)
        self.add_button(tr("Delete"), tr("Delete the selected samples"), self.delete)
        self.add_button(tr("Transpose"), tr("Read the same numbers with rows and columns swapped"), self._transpose)
        self.grid.pasted.connect(self._paste)
        self.grid.delete_pressed.connect(self.delete)
        self.grid.selectionModel().currentChanged.connect(self._select)
        self._source: object = None
        self._followed: int | None = None

    def draw(self, snapshot: Snapshot) -> None:
        cells, data, grid = self.cells, snapshot.data, self.grid
        field, sample = cells.place(grid.currentIndex().row(), grid.currentIndex().column())
        same_source = (source := (snapshot.document, data.tabular, data.samples > MAX_TEXTBOOK_SAMPLES)) == self._source
        if not same_source:
            self._source, cells.across = source, not any(source[1:])
        cells.take(snapshot)
        if grid.renew(
            cells.place(len(cells.fields), data.samples),
            (cells.fields, cells.across, self._source, snapshot.settings["activations"]),
        ):
            if not same_source or sample < 0:
                # Of many inputs, the last few are shown, so that the targets and outputs are in view too.
                field, sample = 0 if cells.across else len(data.P) + (1 if data.labels else 2), 0
            place = cells.place(min(field, len(cells.fields) - 1), min(sample, data.samples - 1))
            QTimer.singleShot(0, self, lambda: grid.scrollTo(cells.index(*place)))  # once the table has its size
        grid.renew_headers(cells.flagged)
        self._follow(snapshot)

    def copy(self) -> None:
        self._catch_up()
        self.grid.copy()

    def insert(self) -> None:
        chosen = self._chosen()
        at = int(chosen[-1]) + 1 if chosen.size else self.desk.snapshot.data.samples
        self.desk.edit(tr("Insert a sample"), sample_edits.insert_sample, at)
        self.desk.worker.afterwards(lambda: self.desk.select(sample=min(at, self.desk.snapshot.data.samples - 1)))

    def delete(self) -> None:
        if (chosen := self._chosen()).size:
            self.desk.edit(tr("Delete samples"), sample_edits.remove_samples, chosen)
        else:
            self.desk.refuse(tr("Select the samples to delete first."))

    def turn(self) -> None:
        self.cells.across = not self.cells.across
        self._catch_up()

    def _catch_up(self) -> None:
        """The menus reach the table also while it is hidden, when it holds the samples that it last drew."""
        self.draw(self.desk.snapshot)

    def _chosen(self) -> np.ndarray:
        self._catch_up()
        spans = [span[self.cells.across] for span in self.grid.spans()]
        if not spans and self.desk.selection.sample is not None:
            return np.array([self.desk.selection.sample])
        return np.unique(np.concatenate([np.arange(0), *(np.arange(span.start, span.stop) for span in spans)]))

    def _follow(self, snapshot: Snapshot) -> None:
        """Keep the sample of interest in view, unless the run is passing too many to read."""
        grid, selected, step = self.grid, self.desk.selection.sample, snapshot.step
        sample = selected if selected is not None or not step or snapshot.playing else int(step.samples[0])
        if sample is not None and sample != self._followed:
            beside = grid.verticalScrollBar() if self.cells.across else grid.horizontalScrollBar()
            kept = beside.value()
            current = self.cells.place(grid.currentIndex().row(), grid.currentIndex().column())[1]
            if selected not in (None, current):
                grid.selectionModel().clear()
            grid.scrollTo(self.cells.index(*self.cells.place(0, sample)))
            beside.setValue(kept)
        self._followed = sample

    def _select(self, index: QModelIndex) -> None:
        if index.isValid():
            self._followed = self.cells.place(index.row(), index.column())[1]
            self.desk.select(sample=self._followed)

    def _paste(self, text: str) -> None:
        self.desk.edit(tr("Paste"), pasted_samples, text, *self.cells.place(*self.grid.corner()), self.cells.across)

    def _transpose(self) -> None:
        self.desk.edit(tr("Transpose"), sample_edits.transpose)
