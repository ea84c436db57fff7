"""`locate`: the value that most rows share, when the rest were moved before the noise was added."""

from typing import Literal

from numpy.typing import ArrayLike

from inlier._checks import as_generator, as_optional_scale, as_share, check_choice
from inlier._errors import warn_of
from inlier._rows import Rows, threads_suited_to
from inlier._shifts.column import locate_column
from inlier._shifts.noise import NoiseLaw, as_noise_law
from inlier._shifts.points import locate_points
from inlier._shifts.results import LocateResult
from inlier._shifts.values import Model, as_values
from inlier._types import Seed


def locate(
    y: ArrayLike | Rows,
    *,
    noise: str | NoiseLaw = "gaussian",
    scale: float | None = None,
    se: ArrayLike | Rows | None = None,
    min_share: float = 0.5,
    method: Literal["auto", "fourier"] = "auto",
    rng: Seed = 0,
) -> LocateResult:
    """Estimate mu from y_i = theta_i + scale * se_i * noise_i, where most theta_i are mu and the rest are anything.

    Args:
        y: Values of shape (n,), in which NaN means missing; or points of shape (n, d), with independent noise of one
            scale in every column, in which a row holding NaN counts as moved. It is never changed.
        noise: "gaussian", "laplace", or a `NoiseLaw`.
        scale: The noise law's scale parameter, as in scipy.stats. Without it, it is estimated.
        se: Each row's standard error, by which its noise is multiplied.
        min_share: The least share of rows that was not moved. `interval` relies on it.
        method: "auto" fits the likelihood, starting from the Fourier estimate. "fourier" returns that estimate.
        rng: The seed or generator for subsampling and for the Fourier search.

    Raises:
        ValueError: If an argument is out of range, or if there are fewer than three finite values.
        TypeError: If `y` or `se` does not hold real numbers.
    """
    values = as_values(y, se)
    check_choice(method, "method", ("auto", "fourier"))
    model = Model(as_noise_law(noise), as_optional_scale(scale, "scale"), as_share(min_share))
    solve = locate_column if values.rows.d == 1 else locate_points
    with threads_suited_to(values.rows.n * values.rows.d):
        result = solve(values, model, method, as_generator(rng))
    warn_of(result.doubts)
    return result
