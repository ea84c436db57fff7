"""Each row's carried columns and results, as CSV or Parquet, a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from numpy.typing import NDArray

from inlier._io.arrow import TEXT, as_text
from inlier._io.table import Carried

_BATCH_ROWS = 2**17
# A spreadsheet runs a cell that starts so, unless it is only a number or a sign.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_HARMLESS = r"^ *[+-]([\d.,]*\d[\d.,]*([eE][+-]?\d+)?)? *$"


def write_csv(file: BinaryIO, carried: Carried, results: Mapping[str, NDArray[Any]], delimiter: str = ",") -> None:
    names = _inert(pa.array(_names(carried, results))).to_pylist()
    batches = (pa.record_batch(list(map(_for_csv, columns)), names) for columns in _batches(carried, results))
    for number, batch in enumerate(batches):
        pyarrow.csv.write_csv(batch, file, pyarrow.csv.WriteOptions(include_header=number == 0, delimiter=delimiter))


def write_parquet(file: BinaryIO, carried: Carried, results: Mapping[str, NDArray[Any]]) -> None:
    names = _names(carried, results)
    tables = (pa.table(columns, names) for columns in _batches(carried, results))
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))  # Shards may hold one column in types of different widths.


def _names(carried: Carried, results: Mapping[str, NDArray[Any]]) -> list[str]:
    """The file's own columns keep their names. A result, such as `label`, gives way."""
    names: dict[str, None] = {}
    for name in carried.names or ["row"]:
        while name in names:
            name += "_"
        names[name] = None
    for name in results:
        while name in names:
            name = f"inlier_{name}"
        names[name] = None
    return list(names)


def _batches(carried: Carried, results: Mapping[str, NDArray[Any]]) -> Iterator[Sequence[pa.Array]]:
    n = len(next(iter(results.values())))
    numbers = ([pa.array(np.arange(start, min(start + _BATCH_ROWS, n)))] for start in range(0, n, _BATCH_ROWS))
    start = 0
    for columns in carried.batches() if carried.names else numbers:
        rows = slice(start, start + len(columns[0]))
        # from_pandas makes NaN null, as masked values are.
        yield [*columns, *(pa.array(values[rows], from_pandas=True) for values in results.values())]
        start = rows.stop


def _for_csv(cells: pa.Array) -> pa.Array:
    is_bare = pa.types.is_primitive(cells.type) or pa.types.is_decimal(cells.type)
    return cells if is_bare else _inert(as_text(cells))


def _inert(text: pa.Array) -> pa.Array:
    """`text` with an apostrophe before each formula, which makes a spreadsheet show it and not run it."""
    runs = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(runs, pc.utf8_replace_slice(text, 0, 0, "'"), text).cast(TEXT)
