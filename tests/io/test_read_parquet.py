"""Parquet files as pandas, polars and Arrow write them."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from inlier import InlierError, open_rows
from inlier._io import Choice, parquet_file, read_table

VALUES = np.random.default_rng(0).normal(size=(12, 3)).astype(np.float32)
ITEMS = ("emb[0]", "emb[1]", "emb[2]")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"


@pytest.fixture
def save(path):
    def save(columns, to=path, **options):
        to.parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), to, **options)
        return to

    return save


def assert_reads_as(path, values, columns=None):
    """Loaded and streamed alike."""
    assert_array_equal(read_table(path, Choice(columns)).values, values)
    assert_array_equal(open_rows(path, columns).to_array(), values)


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.large_list(pa.float32()), pa.list_(pa.float32(), 3)])
def test_a_column_of_lists_is_as_many_columns(save, kind):
    path = save({"text": list("abcdefghijkl"), "emb": pa.array(VALUES.tolist(), kind)}, row_group_size=5)
    table = read_table(path)
    assert (table.names, table.left_out, table.values.dtype) == (ITEMS, {"text": "text"}, np.float32)
    assert_reads_as(path, VALUES)
    assert_reads_as(path, VALUES, ["emb"])
    assert_reads_as(path, VALUES[:, [2, 0]], ["emb[2]", "emb[0]"])


def test_files_of_pandas_and_polars(path):
    pd.DataFrame({"emb": list(VALUES)}, index=pd.Index(np.arange(12) ** 2, name="key")).to_parquet(path)
    assert read_table(path).left_out == {"key": "index"}
    assert_reads_as(path, VALUES)
    pl.DataFrame({"emb": VALUES}).write_parquet(path)
    assert_reads_as(path, VALUES)


def test_nulls_keep_their_rows(save):
    path = save({"emb": [None, [1.5, None], [], [3.5, 4.5]], "x": [0.5, 1.5, 2.5, None]})
    nan = np.nan
    assert_reads_as(path, [[nan, nan, 0.5], [1.5, nan, 1.5], [nan, nan, 2.5], [3.5, 4.5, nan]])
    mixture, missing = read_table(path).notes
    assert "pass --columns emb" in mixture
    assert "4 of the 4 rows" in missing


def test_a_column_that_starts_with_many_nulls_is_not_empty(save):
    path = save({"x": np.arange(3000) / 7, "emb": [None] * 2999 + [[1.5, 2.5]]}, row_group_size=1500)
    assert_array_equal(read_table(path).values[-1], [2999 / 7, 1.5, 2.5])


def test_only_measurements_are_used(save):
    columns = {
        "user_id": [7, 3, 9, 4, 1],
        "n": [1, 2, 3, 4, 5],
        "tweet": [2**62 + 7 * i for i in range(5)],
        "day": [datetime.date(2024, 1, 1)] * 5,
        "digits": ["1", "2", "4", "8", "9"],
        "flag": [True, False] * 2 + [True],
        "tokens": [[1], [1, 2], [3], [4], [5]],
        "nothing": pa.array([None] * 5, pa.float64()),
        "price": [decimal.Decimal("1.25")] * 5,
        "beta.exposure": [3, 1, 4, 1, 5],
    }
    table = read_table(save(columns))
    assert table.names == ("price", "beta.exposure")
    assert_array_equal(table.values[0], [1.25, 3])
    reasons = ["id", "row number", "id", "text", "text", "true or false", "lists of different lengths", "empty"]
    assert list(table.left_out.values()) == reasons
    assert_array_equal(read_table(save(columns), Choice(["flag", "user_id"])).values[:2], [[1, 7], [0, 3]])


def test_a_list_of_another_length_far_down_is_an_error(save):
    with pytest.raises(InlierError, match="'emb' holds lists of 3 values as well as lists of 2"):
        read_table(save({"emb": [[1.5, 2.5]] * 2000 + [[1.5, 2.5, 3.5]]}))


def test_shards_are_stacked_in_natural_order(save, tmp_path):
    folder = tmp_path / "shards"
    for name, rows in {"part-2": VALUES[:5], "part-10": VALUES[5:], "part-3": VALUES[:0], "_log": VALUES}.items():
        order = ["x", "y"] if name == "part-2" else ["y", "x"]
        save({column: rows[:, "xy".index(column)] for column in order}, folder / f"{name}.parquet")
    (folder / "README.md").touch()
    assert_reads_as(folder, VALUES[:, :2])

    save({"x": [1.5], "z": [2.5]}, folder / "part-11.parquet")
    with pytest.raises(InlierError, match=r"part-11\.parquet and part-2\.parquet differ in the column 'y', 'z'"):
        read_table(folder)


def test_many_fields_are_read_a_few_at_a_time(save, monkeypatch):
    path = save(dict(zip("xyz", VALUES.T, strict=True)), row_group_size=8)
    monkeypatch.setattr(parquet_file, "_FULL_PAGE_ROWS", 8)
    monkeypatch.setattr(parquet_file, "MOST_OPEN_FIELDS", 2)
    opened, iter_batches = [], pq.ParquetFile.iter_batches

    def spy(file, size, groups, fields, **options):
        opened.append(fields)
        return iter_batches(file, size, groups, fields, **options)

    monkeypatch.setattr(pq.ParquetFile, "iter_batches", spy)
    batches = list(parquet_file.ParquetFile.at(path).batches(["z", "x", "y"], 3))
    assert_array_equal(pa.Table.from_batches(batches).to_pandas(), VALUES[:, [2, 0, 1]])
    assert opened == [["z", "x"], ["y"], ["z", "x", "y"]]  # The second row group is small.


@pytest.mark.parametrize("kept_bytes", [0, 100, -3])
def test_a_truncated_parquet_file_is_refused(save, kept_bytes):
    path = save({"x": VALUES[:, 0]})
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(InlierError, match=r"data\.parquet: this is not a whole Parquet file"):
        read_table(path)
