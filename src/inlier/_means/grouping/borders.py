"""How much cells touch, counted in nearest neighbours that lie in another cell.

Joining cells by their borders follows a curved class where joining by distance cuts across it. On handwritten digits
it lowers the error of the classes' means by a quarter.
"""

import numpy as np

from inlier._means.grouping.cells import Cells
from inlier._rows import Rows
from inlier._types import Floats, Indices

NEIGHBOURS = 5
# How many rows of each cell look for their neighbours, and among the rows of how many of the nearest cells.
QUERIES = 48
NEAR_CELLS = 10
# Only cells whose radii are within this ratio can be parts of one class.
ALIKE = 1.6


def count_borders(sample: Floats, cells: Cells, labels: Indices) -> Floats:
    """For each pair of cells, about how many nearest-neighbour links run between them."""
    k = len(cells.counts)
    members = [np.flatnonzero(labels == cell) for cell in range(k)]
    gaps = Rows.of(cells.centres).distances(cells.centres, cells.radii)
    is_near = gaps < np.square(np.add.outer(cells.radii, cells.radii))
    is_near &= np.divide.outer(cells.radii, cells.radii) < ALIKE
    is_near &= is_near.T & ~cells.is_point
    borders = np.zeros((k, k))
    # With a single neighbour there is no order to choose.
    for cell in np.flatnonzero(is_near.sum(axis=1) > 2):
        near = np.flatnonzero(is_near[cell])
        near = near[np.argsort(np.where(near == cell, -1, gaps[cell, near]))[:NEAR_CELLS]]
        positions = np.concatenate([members[other] for other in near])
        # In the span of the centres, most of the noise that hides true neighbours is gone.
        basis = np.linalg.qr((cells.centres[near[1:]] - cells.centres[cell]).T)[0] / cells.radii[cell]
        points = sample[positions] @ basis.astype(sample.dtype)
        points = (points - points[0]).astype(np.float32, copy=False)
        queries = min(QUERIES, len(members[cell]))
        squared = np.vecdot(points, points) - 2 * points[:queries] @ points.T
        np.fill_diagonal(squared, np.inf)
        found = np.argpartition(squared, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        borders[cell] = np.bincount(labels[positions[found.ravel()]], minlength=k) * len(members[cell]) / queries
    return borders + borders.T
