"""The lecture's lemmas, round by round on labelled rows, and the fast loop against the literal one."""

import lecture
import numpy as np
import pytest

import inlier
from inlier import simulate
from inlier._means.papers import downweighting
from inlier._means.papers.filter import Majority
from inlier._means.papers.sift import Minority
from inlier._rows import Rows

# Each is wide in more directions than SIFT scores, so that its loop has to run.
WIDE_ATTACKS = [
    simulate.Halo(6, 10),
    simulate.Decoys(80, 40),
    simulate.LowRank(30, 8, 5),
    simulate.Scatter(10, 1e4, one_sided=True),
]
MINORITY_ATTACKS = [simulate.Shift(12), simulate.Decoys(6, 30), simulate.Ramp(60), simulate.Scatter(10, 1e4)]


class Labelled:
    """Rows that meet the lecture's Assumption 1 exactly: `variance` is measured on the good rows themselves."""

    def __init__(self, share, attack, inliers="gaussian", n=1500, d=40):
        data = simulate.huber(n, d, share=share, attack=attack, inliers=inliers)
        self.X, self.good, self.mu = data.X, data.good, data.oracle
        self.share = data.good.mean()
        self.variance = np.linalg.eigvalsh(np.cov(data.X[data.good].T, bias=True))[-1]

    def rounds(self, column):
        start = np.full(len(self.X), 1 / len(self.X))
        return list(downweighting.rounds(Rows.of(self.X), start, self.mu, column, np.random.default_rng(0)))

    def sift_rounds(self):
        column = Minority(self.variance, self.share)
        return column, self.rounds(column)


@pytest.fixture(params=["covariance", "block iteration"])
def either_solver(request, monkeypatch):
    if request.param == "block iteration":
        monkeypatch.setattr(downweighting, "MAX_COVARIANCE_COLUMNS", 0)


@pytest.mark.usefixtures("either_solver")
@pytest.mark.parametrize("inliers", ["gaussian", "student_t", "anisotropic"])
@pytest.mark.parametrize("attack", WIDE_ATTACKS, ids=repr)
def test_sift_against_theory(attack, inliers):
    data = Labelled(0.25, attack, inliers)
    column, rounds = data.sift_rounds()
    good, share = data.good, data.share
    assert len(rounds) > 1
    for w, mean, spectrum, scores in rounds:
        assert w[good].sum() >= share * np.sqrt(w.sum()) * (1 - 1e-12), "the invariant"
        top = np.linalg.eigvalsh(lecture.moments(data.X, w)[1])[-1]
        signature = 2 * (data.variance + np.sqrt(w.sum()) * top) / share
        assert np.sum((mean - data.mu) ** 2) <= signature, "the spectral signature"
        if scores is not None:
            assert np.average(scores, weights=w) == pytest.approx(column.rank, rel=1e-6)
            bound = column.good_score(w.sum(), spectrum.variances)
            assert np.average(scores[good], weights=w[good]) <= bound < column.rank / 2, "the score condition"

    w, mean, (variances, directions), _ = rounds[-1]
    assert variances[-1] <= column.threshold(w.sum()), "the stopping rule"
    error = mean - data.mu
    outside = error - error @ directions.T @ directions
    assert outside @ outside <= 2 * (data.variance + np.sqrt(w.sum()) * column.threshold(w.sum())) / share


@pytest.mark.usefixtures("either_solver")
@pytest.mark.parametrize("share", [0.95, 0.7])
@pytest.mark.parametrize("attack", MINORITY_ATTACKS, ids=repr)
def test_filter_against_theory(attack, share):
    data = Labelled(share, attack)
    bad_share, good = 1 - data.share, data.good
    rounds = data.rounds(Majority(data.variance, bad_share))
    assert len(rounds) > 1 or share == 0.95
    for w, mean, spectrum, scores in rounds:
        removed = 1 / len(w) - w
        assert removed[good].sum() <= removed[~good].sum(), "the invariant"
        signature = np.sqrt(bad_share / (1 - 2 * bad_share)) * np.sqrt([data.variance, spectrum.variances[0]]).sum()
        assert np.linalg.norm(mean - data.mu) <= signature, "the spectral signature"
        if scores is not None:
            assert w[good] @ scores[good] < w @ scores / 2, "the score condition"


@pytest.mark.parametrize("attack", WIDE_ATTACKS[:3], ids=repr)
def test_scores_against_the_lecture(attack):
    data = Labelled(0.25, attack)
    column, rounds = data.sift_rounds()
    for w, _, _, scores in rounds[:-1]:
        np.testing.assert_allclose(scores, lecture.whitened_scores(data.X, w, column.rank), rtol=1e-6)


@pytest.mark.parametrize("attack", WIDE_ATTACKS, ids=repr)
def test_sift_against_the_lecture(attack):
    data = Labelled(0.25, attack, n=600)
    column, rounds = data.sift_rounds()
    weights, literal_rounds = lecture.downweight(data.X, column.rank, column.threshold)
    assert len(rounds) - 1 <= literal_rounds
    fast = rounds[-1].weights
    assert fast[data.good].sum() / fast.sum() >= 0.9 * weights[data.good].sum() / weights.sum()

    literal = lecture.sift(data.X, column.rank, column.threshold, 32, np.random.default_rng(0))
    ours = inlier.list_means(data.X, data.share, sigma=np.sqrt(data.variance), method="sift").means
    literal_error, our_error = (np.linalg.norm(means - data.mu, axis=1).min() for means in (literal, ours))
    assert our_error <= 1.5 * literal_error


@pytest.mark.parametrize("attack", MINORITY_ATTACKS, ids=repr)
def test_filter_against_the_lecture(attack):
    data = Labelled(0.8, attack, n=600)
    column = Majority(data.variance, 1 - data.share)
    literal = lecture.spectral_filter(data.X, column.threshold(1))
    bound = np.sqrt(column.threshold(1) * (1 - data.share))
    assert np.linalg.norm(data.rounds(column)[-1].mean - literal) <= bound


def test_rounds_grow_no_faster_than_the_logarithm_of_n_and_of_the_range():
    def count(n, farthest):
        return len(Labelled(0.25, simulate.Scatter(10, farthest), n=n).sift_rounds()[1])

    base = count(1000, 1e3)
    assert count(32_000, 1e3) <= base + np.log2(32)
    assert count(1000, 1e6) <= base + 2 * np.log2(1e3)


def test_large_d_needs_no_square_matrix(monkeypatch):
    products = []
    covariance = Rows.covariance

    def spy(rows, weights, mean, times=None):
        products.append(times)
        return covariance(rows, weights, mean, times)

    monkeypatch.setattr(Rows, "covariance", spy)
    data = simulate.huber(1500, 1200, share=0.3, attack=simulate.Decoys(40, 80))
    assert data.error(inlier.list_means(data.X, 0.25, sigma=1, method="sift").means) < 2.6 / np.sqrt(0.25)
    assert products
    assert all(times is not None and len(times) < 30 for times in products)
