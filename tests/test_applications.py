"""The applications, each on what it has not seen and against an honest baseline."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim.cli import main
from nnsim.data.generators import Generator
from nnsim.editing import control_edits


def trained(name, **settings):
    return nnsim.load(name, **settings).finish()


def worse_by(run):
    loops = nnsim.close_loop(run)
    return loops.network.iae / loops.teacher.iae


@pytest.mark.parametrize(
    ("name", "generator"), [("sensor-calibration", "sensor"), ("clay-stress", "clay"), ("formulation", "mixture")]
)
def test_a_soft_sensor_beats_the_straight_line_on_fresh_samples(name, generator):
    run, fresh = trained(name), Generator(generator=generator, samples=500, noise=0).data(99)
    line = np.linalg.lstsq(np.vstack([run.data.P, np.ones(run.data.samples)]).T, run.data.T.T)[0]
    errors = run.network.predict(fresh.P) - fresh.T, line.T @ np.vstack([fresh.P, np.ones(500)]) - fresh.T
    own, straight = np.sqrt(np.square(errors).mean(axis=2))
    assert (own < straight / 4).all()


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_the_sensor_goes_through_to_c(tmp_path):
    nnsim.export((network := trained("sensor-calibration").network), tmp_path / "pulp.c")
    (tmp_path / "use.c").write_text(
        '#include <stdio.h>\n#include "pulp.h"\nint main(void) { double p = 1.5, a; pulp(&p, &a); printf("%.17g", a); }'
    )
    subprocess.run(["gcc", "use.c", "pulp.c", "-lm"], cwd=tmp_path, check=True)
    assert float(subprocess.check_output(tmp_path / "a.out")) == pytest.approx(network.predict(1.5).item())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["control-pid", "control-fuzzy", "control-dahlin", "control-operator"])
def test_a_network_holds_the_loop_on_set_points_that_it_never_saw(name, seed):
    run = nnsim.load(name, seed=seed, data_seed=seed, setpoints=np.random.default_rng(seed).uniform(0.3, 1.5, 6))
    assert worse_by(run) > 2
    assert worse_by(run.finish()) < 1.2


def test_an_adaline_finds_the_pids_gains():
    run = trained("control-pid", kind="adaline", rule="least-squares")
    assert_allclose(run.network.weights["W1"], [[1.5 + 0.6 * 0.2 + 0.3 / 0.2, -1.5 - 2 * 0.3 / 0.2, 0.3 / 0.2]])


def test_relabelling_brings_networks_that_drift_nearer_to_the_teacher():
    before = [trained("control-fuzzy", recorded=1, hold=4, data_seed=seed) for seed in range(6)]
    after = before
    for _ in range(4):
        after = [nnsim.relabel(run).finish() for run in after]
    drift = [
        np.mean([np.abs(loops.network.y - loops.teacher.y).mean() for loops in map(nnsim.close_loop, runs)])
        for runs in (before, after)
    ]
    assert drift[1] < 0.75 * drift[0]


def test_another_plant_keeps_the_trained_network_until_it_is_recorded_anew(tmp_path):
    run = trained("control-pid")
    other = run.revised(control_edits.change_control(run, {"denominator": "4,3,1"}))
    assert (other.steps, other.data) == (run.steps, run.data)
    nnsim.save(other, tmp_path / "loop.nnsim")
    assert nnsim.close_loop(nnsim.load(tmp_path / "loop.nnsim")).scores() == nnsim.close_loop(other).scores()
    anew = other.revised(control_edits.record(other))
    assert_array_equal(anew.data.P, nnsim.load("control-pid", denominator="4,3,1").data.P)
    for teacher, kind in ("fuzzy", "mlp"), ("pd", "cmac"), ("operator", "mlp"):
        anew = anew.revised(control_edits.change_control(anew, {"teacher": teacher})).seek(5)
        assert (anew.experiment.control.teacher, anew.settings["kind"]) == (teacher, kind)


def test_the_cmac_cuts_the_tracking_error_tenfold_and_holds_it():
    errors = np.sqrt(trained("control-cmac", epochs=200).curve[1])
    assert (np.diff(errors[:30]) < 0).all()
    assert errors[10:].max() < errors[0] / 10
    assert trained("control-cmac", epochs=150, smoothing=0).sse > errors[0] ** 2


def test_the_cmac_takes_over_the_effort_and_ends_as_the_plants_inverse():
    loops = nnsim.close_loop(trained("control-cmac", epochs=80))
    r, t = loops.network.r, loops.network.times + 0.01  # u is held for an interval
    inverse = (-(np.pi**2) * np.sin(np.pi * t) + 2 * np.pi * np.cos(np.pi * t)) / 10 + np.sin(np.sin(np.pi * t))
    assert_allclose(r, np.sin(np.pi * loops.network.times), atol=1e-12)
    assert np.abs(loops.feedforward - inverse).mean() < 0.03
    assert np.abs(loops.network.u - loops.feedforward).mean() < np.abs(loops.teacher.u).mean() / 10


@pytest.mark.parametrize("kind", ["cmac", "rbf", "adaline"])
def test_learning_in_the_loop_is_rewound_and_saved_with_the_plants_state(kind, tmp_path):
    settings = {"kind": kind, "rule": "feedback-error", "dead_time": 0.02, "epochs": 4}
    whole, run = trained("control-cmac", **settings), trained("control-cmac", **settings).seek(137)
    nnsim.save(run, tmp_path / "arm.nnsim")
    for other in run, nnsim.load(tmp_path / "arm.nnsim").seek(130):
        assert_array_equal(other.finish().network.flat, whole.network.flat)
    assert whole.sse < whole.curve[1][0] / 2


@pytest.mark.parametrize("name", ["forecast", "plant-identification"])
def test_a_model_of_a_series_beats_the_last_value_and_a_linear_one(name):
    own, linear = (nnsim.forecast(trained(name, **each)) for each in ({}, {"kind": "adaline", "rule": "least-squares"}))
    errors = own.errors()
    assert (own.part, own.has_skill) == ("test", True)
    assert errors["one_step"] < min(errors["last_value"], linear.errors()["one_step"]) / 2
    assert errors["free"] < min(errors["last_value_held"], linear.errors()["free"]) / 2


def test_the_cancellers_error_is_the_hidden_signal():
    found = nnsim.forecast(trained("noise-cancellation"))
    beats = np.exp(-(((found.times % 80 - 40) / 2.5) ** 2))
    assert np.std(found.T - found.one_step - beats) < np.std(found.T - beats) / 20


def test_a_recipe_that_is_found_has_the_wanted_properties_in_truth():
    found = nnsim.search(trained("formulation").network, {"gloss": 80, "hardness": 55}, {"filler": (0, 10)}, total=100)
    resin, pigment, solvent, filler = np.array([*found.inputs.values()]) / 100
    assert (found.reached, resin + pigment + solvent + filler, filler <= 0.1) == (True, pytest.approx(1), True)
    assert 90 * np.exp(-(((resin - 0.5) / 0.3) ** 2)) * (1 - 1.2 * filler) + 25 * solvent == pytest.approx(80, abs=1.5)
    assert 20 + 260 * resin * (pigment + 1.5 * filler) - 25 * solvent == pytest.approx(55, abs=1.5)


def test_from_the_command_line(tmp_path):
    def printed(line):
        return json.loads(CliRunner().invoke(main, [*line.split(), "--json"], catch_exceptions=False).stdout)

    assert printed("train control-dahlin --response-time 2")["control"]["teacher"]["settling_time"] == pytest.approx(8)
    assert printed("train forecast")["forecast"]["skill"] is True
    printed(f"train formulation -o {tmp_path / 'paint.nnsim'}")
    found = printed(f"search {tmp_path / 'paint.nnsim'} --want gloss=80 --bound filler=0:5 --total 100")
    assert (found["outputs"]["gloss"], sum(found["inputs"].values())) == pytest.approx((80, 100), abs=0.01)
