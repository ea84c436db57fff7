"""A file larger than the memory that a fit may use. The counters are Linux's."""

import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import inlier
from benchmarks import markdown
from benchmarks.scale import rows

COLUMNS, PIECES = 256, 80


def table(values: int) -> str:
    n = values // COLUMNS // PIECES * PIECES
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        path = Path(folder) / "rows.npy"
        for seed, piece in enumerate(np.split(np.lib.format.open_memmap(path, "w+", np.float32, (n, COLUMNS)), PIECES)):
            piece[:] = rows.draw(*piece.shape, seed)
        lines = [fresh.submit(_measure, function, path).result() for function in rows.MEANS]
    return markdown.table([f"{n:,} x {COLUMNS}", "seconds", "reads of the file", "peak MB", "error"], lines)


def _measure(function: Callable[..., Any], path: Path) -> list[str]:
    start = time.perf_counter()
    result = function(stream := inlier.open_rows(path))
    seconds = time.perf_counter() - start
    reads, peak = _counter("io", "rchar") / path.stat().st_size, _counter("status", "VmHWM") / 1000
    error = rows.relative_error(function, result, *stream.shape)
    return [function.__name__, f"{seconds:.1f}", f"{reads:.1f}", f"{peak:.0f}", f"{error:.2f}"]


def _counter(file: str, name: str) -> int:
    return int(re.findall(rf"{name}:\s+(\d+)", Path("/proc/self", file).read_text())[0])
