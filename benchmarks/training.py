"""Per-sample training beside scikit-learn and FANN: the whole call, on one thread, with the answers compared."""

import platform
import warnings
from contextlib import ExitStack

import fann
import numpy as np
from shares import HEADS, shares
from sklearn.linear_model import Perceptron, SGDRegressor
from timing import best_times, one_thread

import nnsim
from nnsim.rules import correction

# Samples, inputs, outputs, epochs.
SIZES = [
    (4, 2, 1, 1_000_000),
    (400, 2, 1, 10_000),
    (1000, 20, 1, 1000),
    (1000, 20, 1, 100),
    (5000, 13, 1, 100),
    (2000, 30, 10, 100),
    (100_000, 64, 1, 50),
]
RATE = 2**-10  # FANN keeps its rate in single precision.


def row(name, X, T, epochs, peers, **settings):
    """Each peer gives its W."""
    zeros = {"W1": np.zeros((T.shape[1], X.shape[1])), "b1": np.zeros(T.shape[1])}

    def ours(epochs=epochs):
        return nnsim.train(X.T, T.T, weights=zeros, batch=1, epochs=epochs, **settings)

    run = ours()
    assert run.epochs == epochs, "all have to make the same number of passes"
    assert all(np.allclose(run.network.weights["W1"], peer(), rtol=1e-6) for peer in peers), (
        "and reach the same weights"
    )
    mine, *theirs = best_times(ours, *peers, repeats=3)
    times = " | ".join([*(f"{1e9 * each / run.steps:.1f}" for each in (mine, *theirs)), "–"][:3])
    profile = shares(ours, mine, min(theirs), correction.measure)
    size = f"{len(X):,}×{X.shape[1]}" + f", {T.shape[1]} outputs" * (T.shape[1] > 1)
    print(f"| {name} | {size} | {epochs:,} | {times} | {min(theirs) / mine:.2f}× | {profile} |", flush=True)


def rows(samples, inputs, outputs, epochs):
    random = np.random.default_rng(0)
    X = random.normal(size=(samples, inputs))
    Y = X @ random.normal(size=(inputs, outputs)) + random.normal(size=(samples, outputs))
    if samples == 4:  # XOR, so that no run ends early
        X, Y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) + X / 100, np.array([[-1.0], [1], [1], [-1]])

    def by_output(model, T):
        columns = T.T.copy()
        return lambda: np.vstack([model.fit(X, t).coef_ for t in columns])

    # From zeros, scikit-learn counts n = 0 as a mistake for either class. Starting on a negative agrees.
    classes, plain = (Y * Y[0] < 0).astype(float), {"max_iter": epochs, "tol": None, "shuffle": False}
    row("Perceptron", X, classes, epochs, [by_output(Perceptron(**plain), classes)], kind="perceptron")
    peers = [by_output(SGDRegressor(penalty=None, learning_rate="constant", eta0=RATE, **plain), Y)]
    with ExitStack() as stack:
        if fann.LIBRARY:
            train = stack.enter_context(fann.trainer([np.zeros((outputs, inputs + 1))], X.T, Y.T, RATE, epochs))
            peers.append(lambda: train().reshape(outputs, -1)[:, :-1])
        row("LMS", X, Y, epochs, peers, kind="adaline", task="fit", rate=RATE)


def main():
    print(f"{platform.platform()}, Python {platform.python_version()}; ns a sample\n")
    print(f"| Rule | Samples × inputs | Epochs | nnsim | scikit-learn | FANN | Ratio | {HEADS} |\n{'|---' * 10}|")
    for size in SIZES:
        rows(*size)
    X = np.zeros((100_000, 68)) + 1
    [reading] = best_times(lambda: X @ X[0])
    print(f"\nReading 100,000×64 samples once, by BLAS, takes {1e9 * reading / len(X):.0f} ns a sample.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with one_thread():
        main()
