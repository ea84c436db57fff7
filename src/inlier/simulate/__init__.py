"""Contaminated data with a known truth, for testing estimators.

`huber`, `strong` and `before_noise` differ in what the adversary sees. Each takes an attack and returns a `Sample`.
"""

from inlier.simulate._attacks import (
    ATTACKS,
    Box,
    Clumps,
    Decoys,
    Duplicates,
    Halo,
    LowRank,
    Mixture,
    NearCopies,
    Ramp,
    Scatter,
    Shift,
)
from inlier.simulate._laws import LAWS, Anisotropic, Binary, Gaussian, Law, Lognormal, SkewedFactor, StudentT
from inlier.simulate._models import before_noise, huber, strong
from inlier.simulate._sample import Sample
from inlier.simulate._scene import Attack, Scene

__all__ = [
    "ATTACKS",
    "LAWS",
    "Anisotropic",
    "Attack",
    "Binary",
    "Box",
    "Clumps",
    "Decoys",
    "Duplicates",
    "Gaussian",
    "Halo",
    "Law",
    "Lognormal",
    "LowRank",
    "Mixture",
    "NearCopies",
    "Ramp",
    "Sample",
    "Scatter",
    "Scene",
    "Shift",
    "SkewedFactor",
    "StudentT",
    "before_noise",
    "huber",
    "strong",
]
