"""Edits keep the split, the groups and the defaults consistent with the samples."""

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.data.noise import estimate_noise
from nnsim.editing import edits, sample_edits
from nnsim.io.project_migration import migrate_project
from nnsim.training.settings import DefaultsMode


def make_frame(row_count):
    a, b, noise = np.random.default_rng(0).normal(size=(3, row_count))
    return pd.DataFrame({"a": a, "b": b, "y": a + b + 0.1 * noise})


def change_settings(run, **changes):
    return run.revised(edits.change(run, changes))


@pytest.mark.parametrize("name", ["P", "T"])
@pytest.mark.parametrize("typed", [{}, {"split_by": "patient_id"}])
def test_replacing_a_matrix_keeps_the_groups_and_the_typed_settings(name, typed):
    frame = make_frame(60).assign(patient_id=np.arange(60) // 3 + 100)
    run = nnsim.load(frame, targets=["y"], epochs=77, **typed)
    matrices = {"P": None, "T": None, name: 2 * getattr(run.data, name)}
    edited = run.revised(sample_edits.set_matrices(run, **matrices))
    assert (edited.settings["split_by"], edited.settings["epochs"]) == ("patient_id", 77)


def test_replacing_the_targets_of_a_small_table_keeps_its_cross_validation():
    run = nnsim.load(make_frame(20))
    assert "cross_validation" in run.revised(sample_edits.set_matrices(run, None, 2 * run.data.T)).finish().metrics


def test_new_samples_without_the_group_column_keep_the_other_settings():
    run = change_settings(nnsim.load(make_frame(20), epochs=77), split_by="a")
    settings = edits.with_like_data(run, nnsim.start([[1, 2, 3]], [[0.5, 1.2, 3.3]]).data).settings()
    assert (settings["split_by"], settings["epochs"]) == ("random", 77)


@pytest.mark.parametrize("row_count", [20, 60])
def test_the_input_that_groups_the_samples_can_be_removed(row_count, tmp_path):
    run = change_settings(nnsim.load(make_frame(row_count)), split_by="a")
    run = run.revised(sample_edits.remove_input(run, 0)).finish()
    nnsim.findings(run)
    nnsim.save(run, tmp_path / "run.nnsim")
    assert nnsim.load(tmp_path / "run.nnsim").metrics == run.metrics
    assert len(run.metrics) > 1


def test_many_pasted_samples_get_the_defaults_of_measured_data():
    run = nnsim.start([[1, 2, 3]], [[0.5, 1.2, 3.3]], kind="adaline")
    run = run.revised(sample_edits.set_cells(run, 0, 0, make_frame(100)[["a", "y"]].to_numpy().T))
    assert run.settings["split"] == "none"
    assert change_settings(run, hidden=8).experiment.problem.counts == (70, 15, 15)


@pytest.mark.parametrize("key", ["scale", "split"])
def test_auto_leaves_a_named_least_squares_on_all_samples_unscaled(key):
    run = change_settings(nnsim.load(make_frame(60), rule="least-squares"), **{key: "auto"})
    assert (run.settings["scale"], run.settings["split"]) == ("none", "none")


def test_removing_the_lags_returns_a_named_least_squares_to_all_samples():
    run = change_settings(change_settings(nnsim.load(make_frame(60), rule="least-squares"), lags="1"), lags="none")
    assert (run.settings["scale"], run.settings["split"]) == ("none", "none")


def test_removing_the_lags_splits_by_the_current_settings():
    run = nnsim.load(make_frame(80))
    for changes in {"lags": "1"}, {"split": ".5,.25,.25"}, {"split_by": "time"}, {"lags": "none"}:
        run = change_settings(run, **changes)
    assert run.data.roles.tolist() == [0] * 40 + [1] * 20 + [2] * 20


@pytest.mark.parametrize(
    ("lags", "expected"),
    [([1, 2, 3], DefaultsMode.TEXTBOOK), ([[], [1, 2]], DefaultsMode.TEXTBOOK), ([1], DefaultsMode.MEASURED)],
)
def test_migration_counts_the_samples_after_the_lags(lags, expected):
    facts = {"chosen": [], "steps": {}}
    migrate_project({"data": {"lags": lags}, "network": {"scale": "none"}}, facts, 32)
    assert facts["defaults_mode"] is expected


def test_the_iris_example_is_split_at_random():
    assert nnsim.load("mlp-iris").settings["split_by"] == "random"


@pytest.mark.filterwarnings("error")
def test_the_noise_of_tiny_targets_is_finite():
    P = np.random.default_rng(0).normal(size=(2, 12))
    assert np.isfinite(estimate_noise(P, 1e-200 * P[:1])[0])
