"""What each model promises about its rows, and what its adversary may see."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inlier import simulate

MODELS = [simulate.huber, simulate.strong, simulate.before_noise]
PAIRS = [
    (model, attack)
    for model in MODELS
    for attack in simulate.ATTACKS
    if attack != "near_copies" or model is simulate.strong
]
N = 50_000
# Five standard errors of a mean of N / 2 draws with variance 1.
TOLERANCE = 5 / math.sqrt(N / 2)

repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=60)
sizes = st.integers(1, 30)
shares = st.floats(0.01, 1)
seeds = st.integers(0, 2**32)


class Spy:
    """An attack that remembers what it was shown."""

    def __call__(self, scene, rng):
        self.scene = scene
        return np.full((scene.count, scene.d), 9.0)


def row_set(rows):
    return set(map(tuple, rows))


@pytest.mark.parametrize(("n", "d"), [(1, 1), (40, 1), (40, 2), (10, 60)])
@pytest.mark.parametrize(("model", "attack"), PAIRS)
def test_every_attack_works_at_every_shape(model, attack, n, d):
    sample = model(n, d, share=0.4, attack=attack)
    assert (sample.X.shape, sample.mean.shape, sample.good.shape) == ((n, d), (d,), (n,))
    assert np.isfinite(sample.X).all()


@repeatable
@given(st.sampled_from(PAIRS), sizes, sizes, shares, seeds, st.floats(-1e3, 1e3), st.floats(1e-3, 1e3))
def test_a_seed_fixes_the_rows_up_to_their_units(pair, n, d, share, seed, centre, unit):
    model, attack = pair
    units = {"location": centre, "scale": unit} if model is simulate.before_noise else {"mean": centre, "sigma": unit}
    standard = model(n, d, share=share, attack=attack, rng=seed)
    moved = model(n, d, share=share, attack=attack, rng=seed, **units)
    np.testing.assert_array_equal(moved.X, standard.X * unit + centre)
    np.testing.assert_array_equal(moved.good, standard.good)
    assert (moved.mean.tolist(), moved.sigma) == ([centre] * d, unit)


@repeatable
@given(st.sampled_from([simulate.strong, simulate.before_noise]), sizes, shares)
def test_fixed_count_models_keep_the_rounded_share(model, n, share):
    assert model(n, 2, share=share).good.sum() == max(1, round(share * n))


@repeatable
@given(st.sampled_from(list(simulate.LAWS)), st.integers(2, 30), sizes, seeds)
def test_strong_keeps_the_clean_rows_that_help_the_attack_most(law, n, d, seed):
    spy = Spy()
    sample = simulate.strong(n, d, share=0.5, attack=spy, inliers=law, rng=seed)
    kept = sample.X[sample.good]
    assert row_set(kept) <= row_set(spy.scene.clean)
    assert np.sort(kept.sum(axis=1)) == pytest.approx(np.sort(spy.scene.clean.sum(axis=1))[-len(kept) :])


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_strong_oracle_bias_against_theory(share):
    truncated_mean = NormalDist().pdf(NormalDist().inv_cdf(share)) / share
    assert simulate.strong(N, 3, share=share).oracle_error == pytest.approx(truncated_mean, abs=TOLERANCE)


def test_strong_attack_cannot_edit_the_clean_rows():
    spy = Spy()
    simulate.strong(10, 2, attack=spy)
    assert not spy.scene.clean.flags.writeable


def test_huber_good_count_is_binomial():
    rng, trials = np.random.default_rng(0), 400
    counts = [simulate.huber(100, 1, share=0.2, rng=rng).good.sum() for _ in range(trials)]
    assert np.mean(counts) == pytest.approx(20, abs=5 * math.sqrt(16 / trials))
    assert np.var(counts) == pytest.approx(16, rel=5 * math.sqrt(2 / trials))


def test_huber_attack_sees_no_good_row():
    spy = Spy()
    sample = simulate.huber(100, 2, attack=spy)
    assert spy.scene.clean is None
    assert row_set(spy.scene.spare).isdisjoint(row_set(sample.X))


def test_huber_oracle_error_against_theory():
    d = 400
    sample = simulate.huber(500, d, mean=np.arange(d), sigma=3)
    # The error is sigma / sqrt(good rows) times a chi variable, whose deviation is about sqrt(1/2).
    assert sample.oracle_error * math.sqrt(sample.good.sum()) / 3 == pytest.approx(math.sqrt(d), abs=5 * math.sqrt(0.5))


def test_a_stored_sorted_table_serves_as_a_law_unharmed():
    table = np.linspace(-1, 1, N)[:, None]
    sample = simulate.huber(N, 1, share=0.5, inliers=lambda n, d, rng: table, mean=5)
    assert sample.oracle_error < TOLERANCE
    np.testing.assert_array_equal(table[:, 0], np.linspace(-1, 1, N))


@pytest.mark.parametrize(
    ("noise", "sigma", "mean_deviation"),
    [("gaussian", 2, 2 * math.sqrt(2 / math.pi)), ("laplace", 2 * math.sqrt(2), 2)],
)
def test_good_and_bad_rows_get_the_same_noise(noise, sigma, mean_deviation):
    sample = simulate.before_noise(N, share=0.5, attack=simulate.Shift(4), noise=noise, location=7, scale=2)
    assert sample.sigma == pytest.approx(sigma)
    for errors in (sample.X[sample.good] - 7, sample.X[~sample.good] - 7 - 4 * sigma):
        assert errors.mean() == pytest.approx(0, abs=sigma * TOLERANCE)
        assert np.abs(errors).mean() == pytest.approx(mean_deviation, rel=TOLERANCE)


def test_before_noise_without_d_is_flat():
    flat, column = simulate.before_noise(20, location=3), simulate.before_noise(20, 1, location=3)
    np.testing.assert_array_equal(flat.X, column.X[:, 0], strict=True)
    assert isinstance(flat.mean, float)
    assert flat.oracle_error == pytest.approx(column.oracle_error)


@pytest.mark.parametrize("model", MODELS)
def test_position_says_nothing_about_a_row(model):
    sample = model(N, 1, share=0.5, attack=simulate.Mixture([simulate.Shift(5), simulate.Shift(-5)]))
    for feature in (sample.good, sample.X[:, 0]):
        assert abs(np.corrcoef(np.arange(N), feature)[0, 1]) < TOLERANCE


@pytest.mark.parametrize("model", MODELS)
def test_a_share_of_one_is_clean(model):
    assert model(20, 2, share=1).good.all()
