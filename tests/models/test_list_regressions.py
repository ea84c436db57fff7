"""What `list_regressions` lists, against each true group's own least squares."""

from dataclasses import FrozenInstanceError
from typing import NamedTuple

import numpy as np
import pytest

import inlier
from inlier._models.lines.fitting import Lines
from inlier._models.lines.repairs import swivels

NOISE = 0.3


class Sample(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    sources: np.ndarray


def predictors(rng, n, d, design="gaussian"):
    X = rng.standard_normal((n, d))
    if design == "dummies":
        X[:, ::2] = X[:, ::2] > 1
    return {"skewed": np.exp(X), "correlated": X @ (np.eye(d) + 0.5) / 2 + 5}.get(design, X)


def slopes(rng, k, d):
    coefs = rng.standard_normal((k, d))
    return 3 * coefs / np.linalg.norm(coefs, axis=1, keepdims=True)


def mixed(rng, X, coefs, shares, intercepts=0.0, scales=NOISE):
    """Rows on the given lines, and the rest (source -1) uniform about their middle."""
    n = len(X)
    sources = rng.choice(len(shares) + 1, n, p=[1 - sum(shares), *shares]) - 1
    on_lines = X @ coefs.T + intercepts + scales * rng.standard_normal((n, len(shares)))
    junk = on_lines.mean() + rng.uniform(-12, 12, n)
    return Sample(X, np.where(sources < 0, junk, on_lines[np.arange(n), sources]), sources)


def assert_lists_the_truth(result, sample, tolerance=0.25, spare=0):
    """Each group's least squares has an entry of its own, within `tolerance` of the group's noise."""
    entries = set()
    for source in range(sample.sources.max() + 1):
        X, y = sample.X[sample.sources == source], sample.y[sample.sources == source]
        design = np.c_[np.ones(len(X)), X]
        oracle = design @ np.linalg.lstsq(design, y)[0]
        noise = np.std(y - oracle)
        gaps = np.sqrt(np.mean((result.predict(X) - oracle[:, None]) ** 2, axis=0))
        entry = gaps.argmin()
        assert gaps[entry] < tolerance * noise
        assert result.scales[entry] == pytest.approx(noise, rel=0.2)
        assert result.shares[entry] == pytest.approx(len(X) / len(sample.X), rel=0.15)
        entries.add(entry)
    assert len(entries) == sample.sources.max() + 1 >= len(result.coefs) - spare


@pytest.mark.parametrize(
    ("d", "design"), [(1, "gaussian"), (20, "gaussian"), (8, "skewed"), (8, "correlated"), (8, "dummies")]
)
def test_three_lines_of_a_fifth_among_junk(d, design):
    rng = np.random.default_rng(d)
    sample = mixed(rng, predictors(rng, 10_000, d, design), slopes(rng, 3, d), [0.2] * 3, np.array([0, 3, -3]))
    assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y, 0.15), sample)


@pytest.mark.parametrize("junk", ["uniform", "gaussian", "shuffled", "one-sided", "about the line", "X too", "clumps"])
def test_a_lone_line_of_a_fifth_in_twenty_dimensions(junk):
    rng = np.random.default_rng(0)
    n, d = 12_000, 20
    coefs = slopes(rng, 1, d)
    X, y, sources = sample = mixed(rng, predictors(rng, n, d), coefs, [0.2])
    bad = sources < 0
    other_responses = {
        "gaussian": 5 * rng.standard_normal(n),
        "shuffled": rng.permutation(X @ coefs[0]),
        "one-sided": rng.uniform(3, 15, n),
        "about the line": X @ coefs[0] + y,
    }
    y[bad] = other_responses.get(junk, y)[bad]
    if junk == "X too":
        X[bad] = 2 + 4 * X[bad]
    if junk == "clumps":
        rows = (3 * rng.standard_normal((10, d + 1)))[rng.integers(10, size=n)] + 0.5 * rng.standard_normal((n, d + 1))
        X[bad], y[bad] = rows[bad, :d], rows[bad, d]
    # Ten clumps lie on one plane, which does describe them.
    assert_lists_the_truth(inlier.list_regressions(X, y, 0.15), sample, spare=junk == "clumps")


def test_parallel_lines():
    rng = np.random.default_rng(0)
    coefs = np.repeat(slopes(rng, 1, 10), 3, axis=0)
    sample = mixed(rng, predictors(rng, 10_000, 10), coefs, [0.2] * 3, 5 * NOISE * np.arange(3))
    assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y, 0.15), sample)


def test_nearly_parallel_lines():
    rng = np.random.default_rng(0)
    coefs = np.repeat(slopes(rng, 1, 10), 2, axis=0)
    coefs[1, 0] += 3 * NOISE
    sample = mixed(rng, predictors(rng, 10_000, 10), coefs, [0.4, 0.3])
    assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y, 0.15), sample)


def test_crossing_lines_too_close_for_the_subsample():
    rng = np.random.default_rng(0)
    coefs = np.array([[3, 0], [3, 2.2 * NOISE]])
    sample = mixed(rng, predictors(rng, 30_000, 2), coefs, [0.2, 0.2])
    assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y, 0.15), sample)


def test_a_wrong_dummy_coefficient_is_mended():
    rng = np.random.default_rng(0)
    X, y, sources = mixed(rng, predictors(rng, 3000, 2, "dummies"), np.array([[4.0, 1]]), [0.3])
    Z = np.vstack([np.ones(len(X)), (X / X.std(axis=0)).T])
    without_the_dummy = Lines(np.array([[0, 0, X[:, 1].std()]]), np.array([NOISE]), np.array([0.25]))
    is_own = (sources == 0) & (X[:, 0] == 0)
    turned = swivels(Z, y, without_the_dummy, is_own, ~is_own)
    assert np.abs(turned.thetas[:, 1] / X[:, 0].std() - 4).min() < NOISE


def test_lines_of_unlike_scales_come_largest_share_first():
    rng = np.random.default_rng(0)
    scales, intercepts = np.array([0.3, 0.01, 1.0]), np.array([5, 0, -4])
    sample = mixed(rng, predictors(rng, 10_000, 5), slopes(rng, 3, 5), [0.15, 0.25, 0.4], intercepts, scales)
    result = inlier.list_regressions(sample.X, sample.y)
    assert_lists_the_truth(result, sample)
    assert result.intercepts == pytest.approx(intercepts[::-1], abs=0.1)
    assert np.mean(result.labels[sample.sources == 1] == 1) > 0.95
    assert np.mean(result.labels[sample.sources < 0] == -1) > 0.6


def test_steps_that_each_have_a_range_of_x():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 3, 3000)
    sample = Sample(x[:, None], 2 * x + 1.5 * np.floor(x) + NOISE * rng.standard_normal(len(x)), x.astype(int))
    assert_lists_the_truth(inlier.list_regressions(x, sample.y), sample)


def test_lines_of_three_percent():
    rng = np.random.default_rng(0)
    sample = mixed(rng, predictors(rng, 8000, 2), slopes(rng, 4, 2), [0.03] * 4, np.arange(4), 0.03)
    assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y, 0.02), sample)


def test_a_line_well_under_min_share_is_not_listed():
    rng = np.random.default_rng(0)
    sample = mixed(rng, predictors(rng, 5000, 3), slopes(rng, 2, 3), [0.6, 0.15])
    only_the_first = sample._replace(sources=np.where(sample.sources == 0, 0, -1))
    assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y, 0.25), only_the_first)


def test_a_line_at_exactly_min_share_is_listed():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        sample = mixed(rng, predictors(rng, 400, 2), slopes(rng, 1, 2), [0.3], scales=0.1)
        assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y, 0.3), sample, tolerance=0.5)


@pytest.mark.parametrize(("n", "d", "slope"), [(20, 3, 1), (30, 10, 1), (500, 1, 0), (500, 4, 0.05), (9000, 5, 1)])
@pytest.mark.parametrize("min_share", [0.1, 1])
def test_clean_data_give_least_squares(n, d, slope, min_share):
    rng = np.random.default_rng(n)
    X = predictors(rng, n, d)
    y = slope * X.sum(axis=1) + NOISE * rng.standard_normal(n)
    expected, (squares,), *_ = np.linalg.lstsq(np.c_[X, np.ones(n)], y)
    result = inlier.list_regressions(X, y, min_share)
    np.testing.assert_allclose(np.c_[result.coefs, result.intercepts], [expected], atol=1e-10)
    assert result.scales == pytest.approx([np.sqrt(squares / (n - d - 1))])
    assert result.shares.tolist() == [1]
    assert not result.labels.any()


@pytest.mark.parametrize("d", [1, 6])
@pytest.mark.parametrize("law", ["student", "exponential", "lognormal", "uniform", "fan", "rounded"])
def test_noise_that_is_not_gaussian_is_still_one_model(law, d):
    rng = np.random.default_rng(d)
    n = 4000
    X, coefs = rng.uniform(0, 3, (n, d)), slopes(rng, 1, d)
    noise = {
        "student": rng.standard_t(3, n),
        "exponential": rng.exponential(size=n),
        "lognormal": rng.lognormal(size=n),
        "uniform": rng.uniform(-2, 2, n),
        "fan": X[:, 0] * rng.standard_normal(n),
        "rounded": rng.standard_normal(n),
    }
    y = X @ coefs[0] + NOISE * noise[law]
    result = inlier.list_regressions(X, y.round() if law == "rounded" else y)
    np.testing.assert_allclose(result.coefs, coefs, atol=0.04)
    assert result.shares[0] > 0.9


@pytest.mark.parametrize(("n", "d"), [(60, 1), (300, 5), (5000, 10)])
def test_uniform_junk_gives_an_empty_list(n, d):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        with pytest.warns(inlier.InlierWarning, match="No linear model"):
            result = inlier.list_regressions(predictors(rng, n, d), rng.uniform(-5, 5, n), 0.2)
        assert result.coefs.shape == (0, d)
        assert result.predict(np.ones((3, d))).shape == (3, 0)
        assert (result.labels == -1).all()
    with pytest.raises(ValueError, match="list is empty"):
        result.pick(np.ones((1, d)), [0])


def test_too_few_rows_to_rule_out_a_model_is_a_doubt():
    rng = np.random.default_rng(0)
    sample = mixed(rng, predictors(rng, 100, 4), slopes(rng, 1, 4), [0.7])
    with pytest.warns(inlier.InlierWarning, match="may hide a model"):
        assert_lists_the_truth(inlier.list_regressions(sample.X, sample.y), sample, tolerance=0.5)


def test_the_result_picks_predicts_and_is_frozen():
    rng = np.random.default_rng(0)
    X, y, sources = mixed(rng, predictors(rng, 1000, 2), np.array([[3.0, 0], [0, -3]]), [0.5, 0.3])
    result = inlier.list_regressions(X, y)
    assert [result.pick(X[sources == i][:3], y[sources == i][:3]) for i in (0, 1)] == [0, 1]
    np.testing.assert_allclose(result.predict([[1, 2]]), [[3, -6]], atol=0.15)
    assert repr(result).startswith("ListRegressionsResult(models=2, shares=[0.")
    with pytest.raises(FrozenInstanceError):
        result.coefs = None
    with pytest.raises(ValueError, match="one response for each row"):
        result.pick(X[:3], y[:2])
    with pytest.raises(ValueError, match="NaN or inf"):
        result.pick(X[:1], [np.nan])
    with pytest.raises(ValueError, match="2 predictors"):
        result.predict(np.ones((4, 3)))
