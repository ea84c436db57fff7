"""What every estimator does alike: seeds, frames, storage, pickles and imports."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_regressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

import inlier
from inlier import estimators
from inlier._checks import as_rows
from inlier.estimators import ListLocations, ListMeans, MinCovDet, RobustCovariance, RobustLocation, RobustMean

NAMES = ["height", "weight"]
# Each estimator's function, and a field that both must agree on.
FUNCTIONS = {
    "ListLocations": (lambda X, rng: inlier.list_locations(X[:, 0], rng=rng), "locations"),
    "ListMeans": (inlier.list_means, "means"),
    "ListRegressions": (inlier.list_regressions, "coefs"),
    "MaxAffineRegressor": (inlier.max_affine, "coefs"),
    "MaxLinearRegressor": (inlier.max_linear, "coefs"),
    "MinCovDet": (inlier.covariance, "covariance"),
    "RobustCovariance": (inlier.covariance, "covariance"),
    "RobustLocation": (inlier.locate, "location"),
    "RobustMean": (inlier.mean, "mean"),
    "RobustRegressor": (inlier.regress, "coef"),
}
STREAMING = [ListMeans, MinCovDet, RobustCovariance, RobustLocation, RobustMean]


@pytest.fixture(params=estimators.__all__)
def estimator(request):
    return ListLocations(column=0) if request.param == "ListLocations" else getattr(estimators, request.param)()


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 2))
    return X, np.maximum(X[:, 0], 0.8 * X[:, 0] - 0.3) + 0.3 * rng.standard_normal(300)


def output(estimator, X):
    method = next(name for name in ("predict", "transform", "mahalanobis") if hasattr(estimator, name))
    return getattr(estimator, method)(X)


def test_the_result_is_the_functions(estimator, table):
    function, field = FUNCTIONS[type(estimator).__name__]
    expected = function(*table[: 1 + is_regressor(estimator)], rng=7)
    found = estimator.set_params(random_state=7).fit(*table).result_
    np.testing.assert_array_equal(getattr(found, field), getattr(expected, field))


def test_a_pipeline_survives_cloning_and_pickling(estimator, table):
    pipeline = make_pipeline(RobustScaler(), estimator).fit(*table)
    expected = pipeline.score(*table)
    assert np.isfinite(expected)
    assert pickle.loads(pickle.dumps(pipeline)).score(*table) == expected
    assert clone(pipeline).fit(*table).score(*table) == expected


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_frames_give_their_names(estimator, table, library):
    X, y = table
    frame = library.DataFrame(dict(zip(NAMES, X.T, strict=True)))
    expected = output(clone(estimator).fit(X, y), X)
    estimator.fit(frame, library.Series(y))
    assert list(estimator.feature_names_in_) == NAMES
    assert estimator.result_.columns == tuple(NAMES[:1] if isinstance(estimator, ListLocations) else NAMES)
    np.testing.assert_allclose(output(estimator, frame), expected, atol=1e-6)
    with pytest.raises(ValueError, match="same order"):
        output(estimator, frame[NAMES[::-1]])


def test_messages_name_the_column(table):
    frame = pd.DataFrame(table[0], columns=NAMES).assign(weight=np.nan)
    with pytest.raises(ValueError, match="column 'weight'"):
        RobustMean().fit(frame)
    with pytest.raises(TypeError, match="column 'weight'"):
        RobustMean().fit(frame.assign(weight="heavy"))


def test_a_column_of_lists_is_several_features(table):
    frame = pl.DataFrame({"embedding": table[0].tolist()})
    transformer = RobustLocation().set_output(transform="polars")
    assert transformer.fit_transform(frame).columns == ["embedding[0]", "embedding[1]"]
    with pytest.raises(ValueError, match="other columns"):
        transformer.transform(frame.rename({"embedding": "other"}))
    with pytest.raises(ValueError, match="3 features"):
        transformer.transform(pl.DataFrame({"embedding": [[1.0, 2.0, 3.0]]}))


def test_broken_rows_are_left_out_of_fit_and_score(estimator, table):
    X, y = table
    X[0], X[1, 0] = np.nan, np.inf
    assert estimator.fit(X, y).score(X, y) == pytest.approx(estimator.score(X[2:], y[2:]))


def test_masked_cells_are_missing(table):
    X = np.ma.array(table[0])
    X[0, 1] = np.ma.masked
    assert not MinCovDet().fit(X).support_[0]


def test_random_state_follows_scikit_learn(monkeypatch, table):
    seeds = []

    def recording(*args, rng, **options):
        seeds.append(rng)
        return inlier.covariance(*args, rng=rng, **options)

    monkeypatch.setattr("inlier.estimators._covariance.covariance", recording)
    shared = np.random.RandomState(1)
    for random_state in (shared, shared, np.random.RandomState(1), None, None):
        MinCovDet(random_state=random_state).fit(table[0])
    assert seeds[0] == seeds[2]
    assert len(set(seeds)) == 4
    with pytest.raises(ValueError, match="seed"):
        MinCovDet(random_state="one").fit(table[0])


@pytest.mark.parametrize("kind", STREAMING)
def test_float32_is_neither_copied_nor_widened(kind):
    X = np.ones((20_000, 50), np.float32)
    tracemalloc.start()
    given = kind()._checked(X, reset=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert given.values is X
    assert peak < X.nbytes / 10


@pytest.mark.parametrize("kind", STREAMING)
@pytest.mark.parametrize("storage", ["rows", "dask"])
def test_stored_rows_are_streamed(kind, storage, table, monkeypatch):
    X = table[0]
    if storage == "dask":
        dask_array = pytest.importorskip("dask.array")
        monkeypatch.setattr(dask_array.Array, "__array__", lambda *_, **__: pytest.fail("The array was loaded."))
    stored = as_rows(X) if storage == "rows" else dask_array.from_array(X, chunks=(150, 2))
    fitted = kind().fit(stored)
    assert fitted.n_features_in_ == 2
    assert fitted.score(stored) == pytest.approx(kind().fit(X).score(X), abs=0.02)
    with pytest.raises(ValueError, match="1 features"):
        fitted.score(as_rows(X[:, :1]))


def test_stored_rows_are_refused_where_they_would_be_loaded(table):
    X, y = table
    with pytest.raises(TypeError, match="not in memory"):
        estimators.RobustRegressor().fit(as_rows(X), y)
    with pytest.raises(TypeError, match="would load"):
        RobustLocation().fit(X).transform(as_rows(X))


def test_only_the_estimators_need_scikit_learn():
    script = "import sys; sys.modules['sklearn'] = None; import inlier; print('imported'); import inlier.estimators"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "imported\n"
    assert 'pip install ".[sklearn]"' in run.stderr.splitlines()[-1]
