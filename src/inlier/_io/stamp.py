"""Telling whether a file is still the one that was opened."""

from pathlib import Path
from typing import NamedTuple, Self

from inlier._errors import InputValueError
from inlier._io.failures import blaming

CHANGED = "the file was cut short or changed while it was being read. Restore it, and run again."


class Stamp(NamedTuple):
    """A file's size and time of change. Unlike its inode, they are the same on each machine of a cluster."""

    path: Path
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        return cls(path.absolute(), status.st_size, status.st_mtime_ns)

    def confirm(self) -> None:
        with blaming(self.path):
            if self.of(self.path) != self:
                raise InputValueError(CHANGED)
