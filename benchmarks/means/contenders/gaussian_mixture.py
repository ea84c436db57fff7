"""scikit-learn's Gaussian mixture. With spherical components, it is the true model of several cases."""

from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.means.problem import Contender, Problem

# The default of 1e-3 stops EM long before it has parted groups that overlap.
TOLERANCE = 1e-4


def fit(problem: Problem, *, components_per_group: int = 1) -> np.ndarray:
    components = components_per_group * problem.groups
    model = GaussianMixture(components, covariance_type="spherical", tol=TOLERANCE, random_state=problem.seed)
    model.fit(problem.X)
    return model.means_[np.argsort(-model.weights_)]


GAUSSIAN_MIXTURE = Contender(
    "mixture",
    "`GaussianMixture` with k or 2k spherical components",
    [fit, partial(fit, components_per_group=2)],
)
