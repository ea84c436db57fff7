"""`--by` fits each group alone, and `--trusted` picks from a list."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import inlier

N = 300
RNG = np.random.default_rng(0)
IS_MINOR = np.arange(N) % 3 == 0
X = RNG.standard_normal(N)
Y = 0.1 * X + 60 * IS_MINOR + RNG.standard_normal(N)
FRAME = pd.DataFrame({"site": np.resize(["b", "a"], N), "x": X, "y": Y})


@pytest.fixture
def save(tmp_path):
    def save(name, frame):
        path = tmp_path / name
        if path.suffix == ".npy":
            np.save(path, np.asarray(frame))
        else:
            getattr(frame, "to_csv" if path.suffix == ".csv" else "to_parquet")(path, index=False)
        return path

    return save


@pytest.mark.parametrize("name", ["data.csv", "data.parquet"])
def test_each_group_against_the_function(run, save, tmp_path, name):
    printed = json.loads(run("mean", save(name, FRAME), "--by", "site", "--json", "--rows", tmp_path / "out.csv"))
    written = pd.read_csv(tmp_path / "out.csv")
    assert [(group["group"], group["rows"]) for group in printed["groups"]] == [("b", N // 2), ("a", N // 2)]
    for group in printed["groups"]:
        rows = FRAME.site == group["group"]
        expected = inlier.mean(np.c_[X, Y][rows])
        assert_allclose(group["mean"], expected.mean)
        assert_allclose(written.score[rows], expected.scores)
    assert_array_equal(written.outlier, IS_MINOR)


def test_groups_are_named_as_the_file_spells_them(run, save):
    path = save("data.csv", FRAME.assign(site=np.resize(["0.50", "1.10", ""], N)))
    headings = [line for line in run("locate", path, "--column", "y", "--by", "site").splitlines() if "==" in line]
    assert headings == [f"== site = {name} (100 rows) ==" for name in ("0.50", "1.10", "(missing)")]


def test_a_group_that_fails_does_not_stop_the_others(run, refuse, save, tmp_path):
    path = save("data.csv", FRAME.assign(site=["lone", *FRAME.site[1:]]))
    output = run("locate", path, "--column", "y", "--by", "site", "--rows", tmp_path / "out.csv")
    assert "1 of the 3 groups could not be fitted: site = lone." in output
    assert_array_equal(pd.read_csv(tmp_path / "out.csv").qvalue.isna(), np.arange(N) == 0)
    assert "no group could be fitted" in refuse("locate", path, "--column", "y", "--by", "x")


@pytest.mark.parametrize(
    ("command", "flags"),
    [("list-means", []), ("list-locations", ["--column", "y"]), ("list-regressions", ["--target", "y"])],
)
def test_trusted_rows_pick_the_minority(run, save, tmp_path, command, flags):
    trusted = save("trusted.csv", FRAME[IS_MINOR][["y", "x"]].head(3))
    out = tmp_path / "out.csv"
    printed = json.loads(run(command, save("data.csv", FRAME), *flags, "--trusted", trusted, "--json", "--rows", out))
    assert printed["shares"][printed["picked"]] == pytest.approx(1 / 3, abs=0.03)
    assert np.mean(pd.read_csv(out).picked == IS_MINOR) > 0.97


@pytest.mark.parametrize(
    ("data", "trusted", "rows"),
    [("data.npy", "trusted.npy", 0), ("data.parquet", "trusted.npy", [0, 3]), ("data.npy", "trusted.csv", [0])],
)
def test_the_columns_of_an_array_are_matched_by_position(run, save, data, trusted, rows):
    frame = FRAME[["x", "y"]]
    assert "pick group 1." in run("list-means", save(data, frame), "--trusted", save(trusted, frame.loc[rows]))


def test_each_group_has_its_own_trusted_rows(run, save):
    trusted = save("trusted.csv", FRAME.head(1))
    output = run("list-means", save("data.csv", FRAME), "--by", "site", "--trusted", trusted)
    assert output.index("pick group 1.") < output.index("site = a") < output.index("None of the trusted rows")


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("trusted.csv", FRAME[["x"]], "no column is named 'y'"),
        ("trusted.csv", FRAME.head(2).assign(y=[1.5, np.nan]), "missing or infinite"),
        ("trusted.npy", np.ones((2, 3)), "3 values, not 2"),
    ],
)
def test_unusable_trusted_rows_are_named(refuse, save, name, rows, message):
    error = refuse("list-means", save("data.csv", FRAME), "--trusted", save(name, rows))
    assert f"{name}: " in error
    assert message in error
