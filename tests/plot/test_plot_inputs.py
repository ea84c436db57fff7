"""Awkward data, names and axes. A warning from NumPy or Matplotlib fails these tests."""

import pickle
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from drawn import draw, marks, render

import inlier

pytestmark = pytest.mark.filterwarnings("ignore::inlier.InlierWarning")


def shifted(d, n=200):
    X = np.random.default_rng(0).standard_normal((n, d))
    X[: n // 5] += 8
    return X


def wild(d):
    X = shifted(d)
    X[:4] = [[1e300], [-1e300], [np.nan], [np.inf]]
    return X


FITS = {
    "one row": lambda: inlier.mean(np.ones((1, 3))),
    "three rows": lambda: inlier.list_means(shifted(20, 3)),
    "wide": lambda: inlier.mean(shifted(5000, 30)),
    "equal rows": lambda: inlier.mean(np.ones((50, 20))),
    "equal rows but some": lambda: inlier.list_means(np.repeat(np.eye(2, 20), [40, 10], axis=0)),
    "equal values": lambda: inlier.locate(np.full(50, 3.0)),
    "no covariance": lambda: inlier.covariance(np.ones((50, 3))),
    "exact plane": lambda: inlier.regress(shifted(2), shifted(2).sum(axis=1)),
    "wild rows": lambda: inlier.mean(wild(20)),
    "wild column": lambda: inlier.covariance(wild(1)),
    "wild values": lambda: inlier.locate(wild(1)[:, 0]),
    "wild location": lambda: inlier.list_locations([0, 1, -1.7e308, -1.7e308, -1.7e308]),
    "wild responses": lambda: inlier.regress(shifted(1), wild(1)[:, 0]),
    "wild predictors": lambda: inlier.list_regressions(wild(2), shifted(2).sum(axis=1), 0.4),
    "tiny units": lambda: inlier.mean(1e-200 * shifted(20)),
    "huge units": lambda: inlier.list_means(1e200 * shifted(4), 0.15),
    "many groups": lambda: inlier.list_means(np.tile(40 * np.eye(20), (40, 1)) + shifted(20, 1000)[200:], 0.04),
    "no location": lambda: inlier.list_locations(np.linspace(0, 100, 500), 0.3, scale=1),
    "no model": lambda: inlier.list_regressions(shifted(2), np.linspace(0, 1, 200) ** 8 * (-1) ** np.arange(200), 0.95),
}


@pytest.mark.parametrize("case", FITS)
def test_awkward_data_are_drawn_within_the_axes(case):
    ax = render(draw(pickle.loads(pickle.dumps(FITS[case]()))))
    rows = [
        points.get_offsets() for points in ax.collections if isinstance(points, matplotlib.collections.PathCollection)
    ]
    rows += [bars.get_path().vertices for bars in ax.patches]
    places = ax.transLimits.transform(np.vstack(rows))
    assert len(places)
    assert np.abs(places - 0.5).max() < 0.501


@pytest.mark.parametrize("d", [2, 20])
def test_an_offset_of_a_billion_leaves_the_picture_as_it_was(d):
    near, far = (draw(inlier.mean(shifted(d) + offset)) for offset in (0, 1e9))
    spread_near, spread_far = (ax.transLimits.transform(marks(ax, "Kept")).std(axis=0) for ax in (near, far))
    np.testing.assert_allclose(spread_far, spread_near, rtol=0.05)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (r"from $5 to $\frac{", r"from $5 to $\frac{"),
        ("<b>доход</b>", "<b>доход</b>"),
        ("two\nlines\x00", "two lines"),
        ("long" * 50, "long" * 9 + "lon…"),
        # Of the fonts that come with Matplotlib, only one that is not the default has this letter.
        ("\N{SCRIPT SMALL G} force", "\N{SCRIPT SMALL G} force"),
        # No font has this one, as many machines have none for Chinese.
        ("\U000e0fff", "Column 0"),
    ],
)
def test_column_names_are_plain_legible_text(name, shown):
    assert render(draw(inlier.mean(pd.DataFrame(shifted(2), columns=[name, "y"])))).get_xlabel() == shown


@pytest.mark.parametrize("inches", [(2, 1.8), (3.4, 2.6)])
@pytest.mark.parametrize("d", [1, 20])
def test_words_fit_small_axes(inches, d):
    ax = render(draw(inlier.covariance(shifted(d)) if d > 1 else inlier.locate(shifted(1)), inches))
    for words in filter(None, [ax.title, ax.xaxis.label, ax.yaxis.label, ax.get_legend()]):
        assert all(ax.figure.bbox.padded(1).contains(*corner) for corner in words.get_window_extent().get_points())
    assert ax.bbox.width * ax.bbox.height > 0.2 * ax.figure.bbox.width * ax.figure.bbox.height


def test_a_file_is_drawn_after_it_is_gone(tmp_path):
    np.save(path := tmp_path / "rows.npy", shifted(2))
    result = inlier.mean(inlier.open_rows(path))
    path.unlink()
    assert set(shifted(2)[:40, 0]) <= set(marks(draw(result), "Rejected")[:, 0])


def test_what_is_not_a_result_or_axes_is_refused():
    with pytest.raises(TypeError, match="result is of type ndarray"):
        inlier.plot(shifted(2))
    with pytest.raises(TypeError, match="ax is of type list"):
        inlier.plot(inlier.mean(shifted(2)), [])


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"\[plot\]"):
        inlier.plot(inlier.mean(shifted(2)))


def test_matplotlib_is_loaded_only_to_draw_on_a_new_pyplot_figure(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    script = """
import sys, inlier, inlier._report
result = inlier.mean([[1.0], [2.0], [3.0]])
assert "matplotlib" not in sys.modules
ax = inlier.plot(result)
assert sys.modules["matplotlib.pyplot"].gca() is ax
"""
    subprocess.run([sys.executable, "-c", script], check=True)
