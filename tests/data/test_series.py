"""Delay lines."""

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import nnsim
from nnsim.cli import main
from nnsim.editing import edits, sample_edits

U = np.random.default_rng(0).normal(size=200)
Y = lfilter([0.5, 0.2], [1, -0.7], U)


def test_each_input_is_labelled_with_its_delay_newest_first():
    data = nnsim.start([1, 2, 3, 4], [10, 20, 30, 40], lags=[2, 0]).data
    assert data.inputs == ("p1(k)", "p1(k−2)", "t1(k−2)")
    assert_array_equal(np.vstack([data.P, data.T]), [[3, 4], [1, 2], [10, 20], [30, 40]])


@pytest.mark.parametrize("lags", [[[0, 1], [1]], "0:1; 1"])
def test_a_plant_is_identified_from_the_early_part(lags):
    run = nnsim.train(U, Y, lags=lags, rule="least-squares")
    assert_allclose(run.network.weights["W1"], [[0.5, 0.2, 0.7]])
    assert (np.diff(run.data.roles) >= 0).all() and run.data.roles[-1] == 2


def test_later_samples_reach_neither_the_scaling_nor_the_weights():
    first, second = (nnsim.train(None, T, lags=[1, 2]).network for T in (Y, np.append(Y[:150], 9 * Y[150:])))
    assert_array_equal(first.predict([1, 2]), second.predict([1, 2]))


@pytest.mark.parametrize("dated", [True, False])
def test_a_gap_is_not_closed_up_and_dates_are_not_fed(tmp_path, dated):
    cells = ["1", "2", "3", "NA", "5", "6", "7"]
    (path := tmp_path / "s.csv").write_text(
        "day," * dated + "x\n" + "".join(f"2020-01-0{day}," * dated + f"{x}\n" for day, x in enumerate(cells, 1))
    )
    run = nnsim.load(path, lags=1, rule="least-squares", task="fit").finish()
    assert run.data.inputs == ("x(k−1)",)
    assert_array_equal([run.data.P[0], run.data.T[0]], [[1, 2, 5, 6], [2, 3, 6, 7]])
    nnsim.save(run, tmp_path / "s.nnsim")
    answers = CliRunner().invoke(main, ["predict", str(tmp_path / "s.nnsim"), str(path)]).stdout.split()[1:]
    assert_allclose([float(cell.strip('"') or "nan") for cell in answers], [np.nan, 2, 3, 4, 5, 6, 7])


def test_a_series_is_continued_past_its_end(tmp_path):
    (path := tmp_path / "s.csv").write_text("x\n" + "\n".join(map(str, np.sin(0.3 * np.arange(60)))))
    nnsim.save(run := nnsim.load(path, lags=[1, 2], rule="least-squares").finish(), tmp_path / "s.nnsim")
    assert_allclose(np.ravel(nnsim.predict(run, path, ahead=20)[-20:]), np.sin(0.3 * np.arange(60, 80)), atol=1e-9)
    result = CliRunner().invoke(main, ["predict", str(tmp_path / "s.nnsim"), str(path), "--ahead", "3"])
    assert len(result.stdout.split()) == 64 and "lines 62–64" in result.stderr
    with pytest.raises(nnsim.InputError, match="ahead"):
        nnsim.predict(run, path, ahead=-1)


def test_blank_targets_are_forecast_from_the_other_inputs_given(tmp_path):
    u, y = np.random.default_rng(0).normal(size=50), [0.0]
    for k in range(49):
        y.append(0.5 * y[k] + u[k])
    rows = [f"{u[k]},{y[k] if k < 40 else ''}" for k in range(50)]
    (path := tmp_path / "s.csv").write_text("\n".join(["u,y", *rows]))
    run = nnsim.load(path, lags=1, rule="least-squares")
    path.write_text("\n".join(["u,y", *rows, ",1", "1,", "1,"]))
    answers = [cell for [cell] in nnsim.predict(run.finish(), path)[1:]]
    assert_allclose(answers[40:50], y[40:], atol=1e-9)
    assert answers[51:] == ["", ""]
    with pytest.raises(nnsim.InputError, match="leave the target blank"):
        nnsim.predict(run, path, ahead=1)


def test_delays_can_be_changed_and_taken_off_after_opening(tmp_path):
    nnsim.save(nnsim.train(U, Y, lags=[1]), tmp_path / "run.nnsim")
    run = nnsim.load(tmp_path / "run.nnsim")
    with pytest.raises(nnsim.InputError, match="made from a series"):
        sample_edits.insert_sample(run, 0)
    assert len(edits.change(run, {"lags": "1:3"}).data.inputs) == 6
    assert_array_equal(edits.change(run, {"lags": "none"}).data.P, [U])


@pytest.mark.parametrize(
    ("lags", "message"),
    [("1;0", "give the answer away"), ("1;1;1", "each of p1, t1"), (500, "too short"), (-1, "lags")],
)
def test_mistakes(lags, message):
    with pytest.raises(nnsim.InputError, match=message):
        nnsim.start(U, Y, lags=lags)


@pytest.mark.parametrize(
    ("choices", "inputs"),
    [
        ({"lags": 1}, "u y"),
        ({"lags": "1;1"}, "u y"),
        ({"lags": "1;1;1"}, "t u y"),
        ({"lags": 1, "inputs": "t"}, "t y"),
    ],
)
def test_the_clock_is_fed_only_if_it_is_asked_for(tmp_path, choices, inputs):
    table = np.column_stack([np.arange(200) / 30, U, Y])
    np.savetxt(path := tmp_path / "s.csv", table, "%.3f", ",", header="t,u,y", comments="")
    nnsim.save(nnsim.load(path, **choices), tmp_path / "s.nnsim")
    data = nnsim.load(tmp_path / "s.nnsim").data
    assert data.inputs == tuple(f"{name}(k−1)" for name in inputs.split())
    assert any("taken for the clock" in note for note in data.notes) == ("t" not in inputs)
    assert edits.change(nnsim.load(path), {"lags": 1}).data.inputs == ("u(k−1)", "y(k−1)")
