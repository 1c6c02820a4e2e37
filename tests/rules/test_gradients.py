"""Backpropagation, Adam and Levenberg-Marquardt, against hand calculations and finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from differences import descent, jacobian
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import curve_fit

import nnsim
from nnsim.analysis.chain_rule import chain_rule
from nnsim.editing import edits
from nnsim.network.activations import ACTIVATIONS, GENERAL
from nnsim.network.network import Weight
from nnsim.rules.problem import Problem
from nnsim.training.run import Run

HIDDEN = [name for name in GENERAL if name != "softmax"]
SMOOTH = [name for name in HIDDEN if not ACTIVATIONS[name].hard]


@st.composite
def networks(draw, outputs=(*SMOOTH, "softmax")):
    """The arguments of nnsim.start, for any activations, depth and pattern of cut and frozen weights."""
    hidden = draw(st.lists(st.integers(1, 6), max_size=3))
    activations = [*(draw(st.sampled_from(HIDDEN)) for _ in hidden), draw(st.sampled_from(outputs))]
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    sizes = [random.integers(1, 6), *hidden, random.integers(2, 4)]
    T = (
        np.eye(sizes[-1])[:, np.arange(7) % sizes[-1]]
        if activations[-1] == "softmax"
        else random.random((sizes[-1], 7))
    )
    bias = [True if hidden else draw(st.booleans()) for _ in activations[:-1]] + [draw(st.booleans())]
    names = [
        f"W{at}({row + 1},{column + 1})"
        for at in range(1, len(sizes))
        for row, column in np.ndindex(sizes[at], sizes[at - 1])
    ]
    cut, frozen = (
        [name for name in names if random.random() < share]
        for share in draw(st.tuples(*[st.sampled_from([0, 0.3])] * 2))
    )
    P = random.normal(size=(sizes[0], 7))
    return {
        "P": P,
        "T": T,
        "kind": "mlp",
        "hidden": hidden,
        "activations": activations,
        "bias": bias,
        "cut": cut,
        "frozen": frozen,
        "scale": "none",
        "init": "uniform",
    }


def decaying(network):
    """1 for each free weight that is not a bias."""
    ones = {name: np.full(array.shape, name[0] == "W") for name, array in network.weights.items()}
    return network.with_weights(ones).flat * network.free


def test_one_backprop_step_by_hand():
    weights = nnsim.load("backprop-by-hand").step().network.weights
    expected = [-0.26505, -0.41997, -0.47505, -0.13997, 0.17090, -0.07716, 0.73216]
    assert_allclose(np.concatenate([array.ravel() for array in weights.values()]), expected, atol=1e-5)


@settings(max_examples=150)
@given(networks(), st.sampled_from([1, 3, 7]))
def test_the_gradient_against_finite_differences(arguments, batch):
    run = nnsim.start(**arguments, rule="backprop", rate=0.1, batch=batch)
    start, P, T = run.network, run.data.P[:, :batch], run.data.T[:, :batch]
    assert_allclose(run.step().network.flat - start.flat, 0.1 * descent(start, P, T), atol=1e-7)
    assert_allclose(run.last_step.signals.a[-1], start.predict(P), atol=1e-14)


@settings(max_examples=150)
@given(networks(SMOOTH), st.sampled_from([0, 0.3]))
def test_the_jacobian_against_finite_differences(arguments, decay):
    run = nnsim.start(**arguments, rule="levenberg-marquardt", decay=decay)
    start, free = run.network, run.network.free > 0
    change = (run.step().network.flat - start.flat)[free]
    assert_array_equal(run.network.flat[~free], start.flat[~free])
    assert run.sse == pytest.approx(run.network.sse(run.data.P, run.data.T))
    if run.stop != "converged":
        J, mu, decays = jacobian(start, run.data.P), 10 * run.last_step.numbers[0], decay * decaying(start)[free]
        e = (run.data.T - start.predict(run.data.P)).ravel()
        assert_allclose((J.T @ J + np.diag(mu + decays)) @ change, J.T @ e - decays * start.flat[free], atol=1e-5)


@given(networks())
def test_momentum_decay_and_adam_against_plain_loops(arguments):
    for rule, more in ("backprop", {"momentum": 0.8}), ("adam", {}):
        run = nnsim.start(**arguments, rule=rule, rate=0.01, batch=4, decay=0.2, **more)
        change = m = v = 0
        for k, which in enumerate([np.s_[:, :4], np.s_[:, 4:], np.s_[:, :4]], 1):
            network, P, T = run.network, run.data.P[which], run.data.T[which]
            g = descent(network, P, T) - 0.2 * P.shape[1] / 7 * decaying(network) * network.flat
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            change = 0.01 * g + 0.8 * change if more else 0.01 * m / (1 - 0.9**k) / (np.sqrt(v / (1 - 0.999**k)) + 1e-8)
            telling = np.abs(m) > 1e-4  # Adam would magnify the finite differences' rounding
            assert_allclose((run.step().network.flat - network.flat)[telling], change[telling], atol=1e-5)


def test_the_adaptive_rate_undoes_a_rise_and_speeds_up_after_a_fall():
    run = nnsim.load("mlp-function-fit", rule="backprop", adaptive=True, rate=0.5)
    rate, undone = 0.5, 0
    for _ in range(40):
        network, sse = run.network, run.sse
        tried = network.with_flat(network.flat + rate * descent(network, run.data.P, run.data.T))
        rose = (new := tried.sse(run.data.P, run.data.T)) > 1.04 * sse
        assert_allclose(run.step().network.flat, (network if rose else tried).flat, atol=1e-6)
        rate, undone = rate * (0.7 if rose else 1.05 if new < sse else 1), undone + rose
    assert 0 < undone < 30


def test_levenberg_marquardt_converges_where_scipy_does():
    p = np.linspace(9, 79, 9)
    t = 72 / (1 + np.exp(2.6 - 0.067 * p)) + np.random.default_rng(0).normal(size=9)
    start = {"W1": 0.07, "b1": -2.5, "W2": 75}
    run = nnsim.train(
        [p], t, activations=["logsig", "purelin"], bias=[True, False], weights=start, rule="levenberg-marquardt"
    )
    best = curve_fit(lambda p, w, b, top: top / (1 + np.exp(-w * p - b)), p, t, list(start.values()), ftol=1e-14)[0]
    assert run.stop == "converged"
    assert_allclose([array.item() for array in run.network.weights.values()], best, rtol=1e-6)


def test_too_many_weights_for_levenberg_marquardt_are_refused_with_the_rule_that_suits():
    with pytest.raises(nnsim.InputError, match=r"limit.*adam"):
        nnsim.start(np.eye(784)[:, :10], np.eye(10), hidden=128, rule="levenberg-marquardt")


@pytest.mark.parametrize("activation", ["purelin", "relu", "tansig"])
@pytest.mark.parametrize("rate", [3, 1e30])
def test_a_diverging_network_stays_finite(activation, rate):
    run = nnsim.train([np.arange(20)], np.arange(20) ** 2, activations=[activation] * 3 + ["purelin"], rate=rate)
    assert run.stop in ("diverged", "epochs")
    assert np.isfinite(
        [
            *run.network.flat,
            run.sse,
            run.metrics["train"]["rmse"],
            run.metrics["train"]["r2"],
            *run.network.predict(run.data.P)[0],
        ]
    ).all()


@pytest.mark.parametrize("rule", ["backprop", "adam", "levenberg-marquardt"])
def test_the_chain_rule_agrees_with_its_own_check(rule):
    run = nnsim.load("mlp-two-hidden-layers", rule=rule).step(2)
    for weight in Weight(0, 1, 0), Weight(1, 2, 4), Weight(2, 0, 1):
        *_, derived, checked = chain_rule(run.last_step, weight, 1)
        assert derived[-1] == pytest.approx(checked[-1], rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("batch", [8, 13, 128, 300])
@pytest.mark.parametrize(
    "settings",
    [
        {"activations": "tansig,relu,softmax"},
        {"activations": "logsig,gaussian,purelin", "bias": "false,true,false"},
        {"activations": "satlin,purelin,tansig", "cut": "W2(1,2)"},
    ],
)
def test_a_batch_adds_up_its_samples_steps(batch, settings):
    rng = np.random.default_rng(batch)
    P, T = rng.normal(size=(3, batch)), np.eye(3)[:, np.arange(batch) % 3]
    plain = {"hidden": [5, 4], "rule": "backprop", "rate": 0.01, "momentum": 0, "scale": "none", "split": "none"}
    run = nnsim.start(P, T, batch="all", **plain, **settings)
    start = run.network
    one_by_one = nnsim.start(P, T, weights=start.weights, batch=1, order="given", **plain, **settings).experiment

    def alone(q):
        data = one_by_one.data.taken([q])
        return Run(replace(one_by_one, problem=Problem(one_by_one.network, data))).step()

    changes = sum(alone(q).network.flat - start.flat for q in range(batch))
    assert_allclose(run.step().network.flat - start.flat, changes, atol=1e-13)
    assert_allclose(run.last_step.delta[0][:, 5:6], alone(5).last_step.delta[0], atol=1e-14)
    assert run.sse == pytest.approx(run.network.sse(P, T))


@pytest.mark.parametrize("rule", ["backprop", "adam"])
def test_a_large_whole_batch_is_the_same_after_going_back_and_after_an_edit(rule):
    """Its steps take their gradient from the pass that measured the SSE, which must never be a stale one."""
    P = np.random.default_rng(0).normal(size=(2, 400))
    settings = {"hidden": 3, "rule": rule, "batch": "all", "rate": 1e-3, "epochs": 6}
    run = nnsim.train(P, P[0] * P[1], kind="mlp", **settings)
    forward = [(run.seek(step).network.flat.tobytes(), run.sse) for step in range(7)]
    assert [(run.seek(step).network.flat.tobytes(), run.sse) for step in reversed(range(7))] == forward[::-1]
    edited = run.seek(3).revised(edits.set_weights(run, {Weight(0, 0, 0): 2.0})).finish().seek(2).seek(4)
    assert_array_equal(edited.checkpoint.weights, Run(edited.experiment).seek(4).checkpoint.weights)
    assert edited.sse == pytest.approx(edited.network.sse(*edited.data.part("train")))
