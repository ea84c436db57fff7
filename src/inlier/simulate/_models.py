"""The three contamination models. Each builds its rows in standard units; `_assemble` gives them the caller's."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from inlier._types import Floats, Seed
from inlier.simulate._attacks import ATTACKS
from inlier.simulate._checks import (
    as_callable,
    as_generator,
    as_point,
    as_returned_rows,
    check_count,
    check_number,
    look_up,
)
from inlier.simulate._laws import LAWS, Law
from inlier.simulate._sample import Sample
from inlier.simulate._scene import Attack, Scene, launch

# Each noise law's standard deviation at scale 1, and its sampler.
NOISES = {
    "gaussian": (1.0, np.random.Generator.normal),
    "laplace": (math.sqrt(2), np.random.Generator.laplace),
}


def huber(
    n: int,
    d: int,
    *,
    share: float = 0.8,
    attack: Attack | str = "shift",
    inliers: Law | str = "gaussian",
    mean: ArrayLike | None = None,
    sigma: float = 1.0,
    rng: Seed = 0,
) -> Sample:
    """Draw from share * (good law) + (1 - share) * (attack). The attack knows the good law, but sees no good row.

    Args:
        n: The number of rows.
        d: The number of columns.
        share: The probability that a row is good, independently of the others.
        attack: A name in `ATTACKS`, or an `Attack`.
        inliers: The good law: a name in `LAWS`, or a `Law`.
        mean: The good law's mean, as one number or d of them. None is the origin.
        sigma: The good law's standard deviation in its widest direction, and the attack's unit of length.
        rng: A seed or a generator.
    """
    _check_sizes(n, d, share)
    check_number("sigma", sigma, above=0)
    centre = as_point("mean", 0.0 if mean is None else mean, d)
    attack, rng = as_callable("attack", attack, ATTACKS), as_generator(rng)

    good, spare = _draw_with_spares(inliers, n, n - rng.binomial(n, share), d, rng)
    bad = launch(attack, Scene(spare, _typical_radius(spare)), rng)
    return _assemble(good, bad, centre, sigma, rng)


def strong(
    n: int,
    d: int,
    *,
    share: float = 0.8,
    attack: Attack | str = "shift",
    inliers: Law | str = "gaussian",
    mean: ArrayLike | None = None,
    sigma: float = 1.0,
    rng: Seed = 0,
) -> Sample:
    """Draw n good rows, show them to the attack, and let it replace all but round(share * n), keeping at least one.

    The rows deleted are those that pull hardest against the attack's. The survivors are thus a biased sample, and even
    the oracle stays off the truth as n grows. The arguments are those of `huber`.
    """
    _check_sizes(n, d, share)
    check_number("sigma", sigma, above=0)
    centre = as_point("mean", 0.0 if mean is None else mean, d)
    attack, rng = as_callable("attack", attack, ATTACKS), as_generator(rng)

    bad_count = _fixed_bad_count(n, share)
    clean, spare = _draw_with_spares(inliers, n + bad_count, bad_count, d, rng)
    clean.flags.writeable = False
    bad = launch(attack, Scene(spare, _typical_radius(clean), clean), rng)
    help_to_attack = clean @ bad.sum(axis=0)
    return _assemble(clean[np.argsort(help_to_attack)[bad_count:]], bad, centre, sigma, rng)


def before_noise(
    n: int,
    d: int | None = None,
    *,
    share: float = 0.8,
    attack: Attack | str = "shift",
    noise: Literal["gaussian", "laplace"] = "gaussian",
    location: ArrayLike = 0.0,
    scale: float = 1.0,
    rng: Seed = 0,
) -> Sample:
    """Draw location + move + noise: the attack moves the bad rows first, and then every row gets noise.

    Args:
        n: The number of rows.
        d: The number of columns. None gives rows of shape (n,) and a scalar truth.
        share: The share of rows left unmoved: round(share * n) of them, and at least one.
        attack: A name in `ATTACKS`, or an `Attack`. Its unit is the noise's standard deviation.
        noise: The law of each entry's independent noise.
        location: The truth, as one number or d of them.
        scale: The noise law's own parameter, as in scipy.stats. Laplace noise has sigma = sqrt(2) * scale.
        rng: A seed or a generator.
    """
    columns = 1 if d is None else d
    _check_sizes(n, columns, share)
    check_number("scale", scale, above=0)
    centre = as_point("location", location, columns)
    deviation, draw_noise = look_up("noise", noise, NOISES)
    attack, rng = as_callable("attack", attack, ATTACKS), as_generator(rng)

    bad_count = _fixed_bad_count(n, share)
    moves = launch(attack, Scene(np.zeros((bad_count, columns)), radius=math.sqrt(columns)), rng)
    rows = draw_noise(rng, 0.0, 1 / deviation, (n, columns))
    sample = _assemble(rows[bad_count:], rows[:bad_count] + moves, centre, scale * deviation, rng)
    return replace(sample, X=sample.X[:, 0], mean=centre[0]) if d is None else sample


def _check_sizes(n: int, d: int, share: float) -> None:
    check_count("n", n)
    check_count("d", d)
    check_number("share", share, above=0, at_most=1)


def _fixed_bad_count(n: int, share: float) -> int:
    return n - max(1, round(share * n))


def _draw_with_spares(
    inliers: Law | str, total: int, spares: int, d: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draw `total` rows and set `spares` of them aside. One call serves both, so they share any random axes."""
    law = as_callable("inliers", inliers, LAWS)
    # Shuffled into a copy, since a caller's law may return a stored table, sorted by class.
    rows = rng.permutation(as_returned_rows("inliers", law(total, d, rng), (total, d)))
    return rows[spares:], rows[:spares]


def _typical_radius(rows: Floats) -> float:
    return float(np.median(np.linalg.norm(rows, axis=1))) if len(rows) else 0.0


def _assemble(good: Floats, bad: Floats, centre: Floats, sigma: float, rng: np.random.Generator) -> Sample:
    """Shuffle the rows together, then scale and shift them."""
    n = len(good) + len(bad)
    good_places, bad_places = np.split(rng.permutation(n), [len(good)])
    X = np.empty((n, len(centre)))
    X[good_places], X[bad_places] = good, bad
    X *= sigma
    X += centre
    is_good = np.zeros(n, dtype=bool)
    is_good[good_places] = True
    return Sample(X, centre, is_good, float(sigma))
