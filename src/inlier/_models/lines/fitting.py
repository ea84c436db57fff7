"""Many lines at once: their Gaussian densities, and their weighted least squares. A line is a model `theta @ Z`."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from inlier._models.normal_equations import weighted_grams
from inlier._types import Floats, Indices

# In scales. Gaussian noise passes this once in 10^16 rows, so the density is cut to zero and far rows weigh nothing.
REACH = 8.3
# Each step is damped by the precision to this power: enough for a singular system, too little to slow a regular one.
DAMPING_POWER = 0.7


class Lines(NamedTuple):
    """k lines: `thetas` (k, p), and for each its noise's deviation and its share of the rows."""

    thetas: Floats
    scales: Floats
    shares: Floats

    @classmethod
    def none(cls, p: int) -> Self:
        return cls(np.empty((0, p)), np.empty(0), np.empty(0))

    @classmethod
    def joined(cls, parts: Iterable["Lines"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: Indices | list[int] | slice) -> "Lines":
        return Lines(self.thetas[chosen], self.scales[chosen], self.shares[chosen])

    def residuals(self, Z: Floats, y: Floats) -> Floats:
        """Of shape (k, n), in the precision of `Z`."""
        fitted = self.thetas.astype(Z.dtype) @ Z
        return np.subtract(y, fitted, out=fitted)

    def densities(self, residuals: Floats, factors: Floats | float = 1.0) -> Floats:
        """Each line's density at its `residuals`, times its one of `factors`."""
        density = residuals * (1 / self.scales).astype(residuals.dtype)[:, None]
        np.abs(density, out=density)
        is_within = density < REACH
        density *= is_within
        density *= density
        density *= -0.5
        np.exp(density, out=density)
        density *= is_within
        density *= (factors / (self.scales * np.sqrt(2 * np.pi))).astype(residuals.dtype)[:, None]
        return density

    def distances_to(self, others: "Lines") -> Floats:
        """The root mean square gap between the predictions of each line and each of `others`, since Z is white."""
        return np.linalg.norm(self.thetas[:, None] - others.thetas, axis=2)


class Sums(NamedTuple):
    """All that weighted least squares needs from the rows, for each of k lines. Those of two blocks add up."""

    grams: Floats
    gradients: Floats
    squares: Floats

    @classmethod
    def of(cls, Z: Floats, residuals: Floats, weights: Floats, grams: Floats | None = None) -> Self:
        if grams is None:
            grams = weighted_grams(Z, weights)
        weighted = weights * residuals
        return cls(grams, weighted @ Z.T, np.vecdot(weighted, residuals))

    @classmethod
    def zeros(cls, k: int, p: int) -> Self:
        return cls(np.zeros((k, p, p)), np.zeros((k, p)), np.zeros(k))

    def plus(self, other: "Sums") -> "Sums":
        return Sums(*map(np.add, self, other))

    @property
    def masses(self) -> Floats:
        """How many rows each line has. The first row of Z is all ones."""
        return self.grams[:, 0, 0]

    def solve(self) -> tuple[Floats, Floats]:
        """The step (k, p) to each line's least squares, and the deviation of its residuals from there.

        Solving for a step leaves alone the directions that a line's rows do not span, and repeating it removes the
        error of the normal equations.
        """
        p = self.grams.shape[1]
        grams = self.grams.astype(np.float64)
        diagonals = np.einsum("kii->ki", grams)
        diagonals += float(np.finfo(self.grams.dtype).eps) ** DAMPING_POWER * (diagonals + diagonals[:, :1] + 1)
        steps = np.linalg.solve(grams, self.gradients[..., None])[..., 0]
        left = np.maximum(self.squares - np.vecdot(steps, self.gradients), 0)
        return steps, np.sqrt(left / np.maximum(self.masses - p, 1))


def least_squares(Z: Floats, y: Floats, steps: int = 1) -> Lines:
    """The one line through all the rows. An exact line takes two `steps`, and its scale a third."""
    line, grams = Lines(np.zeros((1, len(Z))), np.ones(1), np.ones(1)), (Z @ Z.T)[None]
    for _ in range(steps):
        step, scales = Sums.of(Z, line.residuals(Z, y), np.ones((1, 1)), grams).solve()
        line = Lines(line.thetas + step, scales, line.shares)
    return line
