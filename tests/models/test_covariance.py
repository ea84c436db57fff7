"""The accuracy of `covariance`, against theory and against the true inliers' own estimate."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inlier
from inlier import simulate
from inlier._models.scatter.ellipsoid import FALSE_ALARM_RATE, Ellipsoid
from inlier._models.scatter.spacings import GAUSSIAN, SMOOTH, misfit


def error(estimate):
    """The spectral distance from the identity, which is the true covariance in every test here."""
    return np.linalg.norm(np.atleast_2d(estimate) - np.eye(len(np.atleast_2d(estimate))), 2)


def fit_in_disguise(X, seed=0):
    """The fit to correlated columns in very different units, and its covariance in the original ones."""
    d = X.shape[1]
    mixing = (np.eye(d) + 0.2 * np.random.default_rng(seed).standard_normal((d, d))) * np.geomspace(1e-4, 1e4, d)
    fit, unmixing = inlier.covariance(X @ mixing + 3 * mixing[0]), np.linalg.inv(mixing)
    return fit, unmixing.T @ fit.covariance @ unmixing


def wings(scene, rng):
    """Groups on both sides, which leave no skew, and no excess kurtosis either when they hold a third."""
    rows = scene.spare.copy()
    rows[:, 0] += 7 * (-1) ** np.arange(scene.count)
    return rows


def line(scene, rng):
    return scene.spare + rng.uniform(6, 100, (scene.count, 1)) / np.sqrt(scene.d)


@pytest.mark.parametrize("share", [0.97, 0.7, 0.56])
@pytest.mark.parametrize(
    "attack", ["shift", "decoys", "clumps", "duplicates", "scatter", "box", "halo", "low_rank", "mixture", wings, line]
)
def test_attacks_against_the_true_inliers(attack, share):
    data = simulate.huber(5000, 20, share=share, attack=attack)
    fit, estimate = fit_in_disguise(data.X)
    assert error(estimate) < 1.3 * error(np.cov(data.X[data.good].T))
    assert fit.outliers.mean() == pytest.approx(1 - data.good.mean(), abs=0.01)


@pytest.mark.parametrize(("n", "d"), [(30, 1), (30, 2), (60, 4), (100, 8)])
@pytest.mark.parametrize("attack", [simulate.Shift(12), simulate.Duplicates(1, 12), "scatter"])
def test_few_rows_against_the_true_inliers(attack, n, d):
    samples = [simulate.huber(n, d, share=0.8, attack=attack, rng=seed) for seed in range(10)]
    assert sum(np.array_equal(inlier.covariance(data.X).outliers, ~data.good) for data in samples) >= 8


def test_masked_leverage_groups_are_all_found():
    """The layout of Hawkins, Bradu and Kass: two far groups, the smaller of which masks the larger."""
    rng = np.random.default_rng(0)
    groups = [rng.normal([10, 20, 30], 0.7, (10, 3)), rng.normal([11, 27, 35], [0.7, 4, 1.3], (4, 3))]
    fit = inlier.covariance(np.vstack([*groups, rng.uniform(0, 3.4, (61, 3))]).round(1))
    np.testing.assert_array_equal(np.flatnonzero(fit.outliers), np.arange(14))


def test_a_background_with_no_valley_is_weighted_out():
    data = simulate.huber(4000, 2, share=0.7, attack="halo")
    fit, estimate = fit_in_disguise(data.X)
    assert error(estimate) < 0.15
    assert fit.share == pytest.approx(0.7, abs=0.03)


def test_clean_gaussian_rows_against_theory():
    fit, estimate = fit_in_disguise(np.random.default_rng(0).standard_normal((20_000, 10)))
    np.testing.assert_allclose(estimate.diagonal(), 1, rtol=0.04)
    assert fit.outliers.sum() <= 1
    assert np.square(fit.distances).mean() == pytest.approx(10, rel=0.01)


@pytest.mark.parametrize(("n", "d"), [(20, 2), (50, 10), (200, 5)])
def test_few_clean_samples_have_any_outlier(n, d):
    samples = np.random.default_rng(n).standard_normal((40, n, d))
    assert sum(inlier.covariance(X).outliers.any() for X in samples) <= 5


@pytest.mark.parametrize(("n", "d"), [(1000, 1), (1000, 6), (20_000, 3), (5000, 30)])
@pytest.mark.parametrize("law", ["student_t", "lognormal", "skewed_factor", "binary"])
def test_clean_rows_of_any_shape_keep_their_plain_covariance(law, n, d):
    X = simulate.huber(n, d, share=1, inliers=law).X
    fit = inlier.covariance(X)
    assert fit.outliers.mean() < 0.003
    np.testing.assert_allclose(fit.covariance.diagonal(), X.var(axis=0), rtol=0.1)


@pytest.mark.parametrize("law", ["student_t", "lognormal"])
def test_skewed_and_heavy_rows_are_parted_from_outliers(law):
    data = simulate.huber(5000, 10, share=0.75, inliers=law, attack=simulate.Shift(15))
    assert error(inlier.covariance(data.X).covariance) < 1.3 * error(np.cov(data.X[data.good].T))


@pytest.mark.parametrize("attack", [simulate.Shift(2), simulate.Shift(4), simulate.Decoys(3, 3)])
def test_error_before_noise_keeps_falling(attack):
    """Any cut would leave a bias that does not fall. Root-n convergence gives a quarter over this range."""
    samples = (simulate.before_noise(n, 5, share=0.7, attack=attack) for n in (12_500, 200_000))
    small, large = (error(fit_in_disguise(data.X)[1]) for data in samples)
    assert large < 0.5 * small
    assert large < 0.025


def test_an_even_split_is_a_doubt():
    X = np.random.default_rng(0).standard_normal((2000, 3))
    X[:1000] += 10
    with pytest.warns(inlier.InlierWarning, match="2 groups"):
        fit = inlier.covariance(X)
    np.testing.assert_allclose(np.sort([fit.mean[0], fit.alternatives[0, 0]]), [0, 10], atol=0.15)
    assert error(fit.covariance) < 0.2


def test_a_good_minority_is_found_on_request():
    data = simulate.huber(6000, 5, share=0.35, attack=simulate.Decoys(6, 15))
    fit = inlier.covariance(data.X, min_share=0.3)
    assert error(fit.covariance) < 1.3 * error(np.cov(data.X[data.good].T))


def test_less_than_the_promised_share_is_a_doubt():
    with pytest.warns(inlier.InlierWarning, match="less than min_share=0.9"):
        inlier.covariance(simulate.huber(1000, 3, share=0.7, attack="scatter").X, min_share=0.9)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 8))
def test_distances_do_not_depend_on_the_coordinates(seed, d):
    X = simulate.huber(400, d, attack=simulate.Shift(15), rng=seed).X
    np.testing.assert_allclose(fit_in_disguise(X, seed)[0].distances, inlier.covariance(X).distances, rtol=1e-5)


def test_reach_against_hotellings_law():
    rng = np.random.default_rng(0)
    shapes = [Ellipsoid.around(rng.standard_normal((12, 4)), np.full(4, 1e-15)) for _ in range(400)]
    beyond = [shape.squared_distances(rng.standard_normal((200, 4))) > shape.reach(1) ** 2 for shape in shapes]
    assert np.mean(beyond) == pytest.approx(FALSE_ALARM_RATE, rel=0.2)


def test_left_out_distances_against_refitting():
    X, rounding = np.random.default_rng(0).standard_normal((15, 3)), np.full(3, 1e-15)
    shape = Ellipsoid.around(X, rounding)
    refitted = Ellipsoid.around(X[1:], rounding).squared_distances(X[:1])
    np.testing.assert_allclose(shape.left_out(shape.squared_distances(X))[:1], refitted)


@pytest.mark.parametrize(("law", "degree"), [("normal", GAUSSIAN), ("lognormal", SMOOTH), ("uniform", SMOOTH)])
def test_misfit_against_the_chi_squared_law(law, degree):
    statistics, freedom = misfit(np.sort(getattr(np.random.default_rng(0), law)(size=(300, 3000))), degree)
    assert statistics.mean() == pytest.approx(freedom, rel=0.1)


@pytest.mark.parametrize("seed", [1, 5, 19])
def test_rare_scatter_is_found_though_walls_against_other_groups_take_most_of_it(seed):
    n, d, rng = 30_000, 8, np.random.default_rng(seed)
    X = rng.standard_t(8, (n, d))
    for group in np.split(X[: n // 5], 12):
        group += 12 * np.linalg.qr(rng.normal(size=(d, 1)))[0].T
    X[n // 4 - 60 : n // 4] += rng.normal(size=(60, d)) / d**0.5 * np.exp(rng.uniform(2, 9, (60, 1)))
    assert np.linalg.norm(inlier.covariance(X).covariance - np.cov(X[n // 4 :].T)) < 0.15
