"""Grows a mixture one component at a time, for as long as the data pay for the parameters."""

from collections.abc import Sequence

import numpy as np

from inlier._shifts.mixture import ATOM, CLOUD, GOOD_FIT, SLAB, Fitted, Likelihood, Mixtures, misfit
from inlier._types import Floats

# One atom fits in a few steps if it fits at all, and is otherwise only a start.
FIRST_STEPS = 3
STRAY_ROWS = 3
MOST_SEEDS = 1500
# Places at which a new component is tried, in scales apart.
SEED_SPACING = 0.5


def single_atom(locations: Sequence[float], share: float, n: int) -> Mixtures:
    """One start at each of `locations`."""
    values = [[0, -np.log(n), np.log(share), location, 0] for location in locations]
    return Mixtures(np.full((len(values), 1), ATOM), np.array(values))


def atoms_at_peaks(likelihood: Likelihood, least_share: float, scale: float = 1.0) -> Mixtures:
    """A start with an atom wherever the rows are densest within `scale`, and `least_share` could be."""
    bins = likelihood.bins
    places, atoms = _atoms_on_grid(likelihood, scale, SEED_SPACING / 2)
    shares = atoms @ bins.counts / (np.vecdot(atoms, atoms) + 1e-9)
    is_peak = shares >= np.where(np.abs(places[:, None] - places) <= scale, shares, 0).max(axis=1)
    peaks = np.argsort(-shares * is_peak)[: max(np.count_nonzero(is_peak & (shares >= least_share)), 1)]
    heights = shares[peaks] * 0.8 / max(shares[peaks].sum(), 1)
    # The other rows start half in the flat background, and half in a slab that can find where they end.
    rest, (low, high) = (1 - heights.sum()) / 2, np.quantile(places, [0.05, 0.95])
    widths = [*np.ones(len(peaks)), max(high - low, 1) / 2]
    values = [np.log(scale), *np.log([rest, *heights, rest]), *places[peaks], (low + high) / 2, *np.log(widths)]
    return Mixtures(np.array([[ATOM] * len(peaks) + [SLAB]]), np.array([values]))


def grow(likelihood: Likelihood, start: Mixtures, penalty: float, most_components: int) -> list[tuple[float, Fitted]]:
    """Every mixture that was fitted on the way, alone, with its penalised objective. The best comes first."""
    level = likelihood.fit(start, FIRST_STEPS if start.kinds.shape[1] == 1 else 0)
    found: list[tuple[float, Fitted]] = []
    reached = -np.inf
    while True:
        found += (scored := _scored(likelihood, level, penalty))
        score, best = max(scored, key=lambda pair: pair[0])
        components, size = best.mixtures.kinds.shape[1], best.mixtures.values.shape[1]
        is_good = components > 1 and misfit(likelihood.bins.counts, best.expected[0], size) < GOOD_FIT
        if is_good or score <= reached or components >= most_components:
            return sorted(found, key=lambda pair: -pair[0])
        level, reached = (
            _with_largest_atom_first(likelihood, likelihood.fit(_extensions(likelihood, best))),
            score,
        )


def prune(likelihood: Likelihood, score: float, fit: Fitted, penalty: float) -> Fitted:
    """Make a wide component an atom, or drop a component, for as long as that raises the penalised objective."""
    while True:
        kinds, (values,) = fit.mixtures
        j = kinds.shape[1]
        batches = []
        if len(wide := np.flatnonzero(kinds[0] != ATOM)):
            batches.append(
                Mixtures(np.where(np.eye(j, dtype=bool)[wide], ATOM, kinds), np.tile(values, (len(wide), 1)))
            )
        if j > 1:
            others = np.array([np.delete(np.arange(j), dropped) for dropped in range(j)])
            components = values[2:].reshape(3, j)[:, others].transpose(1, 0, 2).reshape(j, -1)
            batches.append(Mixtures(kinds[0][others], np.c_[np.tile(values[:2], (j, 1)), components]))
        trials = [pair for batch in batches for pair in _scored(likelihood, likelihood.fit(batch), penalty)]
        if not trials or (best := max(trials, key=lambda pair: pair[0]))[0] <= score:
            return fit
        score, fit = best


def _scored(likelihood: Likelihood, level: Fitted, penalty: float) -> list[tuple[float, Fitted]]:
    """Each candidate by itself, with its objective less the `penalty` for each parameter."""
    scores = level.objective - penalty * level.mixtures.free(likelihood.scale_is_free).sum(axis=1)
    return [
        (float(score), Fitted(level.mixtures.select([position]), *(part[[position]] for part in level[1:])))
        for position, score in enumerate(scores)
    ]


def _with_largest_atom_first(likelihood: Likelihood, level: Fitted) -> Fitted:
    """The null is the first component, so a candidate in which another atom outgrew it is reordered and refitted."""
    kinds, values = level.mixtures
    b, j = kinds.shape
    order = np.argsort(-level.mixtures.shares * (kinds == ATOM), axis=1, kind="stable")
    if not order[:, 0].any():
        return level
    components = np.take_along_axis(values[:, 2:].reshape(b, 3, j), order[:, None], axis=2).reshape(b, -1)
    return likelihood.fit(Mixtures(np.take_along_axis(kinds, order, axis=1), np.c_[values[:, :2], components]))


def _extensions(likelihood: Likelihood, fit: Fitted) -> Mixtures:
    """Starts with one more component: where the fit falls shortest, and to each side of its largest component."""
    mixtures = fit.mixtures
    kinds, (log_scale, background) = mixtures.kinds[0], mixtures.values[0, :2]
    shares, centres, widths, scale = mixtures.shares[0], mixtures.centres[0], mixtures.widths[0], mixtures.scales[0]
    # A background that stood in for the missing component would take many steps to die away.
    if len(kinds) == 1:
        background = min(background, np.log(STRAY_ROWS / likelihood.bins.n))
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
    # A wide component may be standing in for two atoms, or for one and a background.
    for wide in np.flatnonzero(kinds != ATOM):
        is_wide = np.arange(len(kinds)) == wide
        apart, halved = 0.6 * widths[wide], shares * (1 - is_wide / 2)
        add(ATOM, shares[wide] / 2, centres[wide] + apart, scale, halved, centres - apart * is_wide)
        starts[-1][0][wide] = ATOM
    return Mixtures(*map(np.array, zip(*starts, strict=True)))


def _greatest_lack(likelihood: Likelihood, fit: Fitted) -> tuple[float, float]:
    """Where a new atom would raise the likelihood the most, by a score test, and about what share it would take."""
    bins, scale, expected = likelihood.bins, fit.mixtures.scales[0], fit.expected[0]
    places, atoms = _atoms_on_grid(likelihood, scale, SEED_SPACING)
    weighted = atoms / (np.maximum(expected, bins.counts) + 1)
    scores, information = weighted @ (bins.counts - expected), np.vecdot(weighted, atoms) + 1e-9
    best = np.argmax(scores / np.sqrt(information))
    return float(places[best]), float(np.clip(scores[best] / information[best], 1 / bins.n / 2, 0.45))


def _atoms_on_grid(likelihood: Likelihood, scale: float, spacing: float) -> tuple[Floats, Floats]:
    """Places `spacing` scales apart wherever there are rows, and the counts that all rows would give from each."""
    bins = likelihood.bins
    places = np.unique(np.round(bins.places[bins.counts > 0] / (spacing * scale))) * spacing * scale
    places = places[np.argsort(np.abs(places))[:MOST_SEEDS]]
    spread = scale * bins.se
    densities = likelihood.law.pdf((bins.places - places[:, None]) / spread) / spread
    return places, densities * (2 * bins.half_widths * bins.exposure)
