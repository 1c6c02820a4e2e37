"""Batches: Widrow-Hoff beside a numpy loop, and backpropagation beside scikit-learn and PyTorch."""

import importlib.util
import warnings

import numpy as np
from multilayer import flat_weights, name, problem, train
from shares import HEADS, shares
from sklearn.neural_network import MLPRegressor
from timing import best_times, one_thread

import nnsim
from nnsim.rules import backprop

# Layer sizes, samples, batch, epochs.
BACKPROP = [
    ((2, 16, 16, 1), 1000, 1000, 300),
    ((5, 30, 3), 3000, 3000, 50),
    ((64, 64, 10), 1000, 1000, 100),
    ((20, 40, 1), 5000, 25, 20),
    ((784, 128, 10), 4096, 64, 3),
    ((784, 128, 10), 4096, 64, 15),
]
RATE = 0.02
"""On the mean of a batch."""


def widrow_hoff_row(samples, inputs, epochs):
    random = np.random.default_rng(0)
    X = random.normal(size=(samples, inputs))
    t, rate = X @ random.normal(size=inputs) + random.normal(size=samples), 0.002 / samples

    def ours():
        settings = {"kind": "adaline", "rule": "widrow-hoff", "init": "zeros", "rate": rate, "epochs": epochs}
        return nnsim.train(X.T, t, **settings).network.weights["W1"][0]

    def peer():
        w, b = np.zeros(inputs), 0
        for _ in range(epochs):
            e = t - X @ w - b
            w, b = w + rate * (e @ X), b + rate * e.sum()
        return w

    assert np.allclose(ours(), peer(), rtol=1e-9), "both have to reach the same weights"
    mine, theirs = (1e3 * each for each in best_times(ours, peer, repeats=2))
    print(f"| {samples:,}×{inputs} | {epochs:,} | {mine:,.1f} | {theirs:,.0f} | {theirs / mine:.1f}× |", flush=True)


def with_sklearn(P, T, layers, batch, epochs):
    class Started(MLPRegressor):
        def _init_coef(self, fan_in, fan_out, dtype):
            layer = layers[len(self.coefs_)]
            return layer[:, :-1].T.copy(), layer[:, -1].copy()

    settings = {"solver": "sgd", "momentum": 0, "alpha": 0, "shuffle": False, "n_iter_no_change": epochs}
    sizes, X, Y = [len(layer) for layer in layers[:-1]], P.T.copy(), T.T.squeeze().copy()

    def fit():
        model = Started(
            hidden_layer_sizes=sizes,
            activation="tanh",
            batch_size=batch,
            learning_rate_init=RATE,
            max_iter=epochs,
            **settings,
        ).fit(X, Y)
        return np.concatenate(
            [np.column_stack([W.T, b]) for W, b in zip(model.coefs_, model.intercepts_, strict=True)], None
        )

    return fit


def with_torch(P, T, layers, batch, epochs):
    import torch

    torch.set_num_threads(1)
    batches = list(zip(torch.tensor(P.T.copy()).split(batch), torch.tensor(T.T.copy()).split(batch), strict=True))

    def fit():
        pairs = [[torch.tensor(part.copy(), requires_grad=True) for part in (Wb[:, :-1], Wb[:, -1])] for Wb in layers]
        optimizer = torch.optim.SGD([part for pair in pairs for part in pair], RATE / batch / 2, fused=True)
        for _ in range(epochs):
            for a, t in batches:
                for pair in pairs[:-1]:
                    a = torch.nn.functional.linear(a, *pair).tanh()
                optimizer.zero_grad()
                torch.nn.functional.mse_loss(torch.nn.functional.linear(a, *pairs[-1]), t, reduction="sum").backward()
                optimizer.step()
        return np.concatenate([np.column_stack([W.detach(), b.detach()]) for W, b in pairs], None)

    return fit


def backprop_row(sizes, samples, batch, epochs):
    P, T, layers = problem(sizes, samples)
    P = np.asfortranarray(P)  # each sample's numbers together, as the peers get them

    def ours(epochs=epochs):
        return train(P, T, layers, rule="backprop", batch=batch, order="given", rate=RATE / batch, epochs=epochs)

    makers = [with_sklearn, *[with_torch] * bool(importlib.util.find_spec("torch"))]
    peers, reached = [make(P, T, layers, batch, epochs) for make in makers], flat_weights(ours())
    assert all(np.allclose(reached, peer(), rtol=0, atol=1e-9) for peer in peers), "all have to reach the same weights"
    mine, *theirs = best_times(ours, *peers, repeats=3)
    times = " | ".join([*(f"{1e9 * each / samples / epochs:,.0f}" for each in (mine, *theirs)), "–"][:3])
    # A whole batch's pass for the SSE is the first half of its next step.
    profile = shares(ours, mine, min(theirs), backprop.measure) if batch < samples else "– | – | –"
    ratio = f"{min(theirs) / mine:.2f}×"
    print(f"| {name(sizes)} | {samples:,} | {batch:,} | {epochs} | {times} | {ratio} | {profile} |", flush=True)


def main():
    print("\n| Batch Widrow-Hoff | Epochs | nnsim, ms | numpy, ms | Ratio |\n|---|---|---|---|---|")
    for case in (1000, 20, 1000), (30_000, 9, 1000), (100_000, 64, 1000):
        widrow_hoff_row(*case)
    heads = "Samples | Batch | Epochs | nnsim | scikit-learn | PyTorch | Ratio"
    print(f"\n| Backpropagation, ns a sample | {heads} | {HEADS} |\n{'|---' * 11}|")
    for case in BACKPROP:
        backprop_row(*case)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with one_thread():
        main()
