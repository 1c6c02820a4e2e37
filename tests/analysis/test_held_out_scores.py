"""Held-out scores describe the run that they are shown with."""

import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.editing import edits
from nnsim.formatting import sweep_table
from nnsim.formatting.run_labels import labels
from nnsim.network.network import Weight
from nnsim.training.cross_validation import make_cache_key


def make_frame(row_count, noise=0.01, seed=0):
    a, b, c, errors = np.random.default_rng(seed).normal(size=(4, row_count))
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": a + b + noise * errors})


def get_codes(run):
    return [finding.code for finding in nnsim.findings(run)]


def test_the_cache_key_covers_the_weights_and_the_edits():
    run = nnsim.load(make_frame(20), rate=0.001).step(5)
    experiments = [
        run.experiment,
        edits.change(run, {"rate": 0.002}),
        *(edits.set_weights(run, {Weight(0, 0, 0): 50}, restart) for restart in (False, True)),
    ]
    assert len({make_cache_key("", experiment) for experiment in experiments}) == len(experiments)


def test_frozen_weights_are_cross_validated_only_on_request():
    run = nnsim.load(make_frame(20), kind="adaline", frozen=["W1(1,1)"]).finish()
    assert "cross_validation" not in run.metrics
    assert "not-cross-validated" in get_codes(run)
    edited = run.revised(edits.set_weights(run, {Weight(0, 0, 0): 50}))
    assert nnsim.cross_validate(edited)["rmse"] > 10 * nnsim.cross_validate(run)["rmse"]


@pytest.mark.parametrize("W1", [[[1, 1, 0]], [[50, 50, 50]]])
def test_a_fit_that_is_owed_to_given_weights_is_not_cross_validated(W1):
    run = nnsim.load(make_frame(40), weights={"W1": W1, "b1": [0]}, epochs=5, rate=1e-4).finish()
    assert list(run.metrics) == ["train"]
    assert "no-skill" not in get_codes(run)


def test_given_weights_that_training_overrides_are_cross_validated():
    run = nnsim.load(make_frame(40), weights={"W1": [[5, 5, 5]], "b1": [0]}).finish()
    assert run.metrics["cross_validation"]["r2"] > 0.99


def test_a_candidate_without_cross_validation_ranks_last():
    run = nnsim.load(make_frame(20, noise=100), kind="knn", task="fit")
    sweep = nnsim.sweep(run, {"neighbors": [20, 1, 17]})
    assert sweep.part == "cross_validation"
    assert [candidate.settings["neighbors"] for candidate in sweep.ranking] == [17, 1, 20]
    assert sweep_table.table(sweep, str)[-1][:2] == ["20", "–"]
    assert "cross-validation" in sweep_table.how_ranked(sweep)


def test_settings_that_a_rule_implies_are_shown():
    run = nnsim.load("mlp-iris", hidden=8, rule="adam", epochs=3)
    header, *rows = sweep_table.table(nnsim.sweep(run, {"rule": ["adam", "least-squares"]}), str)
    assert header[:4] == ["rule", "kind", "hidden", "decay"]
    assert {tuple(row[:2]) for row in rows} == {("adam", "mlp"), ("least-squares", "adaline")}
    assert "adaline" in labels([run.experiment, edits.change(run, {"rule": "least-squares"})])[1]
    assert "decay" in labels([run.experiment, edits.change(run, {"rule": "backprop"})])[0]


@pytest.mark.parametrize("seed", range(20))
def test_a_nearly_exact_fit_is_not_called_overfitting(seed):
    assert "overfitting" not in get_codes(nnsim.load(make_frame(60, seed=seed)).finish())
