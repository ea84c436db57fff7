"""Progress bars, shown on a terminal alone and only once the work has proved long."""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from inlier._progress import progress_to

T = TypeVar("T")

PATIENCE_SECONDS = 1.0


@contextmanager
def showing_passes() -> Iterator[None]:
    """Show how far each pass over the rows has come."""
    with closing(_Bar("rows")) as bar:
        passes = 0

        def listen(done: int, total: int) -> None:
            nonlocal passes
            passes += done == 0
            bar.show(f"Pass {passes}", done, total)

        with progress_to(listen):
            yield


def counting(items: Collection[T], unit: str) -> Iterator[T]:
    """`items`, while showing how many are done."""
    with closing(_Bar(unit)) as bar:
        for done, item in enumerate(items):
            bar.show("Fitting", done, len(items))
            yield item


class _Bar:
    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._due = time.monotonic() + PATIENCE_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: Any = None

    def show(self, title: str, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=title, total=total, initial=done, unit=f" {self._unit}", unit_scale=total > 999, leave=False
            )
        elif not done:
            self._bar.set_description_str(title, refresh=False)
            self._bar.reset(total)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
