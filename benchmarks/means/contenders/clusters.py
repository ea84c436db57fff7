"""From a clustering to a list of estimates."""

import numpy as np


def largest_first(centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The centres, in falling order of the number of rows labelled with each."""
    return centres[np.argsort(-np.bincount(labels, minlength=len(centres)))]
