"""The default multilayer network beside scikit-learn's, on one thread, scored on the same held-out samples.

Data files named on the command line are added to scikit-learn's own sets.
"""

import platform
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import sem
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import one_thread

import nnsim

SEEDS = range(5)
TEST = 2  # The role of a test sample.
SETS = {
    "iris": datasets.load_iris,
    "wine": datasets.load_wine,
    "breast cancer": datasets.load_breast_cancer,
    "digits": datasets.load_digits,
    "diabetes": datasets.load_diabetes,
}


def shipped(load):
    """Inputs and targets with a row a sample. Classes go by their names, so that both sides take them as such."""
    data = load()
    return data.data, np.array(data.target_names, dtype=str)[data.target] if "target_names" in data else data.target


def from_file(path):
    data = nnsim.load(path, kind="mlp").data
    return data.P.T, data.sample_labels().astype(str) if data.labels else data.T.T.squeeze()


def peer(measure, seed, **settings):
    if measure == "accuracy":
        return make_pipeline(StandardScaler(), MLPClassifier(random_state=seed, **settings))
    scaled = make_pipeline(StandardScaler(), MLPRegressor(random_state=seed, **settings))
    return TransformedTargetRegressor(scaled, transformer=StandardScaler())


def timed(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def soonest(attempt, enough):
    """The mean time with the fewest epochs, of a ladder, that give a mean score of `enough`."""
    for epochs in np.unique(np.geomspace(1, 400, 18).astype(int)).tolist():
        score, seconds = np.mean([attempt(seed, epochs) for seed in SEEDS], axis=0)
        if score >= enough:
            return seconds
    return np.inf


def row(name, X, y):
    train = partial(nnsim.train, X.T, y.T, kind="mlp")
    # An untimed run first, so that loading the kernels is not counted.
    measure = "accuracy" if "accuracy" in train().metrics["test"] else "rmse"
    score = {"accuracy": accuracy_score, "rmse": root_mean_squared_error}[measure]
    results = []
    for seed in SEEDS:
        run, my_time = timed(partial(train, seed=seed, data_seed=seed))
        # scikit-learn does not stop early by default, so it may also learn from the validation samples.
        test = run.data.roles == TEST
        model, their_time = timed(partial(peer(measure, seed).fit, X[~test], y[~test]))
        results.append([run.metrics["test"][measure], score(y[test], model.predict(X[test])), my_time, their_time])
    my_scores, their_scores, my_times, their_times = np.transpose(results)
    sign = 1 if measure == "accuracy" else -1
    enough = min((sign * each).mean() - sem(each) for each in (my_scores, their_scores))
    tests = [train(data_seed=seed, epochs=0).data.roles == TEST for seed in SEEDS]

    def my_try(seed, epochs):
        run, seconds = timed(partial(train, seed=seed, data_seed=seed, epochs=epochs))
        return sign * run.metrics["test"][measure], seconds

    def their_try(solver, seed, epochs):
        test = tests[seed]
        model, seconds = timed(partial(peer(measure, seed, solver=solver, max_iter=epochs).fit, X[~test], y[~test]))
        return sign * score(y[test], model.predict(X[test])), seconds

    my_soonest = soonest(my_try, enough)
    their_soonest, solver = min((soonest(partial(their_try, each), enough), each) for each in ("adam", "lbfgs"))
    race = f"{1e3 * my_soonest:,.1f} | {1e3 * their_soonest:,.1f}, {solver} | {their_soonest / my_soonest:.1f}×"
    race += f" | {np.mean([my_try(seed, 1)[1] for seed in SEEDS]) * 1e3:,.1f}"
    scores = " | ".join(f"{each.mean():.3f} ± {sem(each):.3f}" for each in (my_scores, their_scores))
    mine, theirs = 1e3 * my_times.mean(), 1e3 * their_times.mean()
    size = f"{len(X):,}×{X.shape[1]}"
    print(f"| {name} | {size} | {measure} | {scores} | {mine:,.0f} | {theirs:,.0f} | {theirs / mine:.1f}× | {race} |")


def main():
    print(f"{platform.platform()}, Python {platform.python_version()}; mean ± standard error of {len(SEEDS)} seeds\n")
    whole, race = "nnsim, ms | scikit-learn, ms | Ratio", "To the same score: nnsim, ms | Best solver, ms | Ratio"
    race += " | Set-up and one epoch, ms"
    print(f"| Data | Samples × inputs | Test score | nnsim | scikit-learn | {whole} | {race} |\n{'|---' * 12}|")
    for name, load in SETS.items():
        row(name, *shipped(load))
    for path in sys.argv[1:]:
        row(Path(path).stem, *from_file(path))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with one_thread():
        main()
