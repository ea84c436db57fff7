"""`locate` and `list-locations` find the values that were planted in a file."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import inlier

COMMANDS = ["locate", "list-locations"]
ROWS, SHIFTED = 2000, 500
CENTRE, ELSEWHERE = 5.0, 15.0
# Four standard errors of the smaller group's mean.
TOLERANCE = 4 / np.sqrt(SHIFTED)


def scores(se=1.0, seed=0):
    return np.random.default_rng(seed).normal(np.where(np.arange(ROWS) < SHIFTED, ELSEWHERE, CENTRE), se)


def standard_errors():
    return np.random.default_rng(1).uniform(0.1, 0.5, ROWS)


@pytest.fixture
def save(tmp_path):
    def save(**columns):
        path = tmp_path / "scores.csv"
        rows = (",".join([f"gene{i}", *map(str, row)]) for i, row in enumerate(zip(*columns.values(), strict=True)))
        path.write_text("\n".join([",".join(["name", *columns]), *rows]))
        return path

    return save


def test_locate_text(run, save):
    output = run("locate", save(z=scores()))
    location, stderr, low, high = map(float, re.search(r"^z +(\S+) +(\S+) +(\S+) to (\S+)", output, re.M).groups())
    assert location == pytest.approx(CENTRE, abs=TOLERANCE)
    assert stderr == pytest.approx((ROWS - SHIFTED) ** -0.5, rel=0.3)
    assert low < CENTRE < high
    # All the shifted rows, and the 5% of discoveries that may be false.
    assert SHIFTED <= int(re.search(r"(\d+) rows with q <= 0.05", output)[1]) <= 1.1 * SHIFTED


def test_list_locations_text(run, save):
    groups = re.findall(r"^\d +(\S+)% +(\S+)$", run("list-locations", save(z=scores())), re.M)
    shares, locations = np.array(groups, dtype=float).T
    assert_allclose(shares, [75, 25], atol=2)
    assert_allclose(locations, [CENTRE, ELSEWHERE], atol=TOLERANCE)


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize(
    ("command", "options", "fields"),
    [
        ("locate", {}, ["location", "scale", "share", "stderr", "interval", "alternatives"]),
        ("locate", {"noise": "laplace", "scale": 0.8, "method": "fourier", "min_share": 0.6}, ["location", "scale"]),
        ("list-locations", {"min_share": 0.3, "scale": 1.0, "rng": 3}, ["locations", "shares", "scale"]),
    ],
)
def test_json_against_the_function(run, save, command, options, fields):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    printed = json.loads(run(command, save(other=scores(seed=1), z=scores()), "--column", "z", "--json", *flags))
    result = getattr(inlier, command.replace("-", "_"))(scores(), **options)
    for field in fields:
        assert printed[field] == np.asarray(getattr(result, field)).tolist()
    assert not any(name.startswith("_") or np.shape(value) == (ROWS,) for name, value in printed.items())


@pytest.mark.parametrize("flags", [[], ["--column", "effect"]])
@pytest.mark.parametrize(("command", "field"), [("locate", "location"), ("list-locations", "locations")])
def test_standard_errors_set_each_rows_noise(run, save, command, field, flags):
    se = standard_errors()
    printed = json.loads(run(command, save(error=se, effect=scores(se)), "--se", "error", "--json", *flags))
    assert printed["columns"] == ["effect"]
    assert printed["scale"] == pytest.approx(1, abs=0.1)
    assert np.ravel(printed[field])[0] == pytest.approx(CENTRE, abs=TOLERANCE / 2)


def test_locate_takes_several_columns(run, save):
    path = save(x=scores(), y=-scores(seed=1))
    printed = json.loads(run("locate", path, "--column", "y,x", "--json"))
    assert_allclose(printed["location"], [-CENTRE, CENTRE], atol=TOLERANCE)
    assert np.shape(printed["interval"]) == (2, 2)
    assert re.findall(r"^(\w) .* to ", run("locate", path, "--column", "y,x"), re.M) == ["y", "x"]


def test_missing_values_are_not_counted_as_bad(run, save):
    z = scores()
    z[::2] = np.nan
    path = save(z=z)
    assert json.loads(run("locate", path, "--json"))["share"] == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize(
    ("command", "flags", "message"),
    [
        ("locate", [], "x, y. Name one with --column"),
        ("list-locations", [], "x, y. Name one with --column"),
        ("list-locations", ["--column", "x,y"], "x, y. Name one with --column"),
        ("locate", ["--column", "x", "--se", "x"], "leaves no column of values"),
        ("locate", ["--se", "?"], "matches 2 columns"),
        ("locate", ["--se", "error"], "no column is named 'error'"),
        ("locate", ["--column", "x", "--noise", "cauchy"], "--noise"),
        ("locate", ["--column", "x", "--scale", "-1"], "scale"),
    ],
)
def test_bad_options_end_in_one_line(refuse, save, command, flags, message):
    assert message in refuse(command, save(x=scores(), y=scores(seed=1)), *flags)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_bad_standard_error_names_its_row(refuse, save, command):
    se = standard_errors()
    se[137] = 0
    assert "137" in refuse(command, save(z=scores(), se=se), "--se", "se")
