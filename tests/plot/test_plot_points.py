"""Pictures of rows that are points, against where the rows were planted."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from drawn import draw, gap, line, marks, tags
from matplotlib.path import Path

import inlier
from inlier import simulate
from inlier._checks import as_rows
from inlier._sketch import sketch_of_rows


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("function", "d"), [(inlier.mean, 8), (inlier.mean, 300), (inlier.covariance, 30), (inlier.locate, 30)]
)
def test_a_shift_along_a_random_direction_is_drawn_at_its_true_size(function, d):
    ax = draw(function(simulate.huber(2000, d, share=0.75, attack=simulate.Shift(10)).X))
    # A view may give up some of the gap to be plainer, but must not add to it.
    assert 5 < gap(marks(ax, "Kept"), marks(ax, "Rejected")) < 11.5


@pytest.mark.parametrize("rejected", [1, 10, 200])
def test_good_rows_that_were_rejected_do_not_stand_apart(rejected, rng):
    X = rng.standard_normal((1000, 600))
    result, labels = inlier.mean(X), np.where(np.arange(1000) < rejected, -1, 0)
    ax = draw(replace(result, _sketch=sketch_of_rows(as_rows(X, "X"), labels, result.mean[None], rng)))
    kept, others = marks(ax, "Kept"), marks(ax, "Rejected")
    assert len(others) >= min(rejected, 40)
    assert np.median(np.linalg.norm((others - kept.mean(axis=0)) / kept.std(axis=0), axis=1)) < 3


def test_rows_that_are_far_in_no_common_direction_are_seen_from_the_side(rng):
    X = rng.standard_normal((1000, 200))
    X[:100] *= 2
    ax = draw(inlier.mean(X))
    assert ax.get_ylabel() == "Distance in all other directions"
    assert np.median(marks(ax, "Rejected")[:, 1]) / np.median(marks(ax, "Kept")[:, 1]) == pytest.approx(2, rel=0.1)


def test_the_column_that_separates_is_chosen_and_named(rng):
    frame = pd.DataFrame(rng.standard_normal((500, 5)), columns=list("abcde"))
    frame.loc[:99, "d"] += 12
    ax = draw(inlier.mean(frame))
    names = [ax.get_xlabel(), ax.get_ylabel()]
    assert "d" in names
    assert set(map(tuple, frame.loc[:99, names].to_numpy())) <= set(map(tuple, marks(ax, "Rejected")))
    np.testing.assert_allclose(line(ax, "Mean"), 0, atol=0.2)


def test_each_group_is_apart_and_numbered_at_its_centre():
    ax = draw(inlier.list_means(simulate.huber(2000, 40, share=0.2, attack=simulate.Decoys(4, 16)).X))
    groups = [marks(ax, f"Group {j}") for j in range(5)]
    assert min(gap(*pair) for pair in combinations(groups, 2)) > 6
    np.testing.assert_allclose([tags(ax)[j] for j in range(5)], [rows.mean(axis=0) for rows in groups], atol=0.5)


def test_alternatives_are_drawn_apart_with_a_caution():
    with pytest.warns(inlier.InlierWarning):
        result = inlier.mean(simulate.huber(2000, 20, share=0.25, attack=simulate.Decoys(3, 14)).X, min_share=0.2)
    ax = draw(result)
    centres = [line.get_xydata()[0] for line in ax.lines if line.get_marker() == "P"]
    assert len(centres) == 4
    assert min(np.linalg.norm(a - b) for a, b in combinations(centres, 2)) > 7
    assert "1 doubt" in ax.get_title()


@pytest.mark.parametrize("d", [2, 6, 30])
def test_the_ellipse_holds_its_stated_share(d, rng):
    X = simulate.huber(3000, d, share=0.8, attack=simulate.Shift(12)).X @ rng.standard_normal((d, d))
    ax = draw(inlier.covariance(X))
    ellipse = Path(line(ax, "97.5% ellipse"))
    assert 0.955 < ellipse.contains_points(marks(ax, "Kept")).mean() < 0.995
    assert ellipse.contains_points(marks(ax, "Rejected")).mean() < 0.1


def test_rare_bad_rows_are_all_drawn_at_their_row_numbers(rng):
    values, planted = rng.standard_normal(70_000), [7, 300, 69_999]
    values[planted] = 15
    ax = draw(inlier.mean(values[:, None]))
    rejected = marks(ax, "Rejected")
    assert sorted(rejected[rejected[:, 1] == 15, 0]) == planted
    assert "of the 70,000 rows are drawn" in ax.get_legend().get_title().get_text()


def test_a_wild_row_is_pinned_clear_of_the_others_and_does_not_shrink_them(rng):
    X = rng.standard_normal((300, 2))
    X[0] = 1e300, 0
    ax = draw(inlier.mean(X))
    ((x, y),) = marks(ax, "Too far")
    assert y == 0
    assert X[1:, 0].max() + 0.3 < x < ax.get_xlim()[1] < 6
