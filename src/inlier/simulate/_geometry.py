"""Random directions and rotations, none of which forms a d x d matrix unless d directions are asked for."""

import numpy as np

from inlier._types import Floats


def random_directions(count: int, d: int, rng: np.random.Generator) -> Floats:
    """Return `count` independent unit rows, uniform on the sphere."""
    draws = rng.standard_normal((count, d))
    return draws / np.linalg.norm(draws, axis=1, keepdims=True)


def random_axes(count: int, d: int, rng: np.random.Generator) -> Floats:
    """Return min(count, d) orthonormal rows. None starts with a negative entry, so on a line "along" means "up"."""
    axes = np.linalg.qr(rng.standard_normal((d, min(count, d)))).Q.T
    return axes * np.copysign(1.0, axes[:, :1])


def separated_points(count: int, d: int, rng: np.random.Generator) -> Floats:
    """Return `count` rows that lie at least 1 from the origin and from each other.

    Each takes an axis of its own. Once the d axes are used up, the next d points go one step further out.
    """
    laps, axis = np.divmod(np.arange(count), d)
    return (1.0 + laps[:, None]) * random_axes(count, d, rng)[axis]


def rotate(rows: Floats, rng: np.random.Generator) -> Floats:
    """Apply one random orthogonal map to all rows, in O(d log d) a row where a dense one takes O(d^3) to draw."""
    d = rows.shape[1]
    # A convolution whose spectrum has modulus 1 is orthogonal, and spreads each column over all the others.
    spectrum = np.fft.rfft(rng.standard_normal(d))
    mixed = np.fft.irfft(np.fft.rfft(rows) * (spectrum / np.abs(spectrum)), n=d)
    # In few dimensions there are few such convolutions (for d = 2, only swaps and signs); a reflection adds the rest.
    normal = random_directions(1, d, rng)
    mixed -= 2.0 * (mixed @ normal.T) * normal
    return mixed
