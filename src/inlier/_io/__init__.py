"""Files in, tables of numbers out. Each format's library is imported only when such a file is read."""

from collections.abc import Sequence
from pathlib import Path

from inlier._errors import InputValueError
from inlier._io.delimited import TextFormat, read_delimited
from inlier._io.npy import read_npy
from inlier._io.table import Table

__all__ = ["Table", "TextFormat", "read_table"]

_UNREAD_SUFFIXES = {".feather", ".gz", ".h5", ".json", ".jsonl", ".npz", ".parquet", ".pkl", ".xls", ".xlsx", ".zip"}


def read_table(path: Path, columns: Sequence[str] | None = None, text_format: TextFormat | None = None) -> Table:
    """Read the named `columns` of a file or, by default, all that hold measurements."""
    suffix = path.suffix.lower()
    if suffix in _UNREAD_SUFFIXES:
        raise InputValueError(f"{path}: {suffix} files cannot be read. Save the table as .npy, CSV or TSV.")
    try:
        if suffix == ".npy":
            return read_npy(path, columns)
        return read_delimited(path, columns, text_format or TextFormat())
    except OSError as error:
        raise InputValueError(f"{path}: {error.strerror or error}.") from error
    except InputValueError as error:
        raise InputValueError(f"{path}: {error}") from error
