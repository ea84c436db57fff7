"""`list_means`: a short list that holds the mean of the good rows, even when they are few."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_rows, as_share, check_choice
from inlier._errors import InputValueError, warn_of
from inlier._means.grouping.groups import Group, find_groups
from inlier._means.guarantee import checked_by_sift, sift_alone
from inlier._means.results import ListMeansResult
from inlier._means.survey import narrowed
from inlier._rows import Rows
from inlier._types import Indices, Seed

# Time and memory grow as 1 / min_share^2 up to here, where the subsample holds 80 rows of the smallest group.
LEAST_MIN_SHARE = 0.002


def list_means(
    X: ArrayLike | Rows,
    min_share: float = 0.1,
    *,
    sigma: float | None = None,
    method: Literal["auto", "sift"] = "auto",
    rng: Seed = 0,
) -> ListMeansResult:
    """List means, one of which is near mu, if a share of the rows has mean mu and covariance at most sigma^2 I.

    The other rows may be anything, even copies of the good ones somewhere else, so no single answer can be right.

    Args:
        X: The rows, of shape (n, d). It is never changed. Rows holding NaN or inf count as bad.
        min_share: The least share of rows that is good, from 0.002 to 1.
        sigma: A bound on the good rows' standard deviation in every direction. With it, an entry is provably within
            O(sigma / sqrt(min_share)) of mu. Without it, that holds at the median of the entries' `sigmas`.
        method: "auto" returns at most 2 / min_share groups, each with its own mean. "sift" is subspace isotropic
            filtering by itself: up to 10 / min_share candidates, which keep the promise but are far less exact.
        rng: The seed or generator for subsampling.

    Raises:
        ValueError: If an argument is out of range, or if too few rows are finite.
        TypeError: If `X` does not hold real numbers.
    """
    original, min_share, sigma = as_rows(X), as_share(min_share), as_optional_scale(sigma, "sigma")
    check_choice(method, "method", ("auto", "sift"))
    if min_share < LEAST_MIN_SHARE:
        raise InputValueError(
            f"min_share is {min_share}, below the limit of {LEAST_MIN_SHARE}. Raise it, or first remove rows that are "
            "known to be bad."
        )
    generator = as_generator(rng)
    rows, lift = narrowed(original, min_share, generator)

    doubts: list[str] = []
    if method == "sift" and sigma is not None:
        groups = sift_alone(rows, min_share, sigma, generator)
    else:
        groups = find_groups(rows, min_share, generator)
        scale = sigma or _typical_sigma(groups)
        if method == "sift" and scale:
            groups = sift_alone(rows, min_share, scale, generator)
        else:
            groups = checked_by_sift(rows, groups, min_share, scale, exact=sigma is not None, rng=generator)
        if sigma is not None and min(group.sigma for group in groups) > 2 * sigma:
            doubts.append(
                f"sigma={sigma:g} looks too small: the tightest group has {min(group.sigma for group in groups):.3g}."
            )

    groups.sort(key=lambda group: -group.rows.sum())
    labels, parents = _nest(groups, rows.n)
    return ListMeansResult(
        means=lift(np.array([group.mean for group in groups])),
        shares=np.array([group.rows.mean() for group in groups]),
        sigmas=np.array([group.sigma for group in groups]),
        parents=parents,
        labels=labels,
        doubts=warn_of(doubts),
    )


def _typical_sigma(groups: list[Group]) -> float:
    sigmas = sorted(group.sigma for group in groups if group.sigma)
    return sigmas[(len(sigmas) - 1) // 2] if sigmas else 0.0


def _nest(groups: list[Group], n: int) -> tuple[Indices, Indices]:
    """Each row's smallest group and each group's parent, for disjoint or nested groups in falling order of size."""
    labels, parents = np.full(n, -1, np.intp), np.full(len(groups), -1, np.intp)
    for position, group in enumerate(groups):
        parents[position] = labels[group.rows.argmax()] if group.rows.any() else -1
        labels[group.rows] = position
    return labels, parents
