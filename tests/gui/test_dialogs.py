"""Importing, applying and exporting in the window."""

import csv

import numpy as np
import pytest
from case_files import CASES
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl import Workbook
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.core.numbers import shown
from nnsim.editing import edits
from nnsim.io.pasting import names_matrices, pasted

TABLE = "id,size,colour,weight,kind\n" + "".join(
    f"{q + 1},{q % 4}.5,{'rg'[q % 2]},{q * q},{'ab'[q > 5]}\n" for q in range(12)
)


def roles(dialog):
    return [picker.currentText() for picker in dialog.preview.header.pickers]


@pytest.fixture
def importing(open_window, tmp_path):
    def opened(path):
        user = open_window()
        user.choose("open")
        user.name_file(path)
        return user, user.dialog

    return opened


def test_the_guess_takes_one_click_and_a_role_can_be_changed(importing, tmp_path):
    (path := tmp_path / "fruit.csv").write_text(TABLE.replace("kind", "<b>kind").replace(",r,", ",?,", 1))
    user, dialog = importing(path)
    assert roles(dialog) == ["left out", "input", "input", "input", "target"]
    assert "Left out 1 row with a missing cell" in dialog.notes.toPlainText()
    user.fill(dialog.preview.header.pickers[2], "left out")
    assert user.dialog.summary.text() == "2 inputs, 12 samples, 2 classes"
    user.confirm()
    assert (user.sees.data.inputs, user.sees.data.targets) == (("size", "weight"), ("<b>kind",))
    assert user.sees.experiment.title == "fruit"


def test_a_mistake_is_shown_in_place_and_mended_by_leaving_the_column_out(importing, tmp_path):
    (path := tmp_path / "fruit.csv").write_text(TABLE.replace(",49,", ",4g,"))
    user, dialog = importing(path)
    assert "Line 9, column 4" in dialog.summary.text() and not dialog.ok.isEnabled()
    dialog.preview.selectColumn(3)
    user.click(dialog.role_buttons[2])
    user.confirm()
    assert user.sees.data.inputs == ("size", "colour=g", "colour=r")


def test_a_sheet_is_chosen(importing, tmp_path):
    book = Workbook()
    for sheet, width in (book.active, 2), (book.create_sheet("wide"), 4):
        for row in np.random.default_rng(0).normal(size=(5, width)).tolist():
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    user, dialog = importing(tmp_path / "book.xlsx")
    user.fill(dialog.sheet, "wide")
    user.confirm()
    assert user.sees.data.P.shape == (3, 5)


def test_variables_and_their_orientation_are_chosen(importing, tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 3, 3))
    np.savez(tmp_path / "two.npz", a=a, b=b)
    user, dialog = importing(tmp_path / "two.npz")
    assert "Choose the variables" in dialog.summary.text()
    for picker, text in (dialog.inputs, "b (3×3)"), (dialog.targets, "a (3×3)"), (dialog.way, "rows"):
        user.fill(picker, text)
        assert user.dialog
    assert roles(dialog) == ["input"] * 3 + ["target"] * 3
    user.confirm()
    assert_array_equal([user.sees.data.P, user.sees.data.T], [b.T, a.T])


def test_cancelling_a_long_read_loses_nothing(open_window, tmp_path):
    (path := tmp_path / "long.csv").write_text("1,2\n3,5\n" * 200_000)
    user = open_window()
    before = user.sees.experiment
    user.window.documents.open(path)
    user.qtbot.waitUntil(lambda: QApplication.activeModalWidget() is not None)
    QApplication.activeModalWidget().reject()
    user.wait()
    assert user.sees.experiment is before


def test_a_network_is_applied_to_a_file_and_the_answers_are_saved(open_window, tmp_path):
    (tmp_path / "fruit.csv").write_text(TABLE)
    user = open_window(nnsim.load(tmp_path / "fruit.csv", kind="knn", neighbors=1).finish())
    (tmp_path / "new.csv").write_text("weight,colour,size\n1,g,1.5\n900,r,2.5\n,r,1\n")
    user.choose("apply")
    user.name_file(tmp_path / "new.csv")
    assert user.dialog.cells.cell(1, 4).mark == "⚠ "
    user.confirm(tmp_path / "answers.csv")
    rows = list(csv.reader((tmp_path / "answers.csv").read_text().splitlines()))
    assert rows == [
        ["size", "colour=g", "colour=r", "weight", "predicted kind", "outside the training range"],
        ["1.5", "1", "0", "1", "a", ""],
        ["2.5", "0", "1", "900", "b", "weight"],
        ["1", "0", "1", "", "", ""],
    ]


def test_columns_and_variables_are_chosen_where_the_file_does_not_tell(open_window, tmp_path):
    (tmp_path / "old.csv").write_text("a,b,y\n1,0,1\n0,1,2\n1,1,3.5\n")
    user = open_window(nnsim.load(tmp_path / "old.csv"))
    user.window.documents.apply_to("b (s),a (m)\n1,2\n3,4\n")
    user.wait()
    assert "no columns “a”, “b”" in user.dialog.summary.text()
    user.click(user.dialog.matcher.in_order)
    assert_array_equal(user.dialog.cells.answers.P, [[1, 3], [2, 4]])
    for picker, name in zip(user.dialog.matcher.pickers, ["a (m)", "b (s)"], strict=True):
        user.fill(picker, name)
    assert_array_equal(user.dialog.cells.answers.P, [[2, 4], [1, 3]])
    user.dialog.reject()
    user.wait()
    user.window.documents.apply_to("A = [1 2; 3 4]; B = [5 6; 7 8]")
    user.wait()
    user.fill(user.dialog.variable, "B (2×2)")
    assert user.dialog.way.currentText() == "rows"
    user.fill(user.dialog.way, "columns")
    assert_array_equal(user.dialog.cells.answers.P, [[5, 6], [7, 8]])


def test_vectors_among_other_variables_are_chosen_as_columns(importing, tmp_path):
    a, b, y = np.random.default_rng(0).normal(size=(3, 9))
    np.savez(tmp_path / "named.npz", y=y, a=a, b=b, other=np.eye(2))
    user, dialog = importing(tmp_path / "named.npz")
    user.fill(dialog.inputs, "a, b, y as columns")
    user.confirm()
    assert (user.sees.data.inputs, user.sees.data.targets) == (("a", "b"), ("y",))


@pytest.mark.parametrize(("cell", "seen"), [("l.0", "⚠ l.0"), ("1", "0.333333")])
def test_a_bad_cell_or_else_the_target_is_in_view(importing, tmp_path, cell, seen):
    rows = [["2"] * 149 + [repr(1 / 3)] for _ in range(99)]
    rows[70][120] = cell
    (path := tmp_path / "wide.csv").write_text("\n".join(map(",".join, rows)))
    preview = importing(path)[1].preview
    items = preview.findItems(seen, Qt.MatchFlag.MatchExactly)
    assert any(preview.viewport().rect().contains(preview.visualItemRect(item).center()) for item in items)


def test_an_export_is_previewed_copied_and_saved(open_window, tmp_path):
    user = open_window(run := nnsim.train([10, 20, 30], [100, 400, 900], scale="standard"))
    user.choose("export")
    dialog = user.dialog
    for title in dialog.format.choices:
        user.fill(dialog.format, title)
        assert user.dialog.preview.toPlainText() and dialog.ok.isEnabled()
    copied = {}
    for action in dialog.copies.actions():
        action.trigger()
        user.wait()
        copied[action.text()] = QApplication.clipboard().text()
    found = nnsim.core.matlab.Script(
        copied["MATLAB"] + "A = (W1 * (20 - input_offset) / input_scale + b1) * output_scale + output_offset"
    )
    assert_allclose(found.value("A"), run.network.predict(20))
    for text in copied["MATLAB"], copied["numpy"]:
        assert names_matrices(text)
        assert_allclose(pasted(run, text).network.predict(20), run.network.predict(20))
    assert f"W1 = np.array([[{run.network.weights['W1'].item()!r}]])" in copied["numpy"]
    assert r"\[ b_{1} = \left[\begin{array}{r}" in copied["LaTeX"]
    user.fill(dialog.format, "C function (.c)")
    user.click(dialog.single, dialog.single.rect().topLeft() + dialog.single.rect().bottomLeft() / 2)
    assert "(const float *p, float *a)" in user.dialog.preview.toPlainText()
    user.confirm(tmp_path / "sensor.c")
    assert "void sensor(const float" in (tmp_path / "sensor.h").read_text()


def test_loaded_weights_keep_their_scaling_through_a_change_of_rule(open_window, tmp_path):
    P = np.linspace(100, 200, 50)[None]
    trained = nnsim.train(P, np.sqrt(P), kind="mlp", hidden=3).network
    nnsim.export(trained, tmp_path / "net.mat")
    user = open_window(nnsim.start(P[:, :40] + 5, np.sqrt(P[:, :40] + 5)))
    user.choose("load_weights")
    user.name_file(tmp_path / "net.mat")
    user.window.desk.edit("", edits.change, {"rule": "adam"})
    user.wait()
    assert (user.sees.settings["rule"], user.sees.settings["split"]) == ("adam", (0.7, 0.15, 0.15))
    assert_array_equal(user.sees.network.predict(P), trained.predict(P))


def test_an_ambiguous_target_is_asked_about_in_place(importing):
    user, dialog = importing(CASES / "text-input-first.csv")
    assert [(button.text(), button.isChecked()) for button in dialog.questions.buttons] == [
        ("“yield_pct”", True),
        ("“shift”", False),
    ]
    assert (roles(dialog), dialog.task.currentText()) == (["input", "input", "target"], "regression")
    dialog.questions.buttons[1].click()
    assert (roles(user.dialog), dialog.task.currentText()) == (["target", "input", "input"], "classification")
    user.confirm()
    assert user.sees.data.targets == ("shift",)


def test_samples_in_columns_are_asked_about_in_place(importing):
    user, dialog = importing(CASES / "samples-in-columns.csv")
    assert dialog.questions.isVisible() and not dialog.way.isVisible()
    user.confirm()
    assert user.sees.data.samples == 40


def test_the_task_and_the_split_are_chosen_beside_the_roles(importing):
    user, dialog = importing(CASES / "class-codes-gap.csv")
    assert not dialog.questions.isVisible()
    user.fill(dialog.task, "regression")
    user.fill(user.dialog.split_by, "time order")
    user.confirm()
    assert (user.sees.settings["task"], user.sees.data.roles.tolist()) == ("fit", [0] * 42 + [1] * 9 + [2] * 9)


def test_a_detection_limit_is_declared_missing(importing):
    user, dialog = importing(CASES / "below-detection-limit.csv")
    assert "limit of detection" in dialog.summary.text() and not dialog.ok.isEnabled()
    user.fill(dialog.missing.widget, "<55")
    assert user.dialog.ok.isEnabled() and "“<55” was read as a missing value" in dialog.notes.toPlainText()


def test_the_encoding_is_chosen(importing):
    user, dialog = importing(CASES / "gbk-labels.csv")
    user.fill(dialog.encoding, "GB18030 (GBK)")
    user.confirm()
    assert user.sees.data.labels == ("不合格", "合格")


def test_targets_come_from_another_sheet(importing):
    user, dialog = importing(CASES / "two-sheets.xlsx")
    for index, column_count in (1, 3), (0, 4), (1, 3), (0, 4):
        dialog.questions.buttons[index].click()  # a new button may not be laid out yet, so no mouse position
        assert len(user.dialog.found.table.columns) == column_count
    user.confirm()
    assert_array_equal(user.sees.data.T, nnsim.load(CASES / "two-sheets.xlsx", target_sheet="output").data.T)


def test_targets_come_from_another_file(importing):
    user, dialog = importing(CASES / "pair-p.mat")
    dialog.target_file.click()
    user.name_file(CASES / "pair-t.mat")
    user.confirm()
    assert_array_equal(user.sees.data.T, nnsim.load(CASES / "pair-p.mat", target_file=CASES / "pair-t.mat").data.T)


def test_a_small_table_shows_its_cross_validated_score(importing):
    user, _ = importing(CASES / "small-experiment.csv")
    user.confirm()
    user.run()
    assert not user.findings
    user.turn_to(user.window.results)
    r2 = nnsim.load(CASES / "small-experiment.csv").finish().metrics["cross_validation"]["r2"]
    assert f"R² {shown(r2)}" in user.window.status.text().partition("Training")[0]
    assert user.window.results.part.currentText() == "cross-validation"
