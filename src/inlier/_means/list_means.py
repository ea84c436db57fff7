"""`list_means`: a short list that holds the mean of the good rows, even when they are few."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_rows, as_share, check_choice
from inlier._errors import warn_of
from inlier._means.admission import admit
from inlier._means.grouping.groups import Group, check_least_share, find_groups, nest, rival_groups
from inlier._means.guarantee import TIGHT, checked_by_sift, sift_alone
from inlier._means.results import ListMeansResult
from inlier._rows import Rows, threads_suited_to
from inlier._sketch import sketch_of_rows
from inlier._types import Seed

# In parts of min_share: a group loses less than this to its neighbours.
SHORTFALL = 0.75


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
    given, min_share, sigma = as_rows(X), as_share(min_share), as_optional_scale(sigma, "sigma")
    check_choice(method, "method", ("auto", "sift"))
    check_least_share(min_share)
    with threads_suited_to(given.n * given.d):
        result = _list_means(given, min_share, sigma, method, as_generator(rng))
    warn_of(result.doubts)
    return result


def _list_means(
    given: Rows, min_share: float, sigma: float | None, method: str, rng: np.random.Generator
) -> ListMeansResult:
    rows, span, doubts = admit(given, min_share, rng)
    groups = [] if method == "sift" and sigma else find_groups(rows, min_share, rng)
    scale = sigma or _typical_sigma(groups)
    if method == "sift" and scale:
        groups = sift_alone(rows, min_share, scale, rng)
    else:
        if sigma and (tightest := min(group.sigma for group in rival_groups(groups))) > TIGHT * sigma:
            doubts.append(f"sigma={sigma:g} looks too small: the tightest group has {tightest:.3g}.")
        groups = checked_by_sift(rows, groups, min_share, scale, exact=sigma is not None, rng=rng)
        if (largest := max(group.size for group in groups) / rows.n) < SHORTFALL * min_share:
            doubts.append(f"No group holds min_share={min_share:g} of the rows: the largest has {largest:.1%}.")

    groups.sort(key=lambda group: -group.size)
    labels, parents = nest(groups, rows.n)
    means = np.array([group.mean for group in groups])
    return ListMeansResult(
        means=span.lift(means) if span else means,
        shares=np.array([group.size for group in groups]) / rows.n,
        sigmas=np.array([group.sigma for group in groups]),
        parents=parents,
        labels=labels,
        doubts=tuple(doubts),
        columns=given.columns,
        _sketch=sketch_of_rows(rows, labels, means, rng),
    )


def _typical_sigma(groups: list[Group]) -> float:
    sigmas = sorted(group.sigma for group in groups if group.sigma)
    return sigmas[(len(sigmas) - 1) // 2] if sigmas else 0.0
