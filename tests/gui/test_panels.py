import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.gui.panels.diagram.layout import Part
from nnsim.gui.state.session import Session
from nnsim.network.network import Weight


def click_cell(user, grid, row, column):
    user.click(grid.viewport(), grid.visualRect(grid.cells.index(row, column)).center())


def texts(grid):
    rows, columns = grid.cells.shape
    return [[grid.cells.index(row, column).data() for column in range(columns)] for row in range(rows)]


def test_a_weight_typed_on_an_edge_reaches_the_table_and_the_run_goes_on(open_window):
    user = open_window()
    canvas = user.window.diagram.canvas
    user.choose("step", 2)
    canvas.zoom(1.2)
    user.click(canvas, canvas.view().map(canvas.plan.edges[Weight(0, 0, 1)].pointAt(0.7)))
    user.type("-3.5")
    user.window.docks["tables"].tabs.setCurrentIndex(1)
    assert (user.sees.steps, texts(user.window.weights.grid)[0][1]) == (2, "−3.5")
    assert user.window.weights.grid.currentIndex().column() == 1


def test_the_diagram_changes_the_network_and_the_tables_follow(open_window):
    user = open_window()
    user.click_part(Part.MORE, -1)
    user.click_part(Part.MORE, 0)
    user.click_part(Part.BIAS, 0)
    canvas = user.window.diagram.canvas
    canvas.menu_wanted.emit(canvas.plan.spots[0], canvas.plan.spots[0].area.center())
    user.pick("Remove")
    user.click_part(Part.ACTIVATION, 0)
    user.pick("purelin")
    assert [field.title for field in user.window.samples.cells.fields] == [
        "p2",
        "p3",
        "t1",
        "t2",
        "a1",
        "a2",
        "e1",
        "e2",
    ]
    assert (list(user.sees.network.weights), user.sees.settings["kind"]) == (["W1"], "adaline")


def test_the_table_marks_wrong_outputs_and_takes_edits_and_blocks(open_window):
    user = open_window(nnsim.start([[0, 1, 2]], [0, 0, 1], weights={"W1": 1, "b1": -0.5}))
    grid = user.window.samples.grid
    assert texts(grid) == [["0", "1", "2"], ["0", "0", "1"], ["0", "✗ 1", "1"], ["0", "−1", "0"]]
    click_cell(user, grid, 0, 1)
    user.press(Qt.Key.Key_F2)
    user.type("0.123456789")
    assert texts(grid)[2] == ["0", "0", "1"]
    click_cell(user, grid, 0, 2)
    user.paste("5\t6,5\r\n1\t0\r\n")
    click_cell(user, grid, 0, 0)
    user.press(Qt.Key.Key_Delete)
    grid.selectAll()
    user.choose("copy")
    assert QApplication.clipboard().text().splitlines()[:2] == ["0.123456789\t5\t6.5", "0\t1\t0"]


def test_a_pasted_table_with_a_header_replaces_the_samples(open_window):
    user = open_window()
    click_cell(user, user.window.samples.grid, 0, 0)
    user.paste("<b>x\ty\n1\t2\n2\t4.5\n4\t7\n")
    assert (user.sees.data.inputs, user.sees.data.T.tolist()) == (("<b>x",), [[2, 4.5, 7]])
    assert "&lt;b&gt;x" in user.window.input_space.curve.getAxis("bottom").labelText


def test_the_last_of_a_million_samples_can_be_seen_and_all_selected(open_window):
    P = np.arange(2e6).reshape(2, -1)
    user = open_window(nnsim.start(P, P[0] % 7, rule="least-squares"))
    grid = user.window.samples.grid
    grid.selectAll()
    grid.scrollToBottom()
    user.choose("step")
    grid.scrollToBottom()
    assert grid.rowAt(grid.viewport().height() - 30) > 999_990
    assert grid.cells.index(999_999, 0).data() == "999999"


def test_samples_are_added_and_dragged_in_the_plane(open_window):
    user = open_window()
    plane, limits = user.window.input_space.plane, user.window.input_space.plane.limits
    user.window.input_space.new_class.setCurrentIndex(1)
    user.window.input_space.refresh()
    user.click(plane.viewport(), plane.pixels(np.array([1.2, 0.9])))
    user.drag(plane.viewport(), plane.pixels(user.sees.data.P[:, 4]), plane.pixels(np.array([1.0, 0.2])))
    assert_allclose([*user.sees.data.P[:, 4], user.sees.data.T[0, 4]], [1, 0.2, 1], atol=0.02)
    assert_allclose(plane.limits, limits)
    user.choose("undo")
    assert_allclose(user.sees.data.P[:, 4], [1.2, 0.9], atol=0.02)


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_dragging_the_boundary_and_its_arrow_sets_the_weights(open_window, scale):
    P = [[99, 99, 101, 101], [99, 101, 99, 101]]
    weights = {"W1": [1, 0], "b1": -100 * (scale == "none")}
    user = open_window(nnsim.start(P, [0, 0, 1, 1], weights=weights, scale=scale))
    plane = user.window.input_space.plane
    user.drag(plane.viewport(), plane.pixels(np.array([100, 99.4])), plane.pixels(np.array([100.5, 99.4])))
    [(_, w, ends)] = plane.boundaries(user.sees.network)
    assert_allclose(ends[:, 0], 100.5, atol=0.02)
    foot, tip = plane.arrow(w, ends)
    user.drag(plane.viewport(), tip, np.add(foot, (0, -60)))
    assert_allclose(user.sees.network.weights["W1"], [[0, 1]], atol=0.03)


def test_the_old_boundary_the_sample_and_the_new_boundary_belong_to_one_step(open_window):
    user = open_window("perceptron-xor")
    for _ in range(6):
        old = user.sees.network
        user.choose("step")
        step, z = user.sees.step, [*user.sees.data.P[:, user.sees.step.samples[0]], 1]
        assert_allclose(user.sees.before.flat, old.flat)
        assert_allclose(user.sees.network.layers[0].Wb - old.layers[0].Wb, step.e * z, atol=1e-15)


def test_the_cube_turns_and_a_click_selects_a_sample_everywhere(open_window):
    user = open_window("perceptron-cube")
    cube = user.window.input_space.cube
    before = cube.project(user.sees.data.P.T)[0]
    user.drag(cube, (30, 30), (90, 40))
    after = cube.project(user.sees.data.P.T)[0]
    assert np.abs(after - before).max() > 20
    user.click(cube, after[5])
    assert user.window.diagram.caption.text().startswith("sample 6")


def test_many_inputs_say_how_they_are_shown(open_window):
    P = np.random.default_rng(0).normal(size=(9, 50))
    user = open_window(nnsim.start(P, P[0] > 0))
    space, captions = user.window.input_space, []
    for way in range(3):
        space.way.setCurrentIndex(way)
        space.refresh()
        user.choose("step")
        captions.append(space.caption.text().split()[1].strip(":"))
    assert captions == ["projection", "slice", "projection"]


def test_a_click_on_the_surface_starts_from_there(open_window):
    user = open_window("adaline-two-points")
    panel = user.window.surface
    user.choose("step", 4)
    user.window.docks["errors"].tabs.setCurrentIndex(1)
    user.qtbot.waitUntil(lambda: panel.surface is not None)
    user.wait()
    assert_allclose(panel.surface.minimum[:2], [-0.2273, 0.7273], atol=5e-5)
    user.click(panel.contours.viewport(), panel.contours.pixels(np.array([0.5, -1.0])))
    assert (user.sees.steps, len(user.sees.ghosts)) == (0, 1)
    assert_allclose(user.sees.network.layers[0].Wb, [[0.5, -1]], atol=0.05)


def test_every_part_of_the_diagram_can_be_pointed_at(open_window):
    user = open_window("perceptron-or-adaline", kind="adaline", scale="range")
    canvas, tips = user.window.diagram.canvas, set()
    for spot in canvas.plan.spots:
        user.qtbot.mouseMove(canvas, canvas.view().map(spot.area.center()).toPoint())
        user.wait()
        tips.add(canvas.toolTip())
    assert len(tips) > 8


def test_the_menu_works_on_the_present_samples_while_their_table_is_hidden(open_window):
    user = open_window()
    user.window.samples.grid.selectColumn(0)
    user.turn_to(user.window.weights)
    user.window.documents.open("adaline-two-points")
    user.wait()
    user.window.diagram.canvas.setFocus()
    user.choose("delete_samples")
    assert (user.sees.data.samples, user.message) == (2, "Select the samples to delete first.")
    user.choose("insert_sample")
    user.choose("copy")
    assert QApplication.clipboard().text().splitlines()[0].count("\t") == 2


def test_an_empty_table_has_nothing_to_copy(open_window):
    user = open_window()
    user.window.documents.apply_to("x\n1\n")
    user.wait()
    user.qtbot.keyClick(user.dialog.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert user.dialog.cells.shape == (0, 0)


def test_slow_scores_follow_the_step_that_was_shown_ahead_of_them(open_window, qtbot, monkeypatch):
    monkeypatch.setattr("nnsim.gui.state.scores.SLOW", 0)
    desk, seen = (window := open_window("mlp-iris").window).desk, []
    publish = desk.worker._publish
    monkeypatch.setattr(desk.worker, "_publish", lambda *a, **k: (publish(*a, **k), seen.append(k))[0])
    window.transport.step()
    qtbot.waitUntil(lambda: desk.snapshot.steps == 1 and not desk.snapshot.hasty)
    run = nnsim.load("mlp-iris").step()
    assert seen[0] == {"hasty": True} and desk.snapshot.sse == run.sse
    assert desk.snapshot.missed.mean() == np.mean(run.network.classify(run.data.P) != run.data.sample_labels())
    assert f"{run.metrics['test']['accuracy']:.0%}"[:-2] in window.status.text()


def test_a_scrolled_table_is_painted_where_it_is_clicked(open_window):
    user = open_window("mlp-digits")
    grid = user.window.samples.grid
    grid.scrollTo(grid.cells.index(900, 30), grid.ScrollHint.PositionAtCenter)
    click_cell(user, grid, 900, 30)
    picture = grid.viewport().grab().toImage()

    def ground(row, column):
        area = grid.visualRect(grid.cells.index(row, column))
        return {picture.pixel(area.topLeft()), picture.pixel(area.bottomRight())}

    selected, in_its_row, below = ground(900, 30), ground(900, 31), ground(901, 30)
    assert len(selected) == len(in_its_row) == len(below) == 1
    assert len(selected | in_its_row | below) == 3 and ground(900, 29) == in_its_row


def test_the_sse_of_a_playing_run_does_not_fall_back_to_that_of_its_epoch(monkeypatch):
    monkeypatch.setattr("nnsim.gui.state.scores.PLAYING_SHARE", 1e-12)
    monkeypatch.setattr("nnsim.gui.state.scores.QUICK", 0)
    session = Session(nnsim.load("mlp-iris").step(2))
    scored = session.snapshot().sse
    session.play()
    session.seek(3)
    assert session.snapshot().sse == scored != session.run.curve[1][0]
    session.seek(session.run.steps_per_epoch + 1)
    assert session.snapshot().sse == session.run.curve[1][1]
