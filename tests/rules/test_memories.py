"""Hebb, Oja, Hopfield's net and the Boltzmann machine."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim.analysis.recall import recalled
from nnsim.editing import edits, sample_edits
from nnsim.network.network import Weight

random = np.random.default_rng(2)


def symmetric(units, seed):
    upper = np.triu(np.random.default_rng(seed).normal(size=(units, units)), 1)
    return upper + upper.T


def exact(W, b, temperature=1):
    """Each state, and its chance."""
    states = np.array(list(product((-1, 1), repeat=len(W))))
    weights = np.array([np.exp((s @ W @ s / 2 + b @ s) / temperature) for s in states])
    return states, weights / weights.sum()


def test_hebb_adds_up_outer_products_and_least_squares_undoes_the_crosstalk():
    P, T = random.normal(size=(5, 3)), random.normal(size=(2, 3))
    assert_allclose(nnsim.train(P, T, kind="associator").network.weights["W1"], T @ P.T)
    assert_allclose(nnsim.train(P, T, rule="hebb", decay=0.5).network.weights["W1"], T * [0.25, 0.5, 1] @ P.T)
    assert_allclose(nnsim.train(P, T, kind="associator", rule="least-squares").network.predict(P), T)


def test_a_new_pattern_does_not_store_the_old_ones_twice():
    P = random.choice([-1, 1], (8, 3))
    run = nnsim.train(P[:, :2], kind="hopfield")
    run = run.revised(sample_edits.add_sample(run, P[:, 2], np.empty(0))).finish()
    assert_array_equal(run.network.weights["W1"], P @ P.T - 3 * np.eye(8))


@pytest.mark.parametrize("settings", [{}, {"batch": 1, "rate": 2e-4, "epochs": 400}])
def test_oja_finds_the_axes_of_the_svd(settings):
    P = 50 + np.linalg.qr(random.normal(size=(5, 5)))[0] * [3, 2, 1.2, 0.4, 0.1] @ random.normal(size=(5, 400))
    run = nnsim.train(P, rule="oja", hidden=[3], **settings)
    U, sigma, _ = np.linalg.svd(P - P.mean(axis=1, keepdims=True))
    assert_allclose(np.abs(run.network.weights["W1"] @ U[:, :3]), np.eye(3), atol=0.03 if settings else 1e-9)
    assert run.sse == pytest.approx(np.square(sigma[3:]).sum(), rel=0.05 if settings else 1e-9)


@given(st.integers(0, 10**6), st.integers(2, 12))
def test_a_hopfield_net_s_energy_never_rises(seed, units):
    W = symmetric(units, seed).round(seed % 2)  # whole weights give ties
    network = nnsim.start(np.ones((units, 1)), kind="hopfield", weights={"W1": W}).network
    P = np.random.default_rng(seed).choice([-1.0, 0, 1], (units, 5))
    for p, answer in zip(P.T, network.predict(P).T, strict=True):
        recall = recalled(network, tuple(p))
        states = [recall.state(visits) for visits in range(len(recall.units) + 1)]
        assert_allclose(recall.energies, [-s @ W @ s / 2 for s in states], atol=1e-9)
        assert (np.diff(recall.energies) <= 0).all()
        assert_array_equal(states[-1], answer)
        assert (answer * (W @ answer) >= -1e-12).all()


@pytest.mark.parametrize("kind", ["hopfield", "associator", "boltzmann"])
@pytest.mark.parametrize("values", [(-1, 1), (0, 255)])
def test_damaged_patterns_are_recalled(kind, values):
    P = np.random.default_rng(0).choice(values, (36, 3))
    damaged = P.astype(float)
    damaged[:3], damaged[-8:] = sum(values) - P[:3], np.mean(values)
    run = nnsim.train(P, kind=kind, **({"epochs": 100} if kind == "boltzmann" else {}))
    assert_allclose(run.network.predict(damaged), P)
    assert kind == "boltzmann" or nnsim.start(P, kind=kind).metrics["train"] == {"accuracy": 0}
    assert_allclose(run.network.predict(damaged[:, 1]), P[:, [1]])
    assert (run.metrics["train"], run.settings["picture"]) == ({"accuracy": 1}, (6, 6))


def test_symmetric_weights_stay_so():
    run = nnsim.train([[1, -1], [1, 1], [-1, 1]], kind="hopfield")
    W = run.revised(edits.set_weights(run, {Weight(0, 0, 2): 5})).network.weights["W1"]
    assert W[0, 2] == W[2, 0] == 5
    with pytest.raises(nnsim.InputError, match=r"W1\(2,2\) has to be 0"):
        edits.set_weights(run, {Weight(0, 1, 1): 5})
    with pytest.raises(nnsim.InputError, match=r"W1\(1,3\) differs from W1\(3,1\)"):
        edits.set_arrays(run, {"W1": np.triu(W)})
    with pytest.raises(nnsim.InputError, match="patterns of two values"):
        nnsim.start([[1, 2, 3]], kind="hopfield")


@pytest.mark.parametrize("temperature", [1, 2.5])
def test_sampled_states_follow_the_exact_distribution(temperature):
    W, b = 0.6 * symmetric(4, 1), np.array([0.3, -0.2, 0, 0.5])
    network = nnsim.start(np.ones((3, 1)), kind="boltzmann", weights={"W1": W, "b1": b}).network
    counts = np.bincount([4, 2, 1] @ (network.sample(40_000, temperature) > 0))
    assert_allclose(counts / 40_000, exact(W, b, temperature)[1].reshape(8, 2).sum(axis=1), atol=0.01)


def test_the_rule_s_means_are_those_of_the_exact_distribution():
    W, b = 0.5 * symmetric(4, 3), np.array([0.3, -0.2, 0, 0.5])
    memory = (
        nnsim.start(
            [[1], [-1]], kind="boltzmann", weights={"W1": W, "b1": b}, chains=40_000, temperature=1.05, cooling=0.999
        )
        .step()
        .last_step.memory
    )
    states, chances = exact(W, b)
    for name, weights in ("free", chances), ("clamped", chances * (states[:, :2] == (1, -1)).all(axis=1)):
        expected = states.T * weights @ np.column_stack([states, np.ones(16)]) / weights.sum()
        assert_allclose(memory[name][0], expected, atol=0.02)


@pytest.mark.parametrize("P", ["[1 1 -1 -1; 1 -1 1 -1; -1 1 1 -1]", "[1 1 1 -1 1; 1 1 1 -1 -1; 1 1 1 -1 1]"])
def test_training_brings_the_distribution_near_the_data_s(P):
    run = nnsim.train(P, kind="boltzmann")
    weights = run.network.weights
    model = exact(weights["W1"], weights["b1"])[1].reshape(8, -1).sum(axis=1)
    data = np.bincount([4, 2, 1] @ (run.data.P > 0), minlength=8) / run.data.samples
    assert np.abs(model - data).sum() / 2 < 0.1
    assert run.sse == pytest.approx(data[data > 0] @ np.log(data[data > 0] / model[data > 0]))
