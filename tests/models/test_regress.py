import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from regressions import attacked, predictors

import inlier

ATTACKS = ["near", "far", "tilt", "plane", "region", "leverage", "junk", "clump"]
DESIGNS = ["gaussian", "skewed", "correlated", "dummies"]

# Brownlee (1965): air flow, water temperature, acid concentration and stack loss on 21 days.
STACK_LOSS = np.array(
    [
        [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50, 56, 70],
        [27, 27, 25, 24, 22, 23, 24, 24, 23, 18, 18, 17, 18, 19, 18, 18, 19, 19, 20, 20, 20],
        [89, 88, 90, 87, 87, 87, 93, 93, 87, 80, 89, 88, 82, 93, 89, 86, 72, 79, 80, 82, 91],
        [42, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15, 15],
    ]
).T


@pytest.mark.parametrize("kind", DESIGNS)
@pytest.mark.parametrize("attack", ATTACKS)
def test_error_against_theory_for_the_oracle(attack, kind):
    case = attacked(attack, kind=kind)
    fit = inlier.regress(case.X, case.y)
    assert case.error(fit.coef, fit.intercept) < 3 * case.expected_error()
    assert fit.scale == pytest.approx(1, abs=0.08)
    # Where two planes cross, rows are moved by next to nothing.
    assert fit.share == pytest.approx(1 - case.bad.mean(), abs=0.15 if attack == "plane" else 0.04)


@pytest.mark.parametrize("kind", DESIGNS)
@pytest.mark.parametrize("n", [60, 400, 20_000])
def test_clean_data_against_least_squares(n, kind):
    case = attacked("none", n=n, kind=kind)
    fit, (coef, intercept) = inlier.regress(case.X, case.y), case.oracle()
    difference = fit.predict(case.X) - case.X @ coef - intercept
    assert np.sqrt(np.mean(difference**2)) < 0.3 * case.expected_error()
    assert fit.outliers.mean() <= 0.003


def test_error_keeps_falling_under_a_shift_that_overlaps_the_noise():
    def error(n):
        cases = [attacked("near", n=n, d=2, seed=seed) for seed in range(3)]
        return np.mean([case.error(*_plane(inlier.regress(case.X, case.y))) for case in cases])

    assert error(100_000) < error(2_000) / 4


def _plane(fit):
    return fit.coef, fit.intercept


@pytest.mark.parametrize("attack", ["none", "far", "near", "region"])
def test_standard_errors_against_the_spread_over_samples(attack):
    cases = [attacked(attack, n=1500, d=2, seed=seed) for seed in range(20)]
    fits = [inlier.regress(case.X, case.y) for case in cases]
    z = [(fit.coef - case.coef) / fit.stderr for fit, case in zip(fits, cases, strict=True)]
    assert 0.65 < np.sqrt(np.mean(np.square(z))) < 1.4


def test_laplace_noise_against_the_information_bound():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((30_000, 8))
    y = X.sum(axis=1) + 6 * (rng.random(len(X)) < 0.3) + rng.laplace(0, 1, len(X))
    fit = inlier.regress(X, y, noise="laplace")
    assert np.linalg.norm(np.append(fit.coef - 1, fit.intercept)) < 2 * np.sqrt(9 / 21_000)
    assert fit.scale == pytest.approx(1, abs=0.05)


def test_noise_that_varies_with_x_is_not_taken_for_a_shift():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((5000, 3))
    fit = inlier.regress(X, X.sum(axis=1) + np.exp(0.4 * X[:, 0]) * rng.standard_normal(len(X)))
    assert np.linalg.norm(np.append(fit.coef - 1, fit.intercept)) < 0.07


def test_stack_loss_against_the_published_analysis():
    fit = inlier.regress(STACK_LOSS[:, :3], STACK_LOSS[:, 3])
    assert np.flatnonzero(fit.outliers).tolist() == [0, 2, 3, 20]
    assert fit.coef == pytest.approx([0.798, 0.577, -0.067], abs=0.001)


@pytest.mark.parametrize("seed", range(5))
def test_a_small_sample_with_masked_leverage_keeps_its_good_far_rows(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((75, 3))
    X[:14] += 20
    y = 0.2 * X.sum(axis=1) + 0.6 * rng.standard_normal(75) + 30 * (np.arange(75) < 10)
    X[10:14] -= [8, 0, 16]
    y[10:14] -= 0.2 * 24
    assert np.flatnonzero(inlier.regress(X, y).outliers[:14]).tolist() == list(range(10))


def test_small_clean_samples_seldom_lose_rows():
    cases = [attacked("none", n=25, d=2, seed=seed) for seed in range(100)]
    assert np.mean([inlier.regress(case.X, case.y).outliers.any() for case in cases]) < 0.12


def test_a_known_scale_is_used_and_one_far_too_small_is_doubted():
    case = attacked("near")
    assert inlier.regress(case.X, case.y, scale=1).scale == 1
    with pytest.warns(inlier.InlierWarning, match="too small|ambiguous"):
        inlier.regress(case.X, case.y, scale=0.1)


def test_an_even_split_shows_both_planes():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(4000)
    with pytest.warns(inlier.InlierWarning, match="ambiguous"):
        fit = inlier.regress(x, 2 * x + 5 * (np.arange(4000) % 2) + rng.standard_normal(4000))
    assert sorted([fit.intercept, fit.alternatives[0, -1]]) == pytest.approx([0, 5], abs=0.15)


def test_a_minority_plane_is_found_when_min_share_allows_it():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((5000, 3))
    y = np.where(rng.random(5000) < 0.3, X.sum(axis=1) + 0.2 * rng.standard_normal(5000), rng.uniform(-15, 15, 5000))
    assert inlier.regress(X, y, min_share=0.25).coef == pytest.approx([1, 1, 1], abs=0.04)


def test_min_share_of_one_is_least_squares():
    case = attacked("far", n=300)
    assert inlier.regress(case.X, case.y, min_share=1).coef == pytest.approx(
        np.linalg.lstsq(np.c_[case.X, np.ones(300)], case.y)[0][:-1]
    )


def test_a_placeholder_response_is_left_out_and_named():
    case = attacked("none")
    case.y[::3] = 0
    with pytest.warns(inlier.InlierWarning, match="exactly 0"):
        fit = inlier.regress(case.X, case.y)
    assert case.error(*_plane(fit)) < 3 * case.expected_error()


def test_timestamps_on_an_exact_line():
    x = 1.7e12 + 1000 * np.arange(500)
    fit = inlier.regress(x, 3 + 0.002 * (x - x[0]))
    assert fit.coef == pytest.approx([0.002], rel=1e-9)
    assert not fit.outliers.any()


@pytest.mark.parametrize("n", [5, 12, 3000])
def test_an_exact_line_with_one_wild_response(n):
    x = np.arange(n, dtype=float)
    y = 2 * x + 1
    y[3] = 1e4
    fit = inlier.regress(x, y)
    assert (fit.coef[0], fit.intercept) == pytest.approx((2, 1))
    assert np.flatnonzero(fit.outliers).tolist() == [3]


def test_eighteen_rows_on_one_line_and_two_on_another():
    for seed in range(200):
        x = np.random.default_rng(seed).standard_normal(20)
        assert inlier.regress(x, np.where(np.arange(20) < 18, 2 * x, 5 - x)).coef == pytest.approx([2])


def test_collinear_and_constant_predictors_are_named_and_predict_right():
    case = attacked("far", d=2)
    X = np.c_[case.X, case.X.sum(axis=1), np.full(len(case.X), 7)]
    with pytest.warns(inlier.InlierWarning, match="column 2, 3"):
        fit = inlier.regress(X, case.y)
    assert fit.predict(X) == pytest.approx(inlier.regress(case.X, case.y).predict(case.X), abs=0.02)


@pytest.mark.parametrize("value", [1e6, 1e30, -1e300, np.inf, np.nan])
@pytest.mark.parametrize("where", ["X", "y", "both"])
@pytest.mark.parametrize("n", [40, 2000])
def test_a_few_broken_rows_are_flagged_and_do_not_move_the_answer(n, where, value):
    case = attacked("none", n=n, d=2, seed=1)
    X, y = case.X.copy(), case.y.copy()
    X[:1] = X[:1] if where == "y" else value
    y[:1] = y[:1] if where == "X" else value
    fit = inlier.regress(X, y)
    assert fit.outliers[0]
    assert fit.coef == pytest.approx(inlier.regress(X[1:], y[1:]).coef, abs=0.3 * case.expected_error())


@pytest.mark.parametrize("d", [1, 3, 8])
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_every_small_n_answers_or_names_the_least(d):
    for n in range(1, 2 * d + 6):
        case = attacked("none", n=max(n, 2), d=d)
        if n < d + 2:
            with pytest.raises(ValueError, match=f"least is {d + 2}"):
                inlier.regress(case.X[:n], case.y[:n])
        else:
            assert np.isfinite(inlier.regress(case.X, case.y).coef).all()


@pytest.mark.parametrize("n", [99, 100, 500, 501])
def test_no_jump_at_the_internal_switches(n):
    case = attacked("far", n=501)
    case = case._replace(X=case.X[:n], y=case.y[:n], bad=case.bad[:n])
    assert inlier.regress(case.X, case.y).coef == pytest.approx(case.oracle()[0], abs=0.3 * case.expected_error())


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int32, bool, object])
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_any_real_type_is_accepted_and_left_unchanged(dtype):
    rng = np.random.default_rng(0)
    X = np.asfortranarray(rng.integers(0, 2, (600, 3)).astype(dtype))
    X.flags.writeable = False
    y = X.astype(float) @ [1, 2, 3] + 0.1 * rng.standard_normal(600)
    assert inlier.regress(X, y.tolist()).coef == pytest.approx([1, 2, 3], abs=0.04)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.ones((0, 2)), [], "no rows"),
        (np.ones((5, 2, 2)), np.ones(5), "2-D"),
        (np.ones((5, 2)), np.ones((5, 2)), "1-D"),
        (np.ones((5, 2)), np.ones(4), "5 rows, but y has 4"),
        (np.ones((5, 2)), list("abcde"), "text"),
        (np.ones((5, 2), complex), np.ones(5), "complex"),
        (np.ones((9, 1)), [1, 2, 3] + [np.nan] * 6, r"column 'y' \(6 rows\)"),
        (np.ones((3, 6000)), np.ones(3), "limit is 5000"),
    ],
)
def test_bad_input_names_its_cause(X, y, message):
    with pytest.raises(inlier.InlierError, match=message):
        inlier.regress(X, y)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sampled_from([1e-12, 1.0, 1e12]), st.sampled_from([1e-12, 1.0, 1e12]), st.booleans(), st.integers(0, 99))
def test_units_origin_and_row_order_do_not_matter(x_unit, y_unit, is_sorted, seed):
    case = attacked("far", n=600, d=3, seed=seed)
    order = np.argsort(case.y) if is_sorted else np.arange(600)
    fit = inlier.regress((case.X[order] + 1e9) * x_unit, (case.y[order] + 1e9) * y_unit)
    assert fit.coef * x_unit / y_unit == pytest.approx(case.oracle()[0], abs=0.5 * case.expected_error())


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(6, 300), st.integers(1, 4), st.sampled_from(DESIGNS), st.integers(0, 5), st.integers(0, 999))
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_coarse_and_tied_responses_give_a_finite_answer(n, d, kind, levels, seed):
    rng = np.random.default_rng(seed)
    X = predictors(kind, n, d, rng)
    fit = inlier.regress(X, np.round(levels * np.tanh(X[:, 0] + rng.standard_normal(n))))
    assert np.isfinite([*fit.coef, *fit.stderr, fit.intercept, fit.scale]).all()
