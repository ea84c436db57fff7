"""A sketch rides on every fit, so it is small, independent of the input, and free of reads."""

import pickle
from importlib import import_module

import numpy as np
import pytest

import inlier
from inlier._rows import Rows
from inlier._rows.stream import StreamSource

FITS = {
    "narrow": (12, inlier.mean),
    "reduced": (100, inlier.list_means),
    "column": (1, inlier.locate),
    "regression": (1, lambda X: inlier.regress(X, X[:, 0])),
}


def shifted(n, d):
    X = np.random.default_rng(0).standard_normal((n, d))
    X[::5] += 5
    return X


@pytest.mark.parametrize("n", [300, 30_000])
@pytest.mark.parametrize("case", FITS)
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_a_sketch_is_small_and_shares_no_memory_with_the_input(case, n):
    d, fit = FITS[case]
    sketch = fit(X := shifted(n, d))._sketch
    assert len(pickle.dumps(sketch)) < 110_000
    assert not any(np.may_share_memory(part, X) for part in sketch if isinstance(part, np.ndarray))


@pytest.mark.parametrize(
    ("function", "module"),
    [
        (inlier.mean, "_means.mean"),
        (inlier.list_means, "_means.list_means"),
        (inlier.covariance, "_models.scatter.covariance"),
        (inlier.locate, "_shifts.points"),
    ],
)
def test_a_sketch_reads_no_streamed_rows(function, module, monkeypatch):
    X, reads = shifted(12_000, 14), []

    def read(size):
        reads.append(size)
        return iter([X])

    def count_reads():
        reads.clear()
        return function(Rows(StreamSource(X.shape, X.dtype, read), X.shape[1]))._sketch, len(reads)

    sketch, with_sketch = count_reads()
    monkeypatch.setattr(import_module(f"inlier.{module}"), "sketch_of_rows", lambda *_: None)
    assert count_reads() == (None, with_sketch)
    assert len(sketch.points) >= 1000
