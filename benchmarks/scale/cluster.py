"""One worker against two, on loopback."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import markdown
from benchmarks.scale import rows
from inlier._progress import progress_to

COLUMNS, CHUNKS, RUNS = 256, 16, 2


def table(values: int) -> str:
    n = values // COLUMNS // CHUNKS
    one, two = (_seconds_by_function(n, workers) for workers in (1, 2))
    lines = [
        [function.__name__, *(f"{x:.2f}" for x in (alone[0], paired[0], alone[1], paired[1], alone[1] / paired[1]))]
        for function, alone, paired in zip(rows.MEANS, one, two, strict=True)
    ]
    shape = f"{n * CHUNKS:,} x {COLUMNS:,}"
    return markdown.table([shape, "one worker", "two", "its passes, one", "two", "speed-up of the passes"], lines)


def _seconds_by_function(chunk_rows: int, workers: int) -> list[np.ndarray]:
    import dask.array as da
    from dask import delayed
    from distributed import Client, LocalCluster, wait

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **options) as local, Client(local):
        shape = chunk_rows, COLUMNS
        chunks = [da.from_delayed(delayed(rows.draw)(*shape, seed), shape, np.float32) for seed in range(CHUNKS)]
        wait(X := da.concatenate(chunks).persist())
        return [np.min([_seconds(function, X) for _ in range(RUNS)], axis=0) for function in rows.MEANS]


def _seconds(function: Callable[..., Any], X: Any) -> tuple[float, float]:
    """The whole call, and its passes alone."""
    passes: list[list[float]] = []

    def clock(done: int, _: int) -> None:
        if not done:
            passes.append([])
        passes[-1].append(time.perf_counter())

    start = time.perf_counter()
    with progress_to(clock):
        function(X)
    return time.perf_counter() - start, sum(times[-1] - times[0] for times in passes)
