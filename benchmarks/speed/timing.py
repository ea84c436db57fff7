"""Times one job on one task, through each interface."""

import math
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed.jobs import Job
from benchmarks.speed.tasks import Task

# A call is repeated until it has had this long, and its least time counts.
ENOUGH_SECONDS, MOST_RUNS = 0.6, 5
# A peer's script is stopped after this long, and the peer is then not timed as a function either.
PATIENCE_SECONDS = 20


class Timing(NamedTuple):
    """Seconds, which are infinite for a peer that was stopped, and the two errors."""

    function: float
    estimator: float
    peer: float
    command: float
    script: float
    error: float
    peer_error: float


def measure(job: Job, task: Task) -> Timing:
    table = task.table
    arguments = (np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()) if job.is_regression else (table,)
    command, script = _from_the_shell(job, table)
    function, result = least_seconds(lambda: job.function(*arguments, **job.options))
    estimator, _ = least_seconds(lambda: job.estimator(**job.options).fit(*arguments))
    peer, answer = least_seconds(lambda: job.peer(table)) if script < math.inf else (math.inf, None)
    peer_error = math.nan if answer is None else task.error(answer)
    return Timing(function, estimator, peer, command, script, task.error(job.answer(result)), peer_error)


def least_seconds(call: Callable[[], Any]) -> tuple[float, Any]:
    times: list[float] = []
    with warnings.catch_warnings(action="ignore"):
        while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
            start, result = time.perf_counter(), call()
            times.append(time.perf_counter() - start)
    return min(times), result


def _from_the_shell(job: Job, table: np.ndarray) -> tuple[float, float]:
    """The seconds for the command and for the peer's script, each started afresh on the same .npy file."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in job.options.items()]
    flags += [f"--target={table.shape[1] - 1}"] * job.is_regression
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "rows.npy", table)
        command = _run("inlier", job.function.__name__.replace("_", "-"), path, *flags, patience=None)
        return command, _run("benchmarks.speed.peers", job.peer.__name__, path, patience=PATIENCE_SECONDS)


def _run(*module_and_arguments: str | Path, patience: float | None) -> float:
    start = time.perf_counter()
    try:
        subprocess.run([sys.executable, "-m", *module_and_arguments], check=True, capture_output=True, timeout=patience)
    except subprocess.TimeoutExpired:
        return math.inf
    return time.perf_counter() - start
