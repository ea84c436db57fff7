"""What a result keeps in order to judge rows that it has not seen."""

from typing import NamedTuple

import numpy as np

from inlier._means.scoring.precedents import Precedents, gather_precedents
from inlier._means.screening.gauge import Cuts, Readings
from inlier._means.screening.screen import Screened
from inlier._rows import Rows, Span
from inlier._types import Floats, Mask


class Judge(NamedTuple):
    """A row is an outlier if any of the `rules` rejects it. The first one's gauge is the one that scores use."""

    rules: tuple[Cuts | Precedents, ...]

    def hear(self, rows: Rows) -> tuple[Readings, Mask]:
        """What is measured of the rows, and which are outliers."""
        first, *others = self.rules
        readings = first.gauge.read(rows)
        outliers = first.rejects(readings)
        for rule in others:
            outliers |= rule.rejects(rule.gauge.read(rows))
        return readings, outliers

    def rejects(self, rows: Rows) -> Mask:
        """Which rows are outliers, without the cost of coding them."""
        first, *others = self.rules
        return Judge((first._replace(gauge=first.gauge.without_codes()), *others)).hear(rows)[1]

    def lifted(self, span: Span, points: Floats) -> tuple["Judge", Floats]:
        """This judge of coordinates in the `span`, and some `points`, taken to the original columns in one pass."""
        gauges = [rule.gauge for rule in self.rules]
        parts = [np.vstack([gauge.centre, gauge.vectors]) * gauge.units for gauge in gauges]
        stacked = span.offsets(np.vstack([points, *parts]))
        offsets, *parts = np.split(stacked, np.cumsum([len(part) for part in [points, *parts[:-1]]]))
        rules = []
        for rule, part in zip(self.rules, parts, strict=True):
            centre = np.add(span.origin, part[0], dtype=np.float64)
            if (unit := rule.gauge.units[0]) != 1:
                centre /= unit
                part /= unit
            rules.append(rule._replace(gauge=rule.gauge.moved(centre, part[1:])))
        return Judge(tuple(rules)), np.add(span.origin, offsets, dtype=np.float64)


def appoint_judge(rows: Rows, found: Screened, rng: np.random.Generator) -> Judge:
    """The cuts, and precedents for the outliers that they do not account for."""
    outliers = found.weights < 0.5
    if not (outliers & found.uncut).any():
        return Judge(found.cuts)
    return Judge((*found.cuts, gather_precedents(rows, found.cuts[0].gauge, found.uncut, outliers, rng)))
