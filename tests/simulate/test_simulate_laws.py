"""The good laws against their moments in theory."""

import math

import numpy as np
import pytest

from inlier import simulate

N = 100_000
# Five standard errors of a mean of N draws with variance 1.
MEAN_TOLERANCE = 5 / math.sqrt(N)
# A sample variance has variance (kurtosis - 1) / N, and no default law's kurtosis passes 9.
VARIANCE_TOLERANCE = math.sqrt(9 - 1) * MEAN_TOLERANCE


def draw(law, d, n=N):
    return law(n, d, np.random.default_rng(0))


def spectrum(rows):
    return np.linalg.eigvalsh(rows.T @ rows / len(rows))[::-1]


@pytest.mark.parametrize("d", [1, 4])
@pytest.mark.parametrize("name", simulate.LAWS)
def test_mean_is_zero_and_top_variance_is_one(name, d):
    rows = draw(simulate.LAWS[name], d)
    assert rows.mean(axis=0) == pytest.approx(np.zeros(d), abs=MEAN_TOLERANCE)
    assert spectrum(rows)[0] == pytest.approx(1, abs=VARIANCE_TOLERANCE)


@pytest.mark.parametrize("d", [2, 5, 8])
def test_anisotropic_spectrum_against_theory(d):
    rows = draw(simulate.Anisotropic(decay=2), d)
    assert spectrum(rows) == pytest.approx(np.arange(1.0, d + 1) ** -2, rel=VARIANCE_TOLERANCE)


@pytest.mark.parametrize("d", [2, 100_000])  # At the larger, a dense rotation would need 80 GB.
def test_anisotropic_axes_are_not_the_columns(d):
    (row,) = draw(simulate.Anisotropic(decay=100), d, n=1)  # So steep that a row lies along the top axis.
    assert np.abs(row).max() < 0.999 * np.linalg.norm(row)


def test_student_tail_against_theory():
    quantile = 4.0321  # Of t with 5 degrees of freedom, at 0.995.
    beyond = np.abs(draw(simulate.StudentT(df=5), 1)) > quantile * math.sqrt(3 / 5)
    assert beyond.mean() == pytest.approx(0.01, abs=math.sqrt(0.01) * MEAN_TOLERANCE)


def test_lognormal_median_against_theory():
    median = (1 - math.sqrt(math.e)) / math.sqrt(math.e * (math.e - 1))
    assert np.mean(draw(simulate.Lognormal(shape=1), 1) < median) == pytest.approx(0.5, abs=MEAN_TOLERANCE / 2)


def test_skewed_factor_against_theory():
    law = simulate.SkewedFactor(noise=0.6)
    assert spectrum(draw(law, 3)) == pytest.approx([1, 0.36, 0.36], rel=VARIANCE_TOLERANCE)
    cubes = draw(law, 1) ** 3
    assert cubes.mean() == pytest.approx(2 * 0.8**3, abs=cubes.std() * MEAN_TOLERANCE)


def test_binary_takes_two_values():
    assert np.unique(draw(simulate.Binary(rate=0.2), 3, n=100)) == pytest.approx([-0.5, 2])
