"""The report: one table of time and error, and what it says of the goals."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks import markdown
from benchmarks.speed import jobs
from benchmarks.speed.timing import PATIENCE_SECONDS, Timing, measure

# The goals: half the time of any peer that takes over NOTICEABLE, and INSTANT on up to FEW_ROWS.
NOTICEABLE, INSTANT, FEW_ROWS = 0.1, 0.05, 500

LEGEND = f"""\
Seconds for the function, the estimator's `fit` and the peer, all warm; then for the command and for a script that
runs the peer, each from a cold start on the same .npy file. `ratio` is the function's time over the peer's, in bold
where it misses a goal: a half if the peer takes over {NOTICEABLE} s, and {INSTANT} s on {FEW_ROWS} rows or fewer. A
peer is stopped after {PATIENCE_SECONDS} s. The errors are distances from the truth, in noise deviations; for
`covariance`, in the Frobenius norm."""

HEADER = ["rows x columns", "data", "function", "estimator", "peer", "ratio", "command", "script", "error", "peer's"]


class Line(NamedTuple):
    shape: jobs.Shape
    data: str
    timing: Timing

    @property
    def misses(self) -> bool:
        ours, theirs = self.timing.function, self.timing.peer
        return (theirs > NOTICEABLE and ours > theirs / 2) or (self.shape[0] <= FEW_ROWS and ours > INSTANT)

    def cells(self) -> list[str]:
        function, estimator, peer, command, script, *errors = self.timing
        ratio = _figure(function / peer) if peer < math.inf else "<" + _figure(function / PATIENCE_SECONDS)
        return [
            f"{self.shape[0]:,} x {self.shape[1]:,}",
            self.data,
            *map(_seconds, (function, estimator, peer)),
            f"**{ratio}**" if self.misses else ratio,
            *map(_seconds, (command, script)),
            *("" if math.isnan(error) else _figure(error) for error in errors),
        ]


def report(*, quick: bool) -> Iterator[str]:
    yield "# Speed"
    yield LEGEND
    for job in jobs.ALL:
        yield f"## `{job.function.__name__}` and {job.peer.__name__.replace('_', ' ')}"
        yield markdown.table(HEADER, (line.cells() for line in _lines(job, quick)))


def _lines(job: jobs.Job, quick: bool) -> Iterator[Line]:
    """Each shape is timed on easy and on hostile data, which take turns at each precision."""
    turns = {d: turn for turn, d in enumerate(dict.fromkeys(d for _, d in job.shapes))}
    for n, d in job.shapes[:1] if quick else job.shapes:
        for is_hostile in (False, True):
            dtype = np.dtype(np.float32 if (turns[d] + is_hostile) % 2 else np.float64)
            task = job.draw(n, d, is_hostile, np.random.default_rng([n, d]))
            task = task._replace(table=task.table.astype(dtype))
            yield Line((n, d), f"{'hostile' if is_hostile else 'easy'}, {dtype}", measure(job, task))


def _figure(value: float) -> str:
    return f"{value:.2g}" if value < 10 else f"{value:,.0f}"


def _seconds(seconds: float) -> str:
    return f">{PATIENCE_SECONDS}" if seconds == math.inf else f"{seconds:.3f}" if seconds < 1 else f"{seconds:.2f}"
