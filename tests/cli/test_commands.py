"""The commands give the functions' answers, and end well."""

import json
import os
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
from numpy.testing import assert_allclose

import inlier
from inlier._cli import json_object, main, source, text

COMMANDS = ["mean", "list-means"]


def two_groups(sizes=(210, 90), d=2):
    X = np.random.default_rng(0).normal(size=(sum(sizes), d))
    X[: sizes[0]] += 50
    return X


def save_csv(path, X):
    path.write_text("id,name,height,weight\n" + "".join(f"{i},row{i},{x},{y}\n" for i, (x, y) in enumerate(X)))
    return path


@pytest.fixture
def people(tmp_path):
    return save_csv(tmp_path / "people.csv", two_groups())


def cells_of(output, first):
    return next(line.split()[1:] for line in output.splitlines() if line.startswith(first + " "))


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize(
    ("command", "options", "fields"),
    [
        ("mean", {}, ["mean", "sigma", "share", "alternatives"]),
        ("mean", {"min_share": 0.6, "sigma": 1.5, "method": "filter", "rng": 3}, ["mean", "sigma", "share"]),
        ("list-means", {}, ["means", "shares", "sigmas", "parents"]),
        ("list-means", {"min_share": 0.25, "sigma": 1.5, "method": "sift", "rng": 3}, ["means", "shares"]),
    ],
)
def test_json_against_the_function(run, people, command, options, fields):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    printed = json.loads(run(command, people, "--json", *flags))
    result = getattr(inlier, command.replace("-", "_"))(two_groups(), **options)
    for field in fields:
        assert printed[field] == np.asarray(getattr(result, field)).tolist()
    assert printed["doubts"] == list(result.doubts)
    assert (printed["rows"], printed["columns"]) == (300, ["height", "weight"])
    assert printed["left_out"] == {"id": "id", "name": "text"}
    assert not any(isinstance(value, list) and len(value) == 300 for value in printed.values())


def test_json_has_null_for_what_is_not_finite():
    assert json_object.plain(np.array([1.5, np.nan, np.inf])) == [1.5, None, None]


def test_mean_table(run, people):
    output = run("mean", people)
    assert "Left out: id (id), name (text)." in output
    assert "90 outliers" in output
    assert_allclose(float(*cells_of(output, "weight")), two_groups()[:210, 1].mean(), atol=0.05)


def test_list_means_table(run, people):
    output = run("list-means", people, "--columns", "weight,height")
    assert cells_of(output, "group") == ["share", "sigma", "weight", "height"]
    share, _, *mean = cells_of(output, "1")
    assert share == "30.0%"
    assert_allclose(np.array(mean, dtype=float), two_groups()[210:].mean(axis=0)[::-1], atol=0.05)


@pytest.mark.parametrize("command", COMMANDS)
def test_wide_tables_fit_a_screen(run, tmp_path, command):
    np.save(tmp_path / "wide.npy", two_groups(d=768).astype(np.float32))
    output = run(command, tmp_path / "wide.npy")
    assert "767" in output
    assert "--json" in output
    assert len(output.splitlines()) < 30


def test_digits_resolve_the_spread():
    assert text.coordinate(1e9 + 0.25, spread=1) == "1000000000.25"
    assert text.coordinate(1 / 3, spread=1) == "0.333333"
    assert text.coordinate(0, spread=0) == "0"


def test_doubts_are_printed_and_not_warned(run, tmp_path):
    output = run("mean", save_csv(tmp_path / "even.csv", two_groups((150, 150))))
    assert "Doubt: " in output
    assert cells_of(output, "column") == ["mean", "alternative", "1"]


def test_columns_of_missing_values_are_named(refuse, tmp_path):
    X = two_groups()
    X[:200, 1] = np.nan
    assert "'weight'" in refuse("mean", save_csv(tmp_path / "gaps.csv", X))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--min-share", "3"], "--min-share"),
        (["--sigma", "wide"], "--sigma"),
        (["--method", "best"], "--method"),
        (["--rng", "-1"], "--rng"),
        (["--delimiter", "ab"], "--delimiter"),
        (["--encoding", "hex"], "--encoding"),
        (["--skip", "999"], "--skip 999"),
        (["--columns", "hight"], "'height'"),
    ],
)
@pytest.mark.parametrize("command", COMMANDS)
def test_bad_options_end_in_one_line(refuse, people, command, flags, message):
    assert message in refuse(command, people, *flags)


@pytest.mark.parametrize("name", ["absent.csv", "absent.npy", "book.xlsx", ""])
def test_unreadable_files_end_in_one_line(refuse, tmp_path, name):
    assert str(tmp_path / name) in refuse("mean", tmp_path / name)


def test_text_flags_reach_the_reader(run, tmp_path):
    path = tmp_path / "odd.txt"
    path.write_text("9:9\n1:2\n" + "1,500:2,250\n" * 9, encoding="utf-16")
    flags = ["--delimiter", ":", "--decimal", ",", "--encoding", "utf-16", "--skip", "1", "--header"]
    printed = json.loads(run("mean", path, "--json", *flags))
    assert (printed["rows"], printed["columns"], printed["mean"]) == (9, ["1", "2"], [1.5, 2.25])


def test_ctrl_c_ends_in_a_short_message(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(source, "read", interrupt)
    assert main(["mean", "any.csv"]) == 130
    assert capsys.readouterr() == ("", "inlier: interrupted.\n")


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe differently")
def test_a_closed_pipe_is_quiet(people):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed:
        done = subprocess.run([sys.executable, "-m", "inlier", "mean", people], stdout=closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"inlier {version('inlier')}\n"
