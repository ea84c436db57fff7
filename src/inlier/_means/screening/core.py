"""The rows of a subsample that still seem good, and what can be measured from them."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inlier._means.screening.blur import blur_along
from inlier._means.screening.pursuit import telling_directions
from inlier._means.screening.shape import Shape, both_ends, fit_shape, floored
from inlier._numerics.spectrum import Spectrum, population_variance
from inlier._types import Floats, Indices, Mask

# Enough rows for a median that lies among them.
MEDIAN_ROWS = 129


class Cut(NamedTuple):
    """The `rows` of the sample that stood apart along `direction`, or by distance if there is none."""

    rows: Indices
    direction: Floats | None


class Core:
    """The `kept` rows of `sample`, centred and then held in float32, which is exact enough and twice as fast."""

    def __init__(
        self, sample: Floats, kept: Mask, near: Floats, dimension: int, blur: Floats, rng: np.random.Generator
    ) -> None:
        self._sample, self._dimension, self._blur, self._rng = sample, dimension, blur, rng
        self.positions = np.flatnonzero(kept)
        origin = near.astype(sample.dtype)
        offsets = sample[self.positions]
        offsets -= origin
        self.centred: Floats = offsets.astype(np.float32, copy=False)
        shift = np.full(len(self.positions), 1 / len(self.positions), np.float32) @ self.centred
        self.centred -= shift
        self.centre: Floats = origin + shift.astype(np.float64)
        self.squared: Floats = np.vecdot(self.centred, self.centred)

    def of(self, kept: Mask) -> "Core":
        return Core(self._sample, kept, self.centre, self._dimension, self._blur, self._rng)

    @cached_property
    def spectrum(self) -> Spectrum:
        return both_ends(self.centred, self._rng)

    @cached_property
    def shape(self) -> Shape:
        return fit_shape(self.spectrum, self._trace, self._freedom, self._dimension, self._blur)

    @property
    def sigma(self) -> float:
        top, average = self.spectrum.variances[0], self._trace / self._dimension
        return float(np.sqrt(population_variance(top, average, self._freedom, self._dimension)))

    def along(self, directions: Floats) -> Floats:
        return directions.astype(np.float32) @ self.centred.T

    def distances(self) -> Floats:
        return self.shape.distances(self.squared, self.along(self.shape.directions))

    def telling_projections(self) -> Iterator[tuple[Floats, Floats]]:
        """Unit directions in which the rows do not look Gaussian, each with the rows' offsets along it."""
        whitening = self.spectrum.directions / np.sqrt(floored(self.spectrum, self._trace, self._blur))[:, None]
        whitened = self.along(whitening)
        for mixture in telling_directions(whitened):
            direction = mixture @ whitening
            length = np.linalg.norm(direction)
            yield direction / length, mixture @ whitened / length

    def offset(self, cut: Cut) -> tuple[float, float]:
        """How far a cut's rows typically are from these, and the deviation of these in that direction."""
        offsets = self._sample[cut.rows[:MEDIAN_ROWS]] - self.centre
        if cut.direction is not None:
            deviation = np.hypot(self.along(cut.direction).std(), blur_along(cut.direction, self._blur))
            return float(np.median(offsets @ cut.direction)), float(deviation)
        squared = np.vecdot(offsets, offsets)
        distance = np.sqrt(np.maximum(np.median(squared) - np.median(self.squared), np.finfo(np.float32).tiny))
        whitened = np.median(self.shape.distances(squared, self.shape.directions @ offsets.T))
        return float(distance), float(distance / np.sqrt(max(float(whitened) ** 2 - self._dimension, 1)))

    @property
    def _freedom(self) -> int:
        """Centring uses up one row. With millions of columns, ignoring that would make noise look like a spike."""
        return max(len(self.positions) - 1, 1)

    @property
    def _trace(self) -> float:
        return float(self.squared.mean(dtype=np.float64))
