"""How noisy the targets of a fit are."""

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.blas import one_blas_thread
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset

CLEAN, FEW_INPUTS = 0.02, 3
LENGTH_SCALES, NOISE_RATIOS = 2.0 ** np.arange(-3, 3), np.geomspace(1e-7, 100, 28)
MIN_CURVE_EVIDENCE = 6
"""In twice the log of the Bayes factor: "strong" on the scale of Kass and Raftery."""


def is_smooth(data: Dataset, coding: Coding | None) -> bool:
    """Whether a smooth function shows in the training samples: over few inputs, or with little noise."""
    return _is_fit(data, coding) and (len(data.P) <= FEW_INPUTS or noise_share(*data.part("train")) < CLEAN)


def is_noisy_series(data: Dataset, coding: Coding | None) -> bool:
    return bool(data.series) and _is_fit(data, coding) and noise_share(*data.part("train")) >= CLEAN


def _is_fit(data: Dataset, coding: Coding | None) -> bool:
    return coding is None and len(data.T) > 0


def noise_share(P: Array, T: Array) -> float:
    """Roughly the share of T's variance that no smooth function explains, from how far neighbours' targets differ."""
    every = P.shape[1] // 2000 + 1
    X, Y = _standardize(P.T[::every]), _standardize(T.T[::every])
    some = np.arange(0, len(X), len(X) // 200 + 1)
    with one_blas_thread():
        distances = np.square(X).sum(axis=1) - 2 * X[some] @ X.T
    distances[np.arange(len(some)), some] = np.inf
    return float(np.square(Y[some] - Y[distances.argmin(axis=1)]).mean() / 2)


def estimate_noise(P: Array, T: Array) -> tuple[float, bool]:
    """For a few samples: return the noise's share of T's variance, and whether a linear function explains the rest.

    Neighbors are then too far apart to tell, so this takes the Gaussian process with the highest marginal likelihood.
    """
    X, Y = _standardize(P.T), _standardize(T.T)
    if not Y.any():
        return 0.0, True

    def fit_process(kernel: Array) -> tuple[float, float]:
        """Return −2 log likelihood, and the noise variance."""
        eigenvalues, eigenvectors = np.linalg.eigh(kernel)
        variances = np.maximum(eigenvalues, 0) + NOISE_RATIOS[:, None]
        amplitudes = (np.square(eigenvectors.T @ Y).mean(axis=1) / variances).mean(axis=1)
        deviances = len(Y) * np.log(amplitudes) + np.log(variances).sum(axis=1)
        return float(deviances.min()), float((NOISE_RATIOS * amplitudes)[deviances.argmin()])

    with one_blas_thread():
        products = X @ X.T / X.shape[1]
        squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
        linear = fit_process(products + 1)
        curved = min(fit_process(products + 1 + np.exp(-squares / (2 * length**2))) for length in LENGTH_SCALES)
    is_linear = linear[0] - curved[0] < MIN_CURVE_EVIDENCE
    return (linear if is_linear else curved)[1], is_linear


def _standardize(rows: Array) -> Array:
    """Each row is a sample."""
    deviations = rows.std(axis=0)
    varies = (np.ptp(rows, axis=0) > 0) & (deviations > 0)  # the squares of tiny values underflow
    return np.asarray(varies * (rows - rows.mean(axis=0)) / np.where(varies, deviations, 1))
