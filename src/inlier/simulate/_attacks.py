"""The built-in attacks. Lengths are in units of sigma, and positions are relative to the true mean."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from inlier._errors import InputTypeError, InputValueError
from inlier._types import Floats
from inlier.simulate._checks import as_callable, as_floats, check_count, check_number
from inlier.simulate._geometry import random_axes, random_directions, separated_points
from inlier.simulate._scene import Attack, Scene, launch


def _deal(points: Floats, count: int) -> Floats:
    """Return `count` rows that repeat the points equally often."""
    return points[np.arange(count) % len(points)]


@dataclass(frozen=True)
class Shift:
    """One copy of the good law, moved by `distance` along a random axis."""

    distance: float = 6.0

    def __post_init__(self) -> None:
        check_number("distance", self.distance)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        return scene.spare + self.distance * random_axes(1, scene.d, rng)


@dataclass(frozen=True)
class Decoys:
    """Equally large copies of the good law, at least `distance` from the truth and from each other."""

    groups: int = 4
    distance: float = 10.0

    def __post_init__(self) -> None:
        check_count("groups", self.groups)
        check_number("distance", self.distance, at_least=0)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        return scene.spare + _deal(self.distance * separated_points(self.groups, scene.d, rng), scene.count)


@dataclass(frozen=True)
class Clumps:
    """Tight groups, `spread` wide in every direction, at the good rows' typical radius: no cut by length finds them."""

    groups: int = 3
    spread: float = 0.1

    def __post_init__(self) -> None:
        check_count("groups", self.groups)
        check_number("spread", self.spread, at_least=0)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        centres = scene.radius * random_directions(self.groups, scene.d, rng)
        return rng.normal(_deal(centres, scene.count), self.spread)


@dataclass(frozen=True)
class Duplicates:
    """Exact repeats of a few points, at least `distance` from the truth and from each other."""

    points: int = 3
    distance: float = 6.0

    def __post_init__(self) -> None:
        check_count("points", self.points)
        check_number("distance", self.distance, at_least=0)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        return _deal(self.distance * separated_points(self.points, scene.d, rng), scene.count)


@dataclass(frozen=True)
class Scatter:
    """Good rows thrown in random directions, by lengths that are log-uniform from `nearest` to `farthest`.

    With `one_sided`, every entry of every throw is positive, so the throws do not cancel.
    """

    nearest: float = 10.0
    farthest: float = 1e6
    one_sided: bool = False

    def __post_init__(self) -> None:
        check_number("nearest", self.nearest, above=0)
        check_number("farthest", self.farthest, at_least=self.nearest)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        lengths = np.exp(rng.uniform(math.log(self.nearest), math.log(self.farthest), (scene.count, 1)))
        directions = random_directions(scene.count, scene.d, rng)
        return scene.spare + lengths * (np.abs(directions) if self.one_sided else directions)


@dataclass(frozen=True)
class Box:
    """Entries uniform between `low` and `high`. The default box holds the truth, off its centre."""

    low: float = -5.0
    high: float = 15.0

    def __post_init__(self) -> None:
        check_number("low", self.low)
        check_number("high", self.high, at_least=self.low)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        return rng.uniform(self.low, self.high, scene.spare.shape)


@dataclass(frozen=True)
class Ramp:
    """Good rows moved along one random axis, each by a uniform part of `length`: there is no gap to cut at."""

    length: float = 12.0

    def __post_init__(self) -> None:
        check_number("length", self.length)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        return scene.spare + self.length * rng.random((scene.count, 1)) * random_axes(1, scene.d, rng)


@dataclass(frozen=True)
class Halo:
    """A Gaussian `spread` wide in every direction, centred `distance` from the truth, around the good rows."""

    spread: float = 3.0
    distance: float = 3.0

    def __post_init__(self) -> None:
        check_number("spread", self.spread, at_least=0)
        check_number("distance", self.distance)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        return rng.normal(self.distance * random_axes(1, scene.d, rng), self.spread, scene.spare.shape)


@dataclass(frozen=True)
class LowRank:
    """A flat Gaussian, `spread` wide along min(rank, d) random axes and centred `distance` along the first."""

    rank: int = 5
    spread: float = 5.0
    distance: float = 5.0

    def __post_init__(self) -> None:
        check_count("rank", self.rank)
        check_number("spread", self.spread, at_least=0)
        check_number("distance", self.distance)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        axes = random_axes(self.rank, scene.d, rng)
        return self.distance * axes[0] + rng.normal(0.0, self.spread, (scene.count, len(axes))) @ axes


@dataclass(frozen=True)
class NearCopies:
    """Copies, blurred by `spread`, of the few clean rows that lie furthest along a random axis. Strong model only."""

    points: int = 3
    spread: float = 0.05

    def __post_init__(self) -> None:
        check_count("points", self.points)
        check_number("spread", self.spread, at_least=0)

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        if scene.clean is None:
            raise InputValueError(
                f"attack is {self}, which copies good rows, and this model hides them; "
                "call simulate.strong, or pass attack='clumps'."
            )
        heights = scene.clean @ random_axes(1, scene.d, rng)[0]
        originals = scene.clean[np.argsort(-heights)[: self.points]]
        return rng.normal(_deal(originals, scene.count), self.spread)


@dataclass(frozen=True)
class Mixture:
    """Several attacks or their names, which divide the bad rows in proportion to `weights` (by default, equally)."""

    attacks: Sequence[Attack | str] = (Shift(), Clumps(), Scatter())
    weights: Sequence[float] | None = None

    def __post_init__(self) -> None:
        # Both raise on a bad argument, which should fail where it was written.
        self._parts()
        self._cumulative_shares()

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        cuts = np.rint(scene.count * self._cumulative_shares()[:-1]).astype(np.intp)
        scenes = [replace(scene, spare=spare) for spare in np.split(scene.spare, cuts)]
        return np.concatenate([launch(part, own, rng) for part, own in zip(self._parts(), scenes, strict=True)])

    def _parts(self) -> list[Attack]:
        if isinstance(self.attacks, str) or not isinstance(self.attacks, Sequence):
            raise InputTypeError(f"attacks is {self.attacks!r}; pass a list of attacks or of their names.")
        if not self.attacks:
            raise InputValueError(f"attacks is {self.attacks!r}; pass at least one attack.")
        return [as_callable(f"attacks[{i}]", part, _SINGLE_ATTACKS) for i, part in enumerate(self.attacks)]

    def _cumulative_shares(self) -> Floats:
        count = len(self.attacks)
        weights = np.ones(count) if self.weights is None else as_floats("weights", self.weights)
        if weights.shape != (count,) or (weights < 0).any() or not 0 < weights.sum() < math.inf:
            raise InputValueError(
                f"weights is {self.weights!r}; pass one finite, non-negative number per attack ({count}), not all zero."
            )
        return np.cumsum(weights) / weights.sum()


_SINGLE_ATTACKS: Mapping[str, Attack] = {
    "shift": Shift(),
    "decoys": Decoys(),
    "clumps": Clumps(),
    "duplicates": Duplicates(),
    "scatter": Scatter(),
    "box": Box(),
    "ramp": Ramp(),
    "halo": Halo(),
    "low_rank": LowRank(),
    "near_copies": NearCopies(),
}
ATTACKS: Mapping[str, Attack] = MappingProxyType({**_SINGLE_ATTACKS, "mixture": Mixture()})
