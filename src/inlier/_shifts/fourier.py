"""The Fourier estimate of Li, Kothari and Zampetakis.

The empirical characteristic function, divided by the noise's, is share exp(i t mu), plus a term of size at most
1 - share from the moved rows, plus sampling noise that grows with t. Up to where that noise is still small, mu is the
signal's one strong frequency.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inlier._numerics.frequency import strongest_frequency
from inlier._shifts.histogram import Histogram
from inlier._shifts.noise import NoiseLaw
from inlier._types import Floats

# The cut-off is where the sampling noise reaches this, about a quarter of the least amplitude.
SAMPLING_NOISE = 0.12


class FourierEstimate(NamedTuple):
    """In the histogram's standard units. `cutoff` is the largest t used."""

    location: float
    share: float
    stderr: float
    cutoff: float


def fourier_estimate(bins: Histogram, law: NoiseLaw, scale: float, rng: np.random.Generator) -> FourierEstimate:
    used = bins.counts > 0
    errors, first, kinds = np.unique(bins.se[used], return_index=True, return_inverse=True)
    places, counts, exposures = bins.places[used], bins.counts[used], bins.exposure[used][first]

    def inverse_filter(t: Floats) -> tuple[Floats, Floats]:
        """The least noisy unbiased weights (t, class) for rows of unequal errors, and their information."""
        damping = law.characteristic(np.outer(t, scale * errors))
        information = np.square(damping) @ exposures
        return damping / np.maximum(information, 1e-300)[:, None], information

    def signal(t: Floats) -> NDArray[np.complex128]:
        weights, phases = inverse_filter(t)[0][:, kinds] * counts, np.outer(t, places)
        return np.vecdot(weights, np.cos(phases)) + 1j * np.vecdot(weights, np.sin(phases))

    # Few rows would ask for a cut-off too low to see anything; and past a quarter turn per bin, bins alias.
    times = np.geomspace(1 / scale, max(np.pi / 4 / bins.half_widths[used].min(), 1 / scale), 96)
    cutoff = float(times[inverse_filter(times)[1] >= SAMPLING_NOISE**-2].max(initial=times[0]))
    location, share = strongest_frequency(signal, cutoff, float(np.abs(places).max()) + scale, rng)

    # The estimate is a root of a sum over rows, which gives its variance.
    t = (np.arange(32) + 0.5) * cutoff / 32
    weights, phases = inverse_filter(t)[0][:, kinds], np.outer(t, places - location)
    influence, slope = t @ (weights * np.sin(phases)), np.square(t) @ (weights * np.cos(phases)) @ counts
    stderr = np.sqrt(np.square(influence) @ counts) / slope if slope > 0 else np.inf
    return FourierEstimate(location, float(np.clip(share, 0, 1)), float(stderr), cutoff)
