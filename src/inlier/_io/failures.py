"""Errors that name the file at fault."""

from collections.abc import Iterator
from contextlib import contextmanager

from inlier._errors import InputValueError


class FileError(InputValueError):
    """The message begins with the file's name."""


@contextmanager
def blaming(file: object) -> Iterator[None]:
    """Put the name of `file` on any error about input, and on any from the operating system."""
    try:
        yield
    except FileError:
        raise
    except OSError as error:
        raise FileError(f"{file}: {error.strerror or error}.") from error
    except InputValueError as error:
        raise FileError(f"{file}: {error}") from error
