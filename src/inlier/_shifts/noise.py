"""Noise laws: the small interface that everything here is written against, and its two built-in instances."""

from typing import Protocol, runtime_checkable

import numpy as np

from inlier._errors import InputValueError
from inlier._types import Floats


@runtime_checkable
class NoiseLaw(Protocol):
    """A law that is symmetric about 0, at scale 1. Each method works elementwise on an array."""

    def pdf(self, z: Floats) -> Floats: ...

    def cdf(self, z: Floats) -> Floats: ...

    def characteristic(self, t: Floats) -> Floats:
        """E cos(t Z). It must fall as t grows from 0."""


class GaussianNoise:
    def pdf(self, z: Floats) -> Floats:
        return np.exp(-0.5 * np.square(z)) * (2 * np.pi) ** -0.5

    def cdf(self, z: Floats) -> Floats:
        from scipy.special import ndtr

        return ndtr(z)

    def characteristic(self, t: Floats) -> Floats:
        return np.exp(-0.5 * np.square(t))


class LaplaceNoise:
    def pdf(self, z: Floats) -> Floats:
        return 0.5 * np.exp(-np.abs(z))

    def cdf(self, z: Floats) -> Floats:
        tail = self.pdf(z)
        return np.where(z < 0, tail, 1 - tail)

    def characteristic(self, t: Floats) -> Floats:
        return 1 / (1 + np.square(t))


LAWS: dict[str, NoiseLaw] = {"gaussian": GaussianNoise(), "laplace": LaplaceNoise()}


def as_noise_law(noise: str | NoiseLaw) -> NoiseLaw:
    if isinstance(noise, NoiseLaw):
        return noise
    if not isinstance(noise, str) or noise not in LAWS:
        raise InputValueError(
            f"noise is {noise!r}. Pass 'gaussian', 'laplace', or an object with pdf, cdf and characteristic methods."
        )
    return LAWS[noise]


def central_width(law: NoiseLaw, share: float) -> float:
    """The width of the interval about 0 that holds `share` of the law."""
    half_widths = np.geomspace(1e-3, 1e2, 128)
    return 2 * float(np.interp(0.5 + share / 2, law.cdf(half_widths), half_widths))
