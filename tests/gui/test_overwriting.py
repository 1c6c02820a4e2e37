import os

import pytest

import nnsim
from nnsim.gui import recovery


@pytest.fixture
def project(tmp_path):
    """A project without a title."""
    nnsim.save(nnsim.start([[0, 1]], [0, 1], epochs=5), path := tmp_path / "homework.nnsim")
    return path


def open_project(open_window, path):
    user = open_window()
    user.window.documents.open(path)
    user.wait()
    assert user.sees.file == path
    return user


def set_epochs(user, epochs):
    user.window.desk.change(epochs=epochs)
    user.wait()


def read_epochs(path):
    return nnsim.load(path).settings["epochs"]


@pytest.fixture
def second_user(open_window, project):
    """Has unsaved work (22 epochs) on a project that another window has since saved (11 epochs)."""
    first, second = open_project(open_window, project), open_project(open_window, project)
    set_epochs(first, 11)
    set_epochs(second, 22)
    first.choose("save")
    assert not first.boxes
    return second


@pytest.mark.parametrize(("answer", "expected_epochs"), [("Cancel", 11), ("Replace", 22)])
def test_save_asks_if_another_window_has_saved(second_user, project, answer, expected_epochs):
    second_user.choose("save")
    assert "homework.nnsim has changed on disk" in second_user.boxes[0].text()
    assert read_epochs(project) == 11
    second_user.answer(answer)
    assert (read_epochs(project), second_user.sees.unsaved) == (expected_epochs, answer == "Cancel")
    second_user.choose("save")
    assert bool(second_user.boxes) == (answer == "Cancel")


def test_conflict_on_quitting_can_keep_both_versions(second_user, project):
    second_user.choose("quit")
    assert second_user.boxes[0].text() == "Save the changes to “homework” first?"
    second_user.answer("Save")
    second_user.answer("Save as…")
    assert second_user.window.isVisible()
    closed = []
    second_user.window.closed.connect(lambda: closed.append(True))
    second_user.wait = lambda: second_user.qtbot.waitUntil(lambda: bool(closed))  # the worker stops with the window
    second_user.name_file(other := project.with_name("mine.nnsim"))
    assert (read_epochs(project), read_epochs(other)) == (11, 22)


@pytest.mark.parametrize("change", [os.utime, os.remove, lambda path: None], ids=["touched", "deleted", "unchanged"])
def test_save_does_not_ask_if_nothing_would_be_lost(open_window, project, change):
    user = open_project(open_window, project)
    for epochs in 11, 22:
        change(project)
        set_epochs(user, epochs)
        user.choose("save")
        assert (user.boxes, read_epochs(project)) == ([], epochs)


def test_save_asks_if_the_file_is_no_longer_a_project(open_window, project):
    user = open_project(open_window, project)
    project.write_text("notes")
    user.choose("save")
    user.answer("Cancel")
    assert project.read_text() == "notes"


def test_change_between_reading_and_showing_a_project_is_detected(open_window, project):
    user = open_window()
    set_epochs(user, 33)
    user.window.documents.open(project)
    user.wait()
    nnsim.save(nnsim.load(project, epochs=11), project)
    user.answer("Discard")
    user.choose("save")
    assert (len(user.boxes), read_epochs(project)) == (1, 11)


@pytest.mark.parametrize("is_changed", [True, False])
def test_restored_work_asks_only_if_the_project_has_changed(open_window, project, monkeypatch, is_changed):
    monkeypatch.setattr(recovery, "EDIT_SECONDS", 1000)
    crashed = open_project(open_window, project)
    set_epochs(crashed, 22)
    crashed.recovery.leave()
    if is_changed:
        nnsim.save(nnsim.load(project, epochs=11), project)
    user = open_window()
    user.recovery.offer()
    assert "“homework”" in user.boxes[0].text()
    user.answer("Restore")
    user.choose("save")
    assert (len(user.boxes), read_epochs(project)) == ((1, 11) if is_changed else (0, 22))


@pytest.mark.parametrize(("command", "suffix"), [("save_as", ".nnsim"), ("report", ".pdf"), ("picture", ".svg")])
def test_picker_asks_about_the_name_with_its_default_suffix(open_window, tmp_path, command, suffix):
    (path := tmp_path / f"thesis{suffix}").write_text("mine")
    user = open_window()
    user.choose(command)
    user.name_file(path.with_suffix(""))
    assert user.boxes[0].text() == f"{path.name} already exists. Replace it?"
    user.answer("Save as…")
    assert path.read_text() == "mine"
    user.name_file(path)
    user.answer("Replace")
    assert path.read_bytes() != b"mine"


def test_export_asks_about_a_side_file(open_window, tmp_path):
    (header := tmp_path / "board.h").write_text("#define LED 13\n")
    user = open_window()
    user.choose("export")
    user.fill(user.dialog.format, "C function (.c)")
    for answer in "Cancel", "Replace":
        assert (header.read_text(), (tmp_path / "board.c").exists()) == ("#define LED 13\n", False)
        user.click(user.dialog.ok)
        user.name_file(tmp_path / "board")
        assert "board.h" in user.boxes[0].text()
        user.answer(answer)
    user.qtbot.waitUntil((tmp_path / "board.c").exists)
    assert "void board(" in header.read_text()
