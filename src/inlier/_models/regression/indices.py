"""Functions of X by which an adversary may have chosen the rows to move."""

import numpy as np

from inlier._models.design import Design
from inlier._types import Floats

# Slices of an index over which residuals are compared.
SLICES = 10
# Residuals vary with an index if its chi-squared statistic passes this, plus so much for each predictor, since some
# indices are fitted to the same residuals.
SIGNIFICANT, PER_PREDICTOR = 24.0, 3.0
PURSUIT_STEPS, PURSUED_AXES = 5, 10
# The bump that is matched to the wave's slope, as a part of X's variance. Measured: wider ones miss sharp waves.
NARROWING = 0.7


def telling_indices(design: Design, Z: Floats, restraints: Floats) -> Floats:
    """For a sample `Z`: each row's length, its offsets along the directions of most skew, and its own columns."""
    squared = np.einsum("ij,ij->j", Z, Z)
    if len(Z) == 1:
        return squared[None]
    centred = Z[1:] - (Z[1:] @ restraints / restraints.sum())[:, None]
    # A far group of rows adds a common part to the columns, which whitening then shrinks the most.
    columns = np.linalg.pinv(design.whitening * design.x_units)
    common = np.linalg.eigh(columns.T @ columns)[1][:, -1]
    skewed = centred @ (np.einsum("ij,ij->j", centred, centred) * restraints**2)
    return np.vstack([squared, np.vstack([common, skewed, columns]) @ Z[1:]])


def strongest_dependence(
    design: Design, Z: Floats, restraints: Floats, theta: Floats, signals: Floats, strictness: float = 1
) -> Floats | None:
    """The index with which one of `signals` (k, m) varies most, or None if that is no more than chance."""
    signals = signals - signals.mean(axis=1, keepdims=True)
    signals /= signals.std(axis=1, keepdims=True) + 1e-30
    shortened = Z[1:] * np.sqrt(restraints)
    shortened -= shortened.mean(axis=1, keepdims=True)
    # The principal Hessian directions (Li, 1992) show a dependence that has no linear part.
    curvatures, axes = np.linalg.eigh((shortened * signals[:, None]) @ shortened.T)
    bent = np.take_along_axis(axes, np.abs(curvatures).argmax(axis=1)[:, None, None], axis=2)[:, :, 0]
    directions = np.vstack([signals @ shortened.T, bent])
    directions = np.vstack([directions, _wavy_direction(shortened, signals[0], directions)])
    indices = np.vstack([directions @ Z[1:], theta @ Z, telling_indices(design, Z, restraints)])
    size = signals.shape[1] // SLICES
    order = np.argsort(indices.astype(np.float32), axis=1)[:, : size * SLICES]
    sums = np.take(signals, order, axis=1).reshape(len(signals), len(indices), SLICES, size).sum(axis=3)
    statistics = np.square(sums).sum(axis=2).max(axis=0) / size
    return (
        indices[statistics.argmax()] if statistics.max() > strictness * (SIGNIFICANT + PER_PREDICTOR * len(Z)) else None
    )


def _wavy_direction(centred: Floats, signal: Floats, directions: Floats) -> Floats:
    """Where `signal` is most like the wave that is left by a plane through two steps. Climbs from `directions`."""
    centred, signal = centred.astype(np.float32), signal.astype(np.float32)
    directions = np.vstack([directions, np.eye(len(centred))[:PURSUED_AXES]], dtype=np.float32)
    for _ in range(PURSUIT_STEPS):
        offsets = directions @ centred
        bumps = np.exp(np.square(offsets) / (-NARROWING * offsets.var(axis=1, keepdims=True) - 1e-30))
        directions = ((bumps - bumps.mean(axis=1, keepdims=True)) * signal) @ centred.T
    return directions[np.vecdot(directions, directions).argmax()]
