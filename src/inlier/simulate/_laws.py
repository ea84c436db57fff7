"""Laws of the good rows. Each has mean zero, and standard deviation 1 in its widest direction."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Protocol

import numpy as np

from inlier._types import Floats
from inlier.simulate._checks import check_number
from inlier.simulate._geometry import random_axes, rotate

# At this shape the kurtosis is already 4e15; much beyond it, no sample shows the law's variance.
MAX_LOGNORMAL_SHAPE = 3.0


class Law(Protocol):
    """A law of good rows. It is called once per sample, so it may draw its own axes from `rng`."""

    def __call__(self, n: int, d: int, rng: np.random.Generator, /) -> Floats:
        """Return n independent rows of length d, from a law with mean zero and top standard deviation 1."""


@dataclass(frozen=True)
class Gaussian:
    """N(0, I)."""

    def __call__(self, n: int, d: int, rng: np.random.Generator, /) -> Floats:
        return rng.standard_normal((n, d))


@dataclass(frozen=True)
class Anisotropic:
    """A Gaussian with variance j^-decay along the j-th of d random axes, much as in embeddings."""

    decay: float = 1.0

    def __post_init__(self) -> None:
        check_number("decay", self.decay, at_least=0)

    def __call__(self, n: int, d: int, rng: np.random.Generator, /) -> Floats:
        deviations = np.arange(1.0, d + 1) ** (-self.decay / 2)
        return rotate(deviations * rng.standard_normal((n, d)), rng)


@dataclass(frozen=True)
class StudentT:
    """Multivariate t with covariance I. A row's entries share one scale, so its length is heavy-tailed at any d."""

    df: float = 5.0

    def __post_init__(self) -> None:
        check_number("df", self.df, above=2)

    def __call__(self, n: int, d: int, rng: np.random.Generator, /) -> Floats:
        return rng.standard_normal((n, d)) * np.sqrt((self.df - 2) / rng.chisquare(self.df, (n, 1)))


@dataclass(frozen=True)
class Lognormal:
    """Independent columns exp(shape * Z), standardised: skewed, with the median below the mean."""

    shape: float = 0.5

    def __post_init__(self) -> None:
        check_number("shape", self.shape, above=0, at_most=MAX_LOGNORMAL_SHAPE)

    def __call__(self, n: int, d: int, rng: np.random.Generator, /) -> Floats:
        log_variance = self.shape**2
        return np.expm1(rng.normal(-log_variance / 2, self.shape, (n, d))) / math.sqrt(math.expm1(log_variance))


@dataclass(frozen=True)
class SkewedFactor:
    """An exponential factor along one random axis, plus N(0, noise^2 I): clean rows that resemble an attack."""

    noise: float = 0.3

    def __post_init__(self) -> None:
        check_number("noise", self.noise, at_least=0, at_most=1)

    def __call__(self, n: int, d: int, rng: np.random.Generator, /) -> Floats:
        factor = math.sqrt(1 - self.noise**2) * (rng.standard_exponential((n, 1)) - 1)
        return factor * random_axes(1, d, rng) + self.noise * rng.standard_normal((n, d))


@dataclass(frozen=True)
class Binary:
    """Independent columns that are high with probability `rate`, standardised: ties, and no median deviation."""

    rate: float = 0.1

    def __post_init__(self) -> None:
        # A higher rate gives only the mirror image of a lower one.
        check_number("rate", self.rate, above=0, at_most=0.5)

    def __call__(self, n: int, d: int, rng: np.random.Generator, /) -> Floats:
        return ((rng.random((n, d)) < self.rate) - self.rate) / math.sqrt(self.rate * (1 - self.rate))


LAWS: Mapping[str, Law] = MappingProxyType(
    {
        "gaussian": Gaussian(),
        "anisotropic": Anisotropic(),
        "student_t": StudentT(),
        "lognormal": Lognormal(),
        "skewed_factor": SkewedFactor(),
        "binary": Binary(),
    }
)
