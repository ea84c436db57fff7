"""The report: a file, a cluster, wide rows and, if there is one, a GPU."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import inlier
from benchmarks import markdown
from benchmarks.scale import cluster, rows, streaming
from benchmarks.speed.timing import least_seconds

CLIENTS, GPU_COLUMNS = 100, 1024


def report(*, quick: bool) -> Iterator[str]:
    billion = 10**7 if quick else 10**9
    yield "# Scale"
    yield "A .npy file in the page cache, through `open_rows`. The error is over that of the good rows' own mean:"
    yield streaming.table(2 * billion)
    yield "Seconds on a Dask cluster of single-threaded processes, with the chunks in their memory:"
    yield cluster.table(billion // 2)
    yield "Wide rows:"
    yield _wide(billion // CLIENTS)
    yield from _on_gpu(2 * billion // 1000)


def _wide(d: int) -> str:
    X = rows.draw(CLIENTS, d, 0)
    X[: CLIENTS // 5] *= 3
    gram, _ = least_seconds(lambda: X @ X.T)
    seconds = {f.__name__: least_seconds(partial(f, X))[0] for f in (inlier.mean, inlier.list_means)}
    lines = ([name, f"{taken:.2f}", f"{taken / gram:.1f}"] for name, taken in seconds.items())
    return markdown.table([f"{CLIENTS} x {d:,}", "seconds", "over `X @ X.T`"], lines)


def _on_gpu(n: int) -> Iterator[str]:
    if not find_spec("torch"):
        return
    import torch

    if not torch.cuda.is_available():
        return
    X = rows.draw(n, GPU_COLUMNS, 0)
    inputs, lines = (X, torch.from_numpy(X).cuda()), []
    for function in rows.MEANS:
        cpu, gpu = (least_seconds(partial(function, given))[0] for given in inputs)
        lines.append([function.__name__, f"{cpu:.2f}", f"{gpu:.2f}", f"{cpu / gpu:.1f}"])
    yield f"Seconds with PyTorch on {torch.cuda.get_device_name()}:"
    yield markdown.table([f"{n:,} x {GPU_COLUMNS:,}", "CPU", "GPU", "speed-up"], lines)
