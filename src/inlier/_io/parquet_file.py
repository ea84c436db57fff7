"""One Parquet file, read a batch at a time in bounded memory."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from inlier._errors import InputValueError
from inlier._io.failures import blaming
from inlier._io.stamp import Stamp
from inlier._rows import spans_of

# Without a buffer, Arrow reads all of a column's row group at once, and that may be the whole file.
_BUFFER_BYTES = 2**16
# Arrow holds a dictionary and a page for each field that it reads. Measured: they grow to 2.6 MB at this many rows.
_FULL_PAGE_ROWS = 2**17
MOST_OPEN_FIELDS = 128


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
                fullness = min(self.group_rows[each] / _FULL_PAGE_ROWS, 1)
                spans = spans_of(len(fields), int(MOST_OPEN_FIELDS / fullness)) if fullness else []
                strips = [file.iter_batches(size, [each], fields[span], use_threads=False) for span in spans]
                for batch in strips[0] if len(strips) == 1 else _side_by_side(strips):
                    self.stamp.confirm()
                    yield batch


def _side_by_side(strips: list[Iterator[pa.RecordBatch]]) -> Iterator[pa.RecordBatch]:
    """Batches of all the fields. Parquet cannot resume at a row, so each strip of fields goes to a temporary file."""
    with ExitStack() as spills:
        readers = []
        while strips:
            readers.append(_spilled(strips.pop(0), spills))
        for pieces in zip(*readers, strict=True):
            names = [name for piece in pieces for name in piece.schema.names]
            yield pa.record_batch([column for piece in pieces for column in piece.columns], names)


def _spilled(batches: Iterator[pa.RecordBatch], spills: ExitStack) -> Iterator[pa.RecordBatch]:
    folder = f"the temporary folder {tempfile.gettempdir()}"
    first = next(batches)
    with blaming(folder):
        spill = spills.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        writer = pa.ipc.new_stream(spill, first.schema)
    for batch in chain([first], batches):
        with blaming(folder):
            writer.write(batch)
            spill.flush()
    spill.seek(0)
    return pa.ipc.open_stream(spill)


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
