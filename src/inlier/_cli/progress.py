"""Progress, shown on a terminal alone and only once the work has proved long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import NamedTuple

PATIENCE_SECONDS = 1.0
_REFRESH_SECONDS = 0.1


class _Stage(NamedTuple):
    title: str
    done: int = 0
    total: int = 0
    unit: str = ""


class Progress:
    """What the command is doing. Saying so costs next to nothing, since another thread does the drawing."""

    def __init__(self) -> None:
        self.stage = _Stage("Reading")
        self._passes = 0

    def begin(self, title: str) -> None:
        self.stage = _Stage(title)

    def count_groups(self, done: int, total: int) -> None:
        self.stage = _Stage("Fitting", done, total, "groups")

    def count_rows(self, done: int, total: int) -> None:
        """Listens to the passes. Between them, the work has no known length."""
        self._passes += done == 0
        self.stage = _Stage(f"Pass {self._passes}", done, total, "rows") if done < total else _Stage("Fitting")


@contextmanager
def showing_progress() -> Iterator[Progress]:
    progress, is_over = Progress(), Event()
    if not (sys.stderr and sys.stderr.isatty()):
        yield progress
        return
    painter = Thread(target=_paint, args=(progress, is_over), daemon=True)
    painter.start()
    try:
        yield progress
    finally:
        is_over.set()
        painter.join()


def _paint(progress: Progress, is_over: Event) -> None:
    if is_over.wait(PATIENCE_SECONDS):
        return
    from tqdm import tqdm

    with tqdm(desc=progress.stage.title, bar_format="{desc}", leave=False, dynamic_ncols=True) as bar:
        while not is_over.is_set():
            title, bar.n, total, unit = progress.stage
            bar.desc, bar.total = title, total or None
            share = f" {{percentage:3.0f}}%|{{bar}}| {{n:,}} of {total:,} {unit}" if total else ""
            bar.bar_format = f"{{desc}}{share} [{{elapsed}}]"
            bar.refresh()
            is_over.wait(_REFRESH_SECONDS)
