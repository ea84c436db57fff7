"""`locate` against the truth, against theory, and on inputs that break other tools."""

import pickle
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import inlier
from inlier import simulate


def shifted(n, share=0.75, shift=2.5, seed=0, law=stats.norm):
    """The true location is 0, and the unmoved rows come first."""
    y = law.rvs(size=n, random_state=np.random.default_rng(seed))
    y[round(share * n) :] += shift
    return y


class Logistic:
    pdf, cdf = stats.logistic.pdf, stats.logistic.cdf

    def characteristic(self, t):
        turns = np.clip(np.pi * t, 1e-9, 700)
        return turns / np.sinh(turns)


@pytest.mark.parametrize("scale", [None, 1.0])
@pytest.mark.parametrize(
    ("noise", "law"), [("gaussian", stats.norm), ("laplace", stats.laplace), (Logistic(), stats.logistic)]
)
def test_against_the_truth(noise, law, scale):
    result = inlier.locate(shifted(100_000, 0.65, law=law), noise=noise, scale=scale)
    assert abs(result.location) < 4 * result.stderr < 0.08
    assert (result.scale, result.share) == pytest.approx((1, 0.65), abs=0.02)


@pytest.mark.parametrize(
    ("method", "noise", "law"), [("auto", "gaussian", stats.norm), ("fourier", "laplace", stats.laplace)]
)
def test_error_keeps_falling_where_the_medians_does_not(method, noise, law):
    def error(estimate, n):
        return np.mean([abs(estimate(shifted(n, 0.7, 1.5, seed, law))) for seed in range(3)])

    def ours(y):
        return inlier.locate(y, noise=noise, scale=1, method=method).location

    assert error(ours, 10**6) < error(ours, 10**3) / 5
    assert error(ours, 10**6) < error(np.median, 10**6) / 20


@pytest.mark.parametrize("method", ["auto", "fourier"])
def test_stderr_matches_the_spread_of_estimates(method):
    results = [inlier.locate(shifted(4000, 0.9, 7, seed), scale=1, method=method) for seed in range(60)]
    assert np.std([r.location for r in results]) == pytest.approx(np.mean([r.stderr for r in results]), rel=0.3)


@pytest.mark.parametrize("law", [stats.norm(3, 2.1), stats.t(25), stats.skewnorm(1)])
def test_wide_null_is_not_split(law):
    for seed in range(8):
        result = inlier.locate(law.rvs(size=8000, random_state=seed))
        assert result.scale == pytest.approx(law.std(), rel=0.1)
        assert result.share > 0.8


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize(("scale", "trials"), [(1.0, 40), (None, 12)])
@pytest.mark.parametrize(("share", "shift"), [(1, 0), (0.52, 0.6), (0.55, 1.4)])
def test_interval_covers(share, shift, scale, trials):
    ends = np.array([inlier.locate(shifted(3000, share, shift, seed), scale=scale).interval for seed in range(trials)])
    assert np.mean((ends[:, 0] <= 0) & (ends[:, 1] >= 0)) >= 0.9
    assert np.median(np.diff(ends)) < 2.2


def test_interval_narrows_with_min_share():
    y = shifted(5000, 0.95)
    assert np.diff(inlier.locate(y, min_share=0.9).interval) < np.diff(inlier.locate(y).interval) / 2


def test_per_row_fields_against_theory():
    y = shifted(40_000, 0.85, 3.5)
    result = inlier.locate(1.6 * y - 0.5)
    np.testing.assert_allclose(result.z, y, atol=0.06)
    np.testing.assert_allclose(result.pvalues, 2 * stats.norm.sf(np.abs(result.z)))
    true_lfdr = 1 / (1 + 0.15 / 0.85 * stats.norm.pdf(y - 3.5) / stats.norm.pdf(y))
    assert np.abs(result.lfdr - true_lfdr).mean() < 0.005
    assert np.mean(np.flatnonzero(result.qvalues <= 0.1) < 34_000) == pytest.approx(0.1, abs=0.015)


def test_pure_noise_has_no_discoveries():
    assert sum((inlier.locate(shifted(5000, 1, seed=seed)).qvalues <= 0.1).sum() for seed in range(10)) <= 3


@pytest.mark.parametrize("scale", [None, 2.0])
@pytest.mark.parametrize("method", ["auto", "fourier"])
def test_each_row_has_its_own_error(method, scale):
    rng = np.random.default_rng(0)
    se = 1e-3 * rng.lognormal(0, 1, 8000)
    y = 7 + 2 * se * rng.standard_normal(8000) + np.where(np.arange(8000) < 2400, 6e-3, 0)
    result = inlier.locate(y, se=se, scale=scale, method=method)
    oracle_error = 2 / np.sqrt(np.sum(se[2400:] ** -2))
    assert abs(result.location - 7) < (4 if method == "auto" else 15) * oracle_error
    assert result.scale == pytest.approx(2, rel=0.05)
    assert result.interval[0] < 7 < result.interval[1]
    assert np.mean(np.flatnonzero(result.qvalues <= 0.1) >= 2400) < 0.15


@pytest.mark.parametrize("scale", [None, 3.0])
@pytest.mark.parametrize("attack", [simulate.Shift(2.5), simulate.Decoys(3, 4), simulate.Scatter(5, 1e6)], ids=repr)
def test_points_against_the_oracle(attack, scale):
    data = simulate.before_noise(12_000, 30, share=0.7, attack=attack, scale=3, location=np.arange(30))
    result = inlier.locate(data.X, scale=scale)
    assert data.error(result.location) < 1.5 * data.oracle_error
    assert (result.scale, result.share) == pytest.approx((3, 0.7), rel=0.05)
    assert result.z.shape == result.qvalues.shape == (12_000,)
    assert np.mean(result.pvalues[data.good] < 0.05) == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize(("noise", "method"), [("laplace", "auto"), ("laplace", "fourier"), ("gaussian", "fourier")])
def test_points_axis_by_axis(noise, method):
    data = simulate.before_noise(30_000, 3, share=0.8, attack=simulate.Shift(9), noise=noise)
    data.X[0, 1] = np.nan
    result = inlier.locate(data.X, noise=noise, scale=1, method=method)
    assert data.error(result.location) < data.error(np.nanmedian(data.X, axis=0)) / 4
    assert (result.interval[0] <= 0).all()
    assert (result.interval[1] >= 0).all()
    assert result.lfdr[0] == 0
    assert np.mean(result.qvalues[~data.good] <= 0.1) > 0.95


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9), (1, 5), (-1, -1000), (1e200, 0)])
def test_answer_follows_the_units(factor, offset):
    y = shifted(5000)
    expected, found = inlier.locate(y), inlier.locate(y * factor + offset)
    assert (found.location - offset) / factor == pytest.approx(expected.location, abs=3e-3)
    assert found.scale / abs(factor) == pytest.approx(expected.scale, abs=3e-3)


@pytest.mark.parametrize("wild", [[1e4], [40, -40, 41], [np.inf, -np.inf], [1e30, 1e300, -1e308]])
def test_wild_values_are_reported_and_move_nothing(wild):
    y = shifted(5000)
    result = inlier.locate(np.r_[wild, y])
    assert result.location == pytest.approx(inlier.locate(y).location, abs=3e-3)
    assert (result.qvalues[: len(wild)] < 1e-6).all()


@pytest.mark.parametrize("n", [5000, 300_000])
def test_missing_values_are_skipped(n):
    y = np.full(n * 10, np.nan)
    y[::10] = shifted(n)
    result, expected = inlier.locate(y), inlier.locate(y[::10])
    assert (result.location, result.share) == pytest.approx((expected.location, expected.share), abs=3e-3)
    for field in (result.z, result.pvalues, result.lfdr, result.qvalues):
        np.testing.assert_array_equal(np.isnan(field), np.isnan(y))


@pytest.mark.parametrize("order", [np.sort, np.flip, lambda y: y.reshape(4, -1).T.ravel()])
def test_order_does_not_matter(order):
    y = shifted(200_000)
    assert inlier.locate(order(y)).location == pytest.approx(inlier.locate(y).location, abs=2e-3)


@pytest.mark.parametrize("n", [3000, 200_000])
@pytest.mark.parametrize(("zeros", "decimals"), [(0.05, None), (0, 1), (0.05, 1), (0, 0)])
def test_ties_do_not_collapse_the_scale(n, zeros, decimals):
    y = 0.4 + 1.3 * shifted(n, 0.9, 4)
    y = y if decimals is None else y.round(decimals)
    y[: int(zeros * n)] = 0
    result = inlier.locate(y)
    assert (result.location, result.scale) == pytest.approx((0.4, 1.3), abs=5 / np.sqrt(n))


@pytest.mark.parametrize("distance", [2, 500])
@pytest.mark.parametrize("scale", [None, 1.0])
def test_equal_groups_are_ambiguous(distance, scale):
    with pytest.warns(inlier.InlierWarning, match="ambiguous"):
        result = inlier.locate(shifted(6000, 0.5, 2 * distance) - distance, scale=scale)
    np.testing.assert_allclose(sorted([result.location, *result.alternatives]), [-distance, distance], atol=0.1)
    assert result.interval[0] < -distance < distance < result.interval[1]


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize("options", [{}, {"scale": 1}, {"se": 1.0}, {"noise": "laplace", "method": "fourier"}])
def test_few_values_give_a_wide_interval(options):
    for n in (1, 2):
        with pytest.raises(ValueError, match="least is 3"):
            inlier.locate(shifted(n, 1), **options)
    for n in [*range(3, 12), 20]:
        y = shifted(n, 1, seed=n)
        result = inlier.locate(y, **options)
        assert y.min() - 0.1 <= result.location <= y.max() + 0.1
        assert np.diff(result.interval) > result.scale / 2


def test_equal_values_give_that_value():
    result = inlier.locate(np.r_[np.full(30, 2.5), 9])
    assert (result.location, result.scale, result.interval) == (2.5, 0, (2.5, 2.5))
    assert result.qvalues[-1] == 0


@pytest.mark.parametrize(("scale", "cause"), [(0.1, "too small"), (5, "too large")])
def test_wrong_scale_is_a_doubt(scale, cause):
    with pytest.warns(inlier.InlierWarning) as caught:
        inlier.locate(shifted(5000), scale=scale)
    assert any(cause in str(warning.message) for warning in caught)


@pytest.mark.parametrize("store", [np.float16, np.float32, np.int32, np.ndarray.tolist, lambda y: y[:, None]])
def test_any_storage_is_accepted(store):
    y = np.round(50 * shifted(3000))
    assert inlier.locate(store(y)).location == pytest.approx(inlier.locate(y).location)


@pytest.mark.parametrize("function", [inlier.locate, inlier.list_locations])
@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        ([], {}, "no rows"),
        (np.ones((2, 2, 2)), {}, "1-D or 2-D"),
        (["a", "b", "c"], {}, "text"),
        (np.ones(5, complex), {}, "complex"),
        (sparse.eye(3), {}, "sparse"),
        ([np.nan] * 9, {}, "0 finite values"),
        ([1, 2, 3, 4], {"se": [1, 1, 0, 1]}, "se is 0 in row 2"),
        ([1, 2, 3, 4], {"se": [1, -2, 1, 1]}, "se is -2 in row 1"),
        ([1, 2, 3, 4], {"se": [1, 1]}, "one standard error per row"),
        ([1, 2, 3, 4], {"min_share": 0}, "min_share"),
        ([1, 2, 3, 4], {"scale": -1}, "scale"),
        ([1, 2, 3, 4], {"noise": "cauchy"}, "noise"),
    ],
)
def test_bad_input_names_its_cause(function, y, options, cause):
    with pytest.raises(inlier.InlierError, match=cause):
        function(y, **options)


# Shrinking a failure would take minutes.
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@settings(phases=[Phase.generate], max_examples=120, deadline=None, derandomize=True)
@given(
    y=st.lists(st.floats(-1e6, 1e6, width=32) | st.sampled_from([0.0, 1.0, 2.0]), min_size=3, max_size=60),
    scale=st.sampled_from([None, 1.0]),
    noise=st.sampled_from(["gaussian", "laplace"]),
)
def test_any_values_give_a_consistent_result(y, scale, noise):
    result = inlier.locate(y, scale=scale, noise=noise)
    assert min(y) - 2 * result.scale <= result.location <= max(y) + 2 * result.scale
    assert 0 <= result.share <= 1
    assert ((result.qvalues >= 0) & (result.qvalues <= result.lfdr + 1e-12) & (result.lfdr <= 1)).all()
    assert len(inlier.list_locations(y, 0.2, scale=scale, noise=noise).labels) == len(y)


def test_memory_beyond_z_does_not_grow():
    def extra(n):
        y = shifted(n)
        tracemalloc.start()
        z = inlier.locate(y).z
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - z.nbytes

    assert extra(8_000_000) < extra(3_000_000) + 1e6


def test_result_is_independent_of_its_input():
    y, se = shifted(2000), np.ones(2000)
    result, expected = (inlier.locate(y, se=se) for _ in range(2))
    lfdr = expected.lfdr
    y[:], se[:] = 0, 9
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).lfdr, lfdr)
    assert len(repr(result)) < 100


@pytest.mark.parametrize("noise", ["gaussian", "laplace"])
def test_interpolated_lfdr_against_the_formula(noise):
    y = simulate.before_noise(60_000, share=0.7, attack=simulate.Ramp(14), noise=noise).X
    y[:3] = np.nan, np.inf, -1e300
    result = inlier.locate(y, noise=noise)
    np.testing.assert_allclose(result.lfdr[:5000], result._evidence.lfdr(result.z[:5000]), rtol=1e-3)


@pytest.mark.parametrize("wild", [-1e30, -1.7e308])
def test_two_wild_values_among_five(wild):
    with warnings.catch_warnings(action="ignore", category=inlier.InlierWarning):
        assert -1.17 <= inlier.locate([0.4, 0.47, wild, -1.17, wild]).location <= 0.47


@pytest.mark.parametrize("spread", [1, 4])
def test_rounded_values_with_standard_errors(spread):
    rng = np.random.default_rng(0)
    se = rng.uniform(1, spread, 20_000)
    y = 0.3 + se * rng.standard_normal(20_000) + 12 * (rng.random(20_000) < 0.2)
    result = inlier.locate(np.round(y / 0.3) * 0.3, se=se)
    assert (result.location, result.scale, result.share) == pytest.approx((0.3, 1, 0.8), abs=0.04)


def test_rounding_coarser_than_some_standard_errors_is_a_doubt():
    rng = np.random.default_rng(0)
    se = rng.uniform(0.05, 3, 5000)
    with pytest.warns(inlier.InlierWarning, match="rounded to 0.3"):
        inlier.locate(np.round(se * rng.standard_normal(5000) / 0.3) * 0.3, se=se)
