"""`--rows` and `--report`: what they hold, and that they are whole or absent."""

import csv
import datetime
import errno
import os
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

import inlier
from inlier._cli import main, source
from inlier._io import row_writer

N = 200
RNG = np.random.default_rng(0)
X = RNG.standard_normal(N)
Y = 2 * X + 0.1 * RNG.standard_normal(N) + 50 * (np.arange(N) % 10 == 3)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and resource limits")


def save_csv(path, **columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def load_csv(path, **options):
    with path.open(newline="", encoding="utf-8") as file:
        return {name: list(cells) for name, *cells in zip(*csv.reader(file, **options), strict=True)}


def cycled(*cells):
    return [cells[row % len(cells)] for row in range(N)]


@pytest.fixture
def data(tmp_path):
    return save_csv(tmp_path / "data.csv", name=[f"item{row}" for row in range(N)], x=X, y=Y)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize(
    ("command", "flag", "headings", "field"),
    [
        ("mean", None, "score weight outlier", "scores"),
        ("list-means", None, "label", "labels"),
        ("covariance", None, "distance outlier", "distances"),
        ("locate", "--column", "z pvalue qvalue lfdr", "z"),
        ("list-locations", "--column", "label", "labels"),
        ("regress", "--target", "fitted residual weight outlier", "fitted"),
        ("list-regressions", "--target", "label", "labels"),
        ("max-affine", "--target", "label", "labels"),
        ("max-linear", "--target", "label", "labels"),
    ],
)
def test_rows_against_the_function(run, data, out, command, flag, headings, field):
    run(command, data, *([flag, "y"] if flag else []), "--rows", out)
    arguments = {None: [np.c_[X, Y]], "--column": [Y], "--target": [X[:, None], Y]}[flag]
    expected = getattr(getattr(inlier, command.replace("-", "_"))(*arguments), field)
    written = load_csv(out)
    assert list(written) == ["name", *headings.split()]
    assert written["name"] == load_csv(data)["name"]
    assert_allclose(np.array(written[headings.split()[0]], dtype=float), expected)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet"])
def test_text_and_ids_come_back_unchanged(run, tmp_path, suffix):
    carried = {
        "": cycled("1.10", "1.20"),
        "zip": cycled("02134", "90210"),
        "tweet": cycled("1745234567890123457", "1745234567890123999"),
        "day": cycled("01/02/2024", "2024-01-05"),
        "note": cycled('two\nlines, "quoted"', "NA", "", "Zo\u00eb", "-5"),
    }
    out = tmp_path / f"out{suffix}"
    run("locate", save_csv(tmp_path / "data.csv", **carried, y=Y), "--rows", out)
    delimiter = "\t" if suffix == ".tsv" else ","
    written = pq.read_table(out).to_pydict() if suffix == ".parquet" else load_csv(out, delimiter=delimiter)
    assert list(written.values())[: len(carried)] == list(carried.values())


def test_a_streamed_file_keeps_its_order_and_its_types(run, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "STREAM_ABOVE_BYTES", 1)
    carried = {
        "id": pa.array(2**63 + np.arange(N, dtype=np.uint64) * 3),
        "day": pa.array(cycled(datetime.date(2024, 1, 5), None)),
        "kind": pa.array(cycled("a", "b")).dictionary_encode(),
        "tags": pa.array(cycled(["a"], ["b", "c"])),
    }
    pq.write_table(pa.table({**carried, "x": X, "y": Y}), tmp_path / "data.parquet", row_group_size=70)
    run("mean", tmp_path / "data.parquet", "--rows", tmp_path / "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert all(written[name] == cells.to_pylist() for name, cells in carried.items())
    assert all(written["outlier"][3::10])

    run("mean", tmp_path / "data.parquet", "--rows", tmp_path / "out.csv")
    assert [cells[0] for cells in load_csv(tmp_path / "out.csv").values()][:4] == [
        str(2**63),
        "2024-01-05",
        "a",
        "['a']",
    ]


def test_rows_with_no_ids_are_numbered_and_missing_results_are_empty(run, tmp_path, out):
    np.save(tmp_path / "y.npy", np.where(np.arange(N) == 1, np.nan, Y))
    run("locate", tmp_path / "y.npy", "--rows", out)
    written = load_csv(out)
    assert written["row"] == list(map(str, range(N)))
    assert [row for row, cell in enumerate(written["qvalue"]) if not cell] == [1]


def test_a_result_gives_way_to_a_column_of_its_name(run, tmp_path, out):
    run("list-locations", save_csv(tmp_path / "data.csv", label=cycled("cat", "dog"), y=Y), "--rows", out)
    assert list(load_csv(out)) == ["label", "inlier_label"]


def test_rows_are_written_with_no_standard_streams(data, out, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["mean", str(data), "--rows", str(out)]) == 0
    assert len(load_csv(out)["score"]) == N


def test_formulas_stay_text(run, tmp_path, out):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"]
    pq.write_table(pa.table({"=NOW()": cycled(*formulas), "y": Y}), tmp_path / "data.parquet")
    run("locate", tmp_path / "data.parquet", "--rows", out)
    assert load_csv(out)["'=NOW()"] == cycled(*(f"'{formula}" for formula in formulas))


@posix_only
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_input_is_never_written_over(refuse, data, tmp_path, out, link):
    content = data.read_bytes()
    if link:
        link(data, out)
    target = out if link else data
    assert "this is an input" in refuse("mean", data, "--rows", target)
    assert "this is an input" in refuse("list-means", tmp_path / "other.csv", "--trusted", data, "--rows", target)
    assert data.read_bytes() == content


def test_a_file_on_standard_input_is_never_written_over(refuse, data, monkeypatch):
    with data.open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "this is an input" in refuse("mean", "-", "--rows", data)


def test_no_shard_is_added_to_the_input(refuse, tmp_path):
    np.save(tmp_path / "part.npy", Y)
    assert "would become a shard" in refuse("mean", tmp_path, "--rows", tmp_path / "out.parquet")


@pytest.mark.parametrize(("name", "message"), [("absent/out.csv", "No such file"), ("out.xlsx", "must end in .csv")])
def test_a_bad_destination_is_refused_before_reading(refuse, tmp_path, name, message):
    assert message in refuse("mean", tmp_path / "unread.csv", "--rows", tmp_path / name)


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [(KeyboardInterrupt(), 130, "interrupted"), (OSError(errno.ENOSPC, "No space left"), 2, "out.csv: No space left")],
)
def test_a_failure_while_writing_leaves_what_was_there(data, out, monkeypatch, capsys, failure, status, message):
    def write_half(file, *_, **__):
        file.write(b"name,sco")
        raise failure

    monkeypatch.setattr(row_writer, "write_csv", write_half)
    out.write_text("earlier")
    assert main(["mean", str(data), "--rows", str(out)]) == status
    assert message in capsys.readouterr().err
    assert (out.read_text(), set(out.parent.iterdir())) == ("earlier", {data, out})


@posix_only
def test_a_full_disk_ends_in_one_line_and_no_file(tmp_path):
    np.save(tmp_path / "y.npy", np.tile(Y, 20) + np.arange(20 * N) / 1e6)
    script = "import resource, inlier._cli as c; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)); exit(c.main())"
    arguments = [sys.executable, "-B", "-c", script, "locate", "y.npy", "--rows", "out.parquet"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (2, "", "inlier: error: out.parquet: File too large.\n")
    assert [path.name for path in tmp_path.iterdir()] == ["y.npy"]


def test_the_report_names_each_groups_suspects(run, tmp_path):
    names = [f"<item{row}>" for row in range(N)]
    y = np.where(np.arange(N) == 151, 9000, X)
    data = save_csv(tmp_path / "data.csv", name=names, site=cycled("north", "south"), y=y)
    run("locate", data, "--by", "site", "--report", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert page.index("&lt;item151&gt;") > page.rindex("site = south")
    assert "data.csv: inlier locate" in page
