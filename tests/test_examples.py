"""The examples, run as a user runs them and judged by what they print."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
# The columns of the report on digits.
PICKED, NEAREST, KMEANS_PICKED, KMEANS_NEAREST = range(4)


def run_example(name, *arguments):
    return subprocess.run([sys.executable, EXAMPLES / name, *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def report():
    done = run_example("digits_in_junk.py")
    assert done.returncode == 0, done.stderr
    assert "InlierWarning" not in done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def errors(report):
    table = np.loadtxt(re.findall(r"^\d .*", report, re.MULTILINE))
    assert table[:, 0].tolist() == list(range(10))
    return table[:, 1:]


def percentage(pattern, report):
    return float(re.search(pattern.format(r"([\d.]+)%"), report)[1])


def test_every_digit_has_an_entry_within_its_own_deviation(errors):
    assert errors[:, NEAREST].max() < 1
    assert errors[:, NEAREST].mean() < 0.5


def test_picked_entries_beat_even_the_nearest_centres_of_kmeans(errors):
    assert errors[:, PICKED].mean() < 0.75
    assert errors[:, PICKED].mean() < errors[:, KMEANS_NEAREST].mean()


def test_junk_is_told_from_digits(report):
    # Only the drowned third of the junk is scatter. The rest has a mean and a bounded spread, as good rows do.
    assert percentage("{} of the junk", report) > 10
    assert percentage("{} of the digits", report) < 5
    assert percentage("picked groups hold {}", report) < 5


def test_data_is_credited(report):
    assert "E. Alpaydin and C. Kaynak" in report


def rows_of(method, printed):
    """The figures on each line that the method's name opens."""
    return [
        [float(cell) for cell in line.split()] for line in re.findall(rf"^ *{method}  +(.*)", printed, re.MULTILINE)
    ]


@pytest.mark.slow
def test_the_audit_finds_spam_that_blinds_neighbour_distance_and_keeps_up_on_topics():
    done = run_example("audit_embeddings.py")
    assert done.returncode == 0, done.stderr
    ((spam, off_topic, _),) = rows_of("inlier", done.stdout)
    neighbours = np.array(rows_of(r"neighbour \d+", done.stdout))
    assert spam > 0.9
    assert neighbours[:, 0].max() < 0.5
    assert off_topic > neighbours[:, 1].max() - 0.03
    for peer in "IsolationForest", "k-means":
        assert np.greater([spam, off_topic], rows_of(peer, done.stdout)[0][:2]).all()
    assert "Princeton University" in done.stdout


@pytest.mark.slow
def test_the_audit_names_a_missing_corpus(tmp_path):
    done = run_example("audit_embeddings.py", tmp_path)
    assert done.returncode == 2
    assert "data.noun is missing" in done.stderr


@pytest.mark.slow
def test_the_genes_have_a_wider_null_than_theory_and_known_markers_come_first():
    done = run_example("calibrate_genes.py")
    assert done.returncode == 0, done.stderr
    (centre, scale, discoveries), (shuffles_with_any, _), _ = rows_of("inlier", done.stdout)
    assert abs(centre) < 0.3
    assert scale == pytest.approx(rows_of("statsmodels", done.stdout)[0][1], abs=0.15)
    assert 30 < discoveries < rows_of("theory", done.stdout)[0][2] / 2
    assert shuffles_with_any < 30
    assert "T-CELL ANTIGEN CD7" in done.stdout
    assert "Golub" in done.stdout
