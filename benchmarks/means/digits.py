"""Cases made of handwritten digits (E. Alpaydin and C. Kaynak, UCI), as shipped with scikit-learn.

Here the truth is the good rows' own mean, so errors are in units of their top standard deviation.
"""

import numpy as np
from sklearn.datasets import load_digits

from benchmarks.means.problem import Problem, Trial
from examples.digits_in_junk import errors, make_junk, top_deviation

IMAGES, DIGITS = load_digits(return_X_y=True)
CLASSES = [IMAGES[digit == DIGITS] for digit in range(10)]


def all_digits(junk_per_image: int, seed: int, *, in_range: bool = False) -> Trial:
    """Every digit is a good group in its turn, and the error is the average over them."""
    junk = make_junk(IMAGES, junk_per_image * len(IMAGES), np.random.default_rng(seed))
    if in_range:
        # Far rows are what defeats k-means, and a user who knows the pixels' range can drop them.
        junk = junk[((junk >= IMAGES.min()) & (junk <= IMAGES.max())).all(axis=1)]
    return _trial(CLASSES, junk, seed)


def one_digit(digit: int, *, junk: float = 0.0, mislabelled: float = 0.0) -> Trial:
    """One digit's images, with so many rows of junk and of other digits for each."""
    rng, good = np.random.default_rng(digit), CLASSES[digit]
    others = rng.choice(IMAGES[digit != DIGITS], round(mislabelled * len(good)), replace=False)
    return _trial([good], np.vstack([others, make_junk(IMAGES, round(junk * len(good)), rng)]), seed=digit)


def _trial(groups: list[np.ndarray], bad: np.ndarray, seed: int) -> Trial:
    X = np.random.default_rng(seed).permutation(np.vstack([*groups, bad]))
    problem = Problem(X, min(map(len, groups)) / len(X), max(map(top_deviation, groups)), seed)
    return Trial(problem, lambda estimates: float(np.mean([errors(estimates, rows).min() for rows in groups])))
