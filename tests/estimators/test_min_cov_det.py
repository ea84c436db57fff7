"""`MinCovDet` against scikit-learn's."""

import numpy as np
import pytest
from sklearn import covariance

from inlier.estimators import MinCovDet

GOOD = 400


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((500, 3)) @ [[2, 1, 0], [0, 1, 1], [0, 0, 0.5]] + 1
    X[GOOD:] += [0, 0, 30]
    return X


def test_the_arguments_and_attributes_are_the_same(X):
    ours, theirs = MinCovDet().fit(X), covariance.MinCovDet(random_state=0).fit(X)
    assert ours.get_params() == theirs.get_params()
    for name in (name for name in vars(theirs) if name.endswith("_")):
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name)), name


@pytest.mark.parametrize("assume_centered", [False, True])
@pytest.mark.parametrize("store_precision", [False, True])
def test_against_the_good_rows_empirical_covariance(X, assume_centered, store_precision):
    options = {"assume_centered": assume_centered, "store_precision": store_precision}
    ours, oracle = MinCovDet(**options).fit(X), covariance.EmpiricalCovariance(**options).fit(X[:GOOD])
    assert ours.support_.tolist() == [row < GOOD for row in range(len(X))]
    assert (ours.precision_ is not None) == store_precision
    np.testing.assert_allclose(ours.location_, oracle.location_)
    # The divisors, n and n - 1, may differ.
    for found, expected in [
        (ours.covariance_, oracle.covariance_),
        (ours.get_precision(), oracle.get_precision()),
        (ours.dist_, oracle.mahalanobis(X)),
        (ours.mahalanobis(-X), oracle.mahalanobis(-X)),
        (ours.score(X), oracle.score(X)),
        (ours.score(X[:GOOD]), oracle.score(X[:GOOD])),
        (ours.error_norm(np.eye(3), norm="spectral"), oracle.error_norm(np.eye(3), norm="spectral")),
    ]:
        np.testing.assert_allclose(found, expected, rtol=0.02)


@pytest.mark.parametrize("assume_centered", [False, True])
def test_a_column_of_zeros_changes_no_distance(X, assume_centered):
    plain, padded = (MinCovDet(assume_centered=assume_centered).fit(rows) for rows in (X, np.c_[X, np.zeros(len(X))]))
    np.testing.assert_allclose(padded.dist_, plain.dist_, rtol=1e-6)


@pytest.mark.parametrize("options", [{"support_fraction": 1.5}, {"assume_centered": "no"}, {"store_precision": None}])
def test_a_bad_argument_is_named(X, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        MinCovDet(**options).fit(X)
