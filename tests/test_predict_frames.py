"""`predict` finds the inputs again in the DataFrame that a network was trained on."""

import numpy as np
import pandas as pd
import pytest

import nnsim


@pytest.mark.parametrize("classes", [["off", "on"], ["low", "mid", "high"]])
def test_a_series_with_a_text_target(classes):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(size=60), "state": random.choice(classes, 60)})
    run = nnsim.load(frame, targets=["state"], lags="1:2", kind="adaline")
    predicted = [row[-1] for row in nnsim.predict(run, frame)[1:]]
    assert predicted == ["", "", *run.network.classify(run.data.P)]


@pytest.mark.parametrize("training_order", [[0, 1, 2, 3], [2, 0, 3, 1]])
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0]])
def test_integer_column_labels_are_matched(training_order, order):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)))
    run = nnsim.start(frame[training_order], frame.to_numpy() @ [1, 2, 3, 4])
    predicted = [row[-1] for row in nnsim.predict(run, frame[order])[1:]]
    assert predicted == pytest.approx(run.network.predict(run.data.P)[0])
