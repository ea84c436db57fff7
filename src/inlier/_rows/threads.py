"""Runs blocks side by side.

Threaded BLAS alone leaves the centring, the norms and the per-row arithmetic on one core. Giving each of its threads
a whole block took 0.19 s against 0.48 s, on 500,000 x 768 float32 with two cores.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from functools import cache, reduce
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

S = TypeVar("S")
T = TypeVar("T")

# Measured: below this many blocks, threads save less than they lose to the BLAS threads that are still spinning.
MIN_PARALLEL_ITEMS = 32
# Measured: smaller inputs are as fast on one thread, and up to thirty times faster when other programs are running.
MIN_THREADED_VALUES = 2**23
# Measured: a few values for each of so many rows stay in cache.
SPAN_ROWS = 2**14

# The BLAS thread count belongs to the process, so only one caller at a time may lower it and put it back.
_borrowing = threading.Lock()
# That caller's thread, with the count that it found.
_borrowed: dict[int, int] = {}


def spans_of(length: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def for_spans(work: Callable[[slice], object], length: int, step: int) -> None:
    """Run `work` on each span. Its temporary arrays then stay in cache, where whole ones would each be fresh memory."""
    spans = spans_of(length, step)
    deque(map_in_threads(work, spans, len(spans)), maxlen=0)


def sum_over_spans(work: Callable[[slice], Sequence[Any]], length: int, step: int) -> Sequence[Any]:
    """The total of each thing that `work` returns for a span."""
    if length <= step:
        return work(slice(0, length))
    spans = spans_of(length, step)
    return reduce(
        lambda totals, parts: [total + part for total, part in zip(totals, parts, strict=True)],
        map_in_threads(work, spans, len(spans)),
    )


def map_in_threads(work: Callable[[S], T], items: Iterable[S], count: int) -> Iterator[T]:
    """`map(work, items)` on as many threads as BLAS is allowed, with few of the `count` items waiting at a time."""
    if count < MIN_PARALLEL_ITEMS:
        yield from map(work, items)
        return
    with single_threaded_blas() as workers, ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[T]] = deque()
        for item in items:
            # NumPy keeps its handling of floating-point errors in the context.
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def threads_suited_to(values: int) -> AbstractContextManager[object]:
    """Holds BLAS to one thread while it works on an input of so few `values` that more would only get in the way."""
    return single_threaded_blas() if values < MIN_THREADED_VALUES else nullcontext()


@contextmanager
def single_threaded_blas() -> Iterator[int]:
    """Lowers BLAS to one thread, and gives the number that it had."""
    if not _borrowing.acquire(blocking=False):
        yield _borrowed.get(threading.get_ident(), 1)
        return
    try:
        threads = max((library["num_threads"] for library in _blas().info()), default=1)
        _borrowed[threading.get_ident()] = threads
        with _blas().limit(limits=1):
            yield threads
    finally:
        _borrowed.clear()
        _borrowing.release()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
