"""A 1-sparse continuous Fourier transform, in the manner of Price and Song (2015).

The signal is x(t) = a exp(i f t) + g(t) on [0, T], with a > 0, |f| at most a known bound, and g any noise whose root
mean square N is well below a. From O(log(bound T)) evaluations it finds f within O(N / (a T)).
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from inlier._types import Floats

Signal = Callable[[Floats], NDArray[np.complex128]]

VOTES = 24
# Each stage narrows the interval by this factor. It fails only if its phase is off by over 180 / NARROWING degrees.
NARROWING = 2.0
# The last step looks at this many times, and at frequencies within this many 1 / T of the interval's middle.
FINAL_TIMES, FINAL_REACH = 128, 12.0
NEWTON_STEPS = 3


def strongest_frequency(signal: Signal, duration: float, bound: float, rng: np.random.Generator) -> tuple[float, float]:
    """The frequency f and the amplitude a. `signal` is called once, with every time that is needed."""
    stages = max(int(np.ceil(np.log(bound * duration / (FINAL_REACH / 2)) / np.log(NARROWING))), 0)
    # The phase of x(t + b) / x(t) is b f, which is unambiguous while b times the interval's half-width is under pi.
    lags = np.minimum(0.5 * np.pi / bound * NARROWING ** np.arange(stages), duration / 2)
    starts = _spread(rng, (stages, VOTES)) * (duration - lags)[:, None]
    times = _spread(rng, (FINAL_TIMES,)) * duration
    values = signal(np.concatenate([starts.ravel(), (starts + lags[:, None]).ravel(), times]))
    before, after = values[:-FINAL_TIMES].reshape(2, stages, VOTES)

    middle = 0.0
    turns = after * before.conj()
    # Each pair has one vote, so that a burst of noise cannot outweigh the rest.
    for lag, votes in zip(
        lags, turns / np.maximum(np.abs(turns), np.median(np.abs(turns), axis=1)[:, None] + 1e-300), strict=True
    ):
        middle += float(np.angle(votes.sum() * np.exp(-1j * lag * middle))) / lag
    reach = min(FINAL_REACH / duration, bound + abs(middle))
    return _best_match(times, values[-FINAL_TIMES:], middle + np.arange(-reach, reach, 0.5 / duration))


def _spread(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Random points in [0, 1], one in each equal part: even enough to integrate by, and too irregular to alias."""
    return (np.arange(shape[-1]) + rng.random(shape)) / shape[-1]


def _best_match(times: Floats, values: NDArray[np.complex128], grid: Floats) -> tuple[float, float]:
    """The frequency near `grid` that maximises the real part of the mean of x(t) exp(-i f t), and that maximum."""
    frequency = float(grid[(np.exp(-1j * np.outer(grid, times)) @ values).real.argmax()])
    limit = 0.5 / times.max()
    for _ in range(NEWTON_STEPS):
        turned = values * np.exp(-1j * frequency * times)
        if (curvature := np.square(times) @ turned.real) > 0:
            frequency += float(np.clip(times @ turned.imag / curvature, -limit, limit))
    return frequency, float(turned.real.mean())
