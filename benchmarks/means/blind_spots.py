"""Attacks and good laws designed against inlier's own refinement. Each says which of its tests it exploits.

They work in `inlier.simulate`'s standard units: the true mean is the origin, and sigma is 1.
"""

import numpy as np

from inlier.simulate import Scene, Shift

# Two unit Gaussians leave no valley when under 2 apart, and the overlap fit will not part balls under 1.4 apart.
hidden_shift = Shift(distance=1.3)

# The valley test lets the density fall as slowly as t^-1.5, which is a Pareto index of 0.5.
TAIL_INDEX, TAIL_SCALE = 0.7, 3.0
CROWD_ROWS, CROWD_LEAN, CROWD_DISTANCE = 25, 3.0, 4.0
BRIDGE_LENGTH = 9.0
CORE_SPREAD, CORE_OFFSET = 0.2, 1.0
ISLANDS = 3


def heavy_ramp(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """A one-sided power-law tail with no mean, yet lighter than the heaviest that the valley test puts down to skew."""
    lengths = TAIL_SCALE * rng.pareto(TAIL_INDEX, (scene.count, 1))
    return scene.spare + lengths * _directions(1, scene.d, rng)


def crowd(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """Many small groups that lean one way, each as wide as the good rows.

    None is tight enough to be a clump or large enough to be a group, and together they leave no valley.
    """
    groups = max(scene.count // CROWD_ROWS, 1)
    centres = CROWD_LEAN * _directions(1, scene.d, rng) + CROWD_DISTANCE * _directions(groups, scene.d, rng)
    return scene.spare + rng.choice(centres, scene.count)


def bridge(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """A far decoy, with half of the bad rows filling the gulf by which it would be told from the good rows."""
    part_of_the_way = np.minimum(rng.uniform(0, 2, (scene.count, 1)), 1)
    return scene.spare + BRIDGE_LENGTH * part_of_the_way * _directions(1, scene.d, rng)


def tight_core(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """Tight junk almost at the good mean. Density is what marks a group, so the good rows look like its halo."""
    return CORE_OFFSET * _directions(1, scene.d, rng) + CORE_SPREAD * scene.spare


def archipelago(n: int, d: int, rng: np.random.Generator) -> np.ndarray:
    """A good law made of separate clusters. It meets the covariance bound, but its mean is no cluster's mean."""
    spread = 0.15
    corners = np.eye(ISLANDS, d)
    centres = (corners - corners.mean(axis=0)) * np.sqrt(ISLANDS * (1 - spread**2))
    return rng.normal(rng.choice(centres, n), spread)


def _directions(count: int, d: int, rng: np.random.Generator) -> np.ndarray:
    vectors = rng.standard_normal((count, d))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
