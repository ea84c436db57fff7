"""Tells whoever is listening how far a pass over the rows has come. The library itself prints nothing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[int, int], None]
"""Takes the rows done and the rows in all. Each pass starts with a call for 0 rows."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def progress_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def with_progress(steps: Iterable[tuple[int, T]], total: int) -> Iterator[T]:
    """The second of each pair, after telling the listener the first: the rows done so far."""
    listener = _listener.get() or (lambda done, total: None)
    listener(0, total)
    for done, item in steps:
        listener(done, total)
        yield item
