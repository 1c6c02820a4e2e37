"""Findings, breakpoints, the step table, kept runs, sweeps, practice and the report, through the window."""

import csv
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox

import nnsim
from nnsim.analysis.diagnostics import of_classes
from nnsim.gui.panels.plots import Plot
from nnsim.gui.widgets.grid import ACROSS
from nnsim.network.network import Weight

BY_HAND = {"P": [[2, 1, -2, -1], [2, -2, 2, 1]], "T": [0, 1, 0, 1], "init": "zeros"}


def texts(grid, column):
    return [grid.cells.text(grid.cells.cell(row, column)) for row in range(grid.cells.shape[0])]


def click_row(user, grid, row):
    user.click(grid.viewport(), grid.visualRect(grid.cells.index(row, 0)).center())


def open_dialog(user):
    return next(each for each in user.window.findChildren(QDialog) if each.isVisible())


def accept(user):
    user.click(open_dialog(user).findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))
    user.wait_for_the_end()


def test_a_finding_marks_its_samples_and_its_fix_can_be_undone(open_window):
    user = open_window("perceptron-xor")
    assert user.findings == ["not-separable"]
    assert user.window.samples.cells.title(0, ACROSS) == "⚠ 1"
    for sample in 0, 1:
        user.follow_link("Go to the samples")
        assert user.window.desk.selection.sample == sample
    user.follow_link("quadratic")
    user.run()
    assert (user.findings, user.sees.stop) == (["separable"], "goal")
    user.choose("undo")
    assert (user.findings, user.sees.settings["degree"]) == (["not-separable"], 1)


def test_the_least_error_is_drawn_and_overfitting_is_seen_in_the_run(open_window):
    user = open_window("adaline-overdetermined")
    assert (user.findings, user.window.error.chart.least) == (["goal-unreachable"], pytest.approx(0.289, abs=5e-4))
    user = open_window("mlp-overfitting")
    assert user.findings == []
    user.run()
    assert user.findings == ["overfitting", "no-skill"]
    user.follow_link("Go back")
    assert (user.findings, user.sees.epochs < 20) == ([], True)
    user.choose("undo")
    assert user.sees.epochs == 100


def test_the_window_and_the_run_go_on_while_a_finding_is_being_worked_out(open_window, monkeypatch, qtbot):
    released, separation = threading.Event(), of_classes.separation
    monkeypatch.setattr(of_classes, "separation", lambda *given: released.wait(60) and separation(*given))
    P = np.random.default_rng(0).normal(size=(2, 100_000))
    user = open_window(nnsim.start(P, P[0] * P[1] > 0))
    qtbot.waitUntil(lambda: "Still examining" in user.window.lesson.page.toPlainText(), timeout=60_000)
    user.choose("step", 2)
    released.set()
    assert (user.sees.steps, user.findings) == (2, ["not-separable"])
    assert "Still examining" not in user.window.lesson.page.toPlainText()


def test_the_inequalities_are_ticked_as_they_come_true(open_window):
    user = open_window(nnsim.start(**BY_HAND))
    user.turn_to(panel := user.window.inequalities)
    assert texts(panel.grid, 0)[::3] == ["2w₁ + 2w₂ + b < 0", "−w₁ + w₂ + b ≥ 0"]
    assert "".join(texts(panel.grid, 2)) == "✗✓✗✓"
    user.run()
    assert "".join(texts(panel.grid, 2)) == "✓✓✓✓"


def test_breakpoints(open_window):
    user = open_window(nnsim.start(**BY_HAND))
    for step in 1, 4:
        user.choose("until_change")
        user.wait_for_the_end()
        assert user.window.status.text().startswith(f"Breakpoint at step {step}: the weights changed")
    user = open_window("perceptron-xor")
    for command, typed, step in ("until_epoch", "3", 12), ("until_sample", "3", 15):
        user.choose(command)
        user.fill(open_dialog(user).fields[-1], typed)
        accept(user)
        assert (user.sees.steps, user.sees.stop) == (step, "breakpoint")
    user.choose("until_sample")
    user.fill(open_dialog(user).fields[-1], "5")
    accept(user)
    assert "no sample 5" in open_dialog(user).mistake.text()
    open_dialog(user).reject()
    user.run()
    assert user.sees.stop == "epochs"


def test_a_watched_weight_is_a_curve_and_can_stop_the_run(open_window):
    user = open_window("adaline-two-points")
    user.window.desk.select(weight=Weight(0, 0, 1))
    user.choose("watch")
    user.choose("until_weight")
    accept(user)
    values = user.window.watch.chart.values[:, 0]
    assert (values[0], len(values), values[-2] < 0 < values[-1]) == (-0.8931, user.sees.steps + 1, True)


def test_the_step_table_lists_copies_and_jumps(open_window, qtbot):
    user = open_window(nnsim.start(**BY_HAND))
    user.run()
    user.turn_to(panel := user.window.steps)
    user.window.enlarge(user.window.docks["step"])
    qtbot.waitUntil(lambda: len(panel.cells.lines) == 8)
    assert texts(panel.grid, panel.cells.titles.index("W"))[2:6] == ["[−2 −2]", "[−3 −1]", "[−3 −1]", "[−2 −3]"]
    click_row(user, panel.grid, 3)
    assert user.sees.steps == 4
    panel.grid.copy()
    user.wait()
    lines = QApplication.clipboard().text().splitlines()
    assert (len(lines), lines[1].split("\t")[5:]) == (9, ["0", "1", "-1", "[-2 -2]", "-1", "[-2 -2]", "-1"])


def test_the_step_table_reaches_into_a_long_run(open_window, qtbot):
    user = open_window(nnsim.load("perceptron-xor", epochs=10**6).finish())
    user.turn_to(panel := user.window.steps)
    qtbot.waitUntil(lambda: 4 * 10**6 in panel.cells.lines)
    assert panel.cells.lines[4 * 10**6]["epoch"] == "1000000"


def test_keep_branch_open_and_forget(open_window):
    user = open_window("adaline-two-points")
    user.run()
    user.window.transport.seek(2)
    user.choose("branch")
    user.fill(open_dialog(user).fields["rate"].widget, "1*maxlinlr")
    accept(user)
    grid = user.window.runs.grid
    assert (grid.isVisible(), texts(grid, 1), user.sees.ghosts) == (True, ["12", "5"], ())
    user.choose("keep")
    click_row(user, grid, 0)
    press_button(user, user.window.runs, "Open")
    assert (user.sees.epochs, len(user.sees.experiment.kept), user.sees.unsaved) == (12, 2, True)
    click_row(user, grid, 1)
    press_button(user, user.window.runs, "Forget")
    assert texts(grid, 1) == ["12", "12"]
    user.choose("undo", 2)
    assert texts(grid, 1) == ["12", "5", "5"]


def press_button(user, panel, text):
    widgets = (panel.tools.itemAt(index).widget() for index in range(panel.tools.count()))
    user.click(next(widget for widget in widgets if widget and widget.text() == text))


def test_a_sweep_is_ranked_and_a_click_opens_its_run(open_window, qtbot):
    user = open_window("adaline-two-points")
    user.choose("sweep")
    dialog = user.window.sweeping
    for values, words in ("0.1, fast", "“fast”"), ("0.4*maxlinlr, 1.7*maxlinlr, 9*maxlinlr", "ranked"):
        user.fill(dialog.values[0], values)
        user.click(dialog.start)
        qtbot.waitUntil(lambda: not dialog.background.busy, timeout=60_000)
        assert words in dialog.summary.text()
    assert texts(dialog.grid, 0)[-1] == "9*maxlinlr"
    click_row(user, dialog.grid, 0)
    user.wait_for_the_end()
    assert (user.sees.settings["rate"], user.sees.sse) == ("1.7*maxlinlr", dialog.result_shown.ranking[0].trials[0].sse)
    assert len(list(dialog.plot.numbers())) == 1 + 3 * 5


def test_a_sweep_can_be_cancelled_and_does_not_outlive_the_window(open_window):
    user = open_window("perceptron-xor", epochs=10**12)
    user.choose("sweep")
    for _ in range(3):
        user.click(user.window.sweeping.start)
    assert user.window.sweeping.start.text() == "Cancel"
    user.window.shut()
    for thread in threading.enumerate():
        if thread.name.startswith("nnsim dialog"):
            thread.join(30)
            assert not thread.is_alive()


def test_practice_points_to_the_first_mistake_and_then_makes_the_step(open_window):
    user = open_window(nnsim.start(**BY_HAND))
    user.choose("practise")
    panel, cells = user.window.practice, user.window.samples.cells
    assert cells.cell(3, 0).value == "?"
    for field, text in zip(panel.fields, ["0", "1", "1", "2 2", "2 2", "1", "1"], strict=True):
        field.setText(text)
    user.click(panel.check)
    assert panel.fields[2].hasFocus()
    assert panel.sheet.rows[-1].formulas[1] == ["e = t − a =", "0", "−", "1", "=", "−1"]
    for field, text in zip(panel.fields[2:], ["-1", "-2 -2", "-2 -2", "-1", "-1"], strict=True):
        assert user.sees.steps == 0
        user.fill(field, text)
    assert (user.sees.steps, user.sees.reached, panel.fields[0].text()) == (1, 1, "")
    user.turn_to(user.window.explanation)
    assert cells.cell(3, 0).value == 0


@pytest.mark.parametrize(
    "name",
    [
        "adaline-three-rates",
        "perceptron-cube",
        "xor-mlp",
        "mlp-iris",
        "annealing-xor",
        "boltzmann-parity",
        "som-unfolding",
    ],
)
def test_every_plot_can_be_saved_in_every_form(open_window, tmp_path, name):
    user = open_window(nnsim.load(name).seek(5))
    user.window.desk.watch(Weight(0, 0, 1))
    for plot in (each for each in user.window.findChildren(Plot) if each.applies(user.sees)):
        user.turn_to(plot)
        plot.settle()
        for suffix in ".png", ".svg", ".csv":
            plot.save(tmp_path / f"plot{suffix}")
        picture = QImage(str(tmp_path / "plot.png"))
        assert (
            len({picture.pixel(x, y) for x in range(0, picture.width(), 5) for y in range(0, picture.height(), 5)}) > 3
        )
        assert any(each.tag.endswith("text") for each in ElementTree.parse(tmp_path / "plot.svg").iter())
        header, *rows = csv.reader((tmp_path / "plot.csv").read_text("utf-8-sig").splitlines())
        assert {len(row) for row in rows} == {len(header)}
        assert np.isfinite([float(row[-1]) for row in rows]).all()


def test_a_plots_own_menu_copies_it_and_saves_the_curve(open_window, tmp_path):
    run = nnsim.load("adaline-two-points").finish()
    user = open_window(run.copy())
    for plot, view in (
        (user.window.input_space, user.window.input_space.view),
        (user.window.error, user.window.error.chart),
    ):
        click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(9, 9), QPoint(9, 9))
        QApplication.sendEvent(view.viewport(), click)
        user.pick("Copy")
        assert QApplication.clipboard().image().width() == 3 * plot.width()
    QApplication.sendEvent(view.viewport(), click)
    user.pick("Save")
    user.name_file(tmp_path / "curve.csv")
    saved = np.loadtxt(tmp_path / "curve.csv", delimiter=",", skiprows=1, usecols=(1, 2), encoding="utf-8-sig")
    assert np.array_equal(saved.T, run.curve)


def test_the_report_holds_the_run_and_users_text_stays_text(open_window, tmp_path):
    (tmp_path / "x.csv").write_text("<b>a</b>,<!--plots-->,t\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    user = open_window(nnsim.load(tmp_path / "x.csv", init="zeros", epochs=5).finish())
    user.choose("report")
    user.name_file(tmp_path / "report.pdf")
    pages = PdfReader(tmp_path / "report.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in "<b>a</b>", "<!--plots-->", "No line parts the classes", "e = t − a = 0 − 1 = −1", "Final weights":
        assert words in text
    assert sum(len(page.images) for page in pages) == 5
    assert (user.sees.steps, user.window.status.text()) == (20, "Wrote report.pdf.")
