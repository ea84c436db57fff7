"""Pictures of regressions, against the lines that the rows were drawn from."""

import numpy as np
import pytest
from drawn import draw, line, marks, tags

import inlier


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_line_is_the_true_one_and_the_moved_rows_are_crosses(rng):
    x = rng.uniform(0, 5, 400)
    y = 2 * x + 1 + 0.1 * rng.standard_normal(400) + 4 * (np.arange(400) < 100)
    ax = draw(inlier.regress(x[:, None], y))
    fit = line(ax, "Fit")
    fit = fit[~np.isnan(fit[:, 1])]
    assert np.ptp(fit[:, 0]) > 4.5
    np.testing.assert_allclose(fit[:, 1], 2 * fit[:, 0] + 1, atol=0.05)
    assert set(x[:100]) <= set(marks(ax, "Rejected")[:, 0])
    assert len(marks(ax, "Kept")) > 290


def test_residuals_show_the_noise_and_rare_moved_rows(rng):
    X = rng.standard_normal((6000, 4))
    y = X.sum(axis=1) + 0.5 * rng.standard_normal(6000)
    y[::1000] += 7
    ax = draw(inlier.regress(X, y))
    assert marks(ax, "Kept")[:, 1].std() == pytest.approx(0.5, rel=0.1)
    assert np.count_nonzero(marks(ax, "Rejected")[:, 1] > 5) == 6


def test_each_model_has_a_lane_with_its_own_noise(rng):
    X, noise = rng.standard_normal((900, 3)), rng.standard_normal(900)
    y = np.where(np.arange(900) < 600, X @ [3, 0, 1] + 0.1 * noise, X @ [-3, 2, 0] + 0.3 * noise)
    ax = draw(inlier.list_regressions(X, y, 0.25))
    for model, scale in enumerate([0.1, 0.3]):
        places, residuals = marks(ax, f"Model {model}").T
        assert np.abs(places - model).max() < 0.5
        assert residuals.std() == pytest.approx(scale, rel=0.15)


@pytest.mark.parametrize("function", [inlier.max_affine, inlier.max_linear])
def test_pieces_are_numbered_on_their_lines_away_from_the_kink(function, rng):
    x = rng.standard_normal(500)
    result = function(x[:, None], 2 * np.abs(x) + 0.05 * rng.standard_normal(500), 2)
    ax = draw(result)
    grid, heights = line(ax, "Expected response").T
    assert np.nanmax(np.abs(heights - 2 * np.abs(grid))) < 0.1
    for piece, slope in enumerate(result.coefs[:, 0]):
        place, height = tags(ax)[piece]
        assert place * np.sign(slope) > 1
        assert height == pytest.approx(2 * abs(place), abs=0.1)
