"""Files that are read in blocks: the same answers, in little memory, and an error if they change."""

import os
import pickle
import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import inlier
from inlier._io import Choice, read_table, table
from inlier._rows import wide_source

X = np.random.default_rng(0).standard_normal((3000, 4), dtype=np.float32)
X[::4] += 20
GOOD_MEAN = X[np.arange(len(X)) % 4 > 0].mean(axis=0)


def save_parquet(path, values, **options):
    lists = pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
    pq.write_table(pa.table({"emb": lists}), path, **options)


def save(path, kind, values=X):
    """Returns what to open, and one of its files."""
    suffix, write = (".parquet", save_parquet) if "parquet" in kind else (".npy", np.save)
    values = {"fortran": np.asfortranarray(values), "big-endian": values.astype(">f4")}.get(kind, values)
    pieces = np.split(values, [700, 1900]) if "shards" in kind else [values]
    for number, piece in enumerate(pieces):
        write(file := path / f"part-{number}{suffix}", piece)
    return path if "shards" in kind else file, file


@pytest.mark.parametrize("kind", ["npy", "fortran", "big-endian", "npy shards", "parquet", "parquet shards"])
def test_each_way_of_reading_gives_the_rows(tmp_path, kind):
    path, _ = save(tmp_path, kind)
    rows, positions = inlier.open_rows(path), np.array([2999, 0, 700, 699, 0, 1500])
    assert rows.source.is_external
    assert_array_equal(rows.to_array(), X)
    assert_array_equal(rows.take(positions), X[positions])
    assert_array_equal(np.concatenate([load() for _, load in pickle.loads(pickle.dumps(rows.source.parts))]), X)
    chosen = inlier.open_rows(path, ["emb[3]", "emb[1]"] if "parquet" in kind else ["3", "1"])
    assert_array_equal(chosen.to_array(), X[:, [3, 1]])


@pytest.mark.parametrize("kind", ["npy", "parquet shards"])
@pytest.mark.parametrize(
    ("function", "field"),
    [(inlier.mean, "mean"), (inlier.list_means, "means"), (inlier.covariance, "mean"), (inlier.locate, "location")],
)
def test_the_functions_find_the_good_rows_of_a_file(tmp_path, kind, function, field):
    result = function(inlier.open_rows(save(tmp_path, kind)[0]))
    assert_allclose(np.atleast_2d(getattr(result, field))[0], GOOD_MEAN, atol=0.03)


def test_a_huge_row_group_is_not_held_in_memory(tmp_path):
    values = np.random.default_rng(0).random((2**16, 64), dtype=np.float32)
    save_parquet(tmp_path / "one.parquet", values, use_dictionary=False, compression=None)
    before = pa.total_allocated_bytes()
    blocks = inlier.open_rows(tmp_path / "one.parquet").source._read(512)
    assert max(pa.total_allocated_bytes() - before for _ in blocks) < values.nbytes / 4


@pytest.mark.parametrize("columns", [None, ["999999", "5"]])
def test_a_wide_array_is_opened_without_naming_its_columns(tmp_path, columns):
    np.save(tmp_path / "wide.npy", np.zeros((3, 10**6), np.int8))
    tracemalloc.start()
    rows = inlier.open_rows(tmp_path / "wide.npy", columns)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6
    assert (wide_source(rows) is not None) == (columns is None)


@pytest.mark.parametrize("kind", ["npy", "npy shards", "parquet", "parquet shards"])
@pytest.mark.parametrize("change", ["truncated", "replaced", "removed"])
def test_a_file_that_changes_is_an_error(tmp_path, kind, change):
    path, file = save(tmp_path, kind)
    os.utime(file, (0, 0))  # The clock may not tick between two writes.
    rows = inlier.open_rows(path)
    if change == "replaced":
        save(tmp_path, kind, -X)
    elif change == "truncated":
        os.truncate(file, 200)
    else:
        file.unlink()
    with pytest.raises(inlier.InlierError, match=r"part-\d\.\w+: (the file was cut short or changed|No such file)"):
        inlier.mean(rows)


def test_groups_are_gathered_several_to_a_pass(tmp_path, monkeypatch):
    keys = np.arange(len(X)) % 30
    pq.write_table(pa.table({"key": keys, "x": X[:, 0], "y": X[:, 1]}), tmp_path / "keyed.parquet")
    keyed = read_table(tmp_path / "keyed.parquet", Choice(aside="y", by="key"), stream_above=0)
    monkeypatch.setattr(table, "_GATHERED_BYTES", X[:1000, 0].nbytes)
    passes, read = [], keyed.values.source._read
    keyed.values.source._read = lambda rows: passes.append(rows) or read(rows)
    for key, group in zip(range(30), keyed.split(), strict=True):
        assert_array_equal(np.column_stack([group.values, group.aside]), X[keys == key, :2])
    assert len(passes) == 3


def test_what_cannot_be_streamed_is_named(tmp_path):
    (tmp_path / "rows.csv").write_text("x\n1.5\n")
    with pytest.raises(ValueError, match=r"only \.npy and Parquet"):
        inlier.open_rows(tmp_path / "rows.csv")
    with pytest.raises(ValueError, match=r"holds no Parquet or \.npy"):
        inlier.open_rows(tmp_path)
    np.save(tmp_path / "a.npy", X)
    np.save(tmp_path / "b.npy", X[:, :2])
    with pytest.raises(ValueError, match=r"b\.npy has 2 columns, but a\.npy has 4"):
        inlier.open_rows(tmp_path)
    with pytest.raises(TypeError, match="path is a ndarray"):
        inlier.open_rows(X)
