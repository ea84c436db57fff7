"""Which two coordinates to show of rows that have more: the plainest pair that keeps the fit's verdict in sight."""

from itertools import combinations
from typing import Literal, NamedTuple, Self

import numpy as np

from inlier._sketch.points import PointSketch, column_spreads, leading_directions, standardised
from inlier._types import Floats, Indices

# A plainer view is preferred unless its clarity, from 0 to 1, is lower by this much.
PLAINNESS = 0.04
# Marks this many standard deviations apart are plainly separate.
CLEAR_GAP = 5.0
# A rank-deficient spread is given this much variance, relative to its largest, in the directions that it lacks.
LEAST_VARIANCE = 1e-8
# A group is loose if its radius is this many times the typical one.
LOOSE = 4
# The search for the plane that parts many groups: how many of them count, and the size and number of its trials.
PARTED_GROUPS, SEARCH_STEPS, TRIALS = 16, (3, 1, 0.5, 0.3, 0.2, 0.1, 0.1, 0.05), 200


class View(NamedTuple):
    """The sketch in two coordinates.

    Attributes:
        kind: Two of the "columns"; a "plane"; or, from the "side", one direction and the distance from that line.
        points: The rows, of shape (m, 2).
        centres: The centres, likewise.
        mapping: From the sketch's coordinates to each axis that is linear in them, of shape (k, 1 or 2).
    """

    kind: Literal["columns", "plane", "side"]
    points: Floats
    centres: Floats
    mapping: Floats


class Metric(NamedTuple):
    """A fitted covariance in the sketch's coordinates, and the sketched rows' Mahalanobis distances under it."""

    covariance: Floats
    distances: Floats


class Groups(NamedTuple):
    """The labels that some drawable row has, with each one's count of rows, their median and their radius about it."""

    labels: Indices
    sizes: Indices
    centres: Floats
    radii: Floats

    @classmethod
    def of(cls, points: Floats, labels: Indices) -> Self:
        labels = np.where(np.isfinite(points).all(axis=1), labels, -1)
        found, sizes = np.unique(labels[labels >= 0], return_counts=True)
        members = [points[labels == label] for label in found]
        centres = np.reshape([np.median(rows, axis=0) for rows in members], (-1, points.shape[1]))
        radii = [
            np.median(np.hypot.reduce(rows - centre, axis=1, initial=0))
            for rows, centre in zip(members, centres, strict=True)
        ]
        return cls(found, sizes, centres, np.array(radii))

    def tight(self) -> Indices:
        """The labels of the groups that are not far looser than is typical, as a group of junk is."""
        return self.labels[self.radii <= LOOSE * np.median(self.radii)] if len(self.radii) else self.labels


@np.errstate(all="ignore")
def best_view(sketch: PointSketch, has_columns: bool, metric: Metric | None) -> View:
    """`has_columns` says that the sketch's coordinates are the caller's own columns."""
    pairs = combinations(range(sketch.points.shape[1]), 2) if has_columns else ()
    views = [_of_columns(sketch, list(pair)) for pair in pairs]
    if len(views) == 1:
        return views[0]
    views = sorted(views, key=lambda view: -_clarity(view.points, sketch.labels))[:1] + _of_directions(sketch, metric)
    clarities = [_clarity(view.points, sketch.labels) for view in views]
    return next(view for view, clarity in zip(views, clarities, strict=True) if clarity >= max(clarities) - PLAINNESS)


def _of_columns(sketch: PointSketch, pair: list[int]) -> View:
    return View("columns", sketch.points[:, pair], sketch.centres[:, pair], np.eye(sketch.points.shape[1])[:, pair])


def _of_directions(sketch: PointSketch, metric: Metric | None) -> list[View]:
    """Views in which the kept rows have unit deviation about their centres, and the first centre is at 0."""
    labels, spreads = sketch.labels, column_spreads(sketch.points, sketch.labels, sketch.centres)
    points, centres = (standardised(part, sketch.centres[0], spreads) for part in (sketch.points, sketch.centres))
    if metric is None:
        whitening = _whitening(_scatter((points - centres[labels])[labels >= 0]))
    else:
        whitening = _whitening(metric.covariance / spreads / spreads[:, None])
    points, centres, k = points @ whitening, centres @ whitening, len(spreads)

    between, toward = leading_directions(centres[1:], 1)[0], leading_directions(points[labels < 0], 2)[0]
    plane = np.linalg.qr(np.c_[between, toward, np.eye(k)])[0][:, :2]
    if len(centres) > 2:
        plane = _parting_plane(points, labels if labels.max() > 0 else _nearest(points, centres), plane)
    mapping = whitening @ plane / spreads[:, None]

    along = points @ plane[:, 0]
    squares = np.vecdot(points, points) + sketch.remainders**2 if metric is None else metric.distances**2
    side = np.c_[along, np.sqrt(np.maximum(squares - along**2, 0))]
    views = [View("plane", points @ plane, centres @ plane, mapping)]
    if len(centres) <= 2:
        views.append(View("side", side, centres @ plane * [1, 0], mapping[:, :1]))
    return views


def _nearest(points: Floats, centres: Floats) -> Indices:
    """The rows of an alternative were rejected, so they have no label of their own."""
    return np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)


def _parting_plane(points: Floats, labels: Indices, start: Floats) -> Floats:
    """The plane in which the most pairs of groups stay apart.

    Principal components would serve the farthest pairs, which need it least. Here a gap's worth levels off.
    """
    groups = Groups.of(points, labels)
    first, second = np.argsort(-groups.sizes)[:PARTED_GROUPS][
        np.array(np.triu_indices(min(len(groups.sizes), PARTED_GROUPS), 1))
    ]
    # No angle parts a loose group from the others, so its gaps count for less.
    looseness = np.maximum(np.hypot(groups.radii[first], groups.radii[second]) / np.sqrt(2 * points.shape[1]), 1)
    gaps = (groups.centres[first] - groups.centres[second]) / looseness[:, None]
    weights = np.sqrt(groups.sizes[first] * groups.sizes[second]) / looseness
    best, rng = start, np.random.default_rng(0)
    for step in SEARCH_STEPS:
        trials = np.linalg.qr(np.r_[[best], best + step * rng.normal(size=(TRIALS, *best.shape))])[0]
        lengths = np.linalg.norm(gaps @ trials, axis=2)
        best = trials[np.argmax(lengths / (lengths + CLEAR_GAP) @ weights)]
    return best


def _clarity(points: Floats, labels: Indices) -> float:
    """From 0 to 1: how far the rows are from the groups that they are not in, for the kept and the rejected alike."""
    is_drawn = ~np.isnan(points).any(axis=1)
    points, labels = points[is_drawn], labels[is_drawn]
    groups, members = np.unique(labels[kept := labels >= 0], return_inverse=True)
    if not len(groups):
        return 0.0
    centres = np.array([points[labels == group].mean(axis=0) for group in groups])
    spreads = column_spreads(points[kept], members, centres)
    points, centres = (standardised(part, centres[0], spreads) for part in (points, centres))
    whitening = _whitening(_scatter(points[kept] - centres[members]))
    gaps = np.linalg.norm((points @ whitening)[:, None] - centres @ whitening, axis=2)
    clear = np.where(labels[:, None] == groups, np.inf, gaps).min(axis=1).clip(max=CLEAR_GAP) / CLEAR_GAP
    parts = [clear[rows].mean() for rows in (kept & (len(groups) > 1), ~kept) if rows.any()]
    return float(np.mean(parts)) if parts else 1.0


def _scatter(offsets: Floats) -> Floats:
    """The covariance of `offsets`, with long ones shortened so that one loose group does not set the unit for all."""
    offsets = offsets[~np.isnan(offsets).any(axis=1)]
    (m, k), lengths = offsets.shape, np.linalg.norm(offsets, axis=1)
    if longest := 3 * np.median(lengths) if m else 0:
        offsets = offsets * (longest / np.maximum(lengths, longest))[:, None]
    # One more row's worth in every direction keeps a handful of rows from looking flat.
    return (offsets.T @ offsets + np.eye(k)) / (m + 1)


def _whitening(covariance: Floats) -> Floats:
    """The symmetric inverse root, which turns the coordinates least."""
    variances, axes = np.linalg.eigh(np.nan_to_num(covariance, posinf=0, neginf=0))
    return axes / np.sqrt(np.maximum(variances, LEAST_VARIANCE * variances[-1] or 1)) @ axes.T
