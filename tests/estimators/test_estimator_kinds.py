"""Each kind of estimator on dirty data: its predictions, and what a search by its score picks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline

from inlier import InlierWarning
from inlier.estimators import (
    ListLocations,
    ListMeans,
    ListRegressions,
    MaxAffineRegressor,
    MaxLinearRegressor,
    RobustCovariance,
    RobustLocation,
    RobustMean,
    RobustRegressor,
)

N = 1000
IS_BAD = np.arange(N) % 5 == 0
GROUP = np.arange(N) % 3


def cloud(seed=0):
    """A fifth of the rows are far off."""
    return np.random.default_rng(seed).standard_normal((N, 4)) + 9 * IS_BAD[:, None], None


def groups(seed=0):
    return np.random.default_rng(seed).standard_normal((N, 3)) + 15 * GROUP[:, None], None


def values(seed=0):
    return 0.5 + 2 * cloud(seed)[0][:, :1], None


def with_responses(mean_of):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((N, 2))
    return X, mean_of(X) + 0.1 * rng.standard_normal(N)


def plane():
    return with_responses(lambda X: X @ [2, -1] + 1 + 8 * IS_BAD)


def lines():
    return with_responses(lambda X: X[:, 0] * np.where(GROUP == 0, -3, 2))


def hinge():
    return with_responses(lambda X: X.max(axis=1))


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize(
    ("estimator", "make", "name", "wrong", "right"),
    [
        (RobustMean(method="filter"), cloud, "sigma", [100], 1),
        (ListMeans(), groups, "min_share", [0.9], 0.2),
        (RobustLocation(), values, "scale", [1.4, 3], 2),
        (RobustLocation(), values, "noise", ["laplace"], "gaussian"),
        (ListLocations(column=0), groups, "min_share", [0.9], 0.2),
        (RobustRegressor(), plane, "min_share", [1], 0.5),
        (ListRegressions(), lines, "min_share", [0.9, 0.5], 0.2),
        (MaxAffineRegressor(), hinge, "pieces", [1], 2),
        (MaxLinearRegressor(), hinge, "pieces", [1], 2),
    ],
)
def test_a_search_on_dirty_rows_picks_the_true_setting(estimator, make, name, wrong, right):
    # The right setting is last, so that a tie goes against it.
    key, split = f"{type(estimator).__name__.lower()}__{name}", ShuffleSplit(1, test_size=0.5, random_state=0)
    search = GridSearchCV(make_pipeline(estimator), {key: [*wrong, right]}, cv=split, refit=False, error_score="raise")
    assert search.fit(*make()).best_params_ == {key: right}


@pytest.mark.parametrize("kind", [RobustMean, RobustCovariance])
class TestDetectors:
    def test_new_bad_rows_are_flagged(self, kind):
        detector, X = kind().fit(cloud()[0]), cloud(seed=1)[0]
        X[1, 2] = np.nan
        flagged = detector.predict(X) == -1
        assert flagged[IS_BAD].all()
        assert flagged[1]
        assert flagged[~IS_BAD].mean() < 0.02

    def test_no_false_alarms_is_the_functions_verdict(self, kind):
        detector = kind(false_alarm_rate=0)
        np.testing.assert_array_equal(detector.fit_predict(cloud()[0]) == -1, detector.result_.outliers)

    def test_the_rate_is_a_share_of_the_good_rows(self, kind):
        flagged = kind(false_alarm_rate=0.1).fit_predict(cloud()[0]) == -1
        assert flagged[~IS_BAD].mean() == pytest.approx(0.1, abs=0.01)

    @pytest.mark.parametrize("rate", [-0.1, 1, "auto"])
    def test_a_bad_rate_is_named(self, kind, rate):
        with pytest.raises(ValueError, match="false_alarm_rate"):
            kind(false_alarm_rate=rate).fit(cloud()[0])


def test_the_covariances_score_on_dirty_rows_prefers_the_true_size():
    scores = [RobustCovariance().fit(size * cloud()[0]).score(cloud(seed=1)[0]) for size in (0.8, 1, 1.25, 4)]
    assert np.argmax(scores) == 1


def test_the_rate_holds_for_new_rows_with_few_rows_a_column():
    fitted, new = np.random.default_rng(0).standard_normal((2, 400, 40))
    flagged = RobustCovariance(false_alarm_rate=0.05).fit(fitted).predict(new) == -1
    assert flagged.mean() == pytest.approx(0.05, abs=0.035)


@pytest.mark.parametrize("clusterer", [ListMeans(), ListLocations(column=1)], ids=repr)
def test_new_rows_join_their_cluster_or_none(clusterer):
    X = groups()[0]
    np.testing.assert_array_equal(clusterer.fit(X).predict(X), clusterer.labels_)
    np.testing.assert_allclose(np.sort(clusterer.cluster_centers_[:, 0]), [0, 15, 30], atol=0.2)
    assert np.mean(clusterer.predict(groups(seed=1)[0]) == clusterer.labels_) > 0.98
    assert clusterer.predict(np.full((3, 3), [[7.5], [np.nan], [np.inf]])).tolist() == [-1, -1, -1]


@pytest.mark.parametrize("clusterer", [ListMeans(0.2), ListLocations(0.2, column=0)], ids=repr)
def test_reaches_from_a_sample_hold_nearly_all_the_fitted_rows(clusterer):
    rng = np.random.default_rng(0)
    X = rng.choice([0.0, 20, 50], (100_000, 1)) + rng.standard_normal((100_000, 8))
    assert np.mean(clusterer.fit(X).predict(X) == clusterer.labels_) > 0.999
    assert clusterer.predict(np.full((2, 8), [[10], [90]])).tolist() == [-1, -1]


def test_list_locations_says_which_column_it_takes():
    frame = pd.DataFrame({"noise": cloud()[0][:, 0], "effect": groups()[0][:, 0]})
    assert len(ListLocations(column="effect").fit(frame).cluster_centers_) == 3
    with pytest.warns(InlierWarning, match="only column 'noise'"):
        ListLocations().fit(frame)
    for column in ("absent", 2):
        with pytest.raises(ValueError, match=f"column is {column!r}"):
            ListLocations(column=column).fit(frame)


def test_an_empty_list_of_locations_has_no_clusters():
    X = groups()[0][:, :1]
    with pytest.warns(InlierWarning, match="No value"):
        clusterer = ListLocations(0.9).fit(X)
    assert clusterer.cluster_centers_.shape == (0, 1)
    assert (clusterer.predict(X) == -1).all()


def test_a_cluster_reaches_further_for_a_noisier_row():
    clusterer = ListLocations().fit(groups()[0][:, :1], se=np.ones(N))
    near, far = clusterer.predict([[-6], [-6]], se=[5, 1])
    assert (near, far) == (clusterer.labels_[0], -1)


def test_calibrated_nulls_are_standard():
    z = RobustLocation().fit(values()[0]).transform(values(seed=1)[0])[~IS_BAD]
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.12)


def test_standard_errors_reach_both_fit_and_transform():
    rng = np.random.default_rng(0)
    se = rng.uniform(0.5, 2, N)
    transformer = RobustLocation()
    z = transformer.fit_transform((3 + se * rng.standard_normal(N))[:, None], se=se)
    np.testing.assert_allclose(z[:, 0], transformer.result_.z)


def test_a_dask_array_is_calibrated_lazily():
    dask_array = pytest.importorskip("dask.array")
    X, se = values()[0], np.linspace(1, 2, N)
    transformer = RobustLocation().fit(X)
    lazy = transformer.transform(dask_array.from_array(X, chunks=300), se=se)
    np.testing.assert_allclose(lazy.compute(), transformer.transform(X, se=se))


def test_the_regressor_recovers_the_plane_and_its_rows():
    X, y = plane()
    regressor = RobustRegressor().fit(X, y)
    np.testing.assert_allclose([*regressor.coef_, regressor.intercept_], [2, -1, 1], atol=0.02)
    assert np.mean(regressor.inlier_mask_ == ~IS_BAD) > 0.99
    assert regressor.score(X, y) > 0.99
    with pytest.raises(ValueError, match="one response for each row"):
        regressor.score(X, y[1:])
    with pytest.raises(ValueError, match="none can be scored"):
        regressor.score(X, y * np.nan)


def test_a_list_of_regressions_predicts_by_its_largest():
    regressor = ListRegressions().fit(*lines())
    np.testing.assert_allclose(regressor.predict_all([[1, 0]]), [[2, -3]], atol=0.03)
    np.testing.assert_allclose(regressor.predict([[1, 0]]), [2], atol=0.03)
    assert np.mean(regressor.inlier_mask_ == (GROUP > 0)) > 0.95


def test_an_empty_list_of_regressions_predicts_nan():
    X, y = lines()
    with pytest.warns(InlierWarning, match="No linear model"):
        regressor = ListRegressions(0.9).fit(X, y)
    assert np.isnan(regressor.predict(X)).all()
    assert regressor.score(X, y) < 0


def test_the_pieces_are_exposed():
    X, y = hinge()
    y[0] = 50
    regressor = MaxAffineRegressor().fit(X, y)
    np.testing.assert_allclose(regressor.predict(X), (X @ regressor.coef_.T + regressor.intercept_).max(axis=1))
    assert np.flatnonzero(~regressor.inlier_mask_).tolist() == [0]
