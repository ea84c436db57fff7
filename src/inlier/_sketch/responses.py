"""The sketch of a regression."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from inlier._sketch.budget import affordable_rows
from inlier._types import Floats, Indices, Mask

# Rare bad rows would miss a fair sample, so the worst fitted of a larger one are added to it.
SEARCHED_VALUES, WORST_ROWS = 40_000, 50


class ResponseSketch(NamedTuple):
    """Some rows of a regression.

    Attributes:
        positions: Where the rows are in the input.
        predictor: Their predictor, if there is only one.
        responses: Their responses.
        predictions: Each model's prediction for each, of shape (models, rows).
        fair: The first so many are a fair sample. The rest were added for being fitted badly.
    """

    positions: Indices
    predictor: Floats | None
    responses: Floats
    predictions: Floats
    fair: int

    def without_padding(self, is_rejected: Mask) -> Self:
        """Added rows that the fit kept after all would make its noise look wider than it is."""
        rows = is_rejected[self.positions] | (np.arange(len(self.positions)) < self.fair)
        return self._replace(
            positions=self.positions[rows],
            predictor=None if self.predictor is None else self.predictor[rows],
            responses=self.responses[rows],
            predictions=self.predictions[:, rows],
        )


@np.errstate(all="ignore")
def sketch_of_regression(
    X: NDArray[Any], y: NDArray[Any], coefs: Floats, intercepts: Floats, rng: np.random.Generator
) -> ResponseSketch:
    """`coefs` (k, d) and `intercepts` (k,) are the fitted models, of which there may be none."""
    n, d = X.shape
    fair = affordable_rows(n, d)
    positions = rng.choice(n, min(n, max(fair, SEARCHED_VALUES // (d + len(coefs)))), replace=False)
    predictors, responses = np.asarray(X[positions], float), np.asarray(y[positions], float)
    predictions = coefs @ predictors.T + intercepts[:, None]

    chosen = np.arange(len(positions))
    if len(positions) > fair + WORST_ROWS:
        misfits = np.abs(responses - predictions).min(axis=0, initial=np.inf)[fair:]
        worst = np.argpartition(-misfits, WORST_ROWS)[:WORST_ROWS]
        chosen = np.concatenate([chosen[:fair], fair + worst])
    else:
        fair = len(positions)
    predictor = predictors[chosen, 0] if d == 1 else None
    return ResponseSketch(positions[chosen], predictor, responses[chosen], predictions[:, chosen], fair)
