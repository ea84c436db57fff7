"""The estimators. Each is given values whose noise has scale 1, and the name of its law."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from statsmodels.stats.multitest import NullDistribution

import inlier

NOISES = ("gaussian", "laplace")
MODE_REACH, MODE_BINS = 4.0, 8000


class Contender(NamedTuple):
    """A method, the laws it knows, and the most rows at which it is fast enough to search for its worst shift."""

    name: str
    description: str
    estimate: Callable[[np.ndarray, str], float]
    noises: tuple[str, ...] = NOISES
    searched_rows: float = np.inf


def locate(y: np.ndarray, noise: str, method: str) -> float:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", inlier.InlierWarning)  # The answer is judged, doubted or not.
        return inlier.locate(y, noise=noise, scale=1.0, method=method).location


def median(y: np.ndarray, noise: str) -> float:
    return float(np.median(y))


def kernel_mode(y: np.ndarray, noise: str) -> float:
    middle = np.median(y[:: max(len(y) // 1000, 1)])
    counts, edges = np.histogram(y, MODE_BINS, (middle - MODE_REACH, middle + MODE_REACH))
    width = 2 * MODE_REACH / MODE_BINS
    # This rate balances bias and variance for a mode, where a density would take n^(-1/5).
    bandwidth = len(y) ** (-1 / 7)
    return float(edges[gaussian_filter1d(counts.astype(float), bandwidth / width).argmax()] + width / 2)


def empirical_null(y: np.ndarray, noise: str) -> float:
    # Its window is fixed about 0, which here would give the truth away.
    middle = np.median(y)
    return float(middle + NullDistribution(y - middle, estimate_scale=False, estimate_null_proportion=True).mean)


AUTO = Contender("locate", "`inlier.locate`, given the scale", partial(locate, method="auto"))
FOURIER = Contender("locate, fourier", 'The same, with `method="fourier"`', partial(locate, method="fourier"))
MEDIAN = Contender("median", "`numpy.median`", median)
MODE = Contender("kernel mode", "The peak of a binned Gaussian kernel estimate, of bandwidth n^(-1/7)", kernel_mode)
STATSMODELS = Contender(
    "statsmodels",
    "`NullDistribution`, given the scale, within one scale of the median; it estimates the null's share",
    empirical_null,
    noises=("gaussian",),
    searched_rows=10**5,
)

ALL = (AUTO, FOURIER, MEDIAN, MODE, STATSMODELS)
