"""The small routines, each against theory or SciPy."""

import numpy as np
import pytest
from scipy import stats

from inlier._numerics.misfit import lumpiness
from inlier._numerics.mixture import fit_mixture
from inlier._numerics.separation import GAUSSIAN_HALVES, UNIFORM_SLICES, best_split
from inlier._numerics.spectrum import clean_edge, top_deviation, top_of_rows
from inlier._numerics.student import Student, is_scatter
from inlier._numerics.valleys import upper_cuts


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("n", "d"), [(50, 3), (200, 200), (40, 400), (2000, 50)])
def test_clean_edge_against_noise(rng, n, d):
    tops = np.array([np.linalg.norm(rng.standard_normal((n, d)), 2) ** 2 / n for _ in range(30)])
    assert tops.max() <= clean_edge(n, d) <= 1.8 * np.median(tops)


def test_block_iteration_against_eigh(rng):
    X = rng.standard_normal((600, 150)) * np.r_[9, 6, 4, np.ones(147)]
    np.testing.assert_allclose(top_of_rows(X, 3, rng).variances, np.linalg.eigvalsh(X.T @ X / 600)[:-4:-1], rtol=1e-6)


@pytest.mark.parametrize("top", [1, 3])
def test_top_deviation_undoes_sampling_noise(rng, top):
    X = rng.standard_normal((400, 400)) * np.r_[top, np.ones(399)]
    assert top_deviation(X, 400, rng) == pytest.approx(top, rel=0.08)


@pytest.mark.parametrize(("law", "expected"), [(stats.norm, GAUSSIAN_HALVES), (stats.uniform, UNIFORM_SLICES)])
def test_separation_constants_against_theory(law, expected):
    assert best_split(law.ppf(np.linspace(0, 1, 100_001)[1:-1]), 1)[1] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("d", [1, 30])
def test_student_against_scipy(d):
    dofs, scales = np.array([4.0, 4.0]), np.array([1.0, 3.0])
    median, upper = (scales**2 * d * stats.f.ppf(level, d, dofs) for level in (0.5, 0.9))
    points = np.linspace(0, 9, 5)[:, None] * np.eye(d)[0]
    squared = np.tile(np.square(points).sum(axis=1), (2, 1))
    ours = Student.from_quantiles(median, upper, d).log_density(squared, np.zeros(2))
    theirs = np.array([stats.multivariate_t(np.zeros(d), s**2, df=4).logpdf(points) for s in scales])
    np.testing.assert_allclose(ours - ours[0, 0], theirs - theirs[0, 0], atol=0.05)
    assert not is_scatter(median, upper, d).any()
    assert is_scatter(*stats.f.ppf([0.5, 0.9], d, 1), d)


ONE_POPULATION = [stats.norm, stats.uniform, stats.expon, stats.lognorm(1.5), stats.t(2), stats.beta(1, 0.4)]


@pytest.mark.parametrize("n", [100, 20_000])
@pytest.mark.parametrize("law", ONE_POPULATION)
def test_one_population_is_seldom_cut(rng, law, n):
    samples = [law.rvs(size=n, random_state=rng) for _ in range(40)]
    removed = [np.mean(values > min(upper_cuts(values), default=np.inf)) for values in samples]
    assert np.mean(np.array(removed) > 0.01) <= 0.025


@pytest.mark.parametrize(
    "bad", [[40.0], np.linspace(8, 9, 5), np.linspace(5, 7, 600), np.geomspace(5, 1e6, 300), np.linspace(5, 300, 300)]
)
def test_values_that_stand_apart_are_cut(rng, bad):
    good = rng.standard_normal(1000)
    assert 2.5 < min(upper_cuts(np.r_[good, bad])) < 1.3 * min(bad)


def test_two_points_are_lumpy_and_smooth_laws_are_not(rng):
    noise = rng.standard_normal(20_000)
    assert lumpiness(noise + 2 * (rng.random(20_000) < 0.3), 1) > 5
    for latent in (rng.exponential, rng.lognormal, rng.uniform, rng.normal):
        assert lumpiness(noise + 1.5 * latent(size=20_000), 1) < 3


def test_mixture_recovers_its_parameters(rng):
    is_second = rng.random(20_000) < 0.25
    X = rng.standard_normal((20_000, 10)) * np.where(is_second, 0.7, 1)[:, None] + 2.5 * np.outer(
        is_second, np.eye(10)[0]
    )
    start = np.array([X[:, 0] < 1, X[:, 0] >= 1], float)
    mixture = fit_mixture(start, X[:, :1].T, np.square(X).sum(axis=1), 10).mixture
    np.testing.assert_allclose(
        np.r_[mixture.shares, mixture.means[:, 0], mixture.variances], [0.75, 0.25, 0, 2.5, 1, 0.49], atol=0.03
    )
