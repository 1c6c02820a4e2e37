"""The gallery, larger type, one's own lesson, and the window without a mouse."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPalette
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider, QWidget

import nnsim
from nnsim.gui.dialogs.gallery import PICTURE_SIZE, PICTURES, Gallery
from nnsim.gui.dialogs.lesson import LessonDialog
from nnsim.gui.painting import projector
from nnsim.gui.painting.theme import theme
from nnsim.gui.widgets.keys import ARROWS, neighbour
from nnsim.io.examples import examples

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_each_example_has_its_picture():
    assert {path.stem for path in PICTURES.iterdir()} == set(examples())
    assert {QImage(path).size() for path in PICTURES.iterdir()} == {PICTURE_SIZE * 2}


def test_the_gallery_finds_and_opens_an_example(open_window, qtbot):
    user = open_window()
    user.choose("gallery")
    gallery = user.window.findChild(Gallery)
    assert [gallery.tiles.item(row).text() for row in range(len(examples()))] == [e.title for e in examples().values()]
    qtbot.keyClicks(gallery.search, "no such thing")
    qtbot.keyClick(gallery.search, Key.Key_Return)
    assert gallery.isVisible()
    user.fill(gallery.search, "Madaline xor-m")
    qtbot.keyClick(gallery.search, Key.Key_Return)
    user.wait()
    assert user.sees.experiment.title == examples()["xor-madaline"].title


def test_a_lesson_is_written_saved_and_undone_without_touching_the_run(open_window, tmp_path):
    user = open_window()
    user.choose("step", 3)
    start, text = user.sees.experiment.lesson, "1. <b>Step</b>\n2. 为什么？"
    user.choose("lesson")
    dialog = user.window.findChild(LessonDialog)
    dialog.title.setText("Week 2")
    dialog.text.setPlainText(text)
    user.qtbot.keyClick(dialog.title, Key.Key_Return)
    user.wait()
    assert (user.sees.steps, user.window.isWindowModified()) == (3, True)
    assert user.window.lesson.page.toPlainText().startswith(f"Week 2\n{text}")
    user.choose("save")
    user.name_file(tmp_path / "week.nnsim")
    assert nnsim.load(tmp_path / "week.nnsim").experiment.lesson == text
    user.choose("undo")
    assert (user.sees.steps, user.sees.experiment.lesson) == (3, start)


def test_larger_type_fits_a_small_screen_and_goes_back(open_window):
    user = open_window("xor-mlp")
    window = user.window

    def sizes():
        views = window.lesson.page, window.explanation.sheet, window.input_space.view, window.form.fields["rule"].widget
        return np.array([*(view.fontMetrics().height() for view in views), window.samples.grid.rowHeight(0)])

    usual = sizes()
    user.press(Key.Key_L, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    large, remembered, least = sizes(), projector.is_large(), window.minimumSizeHint()
    user.press(Key.Key_L, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    assert (large > 1.15 * usual).all()
    assert remembered and least.width() <= 1366 and least.height() <= 700
    assert (sizes() == usual).all()


def test_a_weight_is_typed_in_the_diagram_without_the_mouse(open_window):
    user = open_window()
    user.press(Key.Key_3, CONTROL)
    for key in Key.Key_Right, Key.Key_Return:
        user.press(key)
    weight = user.window.desk.selection.weight
    user.type("0.25")
    assert user.sees.network.layers[0].Wb[weight[1:]] == 0.25
    assert user.window.diagram.canvas.hasFocus()


@pytest.mark.parametrize("name", ["perceptron-four-points", "xor-mlp", "rbf-xor", "boltzmann-parity"])
def test_the_arrows_reach_every_part_of_the_diagram(open_window, name):
    places = open_window(name).window.diagram.canvas._places()
    reached = [next(iter(places))]
    for here in reached:
        reached += {neighbour(places, here, direction) for direction in ARROWS.values()} - set(reached)
    assert set(reached) == set(places)


def test_keys_turn_tabs_the_cube_and_a_pixel(open_window):
    user = open_window("perceptron-cube")
    for _ in range(2):
        user.press(Key.Key_4, CONTROL)
    assert user.window.weights.grid.hasFocus()
    cube = user.window.input_space.cube
    user.press(Key.Key_5, CONTROL)
    azimuth = cube.azimuth
    user.press(Key.Key_Right)
    assert cube.azimuth > azimuth
    user.press(Key.Key_F11)
    assert [name for name, dock in user.window.docks.items() if dock.isVisible()] == ["inputs"]

    user = open_window("hopfield-letters")
    before = user.window.desk.pattern
    user.press(Key.Key_5, CONTROL)
    for key in Key.Key_Right, Key.Key_Space:
        user.press(key)
    assert np.flatnonzero(np.subtract(user.window.desk.pattern, before)).tolist() == [1]


def test_keys_pan_and_zoom_a_plot(open_window):
    user = open_window()
    user.press(Key.Key_5, CONTROL)
    plane = user.window.input_space.plane
    low, high = plane.limits
    user.press(Key.Key_Right)
    assert plane.limits[0][0] > low[0]
    user.press(Key.Key_Plus)
    assert (np.subtract(*plane.limits[::-1]) < high - low).all()


def test_every_control_has_a_name_and_a_tip(open_window):
    window = open_window("control-pid").window
    controls = [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, QAbstractButton | QComboBox | QLineEdit | QSlider)
        and each.focusPolicy() != Qt.FocusPolicy.NoFocus
        and not each.objectName().startswith(("qt_", "Scroll"))
    ]
    assert len(controls) > 60
    assert [(each, each.parent()) for each in controls if not (each.accessibleName() and each.toolTip())] == []


def test_the_tool_bars_icons_follow_the_theme(open_window, qapp):
    user, light = open_window(), qapp.palette()
    try:
        qapp.setPalette(QPalette(QColor("#202020")))
        user.wait()
        icons = [user.window.commands[name].icon().pixmap(64).toImage() for name in ("step", "run")]
        assert [icon.pixelColor(24, 32) for icon in icons] == [theme().ink, theme().accent]
    finally:
        qapp.setPalette(light)


def test_the_surface_shows_the_first_steps_of_a_run_that_diverged(open_window):
    user = open_window(nnsim.load("adaline-rate-unstable").finish().seek(3))
    assert "rate-unstable" in user.findings
    user.turn_to(user.window.surface)
    user.window.surface.settle()
    assert user.window.surface.surface.x[-1] < 20


def test_a_homework_starts_from_zeros_also_the_second_time(open_window):
    user = open_window("perceptron-cube")
    for _ in range(2):
        user.choose("zero_weights")
        assert not user.sees.network.flat.any()
        user.choose("step", 2)
        assert user.sees.network.flat.any()
        user.choose("insert_sample")
