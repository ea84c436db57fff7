"""Scoring estimates against a sample's truth."""

import math

import numpy as np
import pytest

from inlier import simulate

SAMPLE = simulate.Sample(
    X=np.array([[1.0, 2.0], [50.0, 50.0], [1.0, 4.0]]), mean=np.ones(2), good=np.array([True, False, True]), sigma=1.5
)


def test_oracle_is_the_good_rows_mean():
    assert SAMPLE.oracle.tolist() == [1, 3]
    assert SAMPLE.oracle_error == 2


@pytest.mark.parametrize(
    ("estimates", "error"),
    [
        ([4, 5], 5),
        ([[4, 5], [1, 0]], 1),
        ([[math.nan, 1], [4, 5]], 5),
        ([math.nan, 1], math.inf),
        ([], math.inf),
    ],
)
def test_error_is_that_of_the_nearest_estimate(estimates, error):
    assert SAMPLE.error(estimates) == error


def test_flat_samples_score_numbers():
    sample = simulate.before_noise(5, location=2)
    assert (sample.error(5), sample.error([5, 1, 9])) == (3, 1)


def test_repr_is_short():
    assert repr(SAMPLE) == "Sample(shape=(3, 2), good=2, sigma=1.5)"
