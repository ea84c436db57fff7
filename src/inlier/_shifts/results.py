"""What `locate` and `list_locations` return."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from inlier._result import Result
from inlier._shifts.noise import NoiseLaw
from inlier._text import brief, count_doubts
from inlier._types import Floats, Indices


class Evidence(Protocol):
    """What a fit keeps so that the costly fields can be computed on first use. It holds no reference to the input."""

    def interval(self) -> tuple[Any, Any]: ...

    def pvalues(self, z: Floats) -> Floats: ...

    def lfdr(self, z: Floats) -> Floats: ...


@dataclass(frozen=True, repr=False, eq=False)
class LocateResult(Result):
    """The value that most rows share. Per-row fields are in input order, and NaN where a value is missing.

    Attributes:
        location: The estimate: a number, or of shape (d,) for rows of d columns.
        scale: The noise law's scale parameter.
        share: The share of the rows that was not moved.
        stderr: The standard error of `location` if the fitted mixture is right. `interval` does not assume that.
        noise: The noise's law.
        doubts: Reasons to distrust the answer, as plain sentences.
        alternatives: Other locations that about as many rows share.
    """

    location: Any
    scale: float
    share: float
    stderr: Any
    noise: NoiseLaw
    doubts: tuple[str, ...]
    alternatives: Floats
    _z: Floats | Callable[[], Floats]
    _evidence: Evidence

    @cached_property
    def z(self) -> Floats:
        """Each row's offset from `location` in its own noise scale. For d columns, the length of that offset."""
        return self._z() if callable(self._z) else self._z

    @cached_property
    def interval(self) -> tuple[Any, Any]:
        """A 95% interval for `location`, or for each of its coordinates, whatever the shifts are."""
        return self._evidence.interval()

    @cached_property
    def pvalues(self) -> Floats:
        """The chance that an unmoved row would be as far from `location`."""
        return self._evidence.pvalues(self.z)

    @cached_property
    def lfdr(self) -> Floats:
        """The local false discovery rate: the chance that a row with this value was not moved."""
        return self._evidence.lfdr(self.z)

    @cached_property
    def qvalues(self) -> Floats:
        """The false discovery rate of calling this row moved, along with all rows of no greater `lfdr`."""
        order = np.argsort(self.lfdr)[: np.count_nonzero(~np.isnan(self.lfdr))]
        rising = self.lfdr[order]
        running = np.cumsum(rising) / np.arange(1, len(rising) + 1)
        qvalues = np.full(len(self.z), np.nan)
        qvalues[order] = running[np.searchsorted(rising, rising, side="right") - 1]
        return qvalues

    def __repr__(self) -> str:
        location, stderr = (brief(part) if np.ndim(part) else f"{part:.4g}" for part in (self.location, self.stderr))
        return (
            f"LocateResult(location={location}, stderr={stderr}, scale={self.scale:.4g}, share={self.share:.3f}"
            f"{count_doubts(self.doubts)})"
        )


@dataclass(frozen=True, repr=False, eq=False)
class ListLocationsResult(Result):
    """Every value that enough rows share, the most common first.

    Attributes:
        locations: The values.
        shares: The share of the rows at each.
        scale: The noise law's scale parameter.
        noise: The noise's law.
        labels: The location that each row most likely came from, or -1 if it more likely came from none.
        doubts: Reasons to distrust the list, as plain sentences.
    """

    locations: Floats
    shares: Floats
    scale: float
    noise: NoiseLaw
    labels: Indices
    doubts: tuple[str, ...]

    def __repr__(self) -> str:
        return (
            f"ListLocationsResult(locations={brief(self.locations)}, shares={brief(self.shares)}, "
            f"scale={self.scale:.4g}{count_doubts(self.doubts)})"
        )
