"""The search for the single shift that hurts a method most.

The truth is 0, the noise has scale 1, and 30% of the rows are all moved by one shift. A shift's error is the root mean
square over seeds. The search tries shifts from 1/64 to 4 in steps of a factor of 2, and then, twice, halves the step
and tries each side of the worst so far. Every shift and method meets the same noise, so the search follows the shift
and not the draw. The error is that of the draws searched, so with few seeds it is rough. The median's error
levels off as the shift grows, so its worst shift is the largest tried.

A method that is too slow to search at some size keeps the shift that was found at the last size before it.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.locations.contenders import Contender

SHIFTED_SHARE = 0.3
COARSE_OCTAVES = range(-6, 3)
FINE_STEPS = (0.5, 0.25)


class Worst(NamedTuple):
    error: float
    shift: float


# For each contender's name, its worst case at each number of rows.
Curves = dict[str, dict[int, Worst]]


def draw_noise(noise: str, n: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng([n, seed])
    return {"gaussian": rng.normal, "laplace": rng.laplace}[noise](size=n)


def shifted(draw: np.ndarray, shift: float) -> np.ndarray:
    y = draw.copy()
    y[: round(SHIFTED_SHARE * len(y))] += shift
    return y


def worst_cases(contenders: list[Contender], noise: str, seeds_by_rows: Mapping[int, int]) -> Curves:
    curves: Curves = {contender.name: {} for contender in contenders}
    for n, seeds in sorted(seeds_by_rows.items()):
        draws = [draw_noise(noise, n, seed) for seed in range(seeds)]
        for contender in contenders:
            curve = curves[contender.name]
            if n <= contender.searched_rows:
                curve[n] = _search(contender, noise, draws)
            else:
                curve[n] = _measure(contender, noise, draws, curve[max(curve)].shift)
    return curves


def _search(contender: Contender, noise: str, draws: list[np.ndarray]) -> Worst:
    @cache
    def at(octave: float) -> Worst:
        return _measure(contender, noise, draws, 2.0**octave)

    octave = max(COARSE_OCTAVES, key=at)
    for step in FINE_STEPS:
        octave = max(octave - step, octave, octave + step, key=at)
    return at(octave)


def _measure(contender: Contender, noise: str, draws: list[np.ndarray], shift: float) -> Worst:
    errors = [contender.estimate(shifted(draw, shift), noise) for draw in draws]
    return Worst(float(np.sqrt(np.mean(np.square(errors)))), shift)
