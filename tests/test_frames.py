"""pandas, polars and Arrow frames give what their arrays give, with the columns' names."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import inlier

RNG = np.random.default_rng(0)
X = RNG.standard_normal((400, 3)) + 10 * np.arange(3)
Y = X @ [1, 2, 3] + 0.1 * RNG.standard_normal(400)
NAMES = ("dose", "age", "mass")


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame, pa.table], ids=["pandas", "polars", "arrow"])
def frame(request):
    return lambda **changes: request.param(dict(zip(NAMES, X.T, strict=True)) | changes)


@pytest.mark.parametrize(
    ("function", "field", "arguments"),
    [
        (inlier.mean, "mean", ()),
        (inlier.list_means, "means", ()),
        (inlier.covariance, "covariance", ()),
        (inlier.locate, "location", ()),
        (inlier.regress, "coef", (Y,)),
        (inlier.list_regressions, "coefs", (Y,)),
        (inlier.max_affine, "coefs", (Y,)),
        (inlier.max_linear, "coefs", (Y,)),
    ],
)
def test_a_frame_gives_its_array_s_answer_and_its_names(frame, function, field, arguments):
    expected, found = function(X, *arguments), function(frame(), *arguments)
    np.testing.assert_allclose(getattr(found, field), getattr(expected, field), atol=1e-6)
    assert (expected.columns, found.columns) == (None, NAMES)


@pytest.mark.parametrize("series", [pd.Series(X[:, 0], name="z"), pl.Series("z", X[:, 0])])
@pytest.mark.parametrize("function", [inlier.locate, inlier.list_locations])
def test_a_series_is_one_named_column(function, series):
    result = function(series)
    assert (result.columns, result.scale) == (("z",), function(X[:, 0]).scale)


def test_errors_and_doubts_name_the_columns(frame):
    with pytest.raises(TypeError, match="column 'city'"):
        inlier.mean(frame(city=["Oslo"] * 400))
    with pytest.raises(ValueError, match=r"column 'age' \(400 rows\)"):
        inlier.mean(frame(age=np.full(400, np.nan)))
    with pytest.warns(inlier.InlierWarning, match="column 'twice'"):
        inlier.regress(frame(twice=2 * X[:, 0]), Y)


def test_new_rows_are_matched_by_name(frame):
    shuffled = pd.DataFrame({"mass": X[:, 2], "extra": 0.0, "dose": X[:, 0], "age": X[:, 1]})
    plane, shape = inlier.regress(frame(), Y), inlier.covariance(frame())
    np.testing.assert_allclose(plane.predict(shuffled), plane.predict(X))
    np.testing.assert_allclose(shape.distances_of(shuffled), shape.distances)
    with pytest.raises(ValueError, match="lacks the column 'age'"):
        plane.predict(shuffled.drop(columns="age"))


def test_a_column_of_embeddings_is_several_columns_and_a_missing_one_is_bad(frame):
    result = inlier.mean(frame(vector=[None, *X[1:, :2].tolist()]))
    assert result.columns == (*NAMES, "vector[0]", "vector[1]")
    assert np.flatnonzero(result.outliers).tolist() == [0]


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "int64[pyarrow]", "boolean", "object"])
def test_pandas_missing_values_count_as_bad(dtype):
    flags = pd.Series([None, *(np.arange(399) % 2).tolist()], dtype=dtype)
    assert inlier.mean(pd.DataFrame({"x": X[:, 0], "flag": flags})).outliers[0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pl.LazyFrame({"x": [1.0]}), "lazy"),
        (pd.DataFrame(X, columns=["a", "a", "b"]), "one name"),
        (pd.DataFrame({"v": [[1.0], [1.0, 2.0]]}), "different lengths"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=9)}), "column 'day'"),
        (pd.DataFrame(), "no rows"),
    ],
)
def test_an_unusable_frame_is_explained(given, message):
    with pytest.raises(inlier.InlierError, match=message):
        inlier.mean(given)
