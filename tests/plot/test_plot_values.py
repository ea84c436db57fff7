"""The histogram, the null and the QQ plot, against the laws that the values were drawn from."""

import numpy as np
import pytest
from drawn import draw, line, tags
from scipy import stats

import inlier


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def bars(ax, name="All rows"):
    (patch,) = [patch for patch in ax.patches if patch.get_label() == name]
    return patch.get_data()


def quantile_dots(ax):
    (inset,) = ax.child_axes
    return np.vstack([line.get_xydata() for line in inset.lines[1:]])


@pytest.mark.parametrize(("noise", "law"), [("gaussian", stats.norm(3, 2)), ("laplace", stats.laplace(3, 2))])
def test_the_curve_is_the_true_null_and_the_excess_is_the_moved_rows(noise, law, rng):
    y = law.rvs(30_000, random_state=rng)
    y[:6000] += 18
    ax = draw(inlier.locate(y, noise=noise))
    heights, edges, _ = bars(ax)
    np.testing.assert_allclose(heights, np.histogram(y, edges)[0] / len(y))

    (x, curve), half = line(ax, "Fitted null").T, (edges[1] - edges[0]) / 2
    truth = 0.8 * (law.cdf(x + half) - law.cdf(x - half))
    np.testing.assert_allclose(curve, truth, atol=0.05 * truth.max())
    top, _, floor = bars(ax, "More than the null")
    assert (top - floor).sum() == pytest.approx(0.2, abs=0.015)


def test_with_standard_errors_the_null_is_standard(rng):
    se = rng.uniform(0.1, 10, 5000)
    ax = draw(inlier.locate(50 + se * rng.standard_normal(5000), se=se))
    (x, curve), (heights, edges, _) = line(ax, "Fitted null").T, bars(ax)
    width = edges[1] - edges[0]
    np.testing.assert_allclose(curve / width, stats.norm.pdf(x), atol=0.01)
    np.testing.assert_allclose(heights / width, stats.norm.pdf(edges[1:] - width / 2), atol=0.05)


def test_the_qq_plot_is_straight_for_noise_and_shows_even_one_moved_row(rng):
    y = 5 + 3 * rng.standard_normal(100_000)
    y[17] = 5 + 3 * 8
    expected, observed = quantile_dots(draw(inlier.locate(y))).T
    is_body = np.abs(expected) < 3
    np.testing.assert_allclose(observed[is_body], expected[is_body], atol=0.1)
    assert expected.max() == pytest.approx(stats.norm.isf(0.5 / len(y)), abs=0.02)
    assert observed.max() == pytest.approx(8, abs=0.1)


def test_each_location_is_numbered_over_a_peak_of_its_share(rng):
    y = rng.standard_normal(30_000) + np.repeat([20, 0, 9], [15_000, 9000, 6000])
    ax = draw(inlier.list_locations(y))
    np.testing.assert_allclose([tags(ax)[j][0] for j in range(3)], [20, 0, 9], atol=0.1)
    heights, edges, _ = bars(ax)
    np.testing.assert_allclose(heights, np.histogram(y, edges)[0] / len(y), atol=0.003)
    peaks = np.interp([20, 0, 9], *line(ax, "Fitted null").T)
    np.testing.assert_allclose(peaks / peaks.sum(), [0.5, 0.3, 0.2], atol=0.02)


def test_rounded_values_leave_no_empty_bars(rng):
    heights, edges, _ = bars(draw(inlier.locate(np.round(3 * rng.standard_normal(20_000)))))
    assert heights[np.abs(edges[1:]) < 6].all()


def test_values_off_the_axis_are_counted(rng):
    ax = draw(inlier.locate(np.r_[rng.standard_normal(900), np.full(100, 1e300)]))
    assert ax.get_xlim()[1] < 6
    assert [text.get_text() for text in ax.texts] == ["10% →\nfarther out"]
