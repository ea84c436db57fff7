"""The contract between a contamination model and an attack."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from inlier._types import Floats
from inlier.simulate._checks import as_returned_rows


@dataclass(frozen=True, eq=False)
class Scene:
    """What an adversary may know, in standard units: the true mean is the origin and sigma is 1.

    Attributes:
        spare: One fresh draw of the good law for each bad row wanted, none of them in the sample.
            Before noise, the good law is a point and these rows are zero.
        radius: A good row's typical distance from the true mean.
        clean: The whole clean sample, read-only, in the strong model. None in the others.
    """

    spare: Floats
    radius: float
    clean: Floats | None = None

    @property
    def count(self) -> int:
        """The number of bad rows wanted."""
        return self.spare.shape[0]

    @property
    def d(self) -> int:
        """The length of a row."""
        return self.spare.shape[1]


class Attack(Protocol):
    """A maker of bad rows."""

    def __call__(self, scene: Scene, rng: np.random.Generator, /) -> Floats:
        """Return an array of shape (scene.count, scene.d), in the scene's units. The count is at least 1."""


def launch(attack: Attack, scene: Scene, rng: np.random.Generator) -> Floats:
    """Return the attack's rows, checked. No attack has to handle a request for none."""
    if scene.count == 0:
        return scene.spare
    return as_returned_rows("attack", attack(scene, rng), scene.spare.shape)
