"""`covariance`: the mean and covariance of a good majority, in three passes over the rows."""

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import NOTABLE_SHARE, as_generator, as_rows, as_share, count_broken
from inlier._errors import InputValueError, warn_of
from inlier._means.mean import SHARE_TOLERANCE
from inlier._means.survey import ample_rows, sample_size
from inlier._models.scatter.confirmation import confirm
from inlier._models.scatter.directional import ROWS_PER_DIMENSION
from inlier._models.scatter.ellipsoid import Ellipsoid
from inlier._models.scatter.moments import moments_of, moments_of_noise
from inlier._models.scatter.overlap import resolve_overlap
from inlier._models.scatter.proposal import Subsample, propose
from inlier._models.scatter.results import CovarianceResult, mahalanobis
from inlier._rows import LARGEST_VALUE, Rows, is_usable, threads_suited_to
from inlier._sketch import sketch_of_rows
from inlier._types import Seed

# Each d x d matrix then takes 128 MB, the subsample 0.5 GB, and the search holds a few of each.
MAX_COLUMNS = 4096
# Measured: the rows, and the rows for each column, with which the search finds a group of a few percent.
LEAST_SAMPLE, SAMPLE_PER_COLUMN = 4000, 40
# Past this many rows the search would cost more than the passes, so it takes only as many as it needs to whiten.
LARGE_SAMPLE, LEAST_PER_COLUMN = 12_000, 4
# The search holds about ten copies of its sample in float64, so that stops growing with the rows here.
MOST_GROWN_VALUES = 2**22


def covariance(X: ArrayLike | Rows, *, min_share: float = 0.5, rng: Seed = 0) -> CovarianceResult:
    """Estimate mu and Sigma from rows of which most have mean mu and covariance Sigma, and the rest are arbitrary.

    The answer is the plain mean and covariance of the rows that cannot be shown to stand apart, so clean data of any
    shape keep theirs. Where the rows are shifts plus Gaussian noise, it is the noise's covariance. It does not depend
    on the columns' units.

    Args:
        X: The rows, of shape (n, d) with n > d. It is never changed. Rows holding NaN or inf count as bad.
        min_share: The least share of rows that is good. Below a half the answer may not be unique: the largest
            group is fitted, and the others' means are returned as `alternatives`.
        rng: The seed or generator for subsampling.

    Raises:
        ValueError: If an argument is out of range, if too few rows are finite, or if `X` has too many columns.
        TypeError: If `X` does not hold real numbers.
    """
    rows, min_share, generator = as_rows(X), as_share(min_share), as_generator(rng)
    if rows.d > MAX_COLUMNS:
        raise InputValueError(
            f"X has {rows.d:,} columns, but covariance takes at most {MAX_COLUMNS:,}, since it holds several d x d "
            "matrices. Pass fewer columns, or use mean, which needs no such matrix."
        )
    if rows.n <= rows.d:
        raise _too_few_rows(rows.n, rows.d, "rows")
    with threads_suited_to(rows.n * rows.d):
        result = _covariance(rows, min_share, generator)
    warn_of(result.doubts)
    return result


def _covariance(rows: Rows, min_share: float, rng: np.random.Generator) -> CovarianceResult:
    sample, doubts = _draw(rows, min_share, rng)
    found = propose(rows, sample, min_share, rng)
    verdict = confirm(rows, found, sample, rng)
    # A good row as the origin keeps a constant column exactly constant.
    near = sample.rows[found.proposal.kept.argmax()]
    overlap = resolve_overlap(verdict, min(min_share, 0.5) * rows.n, rng)
    mean, matrix, weights = (
        moments_of_noise(rows, overlap, near) if overlap else moments_of(rows, verdict.weights, near)
    )

    share, count = float(weights.mean()), round(weights.sum())
    shape = Ellipsoid.of(mean, matrix, count, found.standard.rounding * found.standard.scales)
    if found.rivals:
        doubts.append(f"{len(found.rivals) + 1} groups could each be the good one. See alternatives for the others.")
    if share < min_share - SHARE_TOLERANCE:
        doubts.append(f"Only {share:.1%} of the rows look good, which is less than min_share={min_share:g}.")
    if count < ROWS_PER_DIMENSION * shape.rank:
        doubts.append(
            f"{count} good rows are too few to check in {shape.rank} dimensions, so only gross outliers were found. "
            f"Pass at least {ROWS_PER_DIMENSION * shape.rank}, or fewer columns."
        )
    distances, rivals = mahalanobis(rows, mean, shape.whitening), np.reshape(found.rivals, (-1, rows.d))
    outliers = weights < 0.5
    sketch = sketch_of_rows(rows, -outliers.astype(np.int8), np.vstack([mean, rivals]), rng)
    fields = mean, matrix, shape.rank, distances, outliers, share, tuple(doubts), rivals, shape.whitening
    return CovarianceResult(*fields, columns=rows.columns, _sketch=sketch)


def _draw(rows: Rows, min_share: float, rng: np.random.Generator) -> tuple[Subsample, list[str]]:
    """The subsample, and any doubt about broken rows. They are counted only if it holds enough to matter."""
    least = np.clip(SAMPLE_PER_COLUMN * rows.d, LEAST_SAMPLE, LARGE_SAMPLE)
    wanted = sample_size(rows, least, min(ample_rows(rows.d), MOST_GROWN_VALUES / rows.d))
    drawn = max(wanted, min(LEAST_PER_COLUMN * rows.d, rows.n))
    positions = rows.draw(drawn, rng)
    sample = rows.take(positions).astype(np.float64, copy=False)
    usable, doubts = is_usable(sample), list[str]()
    if np.mean(~usable) > min(NOTABLE_SHARE, 1 - min_share) / 2:
        doubts = count_broken(rows, min_share)[1]
    if usable.sum() <= rows.d:
        raise _too_few_rows(
            int(usable.sum()), rows.d, f"rows that are finite and below {LARGEST_VALUE[sample.dtype]:g}"
        )
    return Subsample(sample if usable.all() else sample[usable], positions[usable], drawn), doubts


def _too_few_rows(n: int, d: int, kind: str) -> InputValueError:
    return InputValueError(
        f"X has {n} {kind}, but a covariance of {d} columns needs at least {d + 1}. Pass more rows or fewer columns, "
        "or use mean."
    )
