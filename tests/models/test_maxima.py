"""`max_affine` and `max_linear` against the truth, against theory, and against a fit started from the truth."""

import dataclasses
import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_ndtr, logsumexp

import inlier
from inlier._models.maxima import stages
from inlier._models.maxima.likelihoods import MaximumThenNoise, NoiseThenMaximum

both = pytest.mark.parametrize("fit", [inlier.max_affine, inlier.max_linear])

DESIGNS = {
    "gaussian": lambda rng, G: G,
    "skewed": lambda rng, G: (np.exp(G) - 1.6) / 2,
    "correlated": lambda rng, G: 0.8 * G + 0.6 * rng.standard_normal((len(G), 1)),
    "dummies": lambda rng, G: np.where(np.arange(G.shape[1]) % 2, 2.5 * (G > 0.84) - 0.5, G),
}


def draw(fit, n, d, k, scale, seed=0, design="gaussian"):
    """X, y, and the true pieces with their intercepts first. Every piece has a fair share of the rows."""
    rng = np.random.default_rng(seed)
    X = DESIGNS[design](rng, rng.standard_normal((n, d)))
    if d == 1:
        touching = np.linspace(-1.5, 1.5, k)
        truth = np.c_[1 - touching**2, 2 * touching]
    else:
        axes = np.linalg.qr(rng.standard_normal((d, d)))[0]
        truth = np.c_[rng.uniform(0.5, 1.5, k), 2 * np.r_[axes, -axes][:k]]
    means = means_of(truth, X)
    noise = rng.standard_normal(means.shape if fit is inlier.max_linear else (n, 1))
    return X, (means + scale * noise).max(axis=1), truth


def means_of(pieces, X):
    return pieces[:, 0] + X @ pieces[:, 1:].T


def pieces_of(result):
    return np.c_[result.intercepts, result.coefs]


def error(result, truth):
    assert len(result.coefs) == len(truth)
    return np.linalg.norm(truth[:, None] - pieces_of(result), axis=2).min(axis=1).max()


def independent_loss(fit, X, y):
    """The negative log-likelihood of (pieces, log scale) and its gradient, with none of the package's code."""
    Z = np.c_[np.ones(len(X)), X]

    def loss(parameters):
        scale = math.exp(parameters[-1])
        r = (y[:, None] - Z @ parameters[:-1].reshape(-1, Z.shape[1]).T) / scale
        if fit is inlier.max_affine:
            value, slopes = np.square(r.min(axis=1)).sum() / 2, r * (r == r.min(axis=1, keepdims=True))
        else:
            log_below = log_ndtr(r)
            log_hazards = -(r**2) / 2 - math.log(2 * math.pi) / 2 - log_below
            log_total, hazards = logsumexp(log_hazards, axis=1, keepdims=True), np.exp(log_hazards)
            value, slopes = (
                -log_below.sum() - log_total.sum(),
                np.exp(log_hazards - log_total) * (r + hazards) - hazards,
            )
        return value + len(y) * parameters[-1], np.r_[-(slopes.T @ Z).ravel() / scale, len(y) - (slopes * r).sum()]

    return loss


@both
@pytest.mark.filterwarnings("ignore:.*as when a dummy is constant")
@pytest.mark.parametrize(
    ("n", "d", "k", "scale", "design"),
    [
        (60, 1, 2, 0.3, "gaussian"),
        (1000, 1, 6, 0.05, "gaussian"),
        (2000, 6, 8, 0.3, "gaussian"),
        (3000, 3, 3, 2.0, "gaussian"),
        (1500, 5, 4, 0.3, "skewed"),
        (1500, 5, 4, 0.3, "correlated"),
        (1500, 5, 4, 0.3, "dummies"),
        (2000, 50, 3, 0.5, "gaussian"),
    ],
)
def test_likelihood_against_a_fit_started_from_the_truth(fit, n, d, k, scale, design):
    for seed in range(2):
        X, y, truth = draw(fit, n, d, k, scale, seed, design)
        result, loss = fit(X, y, k), independent_loss(fit, X, y)
        oracle = minimize(loss, np.r_[truth.ravel(), math.log(scale)], jac=True, method="L-BFGS-B", tol=1e-7)
        likeliest_scale = result.scale * math.sqrt(1 - truth.size / n)
        # Least squares on a maximum has shallow local minima. These are far inside the sampling noise, of size / 2.
        assert loss(np.r_[pieces_of(result).ravel(), math.log(likeliest_scale)])[0] < oracle.fun + 1 + truth.size / 50


@both
@pytest.mark.parametrize("k", [1, 2, 3, 5, 8])
def test_the_number_of_pieces_is_chosen(fit, k):
    X, y, truth = draw(fit, 3000, 5, k, 0.4, seed=k)
    result = fit(X, y)
    assert error(result, truth) < 0.3
    assert result.scale == pytest.approx(0.4, rel=0.05)
    assert result.labels.min() == 0


@both
def test_a_plane_is_seldom_split(fit):
    assert sum(len(fit(*draw(fit, 200, 2, 1, 1.0, seed)[:2]).coefs) > 1 for seed in range(40)) <= 2


@both
def test_one_piece_against_least_squares(fit):
    X, y, _ = draw(fit, 100, 4, 1, 1.0)
    expected, squares, *_ = np.linalg.lstsq(np.c_[np.ones(100), X], y)
    result = fit(X, y, 1)
    assert pieces_of(result)[0] == pytest.approx(expected, abs=0.02)
    assert result.scale == pytest.approx(math.sqrt(squares[0] / 95), rel=0.02)


@both
def test_error_on_many_rows_against_theory(fit):
    """More rows than are ever searched. A piece's rows span only a cone, so its error is a few sqrt(p k / n)."""
    X, y, truth = draw(fit, 150_000, 3, 3, 1.0)
    assert error(fit(X, y), truth) < 4 * math.sqrt(4 / 50_000)


def test_least_squares_is_biased_under_self_selection():
    X, y, truth = draw(inlier.max_linear, 20_000, 3, 3, 1.5)
    assert error(inlier.max_linear(X, y, 3), truth) < error(inlier.max_affine(X, y, 3), truth) / 3


@both
@pytest.mark.parametrize("design", ["gaussian", "skewed", "correlated"])
def test_exact_fits(fit, design):
    X, y, truth = draw(fit, 1000, 5, 6, 0.0, design=design)
    result = fit(X, y)
    assert error(result, truth) < 1e-8
    assert result.scale < 1e-9
    assert result.labels.min() == 0


@both
def test_a_dummy_that_is_constant_on_a_piece_raises_a_doubt(fit):
    X, y, _ = draw(fit, 1000, 5, 6, 0.0, design="dummies")
    with pytest.warns(inlier.InlierWarning, match="hardly vary"):
        assert fit(X, y).predict(X) == pytest.approx(y, abs=1e-8)


@both
@pytest.mark.parametrize("scale", [0, 0.001])
def test_small_steep_pieces_are_not_taken_for_bad_rows(fit, scale):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 3))
    truth = np.r_[np.zeros((1, 4)), np.c_[np.full(6, -2), np.r_[np.eye(3), -np.eye(3)]]]
    result = fit(X, means_of(truth, X).max(axis=1) + scale * rng.standard_normal(2000))
    assert error(result, truth) < 0.01
    assert result.labels.min() == 0


@both
def test_a_rare_dummy(fit):
    X, y, _ = draw(fit, 50_000, 1, 2, 0.1)
    flag = np.arange(50_000) < 12
    result = fit(np.c_[X, flag], y + 3 * flag)
    assert result.coefs[:, 1] == pytest.approx([3, 3], abs=0.2)


@both
def test_labels_and_shares(fit):
    X, y, _ = draw(fit, 2000, 3, 3, 0.1)
    result = fit(X, y)
    assert np.array_equal(result.labels, means_of(pieces_of(result), X).argmax(axis=1))
    assert result.shares == pytest.approx(np.bincount(result.labels) / 2000, abs=0.01)
    assert np.all(np.diff(result.shares) <= 0)


def test_predictions_against_theory():
    """Clark's formula for the expected maximum of two Gaussians."""
    X, y, _ = draw(inlier.max_linear, 6000, 2, 2, 1.0)
    result = inlier.max_linear(X, y, 2)
    first, second = means_of(pieces_of(result), X).T
    spread = math.sqrt(2) * result.scale
    t = (first - second) / spread
    expected = second + spread * (t * np.exp(log_ndtr(t)) + np.exp(-(t**2) / 2) / math.sqrt(2 * math.pi))
    assert result.predict(X) == pytest.approx(expected, abs=1e-6)
    result = inlier.max_affine(X, y, 2)
    assert result.predict(X) == pytest.approx(means_of(pieces_of(result), X).max(axis=1))


@pytest.mark.parametrize("likelihood", [MaximumThenNoise(), NoiseThenMaximum()])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(means=st.lists(st.floats(-4, 4), min_size=1, max_size=32))
def test_the_density_has_unit_mass_the_expected_mean_and_the_stated_slope(likelihood, means):
    y, step = np.linspace(-12, 12, 241, retstep=True)
    means = np.array(means)[:, None]
    terms = likelihood.terms(y - means)
    assert terms.density.sum() * step == pytest.approx(1)
    assert terms.density @ y * step == pytest.approx(likelihood.expected_response(means, 1.0)[0], abs=1e-6)
    near = terms.density > 1e-30
    slopes = np.log(terms.density[near] / likelihood.terms(y[near] + 1e-6 - means).density) / 1e-6
    assert terms.pulls.sum(axis=0)[near] == pytest.approx(slopes, abs=1e-4)


@both
@settings(max_examples=10, deadline=None, derandomize=True)
@given(x_power=st.integers(-12, 12), y_power=st.integers(-12, 12), offset=st.sampled_from([0, -50, 1e9]))
def test_the_answer_follows_the_units(fit, x_power, y_power, offset):
    X, y, _ = draw(fit, 300, 2, 3, 0.3)
    moved = (X + offset) * 10.0**x_power
    result, reference = fit(moved, (y + offset) * 10.0**y_power), fit(X, y)
    assert result.predict(moved) / 10.0**y_power - offset == pytest.approx(reference.predict(X), abs=1e-3)
    assert result.scale / 10.0**y_power == pytest.approx(reference.scale, rel=1e-3)


@both
@pytest.mark.parametrize(
    ("spoilt", "wild"), [*itertools.product("Xy", [1e300, 1e30, 99999, -1e6, -40, np.nan, np.inf]), ("y", 40)]
)
def test_a_few_wild_rows_are_reported_and_do_not_move_the_answer(fit, wild, spoilt):
    X, y, _ = draw(fit, 400, 3, 3, 0.3)
    is_bad = np.arange(400) % 50 == 0
    reference = fit(X[~is_bad], y[~is_bad])
    (X[:, 0] if spoilt == "X" else y)[is_bad] = wild
    result = fit(X, y)
    assert np.array_equal(result.labels < 0, is_bad)
    assert error(result, pieces_of(reference)) < 0.03
    assert result.shares.sum() == pytest.approx(0.98, abs=1e-3)


@both
@pytest.mark.parametrize("n", [20, 1000])
@pytest.mark.parametrize("wild", [1e30, 99999, -999])
def test_many_wild_rows_raise_a_doubt(fit, n, wild):
    X, y, truth = draw(fit, n, 1, 2, 0.1)
    y[: n // 5] = wild
    with pytest.warns(inlier.InlierWarning, match=f"{n // 5} of the {n}") as caught:
        assert error(fit(X, y), truth) < 2 / math.sqrt(n)
    assert caught[0].filename == __file__


@both
@pytest.mark.parametrize("scale", [0, 0.05])
def test_eight_pieces_asked_of_a_v(fit, scale):
    x = np.linspace(-1, 1, 30)
    with pytest.warns(inlier.InlierWarning, match="pieces=8.*only 2.*dropped"):
        result = fit(x, np.abs(x) + scale * np.random.default_rng(0).standard_normal(30), 8)
    assert error(result, np.array([[0, 1], [0, -1]])) < 3 * scale + 1e-9
    assert len(result.doubts) == 1


@both
def test_timestamps_on_an_exact_v_with_one_wild_response(fit):
    x = 1.7e12 + 1000 * np.arange(100)
    y = 0.003 * np.abs(x - x[40])
    y[70] = 5000
    result = fit(x, y)
    assert result.coefs[:, 0] == pytest.approx([0.003, -0.003], rel=1e-6)
    assert np.flatnonzero(result.labels < 0).tolist() == [70]


@both
def test_collinear_and_constant_predictors(fit):
    X, y, _ = draw(fit, 500, 2, 3, 0.2)
    wide = np.c_[X, X.sum(axis=1), np.full(500, 7)]
    with pytest.warns(inlier.InlierWarning, match="column 2, 3"):
        result = fit(wide, y)
    assert result.predict(wide) == pytest.approx(fit(X, y).predict(X), abs=0.02)


@both
def test_a_constant_response(fit):
    X = np.random.default_rng(0).standard_normal((50, 2))
    assert error(fit(X, np.full(50, 3)), np.array([[3, 0, 0]])) < 1e-9


@both
def test_sorted_rows_and_other_seeds_give_the_same_fit(fit):
    X, y, _ = draw(fit, 10_000, 3, 4, 0.5)
    order, result = np.argsort(y), fit(X, y)
    assert error(fit(X[order], y[order], rng=1), pieces_of(result)) < 0.01
    assert np.array_equal(fit(X, y).coefs, result.coefs)


@both
@pytest.mark.parametrize("stage", range(stages.SAMPLES))
def test_no_jump_where_a_sample_stops_being_all_the_rows(fit, stage):
    n = stages.FIRST_ROWS * stages.GROWTH**stage
    X, y, _ = draw(fit, n + 1, 2, 3, 0.5)
    assert error(fit(X, y), pieces_of(fit(X[:n], y[:n]))) < 1 / math.sqrt(n)


@both
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("pieces", [None, 3])
def test_every_small_n(fit, d, pieces):
    X, y, _ = draw(fit, 2 * d + 5, d, 2, 0.3)
    for n in range(1, d + 2):
        with pytest.raises(ValueError, match=f"the least is {d + 2}"):
            fit(X[:n], y[:n], pieces)
    for n in range(d + 2, 2 * d + 6):
        result = fit(X[:n], y[:n], pieces)
        assert np.isfinite(result.predict(X)).all()
        assert pieces_of(result).size < n


@both
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int16, object])
def test_dtypes_and_layouts(fit, dtype):
    X, y, _ = draw(fit, 300, 2, 2, 0.3)
    X, y = np.round(20 * X), np.round(20 * y)
    frozen = np.asfortranarray(X.astype(dtype))
    frozen.flags.writeable = False
    assert error(fit(frozen, y.astype(dtype)), pieces_of(fit(X.tolist(), y.tolist()))) < 1e-6


@both
def test_boolean_predictors(fit):
    X = np.random.default_rng(0).random((400, 6)) < 0.5
    y = np.maximum(X @ [1, 2, 3, 0, 0, 0], X @ [0, 0, 0, 3, 2, 1] + 0.5)
    assert fit(X, y).predict(X) == pytest.approx(y, abs=1e-6)


@both
@pytest.mark.parametrize(
    ("pieces", "kind"),
    [(0, ValueError), (-1, ValueError), (10**30, ValueError), (2.5, TypeError), (True, TypeError), ("2", TypeError)],
)
def test_bad_pieces_are_refused_before_the_data_are_read(fit, pieces, kind):
    with pytest.raises(kind, match=r"pieces is .*from 1 to 32"):
        fit(None, None, pieces)


@both
def test_the_result(fit):
    X, y, _ = draw(fit, 200, 2, 2, 0.3)
    result = fit(X, y, np.int64(2))
    assert repr(result).startswith("MaximumResult(pieces=2, shares=[0.")
    assert np.isnan(result.predict([[np.nan, 0], [np.inf, 0], [0, 0]])).tolist() == [True, True, False]
    with pytest.raises(ValueError, match="2 predictors"):
        result.predict(np.ones((4, 3)))
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.scale = 1
