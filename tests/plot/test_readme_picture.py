"""The README's picture shows fits that are right."""

import re
import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "examples" / "readme_picture.py"


def test_the_three_fits_find_the_truth(tmp_path, capsys):
    runpy.run_path(str(SCRIPT))["main"](picture := tmp_path / "overview.png")
    lines = capsys.readouterr().out.splitlines()
    (ours, median), null, slopes = ([float(x) for x in re.findall(r"-?\d+\.\d+", line)] for line in lines)
    assert ours < 0.5
    assert median > 20
    assert null[:2] == pytest.approx(null[2:], abs=0.05)
    assert slopes[:2] == pytest.approx(slopes[2:], abs=0.05)
    assert picture.stat().st_size < 150_000
