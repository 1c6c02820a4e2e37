"""The other kinds beside a peer, or a plain numpy loop where there is none: whole calls, with the answers compared."""

import warnings

import numpy as np
from minisom import MiniSom
from scipy.interpolate import RBFInterpolator
from scipy.optimize import dual_annealing
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, OrthogonalMatchingPursuit
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from timing import best_times, one_thread

import nnsim

PLAIN = {"scale": "none", "split": "none"}
random = np.random.default_rng(0)


def samples(count, inputs):
    X = random.uniform(-1, 1, (count, inputs))
    return X, np.sin(3 * X[:, 0]) * X[:, -1] + 0.05 * random.normal(size=count)


def same(mine, theirs):
    return np.allclose(mine, theirs, atol=1e-6)


def as_low(mine, theirs):
    """For errors, where the two cannot be made to take the same path."""
    return mine < 1.15 * theirs


def row(kind, work, ours, name, theirs, agree=same):
    assert agree(ours(), theirs()), f"{kind}: the answers differ"
    mine, other = (1e3 * each for each in best_times(ours, theirs))
    print(f"| `{kind}` | {work} | {name} | {mine:,.1f} | {other:,.1f} | {other / mine:.3g}× |", flush=True)


def rbf_design(count, inputs, centres, width):
    X, t = samples(count, inputs)

    def peer():
        G = rbf_kernel(
            X, KMeans(centres, n_init=1, max_iter=20, random_state=0).fit(X).cluster_centers_, 0.5 / width**2
        )
        return np.square(LinearRegression().fit(G, t).predict(G) - t).sum()

    def ours():
        return nnsim.train(X.T, t, kind="rbf", hidden=centres, width=width, **PLAIN).sse

    row("rbf", f"{centres} centres by k-means, {count:,}×{inputs}", ours, "scikit-learn", peer, as_low)


def rbf_exact():
    X, t = samples(500, 4)

    def ours():
        return nnsim.train(X.T, t, kind="rbf", hidden="all", width=0.3, bias=False, **PLAIN).network.predict(X.T / 2)

    def peer():
        return RBFInterpolator(X, t, kernel="gaussian", epsilon=1 / (0.3 * 2**0.5), degree=-1)(X / 2)

    row("rbf", "exact interpolation, 500×4", ours, "scipy", peer)


def rbf_greedy():
    X, t = samples(1500, 2)

    def ours():
        return nnsim.train(X.T, t, rule="orthogonal-least-squares", hidden=40, width=0.3, **PLAIN).sse

    def peer():
        G = rbf_kernel(X, gamma=0.5 / 0.3**2)
        return np.square(OrthogonalMatchingPursuit(n_nonzero_coefs=40, precompute=False).fit(G, t).predict(G) - t).sum()

    row("rbf", "40 centres one by one, 1,500×2", ours, "scikit-learn's matching pursuit", peer, as_low)


def wavelet():
    X, t = samples(1000, 2)
    settings = {
        "kind": "wavelet",
        "hidden": 16,
        "rule": "backprop",
        "batch": "all",
        "momentum": 0,
        "rate": 1e-4,
        **PLAIN,
    }
    start = nnsim.start(X.T, t, **settings).network.weights

    def peer():
        W, shift, dilation, V, b = (array.copy() for array in start.values())
        for _ in range(100):
            n = (X @ W.T - shift) / dilation
            bell = np.exp(-n * n / 2)
            a = np.cos(1.75 * n) * bell
            e = 1e-4 * (t - a @ V[0] - b)
            delta = (-1.75 * np.sin(1.75 * n) * bell - n * a) * np.outer(e, V[0] / dilation)
            W, shift, dilation = W + delta.T @ X, shift - delta.sum(axis=0), dilation - (delta * n).sum(axis=0)
            V, b = V + e @ a, b + e.sum()
        return V

    def ours():
        return nnsim.train(X.T, t, weights=start, epochs=100, **settings).network.weights["W2"]

    row("wavelet", "2-16-1, 100 batches of 1,000", ours, "numpy", peer)


def cmac(levels):
    X, t = samples(5000, 2)
    settings = {
        "kind": "cmac",
        "levels": levels,
        "tilings": 32,
        "cells": 2**20,
        "order": "given",
        "epochs": 10,
        **PLAIN,
    }
    network = nnsim.start(X.T, t, **settings).network

    def peer():
        w, active = np.zeros(network.layers[0].inputs), network.features(X.T).T
        for _ in range(10):
            for cells, target in zip(active, t, strict=True):
                w[cells] += 0.25 / 32 * (target - w[cells].sum())
        return w

    work = f"C = 32, {network.layers[0].inputs:,} cells, 10 epochs of 5,000"
    row("cmac", work, lambda: nnsim.train(X.T, t, **settings).network.weights["W1"], "numpy", peer)


def knn(count, inputs):
    (X, t), fresh = samples(count, inputs), samples(count, inputs)[0]

    def ours():
        return nnsim.train(X.T, t > 0, neighbors=5, **PLAIN).network.classify(fresh.T)

    def peer():
        model = KNeighborsClassifier(5).fit(X, t > 0)
        model.score(X, t > 0)
        return model.predict(fresh)

    row("knn", f"store, score and answer {count:,}×{inputs}", ours, "scikit-learn", peer)


def kohonen(kind, rows, columns, radius):
    X = samples(2000, 8)[0]
    W, hidden = X[: rows * columns], [rows, columns] if radius else [columns]

    def ours():
        settings = {"kind": kind, "hidden": hidden, "rate": 0.1, "radius": radius, "halving": 1e30, "epochs": 5}
        return nnsim.train(X.T, weights={"W1": W}, **settings).network.weights["W1"]

    def peer():
        som = MiniSom(rows, columns, 8, radius or 0.01, 0.1, lambda value, *_: value)
        som._weights, som._sigma_decay_function = W.reshape(rows, columns, 8).copy(), lambda value, *_: value
        som.train(X, 5 * len(X))
        return som.get_weights().reshape(W.shape)

    row(kind, f"{rows * columns} prototypes, 5 epochs of 2,000×8", ours, "MiniSom", peer)


def lvq():
    X, t = samples(2000, 8)
    classes = t > 0

    def peer():
        W = X[:20].copy()
        for _ in range(5):
            for p, own in zip(X, classes, strict=True):
                winner = cdist(W, p[None], "sqeuclidean").argmin()
                W[winner] += (0.01 if winner % 2 == own else -0.01) * (p - W[winner])
        return W

    def ours():
        return nnsim.train(X.T, classes, kind="lvq", weights={"W1": X[:20]}, rate=0.01, epochs=5).network.weights["W1"]

    row("lvq", "20 prototypes, 5 epochs of 2,000×8", ours, "numpy", peer)


def oja():
    X, start = samples(2000, 16)[0], 0.1 * random.normal(size=(3, 16))

    def peer():
        W = start.copy()
        for _ in range(5):
            for p in X:
                a = (W @ p)[:, None]
                W += 0.01 * a * (p - np.cumsum(a * W, axis=0))
        return W

    def ours():
        return nnsim.train(X.T, rule="oja", weights={"W1": start}, batch=1, rate=0.01, epochs=5).network.weights["W1"]

    row("associator", "Oja, 3 axes, 5 epochs of 2,000×16", ours, "numpy", peer)


def hopfield():
    P = random.choice([-1.0, 1.0], (256, 20))
    noisy = np.tile(P, 10) * random.choice([1, -1], (256, 200), p=[0.85, 0.15])

    def peer():
        W, S, before = P @ P.T - 20 * np.eye(256), noisy.copy(), None
        while not np.array_equal(S, before):
            before = S.copy()
            for unit, w in enumerate(W):
                S[unit] = np.where(n := w @ S, np.sign(n), S[unit])
        return S

    def ours():
        return nnsim.train(P, kind="hopfield").network.predict(noisy)

    row("hopfield", "store 20 patterns of 256, recall 200", ours, "numpy", peer)


def boltzmann():
    P, temperatures = 2 * np.eye(8) - 1, [*4 * 0.8 ** np.arange(7), 1, 1, 1, 1]
    run = nnsim.start(P, kind="boltzmann", hidden=4)

    def means(Wb, clamped):
        S, total = np.vstack([np.tile(P, 25)[:clamped], np.zeros((12 - clamped, 200)), np.ones(200)]), 0
        for sweep, temperature in enumerate(temperatures):
            for unit, drawn in enumerate(random.uniform(-1, 1, (12 - clamped, 200)), clamped):
                S[unit] = np.sign(np.tanh(Wb[unit] @ S / temperature) - drawn)
            total += S[:12] @ S.T / 600 if sweep >= 8 else 0
        return total

    def peer():
        Wb = run.network.layers[0].Wb
        for _ in range(100):
            Wb = Wb + run.settings["rate"] * (1 - np.eye(12, 13)) * (means(Wb, 8) - means(Wb, 0))
        return run.network.with_matrices([Wb]).sse(P, P)

    def ours():
        return nnsim.train(P, kind="boltzmann", hidden=4, epochs=100).sse

    row("boltzmann", "8 + 4 units, 100 steps", ours, "numpy", peer, as_low)


def annealing():
    X, t = samples(100, 2)

    def sse(w):
        return np.square(np.tanh(X @ w[:8].reshape(2, 4) + w[8:12]) @ w[12:16] + w[16] - t).sum()

    def ours():
        return nnsim.train(X.T, t, hidden=4, rule="annealing", epochs=10_000, **PLAIN).sse

    def peer():
        return dual_annealing(sse, [(-5, 5)] * 17, maxfun=10_000, no_local_search=True, rng=0).fun

    row("mlp", "annealing, 2-4-1, 10,000 moves on 100 samples", ours, "scipy", peer, as_low)


def main():
    print("| Kind | Work | Peer | nnsim, ms | Peer, ms | Ratio |\n|---|---|---|---|---|---|")
    rbf_design(2000, 2, 100, 0.25)
    rbf_design(20_000, 8, 200, 1.5)
    rbf_exact()
    rbf_greedy()
    wavelet()
    cmac(320)
    cmac(5000)
    knn(20_000, 3)
    knn(5000, 64)
    oja()
    kohonen("competitive", 1, 12, 0)
    kohonen("som", 10, 10, 2)
    lvq()
    hopfield()
    boltzmann()
    annealing()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with one_thread():
        main()
