"""What if: a control for each input, the outputs' response to one of them, and the search for given outputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from nnsim.analysis.discrete_inputs import Factor, find_factors, mask_continuous_inputs
from nnsim.analysis.inverse import Found, compute_level_responses, responses, search, usual_total
from nnsim.core.arrays import Array
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, sentences, tr
from nnsim.core.numbers import exact, number
from nnsim.gui.painting.theme import theme
from nnsim.gui.panels.plots.plot import Plot
from nnsim.gui.panels.plots.traces import Trace, Traces
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.background import Background
from nnsim.gui.widgets.controls import Line, Picker, label, say
from nnsim.network.network import Network

NOTCHES, MOST_INPUTS, MOST_OUTPUTS = 1000, 100, 12
MAX_LEVEL_TICKS = 8


class InputRow:
    """The controls of a continuous input, or of a switch, which is then its `factor`."""

    def __init__(self, name: str, index: int, low: float, high: float, factor: Factor | None) -> None:
        self.name, self.index, self.low, self.high, self.factor = name, index, low, high, factor
        self.slider, self.summed = QSlider(Qt.Orientation.Horizontal), QCheckBox()
        self.slider.setRange(0, 1 if factor else NOTCHES)
        self.slider.setSingleStep(1 if factor else NOTCHES // 100)
        self.slider.setPageStep(1 if factor else NOTCHES // 10)
        self.value, self.least, self.most = (_field(name, text) for text in ("", f"{low:.6g}", f"{high:.6g}"))
        self.summed.setChecked(not factor)
        for widget in self.slider, self.summed:
            widget.setAccessibleName(name)

    def show_inputs(self, p: Array, format_number: Callable[[float], str]) -> None:
        with QSignalBlocker(self.slider):
            position = np.interp(p[self.index], (self.low, self.high), (0, self.slider.maximum()))
            self.slider.setValue(round(float(position)))
        if not self.value.isModified():
            self.value.setText(format_number(p[self.index]))

    def get_bounds(self) -> dict[str, Any]:
        """A bound that was not typed is the exact one, of which the field shows six digits."""
        ends = (self.least, self.low), (self.most, self.high)
        return {self.name: [field.text() if field.isModified() else end for field, end in ends]}


class CategoryRow:
    """The controls of a categorical column: its current level, and the levels that the search may choose."""

    def __init__(self, factor: Factor) -> None:
        self.name, self.index, self.factor = factor.name, factor.indices[0], factor
        self.picker, self.allowed = Picker(factor.name), QPushButton(autoDefault=False)
        self.picker.offer(factor.levels)
        self.allowed.setAccessibleName(tr("Categories of {name} to search", name=factor.name))
        self.allowed.setMenu(menu := QMenu(self.allowed))
        self.level_actions = [menu.addAction(level.replace("&", "&&")) for level in factor.levels]
        for action in self.level_actions:
            action.setCheckable(True)
            action.setChecked(True)
            action.toggled.connect(self._update_allowed_text)
        self._update_allowed_text()

    def show_inputs(self, p: Array, format_number: Callable[[float], str]) -> None:
        self.picker.setCurrentIndex(int(self.factor.find_levels(p[:, None])[0]))

    def get_bounds(self) -> dict[str, Any]:
        pairs = zip(self.factor.levels, self.level_actions, strict=True)
        levels = [level for level, action in pairs if action.isChecked()]
        return {self.name: levels} if len(levels) < len(self.factor.levels) else {}

    def _update_allowed_text(self) -> None:
        levels = self.get_bounds().get(self.name)
        text = tr("any category") if levels is None else listed(levels) or tr("none")
        metrics = self.allowed.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, metrics.horizontalAdvance("0" * 18))
        self.allowed.setText(text.replace("&", "&&"))


def _build_rows(network: Network, factors: list[Factor]) -> list[InputRow | CategoryRow]:
    by_input = {index: factor for factor in factors for index in factor.indices}
    rows: list[InputRow | CategoryRow] = []
    for index, (name, low, high) in enumerate(zip(network.inputs, *network.input_range, strict=True)):
        factor = by_input.get(index)
        if factor is None or factor.is_switch:
            rows.append(InputRow(name, index, low, high, factor))
        elif index == factor.indices[0]:
            rows.append(CategoryRow(factor))
    return rows


class ResponsePlot(Plot):
    def __init__(self, dialog: WhatIf, desk: Desk) -> None:
        super().__init__(desk, tr("Response"))
        self._dialog, self.chart = dialog, Traces()
        self.turn_to(self.chart)

    def draw(self, snapshot: Snapshot) -> None:
        self._dialog.follow(snapshot)


class WhatIf(QDialog):
    """It stays beside the main window, and follows its network."""

    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("What if"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._desk, self._network, self.background = desk, desk.snapshot.network, Background(desk)
        network, data = self._network, desk.snapshot.data
        if not network.taught or len(network.inputs) > MOST_INPUTS or len(network.outputs) > MOST_OUTPUTS:
            self.deleteLater()
            words = {"inputs": MOST_INPUTS, "outputs": MOST_OUTPUTS}
            raise InputError(
                tr("What if takes a network with targets, up to {inputs} inputs and {outputs} outputs.", **words)
            )
        self.p, factors = np.array(data.P[:, desk.selection.sample or 0]), find_factors(network)
        self.rows = _build_rows(network, factors)
        self._varied = self.rows[0]
        self.outputs = [Line(sample="−0.0000e−00") for _ in network.outputs]
        self.wanted = [_field(name, "") for name in network.outputs]
        self.total, self.seek, self.verdict = _field(tr("Total"), ""), QPushButton(tr("Search")), label(style="caption")
        if (total := usual_total(data.P[mask_continuous_inputs(factors, len(self.p))])) is not None:
            self.total.setText(exact(total))
        self.plot = ResponsePlot(self, desk)
        self.seek.clicked.connect(self._search)
        self.finished.connect(lambda _: self.background.cancel())
        left, sides = QVBoxLayout(), QHBoxLayout(self)
        left.addWidget(self._inputs_page(), 1)
        left.addLayout(self._outputs_grid())
        left.addWidget(self.background)
        left.addWidget(self.verdict)
        sides.addLayout(left, 6)
        sides.addWidget(self.plot, 5)
        self._invite()
        self.resize((QSize(76, 30) * self.fontMetrics().height()).boundedTo(parent.size()))

    def follow(self, snapshot: Snapshot) -> None:
        network = snapshot.network
        if (network.inputs, network.outputs, network.taught) != (self._network.inputs, self._network.outputs, True):
            self.close()
            return
        self._network, number = network, self._desk.number
        for row in self.rows:
            row.show_inputs(self.p, number)
        a = network.predict(self.p[:, None])[:, 0]
        for line, value in zip(self.outputs, a, strict=True):
            line.setText(number(value))
        self._draw_response(a)
        remarks = [tr("Class: {label}.", label=network.classify(self.p[:, None])[0])] if network.coding else []
        if not snapshot.steps:
            remarks.append(tr("No step has been made, so the weights are as they were drawn, typed or loaded."))
        remarks += [tr("Outside the training range, so a guess.")] * bool(network.outside(self.p[:, None]).any())
        self.plot.caption.setText(sentences(*remarks) or tr("The other inputs are held where they are."))

    def _draw_response(self, a: Array) -> None:
        """Plot the outputs over the input that was last touched. `a` are those at the current inputs."""
        network, row, ticks = self._network, self._varied, None
        if factor := row.factor:  # a separate segment for each level, since nothing lies between two
            curves, count = compute_level_responses(network, self.p, factor), len(factor.levels)
            traces = [
                Trace("" if level else name, level + np.array([-0.3, 0.3]), np.full(2, y), theme().of_class(k), 3)
                for k, (name, curve) in enumerate(zip(network.outputs, curves, strict=True))
                for level, y in enumerate(curve)
            ]
            position = self.p[row.index] if factor.is_switch else factor.find_levels(self.p[:, None])[0]
            span, step = (-0.5, count - 0.5), -(-count // MAX_LEVEL_TICKS)
            ticks = [(level, factor.levels[level][:12]) for level in range(int(position) % step, count, step)]
        else:
            [x], curves = responses(network, self.p, [row.index])
            traces = [
                Trace(name, x, y, theme().of_class(k), 2)
                for k, (name, [y]) in enumerate(zip(network.outputs, curves, strict=True))
            ]
            position, span = self.p[row.index], (x[0], x[-1])
        ends = np.array([min(curves.min(), a.min()), max(curves.max(), a.max())])
        traces.append(Trace("", np.full(2, float(position)), ends, theme().muted, 1, dashed=True))
        self.plot.chart.set_ticks("bottom", ticks)
        self.plot.chart.draw(traces, (row.name, tr("output")), span, len(traces))

    def _inputs_page(self) -> QWidget:
        page, scroll = QWidget(), QScrollArea(widgetResizable=True)
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, title in enumerate((tr("input"), "", tr("value"), tr("search from"), tr("to"), tr("in total"))):
            grid.addWidget(label(title, "note"), 0, column)
        for line, row in enumerate(self.rows, 1):
            name = Line(sample=row.name[:18])
            name.setText(row.name)
            grid.addWidget(name, line, 0)
            if isinstance(row, CategoryRow):
                grid.addWidget(row.picker, line, 1, 1, 2)
                grid.addWidget(row.allowed, line, 3, 1, 2)
                row.picker.activated.connect(partial(self._set_level, row))
                continue
            for column, widget in enumerate((row.slider, row.value, row.least, row.most, row.summed), 1):
                grid.addWidget(widget, line, column)
            row.slider.valueChanged.connect(partial(self._slide, row))
            row.slider.sliderPressed.connect(partial(self._select_row, row))
            row.value.editingFinished.connect(partial(self._type, row))
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(len(self.rows) + 1, 1)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(page)
        return scroll

    def _outputs_grid(self) -> QGridLayout:
        grid = QGridLayout()
        for column, title in enumerate((tr("output"), tr("value"), tr("wanted: a number, min or max"))):
            grid.addWidget(label(title, "note"), 0, column)
        for index, (name, *widgets) in enumerate(zip(self._network.outputs, self.outputs, self.wanted, strict=True)):
            for column, widget in enumerate((label(name[:30]), *widgets)):
                grid.addWidget(widget, index + 1, column)
        row = QHBoxLayout()
        for widget in label(tr("The ticked inputs add up to")), self.total, self.seek:
            row.addWidget(widget)
        row.insertStretch(2)
        self.total.setPlaceholderText(tr("anything"))
        grid.addLayout(row, len(self.wanted) + 1, 0, 1, 3)
        return grid

    def _slide(self, row: InputRow, notch: int) -> None:
        self.p[row.index] = np.interp(notch, (0, row.slider.maximum()), (row.low, row.high))
        self._select_row(row)

    def _type(self, row: InputRow) -> None:
        if row.value.isModified():
            row.value.setModified(False)
            try:
                self.p[row.index] = number(row.value.text())
            except InputError as error:
                self._say(str(error), alarming=True)
            else:
                self._select_row(row)

    def _set_level(self, row: CategoryRow, level: int) -> None:
        self.p[row.factor.indices] = row.factor.codes[:, level]
        self._select_row(row)

    def _select_row(self, row: InputRow | CategoryRow) -> None:
        self._varied = row
        self._invite()
        self.plot.refresh()

    def _search(self) -> None:
        network = self._network
        wanted = {
            name: field.text() for name, field in zip(network.outputs, self.wanted, strict=True) if field.text().strip()
        }
        bounds = {name: ends for row in self.rows for name, ends in row.get_bounds().items()}
        among = [row.name for row in self.rows if isinstance(row, InputRow) and row.summed.isChecked()]
        task = partial(search, network, wanted, bounds, self.total.text().strip() or None, among, self.p.tolist())
        self._say(tr("Searching…"))
        self.background.start(task, self._take, partial(self._say, alarming=True))

    def _take(self, found: Found) -> None:
        self.p = np.array([*found.inputs.values()])
        self.plot.refresh()
        if found.reached:
            self._say(tr("Found. It is the network's estimate, so try it before you rely on it."))
        else:
            self._say(tr("Within these bounds the network gives no such outputs. These come nearest."), alarming=True)

    def _invite(self) -> None:
        self._say(tr("Move a slider; or type what you want of an output, and press Search."))

    def _say(self, text: str, alarming: bool = False) -> None:
        say(self.verdict, text, alarming)


def _field(name: str, text: str) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    field.setFixedWidth(field.fontMetrics().horizontalAdvance("0" * 11))
    return field
