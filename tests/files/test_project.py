import json
import os
import zipfile
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnsim
from nnsim.core.settings import as_text
from nnsim.editing import edits
from nnsim.io.examples import examples
from nnsim.network.network import Weight
from nnsim.network.recipe import KINDS
from nnsim.rules import RULES
from nnsim.training.run import Run

FORMAT_1 = sorted(Path(__file__).with_name("format-1").glob("*.nnsim"))
"""Never save these again: they stand for the files that users have."""


def seen(run):
    step = run.last_step
    arrays = [run.data.P, run.data.T, run.network.predict(run.data.P), *run.curve, *([step.e] if step else [])]
    return repr(run), run.settings, run.experiment.lesson, [array.tolist() for array in arrays]


def rewritten(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(content) if name == member else content)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "项目.nnsim"


@pytest.mark.parametrize("name", examples())
def test_a_project_opens_where_it_was_without_training_and_goes_on_alike(name, path, monkeypatch):
    run = nnsim.load(name).finish().seek(3)
    nnsim.save(run, path)
    with monkeypatch.context() as patch:
        patch.delattr(Run, "_call")
        opened = nnsim.load(path)
    assert (seen(opened), opened.history.reached) == (seen(run), run.history.reached)
    for step in (1, 4, 10**9):
        assert seen(opened.seek(step)) == seen(run.seek(step))
    assert not opened.replay_differed


def test_labels_scaling_the_pocket_and_edits_survive(path):
    random = np.random.default_rng(0)
    P, labels = 100 * random.normal(size=(3, 50)), random.choice(["是", "=1", 'a"b'], 50)
    run = nnsim.start(P, labels, epochs=6).step(70)
    run = run.revised(edits.set_weights(run, {Weight(0, 1, 2): 5})).step(9)
    run = run.revised(edits.change(run, {"rate": 0.5})).finish()
    nnsim.save(run, path)
    opened = nnsim.load(path)
    assert_array_equal(opened.network.classify(P), run.network.classify(P))
    for step in (300, 75, 0, 300):
        assert seen(opened.seek(step)) == seen(run.seek(step))


def test_a_diverged_run_is_saved_as_such(path):
    nnsim.save(nnsim.train([[100, 200, 300]], [1, 2, 3], rate=0.01, batch=1), path)
    assert nnsim.load(path).stop == nnsim.load(path).seek(0).finish().stop == "diverged"


def test_more_epochs_let_a_project_go_on(path):
    nnsim.save(nnsim.load("adaline-two-points", epochs=5).finish(), path)
    run = nnsim.load(path, epochs=20)
    assert (run.steps, run.stop, run.finish().epochs) == (5, None, 12)


@pytest.mark.parametrize("rate", [b"0.39", b"1"])
def test_a_replay_that_differs_says_so_and_keeps_the_saved_result(path, rate):
    run = nnsim.load("adaline-two-points").finish()
    nnsim.save(run, path)
    rewritten(path, "experiment.toml", lambda text: text.replace(b"0.4*", rate + b"*"))
    opened = nnsim.load(path).seek(0).finish()
    assert opened.replay_differed
    assert_array_equal(opened.network.flat, run.network.flat)


def test_a_failed_save_leaves_the_old_file_and_no_litter(path, monkeypatch):
    run = nnsim.load("perceptron-xor")
    nnsim.save(run, path)
    before = path.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(nnsim.InputError, match="No space"):
        nnsim.save(run.finish(), path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_damaged_and_newer_projects_are_refused_in_words(path):
    nnsim.save(nnsim.load("adaline-two-points").finish(), path)
    whole = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = archive.namelist()
    for member in members:
        path.write_bytes(whole)
        rewritten(path, member, lambda content: content[: len(content) // 2])
        with pytest.raises(nnsim.InputError, match=path.name):
            nnsim.load(path)
    path.write_bytes(whole)
    rewritten(path, "run.json", lambda text: json.dumps(json.loads(text) | {"step": 7}))
    with pytest.raises(nnsim.InputError, match="not a whole"):
        nnsim.load(path)
    rewritten(path, "experiment.toml", lambda text: text.replace(b"format = 1", b"format = 2"))
    with pytest.raises(nnsim.InputError, match="newer"):
        nnsim.load(path)


@pytest.mark.parametrize("saved", FORMAT_1, ids=lambda path: path.stem)
def test_projects_of_format_1_open_whole(saved):
    expected, run = json.loads(saved.with_suffix(".json").read_text("utf-8")), nnsim.load(saved)
    assert (run.steps, run.stop) == (expected["steps"], expected["stop"])
    assert run.network.predict(run.data.P) == pytest.approx(np.array(expected["outputs"]))
    extras = {
        "inputs": list(run.data.inputs),
        "kept": [kept.sse for kept in run.experiment.kept],
        "edits": [edit.step for edit in run.experiment.edits],
    }
    for name in extras.keys() & expected.keys():
        assert extras[name] == pytest.approx(expected[name])
    assert expected.get("settings", {}).items() <= {key: as_text(value) for key, value in run.settings.items()}.items()
    assert run.seek(0).finish().sse == pytest.approx(expected["final_sse"])


def test_all_that_a_project_can_hold_is_among_those_of_format_1():
    saved = [nnsim.load(path).experiment for path in FORMAT_1]
    assert {each.recipe.kind for each in saved} == set(KINDS)
    assert {each.rule.name for each in saved} == set(RULES)
    for part in "data.series", "data.extractor", "control", "kept", "edits":
        assert any(map(attrgetter(part), saved)), part
