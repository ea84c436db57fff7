"""Grows a mixture one component at a time, for as long as the data pay for the parameters."""

from collections.abc import Sequence

import numpy as np

from inlier._shifts.mixture import ATOM, CLOUD, SLAB, Fitted, Likelihood, Mixtures
from inlier._types import Floats

STEPS = 25
# Growing stops when the deviance is within this many standard errors of a perfect model's.
GOOD_FIT = 1.0
# Places at which a new component is tried, in scales apart.
SEED_SPACING = 0.5


def single_atom(locations: Sequence[float], scale: float, share: float) -> Mixtures:
    """One start at each of `locations`."""
    values = [[np.log(scale), np.log(1e-3), np.log(share), location, 0] for location in locations]
    return Mixtures(np.full((len(values), 1), ATOM), np.array(values))


def grow(likelihood: Likelihood, start: Mixtures, penalty: float, most_components: int) -> list[tuple[float, Fitted]]:
    """Every mixture that was fitted on the way, alone, with its penalised objective. The best comes first."""
    level, found = likelihood.fit(start, STEPS), []
    best_score = -np.inf
    while True:
        sizes = level.mixtures.free(likelihood.scale_is_free).sum(axis=1)
        scores = level.objective - penalty * sizes
        found += [(float(score), _one(level, position)) for position, score in enumerate(scores)]
        best = _one(level, int(scores.argmax()))
        components = best.mixtures.kinds.shape[1]
        if scores.max() <= best_score or components >= most_components:
            break
        if components > 1 and _fits(likelihood.bins.counts, best.expected[0], sizes[scores.argmax()]):
            break
        best_score = scores.max()
        level = _with_largest_atom_first(likelihood, likelihood.fit(_extensions(likelihood, best), STEPS))
    return sorted(found, key=lambda pair: -pair[0])


def misfit(counts: Floats, expected: Floats, parameters: int) -> float:
    """By how many standard errors Pearson's statistic exceeds a true model's."""
    full = expected > 2
    freedom = max(int(full.sum()) - parameters, 1)
    statistic = np.sum(np.square(counts - expected)[full] / expected[full]) - freedom
    strays = (counts[~full].sum() - expected[~full].sum()) / np.sqrt(expected[~full].sum() + 1)
    return float(max(statistic / np.sqrt(2 * freedom), strays - 2))


def _fits(counts: Floats, expected: Floats, parameters: int) -> bool:
    return misfit(counts, expected, parameters) < GOOD_FIT


def _with_largest_atom_first(likelihood: Likelihood, level: Fitted) -> Fitted:
    """The null is the first component, so a candidate in which another atom outgrew it is reordered and refitted."""
    kinds, values = level.mixtures
    b, j = kinds.shape
    order = np.argsort(-level.mixtures.shares * (kinds == ATOM), axis=1, kind="stable")
    if not order[:, 0].any():
        return level
    components = np.take_along_axis(values[:, 2:].reshape(b, 3, j), order[:, None], axis=2).reshape(b, -1)
    return likelihood.fit(Mixtures(np.take_along_axis(kinds, order, axis=1), np.c_[values[:, :2], components]), STEPS)


def _one(level: Fitted, position: int) -> Fitted:
    return Fitted(level.mixtures.select([position]), *(part[[position]] for part in level[1:]))


def _extensions(likelihood: Likelihood, fit: Fitted) -> Mixtures:
    """Starts with one more component: where the fit falls shortest, and to each side of its largest component."""
    mixtures = fit.mixtures
    kinds, (log_scale, background) = mixtures.kinds[0], mixtures.values[0, :2]
    shares, centres, widths, scale = mixtures.shares[0], mixtures.centres[0], mixtures.widths[0], mixtures.scales[0]
    starts: list[tuple[Floats, Floats]] = []

    def add(
        kind: int,
        share: float,
        centre: float,
        width: float,
        old_shares: Floats,
        old_centres: Floats,
        narrowing: float = 1,
    ) -> None:
        logs = np.log([*old_shares, share])
        values = [log_scale + np.log(narrowing), background, *logs, *old_centres, centre, *np.log([*widths, width])]
        starts.append((np.append(kinds, kind), np.array(values)))

    place, lack = _greatest_lack(likelihood, fit)
    for kind in (ATOM, SLAB):
        add(kind, lack, place, scale, shares * (1 - lack), centres)
    host = np.arange(len(shares)) == shares.argmax()
    share, centre = float(shares[host][0]), float(centres[host][0])
    narrowing = 0.8 if likelihood.scale_is_free and len(shares) == 1 else 1.0
    add(CLOUD, 0.2 * share, centre, 1.5 * scale, shares * (1 - 0.2 * host), centres, narrowing)
    for side in (-scale * narrowing, scale * narrowing):
        for kind in (ATOM, SLAB):
            add(
                kind,
                0.3 * share,
                centre + 1.2 * side,
                0.8 * scale,
                shares * (1 - 0.3 * host),
                centres - 0.45 * side * host,
                narrowing,
            )
    return Mixtures(*map(np.array, zip(*starts, strict=True)))


def _greatest_lack(likelihood: Likelihood, fit: Fitted) -> tuple[float, float]:
    """Where a new atom would raise the likelihood the most, by a score test, and about what share it would take."""
    bins, scale, expected = likelihood.bins, fit.mixtures.scales[0], fit.expected[0]
    places = np.unique(np.round(bins.places[bins.counts > 0] / (SEED_SPACING * scale))) * SEED_SPACING * scale
    places = places[np.argsort(np.abs(places))[:400]]
    spread = scale * bins.se
    atoms = likelihood.law.pdf((bins.places - places[:, None]) / spread) * (
        2 * bins.half_widths * bins.exposure / spread
    )
    weighted = atoms / (np.maximum(expected, bins.counts) + 1)
    scores, information = weighted @ (bins.counts - expected), np.vecdot(weighted, atoms) + 1e-9
    best = np.argmax(scores / np.sqrt(information))
    return float(places[best]), float(np.clip(scores[best] / information[best], 1 / bins.n / 2, 0.45))
