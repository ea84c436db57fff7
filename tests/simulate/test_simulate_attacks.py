"""Each attack puts its rows where it says."""

import itertools
import math

import numpy as np
import pytest

from inlier import simulate

COUNT = 6000
# Five standard errors of a mean of COUNT draws with variance 1.
TOLERANCE = 5 / math.sqrt(COUNT)


def moves(attack, d, count=COUNT):
    """The attack's rows when the good law is a point, which leaves only what the attack adds."""
    return attack(simulate.Scene(np.zeros((count, d)), radius=1.0), np.random.default_rng(0))


def lengths(rows):
    return np.linalg.norm(rows, axis=-1)


@pytest.mark.parametrize("distance", [3.0, -3.0])
def test_shift_on_a_line_keeps_its_sign(distance):
    assert moves(simulate.Shift(distance), 1, count=2).tolist() == [[distance], [distance]]


def test_shift_copies_the_good_law_with_its_random_axes():
    sample = simulate.huber(2 * COUNT, 4, share=0.5, attack=simulate.Shift(7), inliers="anisotropic")
    good, bad = sample.X[sample.good], sample.X[~sample.good]
    assert lengths(bad.mean(axis=0)) == pytest.approx(7, abs=TOLERANCE)
    assert np.cov(bad.T) == pytest.approx(np.cov(good.T), abs=2 * TOLERANCE)


@pytest.mark.parametrize("d", [1, 2, 50])
@pytest.mark.parametrize("kind", [simulate.Decoys, simulate.Duplicates])
def test_groups_are_equal_and_keep_their_distance(kind, d):
    centres, sizes = np.unique(moves(kind(5, distance=4), d, count=20), axis=0, return_counts=True)
    gaps = [lengths(a - b) for a, b in itertools.combinations([np.zeros(d), *centres], 2)]
    assert sizes.tolist() == [4] * 5
    assert min(gaps) == pytest.approx(4)


def test_duplicates_stay_exact_in_the_callers_units():
    sample = simulate.huber(100, 3, share=0.5, attack=simulate.Duplicates(2), mean=0.1, sigma=0.7)
    assert len(np.unique(sample.X[~sample.good], axis=0)) == 2


@pytest.mark.parametrize("model", [simulate.huber, simulate.strong])
def test_clumps_hide_at_the_good_rows_radius(model):
    sample = model(1000, 100, share=0.5, attack="clumps", inliers="anisotropic")
    low, high = np.quantile(lengths(sample.X[sample.good]), [0.25, 0.75])
    assert low < np.median(lengths(sample.X[~sample.good])) < high


def test_scatter_fills_each_decade_equally():
    counts, _ = np.histogram(lengths(moves(simulate.Scatter(10, 1e5), 3)), bins=np.logspace(1, 5, 5))
    assert counts.sum() == COUNT
    assert counts / COUNT == pytest.approx([0.25] * 4, abs=TOLERANCE / 2)


@pytest.mark.parametrize(("one_sided", "positive"), [(False, 0.5), (True, 1.0)])
def test_scatter_sides(one_sided, positive):
    assert np.mean(moves(simulate.Scatter(one_sided=one_sided), 3) > 0) == pytest.approx(positive, abs=TOLERANCE / 2)


@pytest.mark.parametrize(("attack", "low"), [(simulate.Box(-2, 8), -2), (simulate.Ramp(10), 0)])
def test_box_and_ramp_are_uniform_on_a_line(attack, low):
    levels = np.linspace(0, 1, 11)
    assert (np.quantile(moves(attack, 1), levels) - low) / 10 == pytest.approx(levels, abs=TOLERANCE / 2)


def test_ramp_follows_one_axis():
    assert np.linalg.matrix_rank(moves(simulate.Ramp(), 5)) == 1


@pytest.mark.parametrize(
    ("attack", "variances", "distance"),
    [
        (simulate.Halo(spread=2, distance=3), [4, 4, 4], 3),
        (simulate.LowRank(rank=2, spread=2, distance=3), [0, 4, 4], 3),
        (simulate.LowRank(rank=9, spread=2, distance=3), [4, 4, 4], 3),
        (simulate.Clumps(groups=1, spread=2), [4, 4, 4], 1),
    ],
)
def test_cloud_moments_against_theory(attack, variances, distance):
    rows = moves(attack, 3)
    assert lengths(rows.mean(axis=0)) == pytest.approx(distance, abs=2 * TOLERANCE)
    assert np.linalg.eigvalsh(np.cov(rows.T)) == pytest.approx(variances, rel=math.sqrt(2) * TOLERANCE)


@pytest.mark.parametrize("d", [1, 3, 300])
def test_near_copies_sit_on_surviving_good_rows(d):
    sample = simulate.strong(100, d, share=0.5, attack=simulate.NearCopies(spread=1e-6))
    gaps = lengths(sample.X[~sample.good, None] - sample.X[sample.good]).min(axis=1)
    assert 0 < gaps.min() <= gaps.max() < 5e-6 * math.sqrt(d)


@pytest.mark.parametrize(("weights", "sizes"), [(None, [4, 4, 4]), ([1, 0, 3], [3, 0, 9])])
def test_mixture_divides_the_rows_by_weight(weights, sizes):
    rows = moves(simulate.Mixture([simulate.Shift(1), "shift", simulate.Shift(2)], weights), 1, count=12)
    assert [np.sum(rows == value) for value in (1, simulate.Shift().distance, 2)] == sizes
