"""`list_locations` against the truth."""

import numpy as np
import pytest

import inlier
from inlier._shifts import labels


def draw(rng, atoms, shares, n, noise="gaussian"):
    """Values at `atoms` among evenly spread junk, and the atom of each (-1: none)."""
    source = rng.choice(len(atoms) + 1, n, p=[1 - sum(shares), *shares]) - 1
    shifts = np.where(source < 0, rng.uniform(min(atoms) - 8, max(atoms) + 8, n), np.array(atoms)[source])
    return shifts + (rng.standard_normal(n) if noise == "gaussian" else rng.laplace(size=n)), source


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scale", [None, 1.0])
@pytest.mark.parametrize(
    ("atoms", "shares", "noise"),
    [
        ([0, 2.6, -3.4], [0.27, 0.21, 0.17], "gaussian"),
        ([40, -7, 3, 9, -11], [0.22, 0.2, 0.18, 0.16, 0.14], "gaussian"),
        ([1e6, 0], [0.5, 0.2], "gaussian"),
        ([1, -1], [0.4, 0.2], "laplace"),
        ([5], [1.0], "gaussian"),
    ],
)
def test_against_the_truth(atoms, shares, noise, scale, seed):
    y, _ = draw(np.random.default_rng(seed), atoms, shares, 80_000, noise)
    result = inlier.list_locations(y, 0.12, scale=scale, noise=noise)
    np.testing.assert_allclose(result.locations, atoms, atol=0.1, rtol=0)
    np.testing.assert_allclose(result.shares, shares, atol=0.02)
    assert result.scale == pytest.approx(1, abs=0.05)


def test_labels_follow_the_source_and_skip_missing_values():
    y, source = draw(np.random.default_rng(0), [0, 30], [0.6, 0.3], 20_000)
    y[:2] = np.nan, np.inf
    found = inlier.list_locations(y).labels
    assert found[:2].tolist() == [-1, -1]
    assert np.mean(found == source) > 0.96


def test_a_value_below_min_share_is_left_out():
    y, _ = draw(np.random.default_rng(0), [0, 8], [0.5, 0.1], 30_000)
    assert len(inlier.list_locations(y, 0.2).locations) == 1


def test_each_row_has_its_own_error():
    rng = np.random.default_rng(0)
    se = rng.lognormal(0, 0.5, 20_000)
    y = rng.choice([0, 3, 40], 20_000, p=[0.45, 0.35, 0.2]) + se * rng.standard_normal(20_000)
    np.testing.assert_allclose(inlier.list_locations(y, 0.15, se=se, scale=1).locations, [0, 3, 40], atol=0.06)


def test_no_shared_value_is_a_doubt():
    with pytest.warns(inlier.InlierWarning, match="No value"):
        result = inlier.list_locations(np.random.default_rng(0).uniform(0, 60, 20_000), 0.2, scale=1)
    assert len(result.locations) == 0
    assert (result.labels == -1).all()


def test_values_with_no_noise_are_counted():
    result = inlier.list_locations([4] * 30 + [7], 0.2)
    assert (result.locations.tolist(), result.scale) == ([4], 0)


@pytest.mark.parametrize(
    ("y", "min_share", "cause"), [(np.ones((9, 2)), 0.1, "list_means"), (np.ones(9), 1e-3, "limit")]
)
def test_refusals(y, min_share, cause):
    with pytest.raises(ValueError, match=cause):
        inlier.list_locations(y, min_share)


@pytest.mark.parametrize("noise", ["gaussian", "laplace"])
def test_labels_by_interval_are_those_found_one_by_one(noise, monkeypatch):
    y, _ = draw(np.random.default_rng(0), [0, 3, 30], [0.4, 0.25, 0.2], 50_000, noise)
    y[:4] = np.nan, np.inf, -np.inf, 1e300
    by_interval = inlier.list_locations(y, noise=noise).labels
    monkeypatch.setattr(labels, "FEW_ROWS", np.inf)
    np.testing.assert_array_equal(by_interval, inlier.list_locations(y, noise=noise).labels)
