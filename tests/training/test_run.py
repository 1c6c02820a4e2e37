import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnsim
from nnsim.training import history

RANDOM = np.random.default_rng(0)
P, T = RANDOM.normal(size=(5, 37)), RANDOM.normal(size=(2, 37))
RUNS = [
    {"T": T > 0, "kind": "perceptron"},
    {"T": T > 0, "kind": "perceptron", "batch": 5, "normalize": True, "pocket": False},
    {"T": T, "batch": 1, "rate": 0.05, "schedule": "search-then-converge"},
    {"T": T, "batch": 8},
    {"T": T, "rule": "widrow-hoff"},
    {"T": T, "rule": "least-squares", "degree": 2},
    {"T": T[0] > 0, "kind": "madaline", "patience": 3},
    {"T": T, "rule": "backprop", "batch": 1, "momentum": 0, "hidden": 5},
    {"T": T, "rule": "backprop", "batch": 3, "momentum": 0.9, "hidden": "4,3", "patience": 2},
    {"T": T, "rule": "backprop", "adaptive": True, "rate": 0.1, "hidden": 5},
    {"T": T > 0, "rule": "adam", "batch": 4, "hidden": 6, "patience": 4},
    {"T": T, "rule": "levenberg-marquardt", "hidden": 3, "patience": 5},
]


def bits(run):
    step = run.last_step
    numbers = [run.network.flat, *run.curve, *([step.e, step.samples, step.before.flat] if step else [])]
    return run.steps, run.stop, run.sse, [array.tobytes() for array in numbers]


@pytest.mark.parametrize("settings", RUNS)
def test_any_way_to_a_step_gives_the_same_bits(settings):
    stepper, random = nnsim.start(P, epochs=10, **settings), np.random.default_rng(0)
    expected = [bits(stepper)]
    while not stepper.stop:
        expected.append(bits(stepper.step()))
    for _ in range(20):
        wanderer = nnsim.start(P, epochs=10, **settings)
        for step in random.integers(0, 11 * stepper.steps_per_epoch + 1, 6):  # some lie past the end
            assert bits(wanderer.seek(step)) == expected[min(step, stepper.steps)]


def test_a_long_run_stays_small_and_exact(monkeypatch):
    monkeypatch.setattr(history, "MOST_CHECKPOINTS", 6)
    monkeypatch.setattr(history, "CURVE_DENSITY", 1000)
    run = nnsim.load("lms-schedules", epochs=250_000).finish()
    assert run.steps == 10_000_000
    assert len(run.history.checkpoints) <= 6
    assert len(run.curve[0]) < 8000
    assert run.curve[0][-1] == 250_000
    assert bits(run.seek(7_654_321)) == bits(nnsim.load("lms-schedules", epochs=250_000).seek(7_654_321))


def test_the_stop_is_known_at_the_end_and_only_there():
    run = nnsim.load("adaline-two-points")
    assert [run.seek(step).stop for step in (0, 11, 12, 99, 11)] == [None, None, "goal", "goal", None]
    assert run.step(-4).steps == 7
    assert nnsim.load("adaline-two-points", epochs=0).stop == "epochs"
    assert nnsim.start([[1, 2]], [2, 4], weights={"W1": 2, "b1": 0}, kind="adaline").stop == "goal"
    assert nnsim.train([[1, 1]], [0, 1], kind="adaline", goal=0.01).stop == "epochs"


@pytest.mark.parametrize("rate", [0.01, 1e6, 1e50])
@pytest.mark.parametrize("batch", [1, 2, "all"])
@pytest.mark.parametrize("size", [100, 1e40])
def test_a_diverging_run_ends_on_one_step_with_finite_numbers(rate, batch, size):
    P, T = [size * np.arange(1, 21)], np.arange(1, 21)
    run, stepper = (nnsim.start(P, T, rate=rate, batch=batch) for _ in range(2))
    while not stepper.stop:
        stepper.step()
    assert run.finish().stop == "diverged"
    assert bits(run) == bits(stepper)
    assert np.isfinite(
        [
            *run.network.flat,
            run.sse,
            *run.curve[1],
            *(run.metrics["train"][key] for key in ("rmse", "r2", "mae", "mape")),
        ]
    ).all()
    assert bits(run.seek(0).finish()) == bits(stepper)


def test_ctrl_c_leaves_a_run_that_can_go_on(monkeypatch):
    run = nnsim.load("adaline-two-points").step(3)
    call = run._call

    def interrupted(*arguments):
        monkeypatch.undo()
        call(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(run, "_call", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run.finish()
    assert (run.stop, run.steps) == ("interrupted", 3)
    assert run.finish().epochs == 12


def test_the_users_arrays_are_neither_kept_nor_exposed():
    inputs = np.array([[1.0, 2, 3]])
    run = nnsim.start(inputs, [1, 2, 4])
    inputs[:] = run.network.weights["W1"][:] = 99
    assert bits(run.finish()) == bits(nnsim.train([[1, 2, 3]], [1, 2, 4]))


def test_metrics_agree_with_scikit_learn():
    from sklearn.metrics import r2_score, root_mean_squared_error

    run = nnsim.train(P, T, split="none")
    A = run.network.predict(P)
    expected = {"rmse": root_mean_squared_error(T.ravel(), A.ravel()), "r2": r2_score(T.T, A.T)}
    assert {key: run.metrics["train"][key] for key in expected} == pytest.approx(expected)


def test_early_stopping_returns_the_weights_of_the_lowest_validation_error():
    run = nnsim.load("mlp-overfitting", patience=10).finish()
    network, validation = run.network, run.history.curve.filled()[1][:, 1]
    best = validation.argmin()
    assert (run.stop, run.epochs) == ("validation", best + 10)
    assert network.sse(*run.data.part("validation")) == pytest.approx(validation[best])
    assert run.sse == pytest.approx(network.sse(*run.data.part("train")))
    assert_array_equal(run.seek(best).network.flat, network.flat)
