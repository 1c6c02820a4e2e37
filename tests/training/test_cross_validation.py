import numpy as np
import pandas as pd
import pytest
from case_files import load_case
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, TimeSeriesSplit, cross_val_predict

import nnsim

X, Y = (array[:60] for array in load_diabetes(return_X_y=True))
FRAME = pd.DataFrame(X[:, 2:6], columns=[*"abcd"]).assign(y=Y)


def test_leave_one_out_agrees_with_scikit_learn():
    expected = cross_val_predict(LinearRegression(), X[:, 2:6], Y, cv=LeaveOneOut())
    found = nnsim.cross_validate(nnsim.load(FRAME, rule="least-squares"), folds=60)
    assert (found["r2"], found["mae"]) == pytest.approx((r2_score(Y, expected), mean_absolute_error(Y, expected)))


def test_folds_by_a_column_agree_with_scikit_learn():
    batches = np.arange(60) % 6
    expected = cross_val_predict(LinearRegression(), X[:, 2:6], Y, cv=LeaveOneGroupOut(), groups=batches)
    run = nnsim.load(FRAME.assign(batch=batches), rule="least-squares", split_by="batch")
    assert nnsim.cross_validate(run, folds=6)["r2"] == pytest.approx(r2_score(Y, expected))


def test_folds_in_time_order_train_on_the_past_alone():
    splits = TimeSeriesSplit(5, test_size=6).split(X)
    expected = [LinearRegression().fit(X[past, 2:6], Y[past]).predict(X[ahead, 2:6]) for past, ahead in splits]
    run = nnsim.load(FRAME, rule="least-squares", split_by="time")
    assert nnsim.cross_validate(run)["r2"] == pytest.approx(r2_score(Y[30:], np.concatenate(expected)))


def test_a_finished_run_without_a_test_set_includes_the_score():
    run = load_case("small-experiment.csv")
    assert list(run.metrics) == ["train"]
    assert run.finish().metrics["cross_validation"] == nnsim.cross_validate(run)


def test_typed_matrices_and_split_data_are_not_cross_validated():
    assert list(nnsim.train(X[:20].T, Y[:20]).metrics) == ["train"]
    assert list(nnsim.load(FRAME).finish().metrics) == ["train", "validation", "test"]


def test_weights_that_have_seen_the_samples_do_not_reach_the_folds():
    noise = FRAME[:24].assign(y=np.random.default_rng(0).normal(size=24))
    trained = nnsim.load(noise, kind="mlp", decay=0).finish()
    again = nnsim.branch(trained, rule="backprop", rate=1e-9, epochs=1).finish()
    assert again.metrics["train"]["r2"] > 0.99 and nnsim.cross_validate(again)["r2"] < 0
    assert "not-cross-validated" in [finding.code for finding in nnsim.findings(again)]


def test_a_sweep_without_a_validation_set_is_ranked_by_cross_validation():
    result = nnsim.sweep(load_case("small-experiment.csv", kind="mlp"), {"decay": [0, 0.5]})
    assert (result.part, result.ranking[0].settings) == ("cross_validation", {"decay": 0.5})


@pytest.mark.parametrize(
    ("settings", "folds", "message"), [({}, 1, "folds"), ({}, 61, "60 samples"), ({"kind": "som"}, 5, "targets")]
)
def test_bad_requests_are_refused(settings, folds, message):
    with pytest.raises(nnsim.InputError, match=message):
        nnsim.cross_validate(nnsim.load(FRAME, **settings), folds=folds)
