"""Properties of the defaults: no skill on noise, and no dependence on units or on the order of named columns."""

import numpy as np
import pandas as pd
import pytest
from case_files import CASES, get_finding, load_case
from scipy.spatial.distance import pdist
from sklearn.metrics import r2_score

import nnsim
from nnsim.training.metrics import get_held_out_set

REGRESSORS = ["adaline", "mlp", "rbf", "wavelet", "cmac", "knn"]
CLASSIFIERS = ["perceptron", "madaline", "lvq", *REGRESSORS]
KINDS_AND_TASKS = [*((kind, "fit") for kind in REGRESSORS), *((kind, "classify") for kind in CLASSIFIERS)]


def make_frame(row_count, task, seed, is_noise=False):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(-1, 1, (row_count, 3)), columns=["a", "b", "c"])
    y = random.normal(size=row_count) if is_noise else frame.a + frame.b**2 + 0.1 * random.normal(size=row_count)
    return frame.assign(y=y if task == "fit" else np.where(y > np.median(y), "high", "low"))


def get_held_out_score(run):
    metrics = run.finish().metrics
    held_out = metrics[get_held_out_set(metrics)]
    return held_out["accuracy"] - held_out["baseline_accuracy"] if "accuracy" in held_out else held_out["r2"]


@pytest.mark.parametrize(("kind", "task"), KINDS_AND_TASKS)
@pytest.mark.parametrize("row_count", [24, 200])
def test_an_independent_target_gets_no_held_out_skill(kind, task, row_count):
    scores = [
        get_held_out_score(nnsim.load(make_frame(row_count, task, seed, is_noise=True), kind=kind)) for seed in range(4)
    ]
    assert np.mean(scores) < 0.1


@pytest.mark.parametrize(("kind", "task"), KINDS_AND_TASKS)
@pytest.mark.parametrize("row_count", [24, 120])
def test_units_of_the_columns_do_not_change_the_score(kind, task, row_count):
    frame = make_frame(row_count, task, seed=1)
    changed = frame.assign(a=1e6 * frame.a, b=frame.b + 273.15, c=1e-9 * frame.c - 1e-8)
    if task == "fit":
        changed["y"] = 1e-7 * frame.y + 1e-4
    scores = [get_held_out_score(nnsim.load(each, kind=kind)) for each in (frame, changed)]
    assert scores[1] == pytest.approx(scores[0], abs=0.01)


@pytest.mark.parametrize(("kind", "task"), KINDS_AND_TASKS)
def test_order_of_named_columns_does_not_change_the_score(kind, task):
    frame = make_frame(400, task, seed=2)
    runs = [nnsim.load(frame[[*order]], kind=kind) for order in ("abcy", "yabc", "cyba")]
    assert all(np.array_equal(run.data.roles, runs[0].data.roles) for run in runs)
    first, moved_target, permuted = map(get_held_out_score, runs)
    assert moved_target == first
    assert permuted == pytest.approx(first, abs=0.1)  # the same initial weights now meet other inputs


@pytest.mark.parametrize("name", ["tiny-targets.csv", "offset-targets.csv"])
def test_a_line_is_fitted_in_any_unit_of_the_target(name):
    assert load_case(name).finish().metrics["train"]["r2"] == pytest.approx(1)


def test_a_small_table_gets_a_network_as_good_as_the_line():
    test = pd.read_csv(CASES / "small-experiment-test.csv")
    line, run = (load_case("small-experiment.csv", kind=kind).finish() for kind in ("adaline", "mlp"))
    line_r2, r2 = (r2_score(test.y, each.network.predict(test)[0]) for each in (line, run))
    assert r2 > line_r2 - 0.03 > 0.8
    assert run.metrics["cross_validation"]["r2"] == pytest.approx(r2, abs=0.1)


def test_a_small_table_still_gets_its_curve():
    x = np.linspace(-1, 1, 20)
    assert nnsim.load(pd.DataFrame({"x": x, "y": np.sin(3 * x)}), kind="mlp").finish().metrics["train"]["r2"] > 0.9999


def test_a_chosen_least_squares_keeps_the_split():
    run = load_case("wide-noise.csv").finish()
    assert (run.settings["rule"], run.metrics["test"]["r2"] <= 0) == ("least-squares", True)
    assert get_finding(run, "interpolating") and get_finding(run, "no-skill")


def test_a_named_least_squares_takes_all_samples_unscaled_and_is_cross_validated():
    run = load_case("wide-noise.csv", rule="least-squares").finish()
    assert (run.data.roles, run.settings["scale"]) == (None, "none")
    assert run.metrics["cross_validation"]["r2"] < 0


def test_early_stopping_does_not_depend_on_a_targets_unit():
    first, second = (
        load_case(f"units-{unit}.csv", targets="stress,strain", kind="mlp").finish() for unit in ("kpa", "gpa")
    )
    scores = [run.metrics["test"]["per_target"]["strain"]["r2"] for run in (first, second)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3) and scores[0] > 0.95


def test_a_sweep_ranks_alike_in_any_unit():
    runs = (load_case(f"units-{unit}.csv", targets="stress,strain", kind="mlp", epochs=30) for unit in ("kpa", "gpa"))
    first, second = (nnsim.sweep(run, {"hidden": [1, 3, 8, 30]}) for run in runs)
    assert [each.settings for each in first.ranking] == [each.settings for each in second.ranking]
    assert first.measure == "r2"


def test_a_map_with_more_units_than_samples_is_ordered():
    run = load_case("som-colors.csv", kind="som", hidden="8,8").finish()
    grid = np.array(np.divmod(np.arange(64), 8)).T
    assert run.epochs > 0 and np.corrcoef(pdist(grid), pdist(run.network.weights["W1"]))[0, 1] > 0.6


def test_the_default_rbf_network_fits_the_cell_limit(monkeypatch):
    for module in "core.limits", "network.kinds.local":
        monkeypatch.setattr(f"nnsim.{module}.MAX_CELLS", 100_000)
    P = np.random.default_rng(0).uniform(-1, 1, (2, 2000))
    assert nnsim.train(P, P[0] * P[1], kind="rbf").metrics["test"]["r2"] > 0.99
