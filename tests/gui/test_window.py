import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QDialogButtonBox, QMessageBox

import nnsim
from nnsim.editing import edits
from nnsim.gui.dialogs.new_samples import TypingDialog
from nnsim.gui.widgets.file_picker import recent_files
from nnsim.io.examples import examples
from nnsim.network.network import Weight


def test_the_newcomers_path(open_window, tmp_path):
    user = open_window()
    window = user.window
    assert window.windowHandle().title() == "Four points, two classes — nnsim"

    user.paste("P=[2 1 -2 -1; 2 -2 2 1]; T=[0 1 0 1]; W=[0 0]; b=0")
    assert window.summary.text() == "2 inputs, 4 samples, 1 output"
    panels = (window.diagram, window.samples, window.input_space, window.error, window.explanation)
    before = [panel.grab().toImage() for panel in panels]
    user.choose("step")
    assert user.sees.network.layers[0].Wb.tolist() == [[-2, -2, -1]]
    assert "W ← W + ΔW = [0 0] + [−2 −2] = [−2 −2]" in window.explanation.text()
    assert all(panel.grab().toImage() != old for panel, old in zip(panels, before, strict=True))
    user.choose("step", 3)
    user.choose("back", 3)
    assert user.sees.network.layers[0].Wb.tolist() == [[-2, -2, -1]]

    (tmp_path / "fruit.csv").write_text("weight;size;fruit\n150;7,5;apple\n170;8;apple\n10;2;cherry\n8;1,8;cherry\n")
    user.choose("open")
    user.name_file(tmp_path / "fruit.csv")
    user.confirm()
    user.answer("Discard")
    user.run()
    assert "Reached the error goal" in window.status.text()
    user.choose("export")
    user.confirm(tmp_path / "fruit")
    exported = json.loads((tmp_path / "fruit.json").read_text())
    assert exported["W1"] == nnsim.load(tmp_path / "fruit.csv").finish().network.weights["W1"].tolist()


def test_the_twelve_epoch_example_gives_the_same_as_python(open_window):
    user = open_window()
    user.window.findChild(QAction, "adaline-two-points").trigger()
    user.wait()
    user.run()
    run = nnsim.load("adaline-two-points").finish()
    assert (user.sees.epochs, user.sees.sse, user.sees.stop) == (12, run.sse, "goal")
    assert_array_equal(user.sees.network.flat, run.network.flat)


@pytest.mark.parametrize("name", examples())
def test_every_example_runs_in_every_view_within_a_small_screen(open_window, name):
    user = open_window(name)
    window = user.window
    window.docks["errors"].tabs.setCurrentIndex(1)
    window.docks["tables"].tabs.setCurrentIndex(1)
    user.choose("step_phase", 3)
    user.run()
    user.qtbot.waitUntil(lambda: window.surface.surface is not None or not window.surface.applies(user.sees))
    user.click(window.surface.solid)
    window.docks["errors"].tabs.setCurrentIndex(2)
    user.wait()
    assert user.sees.sse == nnsim.load(name).finish().sse
    assert (window.width(), window.height()) == (1366, 740)


def test_phases_reveal_one_step_and_the_weights_change_in_the_last(open_window):
    user = open_window(nnsim.start([[2, 1], [2, -2]], [0, 1], init="zeros"))
    user.window.transport.unit.setCurrentText("by phase")
    seen = []
    for move in ["step"] * 5 + ["back"] * 5:
        user.choose(move)
        lit = [row.title for row in user.window.explanation.sheet.rows if row.lit]
        seen.append((*lit, user.sees.network.flat[0]))
    forward = [("Present", 0), ("Sum", 0), ("Output", 0), ("Error", 0), ("Learn", -2)]
    assert seen == [*forward, *forward[-2::-1], (0,)]


def test_epochs_the_timeline_and_the_error_plot_move_the_run(open_window):
    user = open_window("perceptron-xor")
    transport, chart = user.window.transport, user.window.error.chart
    user.choose("step")
    transport.unit.setCurrentText("by epoch")
    user.choose("step", 3)
    user.choose("back")
    assert user.sees.steps == 8
    user.click(transport.timeline)
    assert user.sees.steps == 6
    user.click(chart.viewport(), chart.pixels(np.array([3, 1])))
    assert user.sees.steps == 12


def test_a_run_can_be_edited_and_paused_while_it_is_flat_out(open_window):
    user = open_window("lms-schedules", epochs=10**12)
    user.window.transport.speed.setValue(user.window.transport.speed.maximum())
    user.choose("run")
    user.qtbot.waitUntil(lambda: user.sees.steps > 100_000)
    user.set("rate", "0.01")
    assert user.sees.playing
    user.choose("run")
    [edit] = user.sees.experiment.edits
    assert (user.sees.playing, user.sees.settings["rate"]) == (False, 0.01)
    user.choose("undo")
    assert (user.sees.steps, user.sees.settings["rate"]) == (edit.step, 0.3)


def test_a_new_rate_after_the_end_is_used_from_the_start_with_the_old_run_in_grey(open_window):
    user = open_window("adaline-two-points")
    user.run()
    user.set("rate", "1.7*maxlinlr")
    user.run()
    assert user.sees.epochs == 5
    assert [len(ghost.curve[0]) for ghost in user.sees.ghosts] == [13]


def test_an_unstable_rate_is_shown_first_and_everything_survives_the_divergence(open_window):
    user = open_window(nnsim.start([[100, 200, 300]], [1, 2, 3], rate=0.01))
    assert user.window.form.limit.text() == "η = 0.01, stable below 1.429e−05"
    user.run()
    assert "Diverged" in user.window.status.text()
    assert "nan" not in user.window.explanation.text().lower()
    assert "rate-unstable" in user.findings
    user.follow_link("stable rate")
    assert (user.sees.steps, user.findings) == (0, [])


def test_bad_input_is_named_and_changes_nothing(open_window, tmp_path):
    user = open_window()
    experiment = user.sees.experiment
    user.paste("P = [1 2 3; 4 5]; T = [0 1 0]")
    assert "row 2" in user.message
    user.set("epochs", "many")
    assert "epochs: “many”" in user.message
    assert user.window.form.fields["epochs"].widget.text() == "20"
    (tmp_path / "typo.csv").write_text("x,y\n1,2\n3,4\nl,6\n7,8\n9,9\n")
    user.window.documents.open(tmp_path / "typo.csv")
    user.wait()
    assert "Line 4" in user.dialog.summary.text()
    assert user.sees.experiment is experiment


def test_typed_samples_keep_their_dialog_until_they_are_right(open_window):
    user = open_window()
    user.choose("type")
    dialog = user.window.findChild(TypingDialog)
    for text in ("P=[1 2 3]; T=[1 2]", "P=[1 2 3]; T=[2 4 7]"):
        assert dialog.isVisible()
        dialog.text.setPlainText(text)
        user.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))
    assert (user.sees.settings["kind"], user.window.findChild(TypingDialog)) == ("adaline", None)


def test_unsaved_work_is_asked_about_saved_and_dropped_back_in(open_window, tmp_path):
    user, path = open_window(), tmp_path / "mine.nnsim"
    user.choose("add_input")
    user.choose("step", 3)
    user.choose("quit")
    user.answer("Cancel")
    assert user.window.isVisible()
    user.window.documents.open("perceptron-xor")
    user.wait()
    user.answer("Save")
    user.name_file(path.with_suffix(""))
    assert (user.sees.experiment.title[:3], recent_files()) == ("XOR", [path])

    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *keys))
    user.wait()
    assert user.window.findChild(QMessageBox) is None
    assert (user.sees.steps, len(user.sees.data.P), user.sees.unsaved, user.sees.file) == (3, 3, False, path)


def test_a_panel_fills_the_window_and_goes_back(open_window):
    user = open_window()
    dock = user.window.docks["errors"]
    size = dock.size()
    user.click(dock.enlarge)
    assert dock.width() > 1300
    user.click(dock.enlarge)
    assert dock.size() == size


def test_undoing_random_edits_gives_back_the_start(open_window):
    user, random = open_window("perceptron-or-adaline"), np.random.default_rng(0)
    start = user.sees.experiment
    moves = "step back step_phase step_epoch reset new_weights add_input remove_input add_neuron remove_neuron"
    moves += " switch_bias insert_sample delete_samples transpose undo redo turn_table insert_layer delete_layer"
    for move in random.choice(moves.split(), 20):
        user.choose(move)
        user.set("kind", random.choice(["Perceptron", "Adaline", "Madaline", "Multilayer perceptron"]))
    while user.sees.undo:
        user.choose("undo")
    assert user.sees.experiment is start
    assert not user.sees.unsaved


def test_a_value_still_being_typed_counts_and_can_be_undone(open_window):
    user = open_window("perceptron-xor")
    field = user.window.form.fields["epochs"].widget
    field.setFocus()
    field.selectAll()
    user.qtbot.keyClicks(field, "7")
    user.run()
    assert user.sees.epochs == 7
    user.set("rate", "0.25")
    user.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert user.sees.settings["rate"] == 1


def test_new_data_are_never_saved_over_the_last_project(open_window, tmp_path):
    user = open_window()
    user.window.documents.save_to(tmp_path / "first.nnsim")
    user.paste("P=[1 2 3]; T=[2 4 7]")
    assert user.sees.file is None
    user.choose("undo")
    assert user.sees.file == tmp_path / "first.nnsim"


def test_a_typed_rate_acts_on_the_typed_numbers(open_window):
    user = open_window()
    user.paste("P=[100 200 300]; T=[1 2 3]")
    user.set("rate", "0.01")
    user.run()
    assert user.sees.stop == "diverged"
    user.set("rate", "auto")
    user.run()
    assert user.sees.sse < 1e-20


def test_pasting_only_targets_keeps_the_settings_and_weights(open_window):
    user = open_window()
    user.set("epochs", "77")
    weights = user.sees.network.flat
    user.paste("T=[0 1 1 1]")
    assert (user.sees.settings["epochs"], user.sees.data.T.tolist()) == (77, [[0, 1, 1, 1]])
    assert_array_equal(user.sees.network.flat, weights)


def test_the_tables_own_copy_pastes_back_as_the_same_samples(open_window):
    user = open_window()
    data = user.sees.data
    user.choose("copy")
    user.choose("paste")
    user.confirm()
    assert user.sees.data is not data
    assert (user.sees.data.P.tolist(), user.sees.data.T.tolist()) == (data.P.tolist(), data.T.tolist())


def test_an_edit_aimed_at_a_network_that_has_just_changed_is_refused(open_window):
    user = open_window()
    user.window.commands["remove_input"].trigger()
    user.window.desk.edit("", edits.set_weights, {Weight(0, 0, 1): 9})  # no longer p2's weight, but the bias
    user.wait()
    assert 9 not in user.sees.network.flat
