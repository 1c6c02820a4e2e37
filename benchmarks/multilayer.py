"""Backpropagation beside FANN, and Levenberg-Marquardt beside scipy.

Each is the whole call, on one thread, from the same weights, with the answers compared.
"""

import platform
import warnings
from itertools import pairwise

import fann
import numpy as np
from scipy.optimize import leastsq
from shares import HEADS, shares
from timing import REPEATS, best_times, one_thread

import nnsim
from nnsim.rules import backprop

# Layer sizes, samples, epochs.
BACKPROP = [((2, 4, 1), 1000, 400), ((2, 16, 16, 1), 1000, 300), ((64, 64, 10), 1000, 50)]
MARQUARDT = [((1, 10, 1), 100, 200), ((8, 20, 1), 1000, 40)]
RATE = 2**-9  # FANN keeps its rate in single precision.
NOISE = 0.05


def problem(sizes, samples):
    """P, T and each layer's starting [W b]. The noise keeps either side from finishing early."""
    random = np.random.default_rng(0)
    P = random.uniform(-1, 1, (sizes[0], samples))
    directions = random.normal(size=(sizes[-1], sizes[0]))
    T = random.normal(0.3 * np.sin(2 * directions / np.linalg.norm(directions, axis=1, keepdims=True) @ P), NOISE)
    return P, T, [random.uniform(-1, 1, (units, inputs + 1)) / np.sqrt(inputs + 1) for inputs, units in pairwise(sizes)]


def train(P, T, layers, **settings):
    weights = {}
    for number, layer in enumerate(layers, 1):
        weights |= {f"W{number}": layer[:, :-1], f"b{number}": layer[:, -1]}
    hidden = [len(layer) for layer in layers[:-1]]
    network = {"kind": "mlp", "hidden": hidden, "activations": ["tansig"] * len(hidden) + ["purelin"]}
    return nnsim.train(P, T, weights=weights, scale="none", split="none", task="fit", **network, **settings)


def flat_weights(run):
    named = run.network.weights
    layers = [np.column_stack([named[f"W{n}"], named[f"b{n}"]]) for n in range(1, len(named) // 2 + 1)]
    return np.concatenate(layers, axis=None)


def backprop_row(sizes, samples, epochs):
    P, T, layers = problem(sizes, samples)

    def ours(epochs=epochs):
        return train(P, T, layers, rule="backprop", batch=1, order="given", rate=RATE, epochs=epochs)

    with fann.trainer(layers, P, T, RATE, epochs) as peer:
        run = ours()
        assert run.epochs == epochs, "both have to make the same number of passes"
        assert np.allclose(flat_weights(run), peer(), rtol=0, atol=1e-9), "both have to reach the same weights"
        mine, theirs = best_times(ours, peer)
    times = " | ".join(f"{1e9 * each / run.steps:,.0f}" for each in (mine, theirs))
    profile = shares(ours, mine, theirs, backprop.measure)
    print(f"| {name(sizes)} | {samples:,} | {epochs:,} | {times} | {theirs / mine:.2f}× | {profile} |")


def least_squares_functions(P, T, units):
    """The residuals of one hidden layer and one output, and their Jacobian with a row for each weight."""
    ones = np.ones(P.shape[1])
    inputs = np.vstack([P, ones])
    first = units * len(inputs)

    def hidden(weights):
        return np.tanh(weights[:first].reshape(units, -1) @ inputs)

    def residuals(weights):
        return weights[first:-1] @ hidden(weights) + weights[-1] - T[0]

    def jacobian(weights):
        a = hidden(weights)
        deltas = weights[first:-1, None] * (1 - a * a)
        return np.vstack([(deltas[:, None] * inputs).reshape(first, -1), a, ones])

    return residuals, jacobian


def marquardt_row(sizes, samples, epochs):
    P, T, layers = problem(sizes, samples)
    residuals, jacobian = least_squares_functions(P, T, sizes[1])
    start = np.concatenate(layers, axis=None)

    def ours():
        return train(P, T, layers, rule="levenberg-marquardt", epochs=epochs)

    def peer():
        # A row for each weight is MINPACK's own layout, which saves it a transpose.
        return leastsq(residuals, start, Dfun=jacobian, col_deriv=True, ftol=0, xtol=0, maxfev=epochs, full_output=True)

    run, (reached, _, counts, *_) = ours(), peer()
    my_sse, their_sse = (np.sum(residuals(weights) ** 2) for weights in (flat_weights(run), reached))
    assert 0.75 < my_sse / their_sse < 1 / 0.75, "both have to reach a like SSE"
    # On both sides an iteration is one Jacobian, with however many tries it takes.
    mine, theirs = 1e6 * np.array(best_times(ours, peer)) / [run.epochs, counts["njev"]]
    print(
        f"| {name(sizes)} | {samples:,} | {run.epochs}, {counts['njev']} | {my_sse:.3g}, {their_sse:.3g} "
        f"| {mine:,.0f} | {theirs:,.0f} | {theirs / mine:.2f}× |"
    )


def name(sizes):
    return "-".join(map(str, sizes))


def main():
    print(f"{platform.platform()}, Python {platform.python_version()}; best of {REPEATS}\n")
    if fann.LIBRARY:
        print("Backpropagation, in ns a sample\n")
        print(f"| Network | Samples | Epochs | nnsim | FANN | Ratio | {HEADS} |\n{'|---' * 9}|")
        for case in BACKPROP:
            backprop_row(*case)
    else:
        print("Backpropagation is skipped: its peer, FANN, is not installed (on Debian, libfann-dev).")
    print("\nLevenberg-Marquardt, in µs an iteration; pairs are nnsim's, then scipy's\n")
    print("| Network | Samples | Iterations | SSE | nnsim | leastsq | Ratio |\n|---|---|---|---|---|---|---|")
    for case in MARQUARDT:
        marquardt_row(*case)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with one_thread():
        main()
