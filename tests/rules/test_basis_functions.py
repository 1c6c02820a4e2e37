"""RBF, wavelet and CMAC networks, against the course, scipy and finite differences."""

import numpy as np
import pytest
from differences import descent, jacobian
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from sklearn.cluster import KMeans
from sklearn.metrics import r2_score

import nnsim
from nnsim.analysis.chain_rule import chain_rule
from nnsim.editing import edits
from nnsim.network.network import Weight

random = np.random.default_rng(1)
P = random.uniform(-1, 1, (2, 25))
T = np.vstack([np.sin(3 * P[0]) * P[1], P[0] ** 2])


def test_the_course_s_rbf_for_xor():
    weights = {"C1": [[1, 1], [0, 0]], "sigma1": 0.5**0.5}
    run = nnsim.train("[1 0 0 1; 1 1 0 0]", [0, 1, 0, 1], weights=weights)
    assert (run.settings["kind"], run.stop) == ("rbf", "solved")
    assert_allclose([*run.network.weights["W2"][0], *run.network.weights["b2"]], [-2.50265] * 2 + [2.84135], atol=1e-5)


def test_exact_interpolation_against_scipy():
    run = nnsim.train(P, T, kind="rbf", hidden="all", width=0.3, bias=False)
    oracle, fresh = RBFInterpolator(P.T, T.T, kernel="gaussian", epsilon=1 / (0.3 * 2**0.5), degree=-1), 0.9 * P[::-1]
    assert run.sse < 1e-20
    assert_allclose(run.network.predict(fresh), oracle(fresh.T).T, atol=1e-9)


def test_the_default_does_not_swing_between_a_few_noisy_samples():
    for seed in range(8):
        chance, fresh = np.random.default_rng(seed), np.linspace(0, 1, 200)
        p = chance.uniform(0, 10, 30)
        network, between = (
            nnsim.train(p, chance.normal(np.sin(p), 0.05), kind="rbf").network,
            p.min() + np.ptp(p) * fresh,
        )
        assert np.abs(network.predict(between) - np.sin(between)).max() < 0.3


def test_two_targets_for_one_input_are_met_halfway():
    assert_allclose(nnsim.train([1, 1, 2], [0, 1, 3], kind="rbf").network.predict([1, 1, 2]), [[0.5, 0.5, 3]])


def test_the_centres_are_a_fixed_point_of_k_means():
    X = random.normal(size=(3, 200))
    centres = nnsim.start(X, X[0], kind="rbf", hidden=[5], scale="none", split="none").network.weights["C1"]
    assert_allclose(KMeans(5, init=centres, n_init=1).fit(X.T).cluster_centers_, centres, atol=1e-12)


@pytest.mark.parametrize("bias", [True, False])
def test_each_orthogonal_step_takes_the_centre_that_brute_force_finds(bias):
    run, picked = nnsim.start(P, T, rule="orthogonal-least-squares", hidden=[6], width=0.5, bias=bias), []
    bumps = np.exp(-np.square(P[:, :, None] - P[:, None]).sum(axis=0) / 0.5)

    def sse(centres):
        Z = np.column_stack([bumps[:, centres], np.ones((25, int(bias)))])
        return np.square(Z @ np.linalg.lstsq(Z, T.T)[0] - T.T).sum()

    while not run.stop:
        picked.append(min(range(25), key=lambda sample: sse([*picked, sample])))
        assert_allclose(run.step().network.weights["C1"], P.T[picked])
        assert run.sse == pytest.approx(sse(picked))
    assert (run.steps, run.stop) == (6, "solved")


@pytest.mark.parametrize(("kind", "inner"), [("rbf", "gaussian"), ("wavelet", "morlet"), ("wavelet", "mexican-hat")])
@pytest.mark.parametrize("output", ["purelin", "tansig"])
def test_gradients_of_centres_widths_shifts_and_dilations(kind, inner, output):
    settings = {"kind": kind, "hidden": [5], "activations": [inner, output], "scale": "none"}
    run = nnsim.start(P, T, **settings, rule="backprop", rate=0.1, batch="all")
    start = run.network
    assert_allclose(run.step().network.flat - start.flat, 0.1 * descent(start, P, T), atol=1e-7)
    for column in range(start.layers[0].Wb.shape[1]):
        *_, worked, check = chain_rule(run.last_step, Weight(0, 1, column), 0)
        assert worked[-1] == pytest.approx(check[-1], abs=1e-7)
    run = nnsim.start(P, T, **settings, rule="levenberg-marquardt").step()
    J, mu, change = jacobian(start, P), 10 * run.last_step.numbers[0], (run.network.flat - start.flat)[start.free > 0]
    assert_allclose(J.T @ J @ change + mu * change, J.T @ (T - start.predict(P)).ravel(), atol=1e-5)


def test_a_centre_moved_in_mid_run_counts_from_then_on():
    run = nnsim.train(P, T, kind="rbf", hidden=[4])
    moved = run.revised(edits.set_weights(run, {Weight(0, 0, 0): 0.9, Weight(0, 1, 0): 1e6})).finish()
    kept = {name: moved.network.weights[name] for name in ("C1", "sigma1")}
    assert (moved.steps, moved.stop) == (2, "solved")
    assert moved.sse == pytest.approx(nnsim.train(P, T, weights=kept).sse)
    assert moved.seek(1).checkpoint.weights.tobytes() == run.checkpoint.weights.tobytes()


def test_a_new_width_keeps_the_centres():
    run = nnsim.start(P, T, kind="rbf", hidden=[4])
    run = run.revised(edits.set_weights(run, {Weight(0, 0, 0): 0.9}))
    weights = edits.change(run, {"width": 0.25}).network.weights
    assert (weights["C1"][0, 0], *weights["sigma1"]) == (0.9, 0.25, 0.25, 0.25, 0.25)


@pytest.mark.parametrize("cells", [None, 32 * 3])
def test_one_cmac_update_is_a_triangle(cells):
    run = nnsim.start([100.5, 0, 200], [3, 1, 2], kind="cmac", levels=200, tilings=32, rate=1, cells=cells).step()
    away = np.arange(-40, 41)
    assert run.network.tiling.hashed == bool(cells)
    near = np.abs(away) <= (1 if cells else 40)  # hashing lets far cells share a weight
    assert_allclose(
        run.network.predict(100.5 + away)[0, near],
        3 * np.maximum(1 - np.abs(away[near]) / 32, 0),
        atol=0.1 * bool(cells) + 1e-12,
    )


@pytest.mark.parametrize("settings", [{}, {"batch": 4}, {"batch": "all", "normalize": False}, {"cells": 40}])
def test_a_cmac_is_an_adaline_on_its_cells(settings):
    run = nnsim.train(P, T, kind="cmac", levels=20, tilings=5, epochs=4, goal=1e-3, **settings)
    Z = np.zeros((run.network.layers[0].inputs, 25))
    np.put_along_axis(Z, run.network.features(P), 1, axis=0)
    assert (Z.sum(axis=0) == 5).all()
    same = {key: run.settings[key] for key in ("rate", "batch", "normalize", "epochs", "goal", "init")}
    adaline = nnsim.train(Z, T, kind="adaline", bias=False, **same)
    assert_allclose(run.network.weights["W1"], adaline.network.weights["W1"], atol=1e-8)


def test_a_cmac_that_stops_at_its_goal_knows_its_last_step():
    run = nnsim.train(P, T, kind="cmac", goal=0.5)
    before = run.last_step.before.flat
    assert run.stop == "goal" and run.epochs > 1
    assert before.tobytes() == run.step(-1).network.flat.tobytes()


@pytest.mark.parametrize("kind", ["rbf", "wavelet", "cmac"])
@pytest.mark.parametrize("inputs", [1, 2])
def test_defaults_fit_a_smooth_function_in_any_units(kind, inputs):
    X, fresh = np.random.default_rng(inputs).uniform(-1, 1, (2, inputs, 2000))
    units = np.array([[3e4], [2e-3]])[:inputs]

    def curve(X):
        return 900 + 40 * np.sin(4 * X[0]) * np.cos(2.5 * X[-1])

    network = nnsim.train(units * (X + 7), curve(X) + random.normal(size=2000), kind=kind).network
    assert r2_score(curve(fresh), network.predict(units * (fresh + 7))[0]) >= 0.98
