import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes, load_iris, load_wine
from sklearn.linear_model import LinearRegression

import nnsim

P4 = [[0, 0, 1, 1], [0, 1, 0, 1]]


@pytest.mark.parametrize("kind", ["perceptron", "adaline"])
@pytest.mark.parametrize("T", [[-1, -1, -1, 1], [1, 1, 2, 2], [0.1, 0.1, 0.3, 0.3], ["no", "no", "no", "是"]])
def test_two_classes_are_answered_in_the_users_labels(kind, T):
    assert nnsim.train(P4, T, kind=kind).network.classify(P4).tolist() == T


def test_targets_that_can_be_reached_are_trained_on_as_typed():
    run = nnsim.train(P4, [-1, -1, -1, 1])
    assert (run.settings["activations"], run.network.output_scaling) == (("hardlims",), None)
    assert nnsim.train(P4, [1, 1, 2, 2]).network.predict(P4).tolist() == [[1, 1, 2, 2]]


def test_whole_numbers_are_classes_only_for_a_hard_limit():
    P, T = [[0, 5, 0], [0, 0, 5]], [1, 2, 3]
    assert nnsim.train(P, T, kind="perceptron").network.classify(P).tolist() == T
    assert nnsim.start(P, T).settings["task"] == "fit"


def test_a_files_repeated_codes_are_classes(tmp_path):
    (tmp_path / "codes.csv").write_text("x,y\n" + "".join(f"{i * i},{i % 3}\n" for i in range(9)))
    assert nnsim.load(tmp_path / "codes.csv", kind="adaline").network.coding.labels == (0, 1, 2)


def test_several_outputs_give_a_pattern_or_the_largest():
    assert nnsim.train(P4, [[0, 0, 0, 1], [0, 1, 1, 1]]).network.classify(P4).tolist() == ["0 0", "0 1", "0 1", "1 1"]
    assert nnsim.train(P4, [[1, 1, 0, 0], [0, 0, 1, 1]]).network.classify(P4).tolist() == [1, 1, 2, 2]


def test_a_few_samples_go_by_the_book_unless_their_units_would_stall():
    settings = nnsim.start(P4, [0, 0, 0, 1]).settings
    assert [settings[key] for key in ("scale", "order", "rate", "pocket")] == ["none", "given", 1, False]
    run = nnsim.train([[100, 200, 300]], [1, 2, 3])
    assert run.sse < 1e-20
    assert "scaled" in run.experiment.notes[0]
    assert nnsim.start([[100, 200, 300]], [1, 2, 3], rate=0.01).settings["scale"] == "none"


@pytest.mark.parametrize("unit", [1e-12, 1e-3, 1e3, 1e12])
def test_a_few_samples_are_learnt_in_any_units(unit):
    P = unit * np.array([[1, 2, 3, 5]])
    assert nnsim.train(P, [7, 9, 11, 15]).sse < 1e-12
    assert nnsim.train(P, [0, 0, 1, 1]).stop == "goal"


@pytest.mark.parametrize("scaled", [True, False])
def test_a_real_fit_reaches_least_squares(scaled):
    X, y = load_diabetes(return_X_y=True, scaled=scaled)
    for columns in (slice(4), slice(None)):
        run = nnsim.train(X[:, columns].T, y, split="none")
        assert_allclose(
            run.network.predict(X[:, columns].T)[0],
            LinearRegression().fit(X[:, columns], y).predict(X[:, columns]),
            rtol=1e-4,
        )


@pytest.mark.parametrize("loader", [load_iris, load_wine])
def test_real_classes_are_learnt(loader):
    data = loader()
    assert nnsim.train(data.data.T, data.target_names[data.target]).metrics["train"]["accuracy"] >= 0.9


def test_a_default_mlp_suits_a_clean_curve_and_noisy_measurements_alike():
    p = np.linspace(200, 900, 300)
    clean = nnsim.train([p], 1e-3 * np.sin(p / 70), kind="mlp")
    assert (clean.settings["rule"], clean.metrics["test"]["r2"] > 0.9999) == ("levenberg-marquardt", True)
    X, y = load_diabetes(return_X_y=True, scaled=False)
    noisy = nnsim.train(X.T, y, kind="mlp")
    assert (noisy.settings["rule"], noisy.metrics["test"]["r2"] > 0.3) == ("adam", True)
    assert nnsim.train([[1, 2, 3]], [10, 20, 30], kind="mlp").sse < 1e-10


@pytest.mark.parametrize("curve", [lambda p: p, lambda p: np.exp(2 * p) / 4])
def test_a_default_mlp_finds_a_sensors_curve_under_its_noise(curve):
    p = np.linspace(-1, 1, 60)
    run = nnsim.train([p], curve(p) + 0.1 * np.random.default_rng(0).normal(size=60), kind="mlp")
    assert np.std(run.network.predict([p]) - curve(p)) < 0.1


def test_only_one_reading_of_the_shapes_is_taken_with_a_note():
    run = nnsim.start("[0 0; 0 1; 1 0; 1 1]", "[0; 0; 0; 1]")
    assert run.data.P.tolist() == P4
    assert "rows" in run.data.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"P": [[1, 2, 3], [4, 5]]}, "row 2 has 2 values, but row 1 has 3"),
        ({"P": [[0, 0, 1, 1], [0, 1, np.nan, 1]]}, "P, row 2, column 3"),
        ({"T": [0, 1, "l", 0]}, "T, row 1, column 3: “l” is not a number"),
        ({"T": [0, 1, 0]}, "P is 2×4 and T is 1×3"),
        ({"P": np.full((2, 4), 1e300)}, "limit"),
        ({"P": np.zeros((5000, 1)), "T": np.zeros((5000, 1))}, "weights are over the limit"),
        ({"weights": [1, 2]}, "weights: give the arrays by name"),
        ({"hidden": [2] * 70}, "limit of 64 hidden layers"),
        ({"rate": -1}, "rate: “-1” is not a number > 0"),
        ({"epochs": 2.5}, "epochs"),
        ({"epoch": 3, "rte": 1, "gaol": 0, "sead": 0}, "Did you mean epochs"),
        ({"kind": "perceptron", "rule": "widrow-hoff"}, "cannot train"),
        ({"kind": "perceptron", "T": [0.1, 0.2, 0.3, 0.4]}, "use the kind adaline"),
        ({"rule": "least-squares", "rate": 0.1}, "rate: the rule least-squares has no such setting"),
        ({"weights": {"W1": [1, 2, 3]}}, "W1 is 1×3, but this network needs 1×2"),
        ({"weights": {"b1": [0]}, "bias": False}, "no “b1”"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(arguments, message):
    with pytest.raises(nnsim.InputError, match=message):
        nnsim.start(**{"P": P4, "T": [0, 0, 0, 1]} | arguments)


def test_two_unusual_values_are_taken_for_classes_with_a_note():
    assert "classes 0.5, 1" in nnsim.start([1, -1.2, 3], [0.5, 1, 1], kind="adaline").experiment.notes[0]
    assert not nnsim.start([1, -1.2], [0, 1], kind="adaline").experiment.notes
