"""One Parquet file, read a batch at a time in bounded memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from inlier._errors import InputValueError
from inlier._io.failures import blaming
from inlier._io.stamp import Stamp

# Without a buffer, Arrow reads all of a column's row group at once, and that may be the whole file.
_BUFFER_BYTES = 2**14


class ParquetFile(NamedTuple):
    """It is picklable, and holds no open file. `group_rows` counts the rows in each row group."""

    stamp: Stamp
    schema: pa.Schema
    group_rows: tuple[int, ...]

    @classmethod
    def at(cls, path: Path) -> Self:
        with blaming(path):
            path.open("rb").close()  # Says plainly what is wrong with a path, as Arrow does not.
            stamp = Stamp.of(path)
        with _opened(stamp) as file:
            schema, metadata = file.schema_arrow, file.metadata
            if len(set(schema.names)) < len(schema.names):
                raise InputValueError("several columns have one name. Give each its own.")
            return cls(stamp, schema, tuple(metadata.row_group(group).num_rows for group in range(file.num_row_groups)))

    @property
    def path(self) -> Path:
        return self.stamp.path

    @property
    def rows(self) -> int:
        return sum(self.group_rows)

    def batches(self, fields: Sequence[str], size: int, group: int | None = None) -> Iterator[pa.RecordBatch]:
        """Those `fields` of one row `group`, or of all."""
        fields = list(dict.fromkeys(fields))
        with _opened(self.stamp) as file:
            for each in range(len(self.group_rows)) if group is None else [group]:
                for batch in file.iter_batches(size, [each], fields, use_threads=False):
                    self.stamp.confirm()
                    yield batch


@contextmanager
def _opened(stamp: Stamp) -> Iterator[pq.ParquetFile]:
    stamp.confirm()
    with blaming(stamp.path):
        try:
            with pq.ParquetFile(stamp.path, pre_buffer=False, buffer_size=_BUFFER_BYTES) as file:
                yield file
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
            stamp.confirm()
            cause = str(error).partition("\n")[0].rstrip(". ")
            raise InputValueError(f"this is not a whole Parquet file ({cause}). Copy or save it again.") from error
