"""What matters once a file is large: work not done, progress, and ending well part-way."""

import gzip
import io
import json
import os
import select
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import inlier
from inlier._cli import json_object, printout, progress, source, text
from inlier._progress import with_progress

X = np.random.default_rng(0).standard_normal((2000, 3))

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


@pytest.fixture
def path(tmp_path):
    np.save(tmp_path / "data.npy", X)
    return tmp_path / "data.npy"


def forbid(monkeypatch, result_type, field):
    monkeypatch.setattr(result_type, field, property(lambda _: pytest.fail(f"{field} was computed")))


def modules_imported_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_only_the_libraries_that_a_file_needs_are_imported(path, tmp_path):
    never = {"dask", "matplotlib", "pandas", "polars", "python_calamine", "sklearn", "torch", "tqdm"}
    for_text = {"chardet", "clevercsv", "pyarrow"}
    assert not modules_imported_by("-m", "inlier", "--help") & {*never, *for_text, "numpy"}
    assert not modules_imported_by("-m", "inlier", "mean", path) & (never | for_text)
    (tmp_path / "data.csv").write_text("name,x\n" + "".join(f"item{x:.0f},{x}\n" for x in X[:, 0]))
    assert modules_imported_by("-m", "inlier", "mean", tmp_path / "data.csv") & (never | for_text) == for_text


def test_gzipped_text_on_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"x;y\n" + b"1,5;2,25\n" * 9))))
    assert json.loads(run("mean", "-", "--json"))["mean"] == [1.5, 2.25]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_scores_are_not_computed_unless_written(run, path, monkeypatch, flags):
    forbid(monkeypatch, inlier.MeanResult, "scores")
    assert "sigma" in run("mean", path, *flags)


def test_a_huge_column_is_tested_row_by_row_only_on_request(run, path, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "STREAM_ABOVE_BYTES", 1)
    monkeypatch.setattr(printout, "MOST_TALLIED_ROWS", len(X) - 1)
    assert "with q <= 0.05" in run("locate", path, "--column", "0", "--rows", tmp_path / "out.csv")
    forbid(monkeypatch, inlier.LocateResult, "z")
    assert "To test each row, pass --rows." in run("locate", path, "--column", "0")
    assert "interval" in run("locate", path, "--column", "0", "--json")


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_a_wide_answer_is_printed_in_part_or_in_pieces(run, tmp_path, monkeypatch):
    wide = np.random.default_rng(0).standard_normal((12, 5000), dtype=np.float32)
    np.save(tmp_path / "wide.npy", wide)
    monkeypatch.setattr(source, "STREAM_ABOVE_BYTES", 1)
    monkeypatch.setattr(json_object, "_PIECE_VALUES", 2048)
    printed = json.loads(run("mean", tmp_path / "wide.npy", "--json"))
    assert printed["columns"] == list(map(str, range(5000)))
    assert_allclose(printed["mean"], inlier.mean(wide).mean)

    formatted = []
    monkeypatch.setattr(text, "coordinate", lambda value, _: formatted.append(value) or "")
    run("mean", tmp_path / "wide.npy")
    assert 0 < len(formatted) < 100


@posix_only
def test_long_work_shows_a_bar_on_a_terminal(run, path, monkeypatch):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown = bytearray()

    def stall_half_way(steps, total):
        for _ in with_progress([(total // 2, None)], total):
            while b"50%" not in shown and select.select([screen], [], [], 60)[0]:
                shown.extend(os.read(screen, 4096))
        return with_progress(steps, total)

    monkeypatch.setattr(progress, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr("inlier._rows.source.with_progress", stall_half_way)
    with os.fdopen(terminal, "w", encoding="utf-8") as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        run("mean", path)
    os.close(screen)
    assert b"Pass 1  50%|" in shown
    assert b"1,000 of 2,000 rows" in shown


def test_no_bar_is_written_to_a_pipe(run, path, monkeypatch):
    monkeypatch.setattr(progress, "Thread", None)
    assert "Read 2,000 rows" in run("mean", path)


MEDDLER = """
import os, signal, sys
import numpy as np
from inlier._cli import main, progress, source

def meddle(self, title):
    if title == "Fitting":
        {action}

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.
progress.Progress.begin = meddle
source.STREAM_ABOVE_BYTES = {stream_above}
sys.exit(main(["mean", "data.npy", "--rows", "out.csv"]))
"""
CHANGED = "data.npy: the file was cut short or changed while it was being read. Restore it, and run again.\n"


@posix_only
@pytest.mark.parametrize(
    ("action", "stream_above", "status", "message"),
    [
        ("os.truncate('data.npy', 200)", 1, 2, CHANGED),
        ("os.truncate('data.npy', 200)", None, 2, CHANGED),
        ("np.save('data.npy', np.ones((2000, 3)))", None, 2, CHANGED),
        ("os.kill(os.getpid(), signal.SIGINT)", 1, 130, "inlier: interrupted.\n"),
    ],
    ids=["truncated stream", "truncated map", "rewritten map", "ctrl-c"],
)
def test_meddling_during_a_fit_ends_in_one_line_and_no_file(path, action, stream_above, status, message):
    script = MEDDLER.format(action=action, stream_above=stream_above)
    done = subprocess.run([sys.executable, "-c", script], cwd=path.parent, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert done.stderr.endswith(message)
    assert list(path.parent.iterdir()) == [path]


def test_a_cluster_takes_neither_text_nor_groups(refuse, path, tmp_path):
    assert "Drop --scheduler" in refuse("mean", path, "--scheduler", "unused", "--by", "0")
    assert "only .npy and Parquet" in refuse("mean", tmp_path / "data.csv", "--scheduler", "unused")
