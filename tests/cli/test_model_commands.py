import json

import numpy as np
import pytest

import inlier


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((600, 2))
    y = np.maximum(X @ [2, 1], X @ [2, 1] - 4 * X[:, 0] - 4) + 0.1 * rng.standard_normal(600)
    path = tmp_path / "table.csv"
    np.savetxt(path, np.c_[X[:, 0], y, X[:, 1]], delimiter=",", header="dose,effect,age", comments="")
    return path, X, y


@pytest.mark.parametrize(
    ("command", "field"),
    [("regress", "coef"), ("list-regressions", "coefs"), ("max-affine", "coefs"), ("max-linear", "coefs")],
)
def test_a_regression_command_gives_its_function_s_answer(run, table, command, field):
    path, X, y = table
    answer = json.loads(run(command, path, "--target", "effect", "--json"))
    assert answer["columns"] == ["dose", "age"]
    assert np.array(answer[field]) == pytest.approx(getattr(getattr(inlier, command.replace("-", "_"))(X, y), field))
    assert {"(intercept)", "dose", "age"} <= set(run(command, path, "--target", "effect").split())


def test_predictors_and_pieces_can_be_chosen(run, table):
    answer = json.loads(run("max-affine", table[0], "--target=effect", "--columns=dose", "--pieces=1", "--json"))
    assert np.shape(answer["coefs"]) == (1, 1)


def test_covariance_gives_its_function_s_answer(run, table):
    path, X, _ = table
    answer = json.loads(run("covariance", path, "--columns", "dose,age", "--json"))
    assert np.array(answer["covariance"]) == pytest.approx(inlier.covariance(X).covariance)
    assert "distances" not in answer
    assert "corr age" in run("covariance", path)


def test_a_missing_or_unknown_target_is_named(refuse, table):
    assert "--target" in refuse("regress", table[0])
    assert "Did you mean 'effect'" in refuse("regress", table[0], "--target", "efect")
