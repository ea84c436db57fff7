"""The peers. Each imports its library when called, so that as a script it pays only for its own.

`python -m benchmarks.speed.peers NAME FILE.npy` is what a command is timed against.
"""

import sys
import warnings

import numpy as np

LIST_LENGTH = 10
MAX_STEPS = 100
# In parts of the median distance: far below any sampling error here.
TOLERANCE = 1e-5
# In noise deviations, which RANSAC must be told.
BAND = 2.5
LINES = PIECES = 3


def geometric_median(X: np.ndarray) -> np.ndarray:
    """Weiszfeld's iteration, at two matrix-vector products a step."""
    norms, centre = np.vecdot(X, X), X.mean(axis=0)
    for _ in range(MAX_STEPS):
        distances = np.sqrt(np.maximum(norms - 2 * (X @ centre) + centre @ centre, 0))
        negligible = TOLERANCE * np.median(distances)
        weights = 1 / np.maximum(distances, negligible)
        previous, centre = centre, weights @ X / weights.sum()
        if np.linalg.norm(centre - previous) <= negligible:
            break
    return centre[None]


def mini_batch_k_means(X: np.ndarray) -> np.ndarray:
    from sklearn.cluster import MiniBatchKMeans

    return MiniBatchKMeans(LIST_LENGTH, random_state=0).fit(X).cluster_centers_


def null_distribution(X: np.ndarray) -> np.ndarray:
    from statsmodels.stats.multitest import NullDistribution

    return np.array([[NullDistribution(X[:, 0], estimate_null_proportion=True).mean]])


def min_cov_det(X: np.ndarray) -> np.ndarray:
    from sklearn.covariance import MinCovDet

    return MinCovDet(random_state=0).fit(X).covariance_.reshape(1, -1)


def ransac(table: np.ndarray, lines: int = 1) -> np.ndarray:
    """The last column is the response. Each fit is to the rows that the earlier ones left."""
    from sklearn.linear_model import RANSACRegressor

    planes = []
    while len(planes) < lines and len(table) > table.shape[1]:
        fit = RANSACRegressor(residual_threshold=BAND, random_state=0).fit(table[:, :-1], table[:, -1])
        planes.append([*fit.estimator_.coef_, fit.estimator_.intercept_])
        table = table[~fit.inlier_mask_] if len(planes) < lines else table
    return np.array(planes)


def repeated_ransac(table: np.ndarray) -> np.ndarray:
    return ransac(table, LINES)


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        globals()[sys.argv[1]](np.load(sys.argv[2]))
