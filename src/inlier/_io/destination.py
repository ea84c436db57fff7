"""Writing files so that they are whole or absent, and never in place of an input."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from inlier._errors import InputValueError
from inlier._io.failures import blaming
from inlier._io.reading import STANDARD_INPUT, files_at
from inlier._io.shards import NPY_SUFFIXES, PARQUET_SUFFIXES

Writer = Callable[[BinaryIO], object]


def check_destination(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse now, before the work, a file that could not or should not be written after it."""
    with blaming(path):
        target = _resolved(path)
        is_shard = path.suffix.lower() in NPY_SUFFIXES + PARQUET_SUFFIXES
        if is_shard and any(source.is_dir() and target.is_relative_to(_resolved(source)) for source in inputs):
            raise InputValueError("this would become a shard of the input. Write it outside that folder.")
        if target.exists():
            if not target.is_file():
                raise InputValueError("this is not an ordinary file. Name a file to write.")
            # Links and other spellings of a name all lead to one inode.
            if any(os.path.samestat(target.stat(), status) for status in _statuses(inputs)):
                raise InputValueError("this is an input, which would be lost. Name another file to write.")
            if not os.access(target, os.W_OK):
                raise InputValueError("this file is read-only. Name another file to write.")
        tempfile.TemporaryFile(dir=target.parent).close()


def write_all(writers: Mapping[Path, Writer]) -> None:
    """Write each file under another name, and move them into place only once all are whole."""
    drafts = {path: _resolved(path).with_name(f".inlier-{os.urandom(8).hex()}.part") for path in writers}
    try:
        for path, write in writers.items():
            with blaming(path), drafts[path].open("xb") as file:
                with suppress(OSError):  # A file that is replaced keeps its permissions, where there are any.
                    shutil.copymode(path, drafts[path])
                write(file)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            with blaming(path):
                draft.replace(_resolved(path))
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this raises nothing on a loop of links."""
    return Path(os.path.realpath(path))


def _statuses(inputs: Sequence[Path]) -> Iterator[os.stat_result]:
    for source in inputs:
        with suppress(OSError, InputValueError):  # Reading it will say what is wrong.
            yield from [os.fstat(sys.stdin.fileno())] if source == STANDARD_INPUT else map(Path.stat, files_at(source))
