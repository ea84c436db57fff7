"""`list_means` against the good rows' own mean, and against the theorem where those cannot be told apart."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits

import inlier
from inlier import simulate
from inlier._means import guarantee
from inlier._means.grouping.groups import Group
from inlier._rows import Rows

SEPARABLE = [
    simulate.Decoys(6, 7),
    simulate.Decoys(150, 25),
    simulate.Clumps(40, 0.4),
    simulate.Duplicates(12, 8),
    simulate.Scatter(15, 1e6, one_sided=True),
    simulate.Box(-30, 40),
    simulate.Halo(3, 2),
    simulate.LowRank(12, 9, 8),
    simulate.Mixture((simulate.Decoys(2, 9), simulate.Duplicates(30, 6), simulate.Scatter(20, 1e4))),
]


@pytest.mark.parametrize("inliers", ["gaussian", "anisotropic", "student_t", "lognormal"])
@pytest.mark.parametrize("attack", SEPARABLE, ids=repr)
def test_against_the_oracle(attack, inliers):
    data = simulate.huber(9000, 64, share=0.13, attack=attack, inliers=inliers, mean=np.arange(64), sigma=0.03)
    result = inlier.list_means(data.X, 0.12)
    # Rows with long tails lose some of them to the junk around.
    assert data.error(result.means) <= (1.2 if inliers == "gaussian" else 1.5) * data.oracle_error
    assert len(result.means) <= 2 / 0.12


@pytest.mark.parametrize("seed", range(3))
def test_group_amid_overlapping_decoys(seed):
    data = simulate.huber(16_000, 80, share=0.125, attack=simulate.Decoys(7, 4.2), rng=seed)
    result = inlier.list_means(data.X, 0.12)
    assert data.error(result.means) <= 1.5 * data.oracle_error
    assert len(result.means) <= 10


def test_one_row_in_a_hundred():
    attack = simulate.Mixture((simulate.Decoys(4, 12), simulate.Decoys(150, 50), simulate.Scatter(10, 1e5)))
    data = simulate.huber(40_000, 24, share=0.011, attack=attack)
    assert data.error(inlier.list_means(data.X, 0.01).means) <= 1.2 * data.oracle_error


@pytest.mark.parametrize(("distance", "dtype"), [(1e4, np.float32), (1e7, np.float64), (1e13, np.float64)])
def test_far_majority_costs_no_precision(distance, dtype):
    data = simulate.huber(5000, 12, share=0.2, attack=simulate.Decoys(2, distance))
    found = inlier.list_means(data.X.astype(dtype), 0.15).means
    assert np.linalg.norm(found - data.oracle, axis=1).min() < 1e-4


def test_entries_are_the_real_groups():
    rng = np.random.default_rng(0)
    sizes, sigmas, centres = [2400, 1500, 900], [1, 0.3, 2], 40 * np.eye(3, 16)
    groups = [c + s * rng.standard_normal((size, 16)) for size, s, c in zip(sizes, sigmas, centres, strict=True)]
    junk = rng.standard_normal((1200, 16)) * np.exp(rng.uniform(4, 12, (1200, 1)))
    result = inlier.list_means(np.vstack([*groups, junk]), 0.12)
    np.testing.assert_allclose(result.means, [group.mean(axis=0) for group in groups], atol=1e-5)
    np.testing.assert_allclose(result.shares, np.divide(sizes, 6000))
    np.testing.assert_allclose(result.sigmas, sigmas, rtol=0.05)
    np.testing.assert_array_equal(result.labels, np.repeat([0, 1, 2, -1], [*sizes, 1200]))
    assert [result.pick(group[:3]) for group in groups] == [0, 1, 2]
    assert result.doubts == ()


@pytest.mark.parametrize("shape", [(500, 2), (5000, 2), (5000, 10), (5000, 50)])
@pytest.mark.parametrize("inliers", ["gaussian", "anisotropic", "student_t", "lognormal", "skewed_factor"])
def test_clean_data_lead_with_their_plain_mean(inliers, shape):
    X = simulate.huber(*shape, share=1, inliers=inliers).X
    result = inlier.list_means(X)
    assert result.shares[0] > 0.99
    assert np.linalg.norm(result.means[0] - X.mean(axis=0)) < 0.06
    assert len(result.means) == 1 or inliers != "gaussian" or shape[1] < 10


def test_digits_are_found_in_junk():
    X, digit = load_digits(return_X_y=True)
    junk = np.random.default_rng(0).uniform(0, 16, (2 * len(X), 64))
    result = inlier.list_means(np.vstack([X, junk]), 0.03)
    errors = []
    for rows in (X[digit == value] for value in range(10)):
        deviation = np.sqrt(np.linalg.eigvalsh(np.cov(rows.T))[-1])
        errors.append(np.linalg.norm(result.means - rows.mean(axis=0), axis=1).min() / deviation)
    assert np.mean(errors) < 0.4


@pytest.mark.parametrize("attack", [*SEPARABLE, simulate.Ramp(80), simulate.Shift(2)], ids=repr)
def test_sift_alone_against_theory(attack):
    data = simulate.huber(6000, 100, share=0.1, attack=attack, inliers="student_t", sigma=7)
    result = inlier.list_means(data.X, 0.09, sigma=7, method="sift")
    assert data.error(result.means) <= 2.6 * 7 / np.sqrt(0.09)
    assert len(result.means) <= 10 / 0.09


@pytest.mark.parametrize("exact", [True, False])
def test_sift_adds_a_group_that_refinement_missed(exact):
    data = simulate.huber(8000, 60, share=0.12, attack=simulate.Mixture((simulate.Shift(60), simulate.Decoys(90, 300))))
    decoy = np.linalg.norm(data.X, axis=1).clip(40, 80) % 40 > 0
    refined = [Group(data.X[decoy].mean(axis=0), decoy, 1.0)]
    rng = np.random.default_rng(0)
    groups = guarantee.checked_by_sift(Rows.of(data.X), refined, 0.1, 1.0, exact=exact, rng=rng)
    assert len(groups) == 2
    assert data.error([group.mean for group in groups]) < 1 / np.sqrt(0.1)
    np.testing.assert_array_equal(groups[1].rows, data.good)


def test_sigma_finds_good_rows_that_are_themselves_separate_clusters():
    rng = np.random.default_rng(0)
    good = 30 * np.eye(12, 40)[rng.integers(0, 12, 600)] + 0.1 * rng.standard_normal((600, 40))
    X = np.vstack([good, 500 + rng.standard_normal((2400, 40))])
    sigma = np.sqrt(np.linalg.eigvalsh(np.cov(good.T))[-1])
    means = inlier.list_means(X, 0.2, sigma=sigma).means
    assert np.linalg.norm(means - good.mean(axis=0), axis=1).min() < sigma


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    n=st.integers(20, 1500),
    d=st.integers(1, 40),
    share=st.floats(0.05, 1),
    attack=st.sampled_from(sorted(set(simulate.ATTACKS) - {"near_copies"})),
    inliers=st.sampled_from(sorted(simulate.LAWS)),
    sigma=st.sampled_from([None, 1.2]),
)
def test_any_result_is_consistent(n, d, share, attack, inliers, sigma):
    X = simulate.huber(n, d, share=share, attack=attack, inliers=inliers).X
    result = inlier.list_means(X, 0.8 * share, sigma=sigma)
    assert 1 <= len(result.means) <= 2 / (0.8 * share)
    assert np.isfinite(result.means).all()
    assert (np.diff(result.shares) <= 0).all()
    for group, parent in enumerate(result.parents):
        members = result.members(group)
        assert len(members) == round(result.shares[group] * n)
        assert parent == -1 or np.isin(members, result.members(parent)).all()
    np.testing.assert_array_equal(inlier.list_means(X, 0.8 * share, sigma=sigma).means, result.means)


def test_no_group_of_the_asked_share_is_a_doubt():
    X = simulate.huber(2000, 8, share=0.3, attack=simulate.Scatter(20, 1e9)).X
    with pytest.warns(inlier.InlierWarning, match="No group holds"):
        result = inlier.list_means(X, 0.5)
    assert len(result.doubts) == 1


def test_tiny_min_share_is_refused():
    with pytest.raises(ValueError, match=r"limit of 0\.002"):
        inlier.list_means(np.zeros((5, 2)), 1e-6)


def test_result_is_frozen_small_and_independent():
    X = simulate.huber(2000, 200, share=0.5, attack=simulate.Shift(20)).X
    result = inlier.list_means(X, 0.3)
    assert len(pickle.dumps(result)) < X.nbytes / 50
    assert len(repr(result)) < 120
    with pytest.raises(AttributeError):
        result.means = None
    with pytest.raises(ValueError, match="groups are 0 to 1"):
        result.members(2)
    with pytest.raises(ValueError, match="200 columns"):
        result.pick([1, 2, 3])


def test_two_groups_at_the_same_distance_either_side_of_the_middle_are_parted():
    rng = np.random.default_rng([10**5, 1])
    data = simulate.huber(10**5, 1, share=0.25, attack=simulate.Decoys(3, 15), rng=rng)
    assert data.error(inlier.list_means(data.X.astype(np.float32), 0.2).means) < 0.03
