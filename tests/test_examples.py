"""The examples, run as a user runs them and judged by what they print."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
# The report's columns.
PICKED, NEAREST, KMEANS_PICKED, KMEANS_NEAREST = range(4)


@pytest.fixture(scope="module")
def report():
    done = subprocess.run([sys.executable, EXAMPLES / "digits_in_junk.py"], capture_output=True, text=True)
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
