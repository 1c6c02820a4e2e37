from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import nnsim
from nnsim.core.matlab import Script
from nnsim.exporters import snippets
from nnsim.io.given_network import extract_network
from nnsim.io.opened import Opened, matrices_of
from nnsim.io.pasting import names_matrices, pasted, pasted_weights
from nnsim.network.network import Weight
from nnsim.training.run import Run

P = np.array([[0.0, 1, 2, 30], [100, 300, 200, 400]])
T = np.array([[0.1, 0.7, 0.4, 2.5]])
W1, B1 = np.array([[0.1, -0.002], [0.03, 0.004], [-0.5, 0.006]]), np.array([[0.1], [0.2], [-0.3]])
W2, B2 = np.array([[1.0, -2, 3]]), 0.5
SAMPLES = "P=[0 1 2 30; 100 300 200 400]; T=[0.1 0.7 0.4 2.5];\n"
WEIGHTS = "W1=[0.1 -0.002; 0.03 0.004; -0.5 0.006]; b1=[0.1; 0.2; -0.3]; W2=[1 -2 3]; b2=0.5;\n"
EXPECTED = W2 @ np.tanh(W1 @ P + B1) + B2
OPEN_SETTINGS = [
    {"kind": "adaline"},
    {"kind": "adaline", "degree": 2, "rate": 0.001},
    {"kind": "mlp", "hidden": 3, "scale": "none"},
    {"kind": "mlp", "hidden": 3, "scale": "standard"},
    {"kind": "mlp", "hidden": 3, "scale": "none", "cut": "W1(1,1)"},
    {"kind": "mlp", "hidden": (3, 1), "scale": "none"},
    {"kind": "mlp", "hidden": 7, "rule": "backprop"},
    *({"kind": kind} for kind in ("rbf", "wavelet", "cmac", "knn", "som", "competitive", "associator")),
]


def paste(run, text):
    assert names_matrices(text)
    return Run(pasted(run, text))


def extract_from_text(text):
    script = Script(text)
    return extract_network(matrices_of(script), "PT", script)


@pytest.mark.parametrize("settings", OPEN_SETTINGS, ids=str)
@pytest.mark.parametrize("samples", ["", SAMPLES, *SAMPLES.split("; T")[:1], "T=[0.2 0.7 0.4 2.5]"])
def test_pasted_network_replaces_any_open_network(settings, samples):
    run = paste(nnsim.start(P, T, **settings), f"{samples}\n{WEIGHTS}")
    assert_allclose(run.network.predict(P), EXPECTED)


@pytest.mark.parametrize("example", ["perceptron-xor", "xor-madaline", "lvq-moons", "hopfield-letters", "control-pid"])
def test_pasted_samples_and_network_replace_an_example(example):
    assert_allclose(paste(nnsim.load(example), SAMPLES + WEIGHTS).network.predict(P), EXPECTED)


@pytest.mark.parametrize(
    "text",
    [
        WEIGHTS.lower(),
        WEIGHTS.upper(),
        WEIGHTS.replace("[0.1; 0.2; -0.3]", "[0.1 0.2 -0.3]"),
        WEIGHTS.replace("[1 -2 3]", "[1; -2; 3]"),
        WEIGHTS.replace("W1", "W").replace("b1", "b"),
        WEIGHTS.replace("W1", "W_1").replace("b2", "b_2"),
        SAMPLES.replace("P", "X").replace("T", "y") + WEIGHTS,
        WEIGHTS + "P=[0 1 2 30; 100 300 200 400]; T = W2*tanh(W1*P + b1) + b2",
        SAMPLES + WEIGHTS + "a1 = tansig(W1*P + b1); a2 = W2*a1 + b2; c1 = 2; sigma = 3;",
    ],
)
def test_spellings_and_orientations(text):
    assert_allclose(paste(nnsim.start(P, T), text).network.predict(P), EXPECTED)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WEIGHTS + "W3=[2]; b3=-1", 2 * np.tanh(EXPECTED) - 1),
        ("W1=[0.1 -0.002; 0.03 0.004; -0.5 0.006]; W2=[1 -2 3]", W2 @ np.tanh(W1 @ P)),
        (WEIGHTS.replace("b2=0.5;", ""), EXPECTED - B2),
        (WEIGHTS + "a = purelin(W2*logsig(W1*P+b1)+b2)", W2 @ (1 / (1 + np.exp(-W1 @ P - B1))) + B2),
        ("W=[1 2]; b=3", [P[0] + 2 * P[1] + 3]),
        ("w1=1; w2=2; b=3", [P[0] + 2 * P[1] + 3]),
        (
            "C1=[0 100; 30 400]; sigma1=200; W2=[1 2]; b2=3",
            [3 + sum(w * np.exp(-np.square(P.T - P[:, q]).sum(axis=1) / 8e4) for w, q in ((1, 0), (2, 3)))],
        ),
    ],
)
@pytest.mark.parametrize("samples", ["", SAMPLES])
def test_other_architectures(text, expected, samples):
    run = nnsim.start(P, T, kind="mlp", hidden=3, scale="standard")
    assert_allclose(paste(run, samples + text).network.predict(P), expected)


def test_threshold_network_solves_xor():
    text = "W1=[1 1; 1 1]; b1=[-0.5; -1.5]; W2=[1 -2]; b2=-0.5; A=hardlim(W2*hardlim(W1*P+b1)+b2)"
    run = paste(nnsim.load("perceptron-xor"), text)
    assert_array_equal(run.network.predict(run.data.P), run.data.T)


def test_weights_of_the_same_shape_keep_the_settings_and_a_part_keeps_the_rest():
    run = nnsim.start(P, T, hidden=3, activations="logsig,purelin", rule="backprop", rate=0.25)
    run = paste(run, WEIGHTS)
    run = paste(run, "W2=[4 5 6]")
    assert run.settings["rate"] == 0.25
    assert_allclose(run.network.predict(P), [[4, 5, 6]] @ (1 / (1 + np.exp(-W1 @ P - B1))) + B2)


def test_unused_variables_get_a_note():
    notes = paste(nnsim.start(P, T, scale="none"), "data=[1 2; 3 4]; W=[1 2]; w=3").experiment.notes
    assert notes[0].endswith("initial weights: w.") and notes[1].startswith("data: not used as samples")


def test_paste_into_the_weight_table():
    run = Run(pasted_weights(nnsim.start(P, T), WEIGHTS, Weight(0, 0, 0)))
    assert_allclose(run.network.predict(P), EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("W1=[1 2 3; 4 5 6]; b1=[1 2]; W2=[1 2]; b2=0", "W1 is 2×3.*the samples have 2"),
        ("W1=[1 2; 4 5]; b1=[1 2]; W2=[1 2 3]; b2=0", "W2 is 1×3.*W1, which is 2×2"),
        ("W1=[1 2; 4 5]; b1=[1 2]; W2=[1 2; 3 4]; b2=[0 0]", "W2 is 2×2.*the samples have 1"),
        ("W1=[1 2; 4 5]; b1=[1 2 3]; W2=[1 2]; b2=0", "b1 is 1×3.*2×1"),
        ("W1=[1 2]; b1=1; W3=[1 2]", "W3 is given, but W2 is not"),
    ],
)
@pytest.mark.parametrize("samples", ["", SAMPLES])
def test_misfit_names_the_sizes(text, message, samples):
    with pytest.raises(nnsim.InputError, match=message):
        pasted(nnsim.start(P, T), samples + text)


def test_weight_on_a_cut_connection_is_refused():
    with pytest.raises(nnsim.InputError, match="W1: a cut connection"):
        pasted(nnsim.start(P, T, scale="none", cut="W(1,1)"), "W=[1 2]")


@pytest.mark.parametrize("format_text", [snippets.as_matlab, snippets.as_numpy])
@pytest.mark.parametrize(
    "example",
    [
        "perceptron-cube", "xor-polynomial", "xor-madaline", "backprop-by-hand", "mlp-iris", "mlp-two-hidden-layers",
        "rbf-k-means", "wavelet-chirp", "sensor-calibration", "associator-letters", "oja-axes", "forecast",
    ],
)  # fmt: skip
def test_copied_weights_paste_back(example, format_text):
    source = nnsim.load(example, **{} if example in ("backprop-by-hand", "xor-madaline") else {"seed": 5})
    weights = {name: array + 0.125 for name, array in source.network.weights.items() if name[-1] == "1"}
    network = source.network.with_weights(weights)
    run = paste(nnsim.load(example), format_text(network))
    assert_allclose(run.network.predict(run.data.P), network.predict(run.data.P), atol=1e-12)


def test_copied_weights_bring_their_scaling_and_activations_to_another_kind():
    network = nnsim.start(P, T, hidden=3, activations="relu,logsig", scale="range").network
    run = paste(nnsim.start(P, T, kind="som"), snippets.as_matlab(network))
    assert_allclose(run.network.predict(P), network.predict(P))


@pytest.mark.parametrize(
    ("example", "format_text"),
    [
        *((example, snippets.as_matlab) for example in ("som-unfolding", "hopfield-letters", "cmac-one-update")),
        ("xor-mlp", partial(snippets.as_latex, decimals=3)),
    ],
)
def test_incomplete_copies_are_refused(example, format_text):
    run = nnsim.load(example)
    with pytest.raises(nnsim.InputError, match="Load weights"):
        paste(run, format_text(run.network))


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        ("P=[1 2]; T=[0 1]; W=0; b=0; for k=1:9, W = W + 1; end", "W, b"),
        ("P=[1 2]; T=[0 1]; W=0; b=0; [W1, b1] = trainp(W, b, P, T)", "W"),
        ("P=[1 2]; T=[0 1]; W = T*P'", "W"),
        ("w=2*pi; b=1; P=0:0.1:1; T=sin(w*P) + b", "w, b"),
        ("P=[1 2]; T=[0 1]; b=3", "b"),
    ],
)
def test_trained_weights_and_sample_parameters_are_left_out_with_a_note(text, ignored):
    network = extract_from_text(text)
    assert not network.weights
    assert ignored in network.notes[0]


def test_weights_may_depend_on_the_size_of_the_samples():
    network = extract_from_text("P=[1 2; 3 4]; T=[0 1]; [R, Q] = size(P); W = ones(1, R); b = 2")
    assert {name: array.tolist() for name, array in network.weights.items()} == {"W1": [[1, 1]], "b1": [[2]]}


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
def test_array_files(tmp_path, suffix):
    arrays, path = {"P": P, "T": T, "w1": W1, "B1": B1.ravel(), "W2": W2, "b2": B2}, tmp_path / f"network{suffix}"
    savemat(path, arrays) if suffix == ".mat" else np.savez(path, **arrays)
    network = extract_network(Opened(path).contents, "PT")
    assert_allclose(network.resolve(nnsim.start(P, T).data, {}).network.predict(P), EXPECTED)


@pytest.mark.parametrize("suffix", [".m", ".mat"])
def test_a_file_with_weights_opens_as_that_network(tmp_path, suffix):
    path = tmp_path / f"network{suffix}"
    if suffix == ".m":
        path.write_text(SAMPLES + WEIGHTS)
    else:
        savemat(path, {"P": P, "T": T, "W1": W1, "b1": B1, "W2": W2, "b2": B2})
    assert_allclose(nnsim.load(path).network.predict(P), EXPECTED)
    assert nnsim.load(path, variables="P,T").settings["kind"] == "adaline"
