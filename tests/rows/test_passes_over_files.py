"""Rows that can only be read from start to end: how often they are, and that the answer is none the worse."""

import pickle

import numpy as np
import pytest
from storages import Reader

import inlier
from inlier import simulate
from inlier._shifts import column

ATTACKS = {
    "far": simulate.Decoys(3, 12),
    "overlapping": simulate.Shift(2.5),
    "clumps": "clumps",
    "scatter": "scatter",
}


@pytest.mark.parametrize("has_nan", [False, True])
@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.parametrize("function", [inlier.mean, inlier.list_means, inlier.covariance])
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_at_most_six_reads_with_the_accuracy_of_memory(function, attack, has_nan):
    data = simulate.huber(40_000, 24, share=0.75, attack=ATTACKS[attack])
    X = data.X.astype(np.float32)
    X[np.flatnonzero(~data.good)[:: 3 if has_nan else len(X)], 5] = np.nan
    reader = Reader(X)
    in_memory, streamed = (
        data.error(result.means if function is inlier.list_means else result.mean)
        for result in (function(X), function(reader.rows()))
    )
    assert reader.reads <= 6
    assert streamed < 1.1 * in_memory + 0.2 * data.oracle_error


@pytest.mark.parametrize("share", [0.3, 0.5])
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_mean_reads_at_most_six_times_when_it_must_look_for_rivals(share):
    data = simulate.huber(40_000, 24, share=share, attack=simulate.Decoys(1 if share == 0.5 else 4, 7))
    reader = Reader(data.X)
    result = inlier.mean(reader.rows(), min_share=0.5 if share == 0.5 else 0.15)
    assert reader.reads <= 6
    assert data.error(np.vstack([result.mean, result.alternatives])) < 1.5 * data.oracle_error


@pytest.mark.parametrize(("d", "method"), [(1, "auto"), (1, "fourier"), (3, "auto"), (3, "fourier"), (40, "auto")])
def test_locate_reads_at_most_six_times(d, method):
    rng = np.random.default_rng(0)
    Y = rng.standard_normal((50_000, d)) + 4 / np.sqrt(d) * (rng.random((50_000, 1)) < 0.3)
    reader = Reader(Y)
    streamed, in_memory = inlier.locate(reader.rows(), method=method), inlier.locate(Y, method=method)
    assert np.isfinite(streamed.qvalues).all()
    assert reader.reads <= 6
    np.testing.assert_allclose(streamed.location, in_memory.location, atol=0.02)


def test_the_z_of_a_huge_column_is_read_only_when_used(monkeypatch):
    monkeypatch.setattr(column, "MOST_EAGER_ROWS", 100)
    reader = Reader(np.random.default_rng(0).standard_normal((1000, 1)))
    result = inlier.locate(reader.rows())
    assert pickle.loads(pickle.dumps(result)).location == result.location
    before = reader.reads
    np.testing.assert_allclose(result.z, (reader.X[:, 0] - result.location) / result.scale)
    assert reader.reads == before + 1


def test_the_same_rows_give_the_same_answer_whatever_was_fitted_before():
    rows = Reader(simulate.huber(20_000, 5, share=0.8, attack=simulate.Shift(3)).X).rows()
    first = inlier.mean(rows).mean
    inlier.list_means(rows, 0.03)
    np.testing.assert_array_equal(inlier.mean(rows).mean, first)


def test_rows_that_vanish_are_an_error():
    reader = Reader(np.random.default_rng(0).standard_normal((900, 2)))
    rows = reader.rows()
    reader.X = reader.X[:500]
    with pytest.raises(ValueError, match="900 rows when it was opened, and now has 500"):
        inlier.mean(rows)


def test_what_cannot_fit_in_memory_is_refused_before_any_read():
    reader = Reader(np.broadcast_to(np.float32(0), (10**12, 100)))
    with pytest.raises(ValueError, match="this machine's memory is"):
        inlier.regress(reader.rows(), [1.0])
    assert reader.reads == 0
