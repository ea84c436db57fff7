"""The sparse Fourier transform against its promise: an error of O(noise / T) from O(log) evaluations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inlier._numerics.frequency import strongest_frequency


def noise_of(kind, level, frequency, duration, rng):
    """A function of time whose root mean square is `level`."""
    if kind == "near tone":
        return lambda t: level * np.exp(1j * (frequency + 2 / duration) * t)
    if kind == "far tones":
        tones = frequency + rng.uniform(-300, 300, 4) / duration
        return lambda t: level / 2 * np.exp(1j * np.outer(t, tones)).sum(axis=1)
    if kind == "white":
        return lambda t: level * (rng.standard_normal(len(t)) + 1j * rng.standard_normal(len(t))) / np.sqrt(2)
    return lambda t: 1j * level / np.sqrt(0.05) * (t > 0.95 * duration) * np.exp(1j * frequency * t)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    place=st.floats(-1, 1),
    bound=st.floats(1, 1e6),
    duration=st.floats(0.5, 1e3),
    level=st.floats(0, 0.3),
    kind=st.sampled_from(["near tone", "far tones", "white", "burst"]),
)
def test_error_against_theory(place, bound, duration, level, kind):
    rng, frequency = np.random.default_rng(0), place * bound
    noise = noise_of(kind, level, frequency, duration, rng)
    found, amplitude = strongest_frequency(lambda t: np.exp(1j * frequency * t) + noise(t), duration, bound, rng)
    assert abs(found - frequency) <= (2.5 * level + 1e-5) / duration
    assert amplitude == pytest.approx(1, abs=1.1 * level + 1e-6)


def test_evaluations_grow_with_the_logarithm_of_the_range():
    def evaluations(bound):
        times = []
        strongest_frequency(lambda t: times.extend(t) or np.exp(3j * t), 10, bound, np.random.default_rng(0))
        assert 0 <= min(times) <= max(times) <= 10
        return len(times)

    assert evaluations(1e9) - evaluations(1e6) == pytest.approx(evaluations(1e6) - evaluations(1e3), rel=0.15)
    assert evaluations(1e9) < 2000
