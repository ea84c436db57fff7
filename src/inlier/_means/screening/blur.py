"""Noise that fills the gaps of a lattice, so that counts and flags show no valleys of their own."""

import numpy as np

from inlier._types import Floats


def blurred(values: Floats, blur: float, rng: np.random.Generator) -> Floats:
    return values + blur * rng.standard_normal(len(values), np.float32) if blur else values


def blur_along(direction: Floats, blur: Floats) -> float:
    """What the columns' `blur` comes to along a unit vector."""
    return float(np.linalg.norm(direction * blur))


def blur_of_radii(radii: Floats, blur: Floats) -> float:
    """A step of 2 b in one column lengthens a radius r by at most 2 b^2 / r."""
    widest = float(blur.max())
    return widest and widest**2 / max(widest, float(np.median(radii)) / 2)


def blur_of_distances(blur: Floats) -> float:
    """The blur of Mahalanobis distances. Their variances include the columns' blur, so it is at most 1."""
    return 0.5 if blur.any() else 0.0
