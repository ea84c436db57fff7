"""The lecture's two algorithms, transcribed line by line with no thought for speed: the oracle for the real ones."""

import numpy as np


def moments(X, w):
    mean = w @ X / w.sum()
    return mean, (w[:, None] * (X - mean)).T @ (X - mean) / w.sum()


def top_eigenpairs(covariance, k):
    values, vectors = np.linalg.eigh(covariance)
    return values[::-1][:k], vectors[:, ::-1][:, :k]


def whitened_scores(X, w, k):
    mean, covariance = moments(X, w)
    values, V = top_eigenpairs(covariance, k)
    return np.sum(((X - mean) @ V) ** 2 / values, axis=1)


def downweight(X, k, threshold):
    """The weights once the k-th eigenvalue is at most threshold(their sum), and how many rounds that took."""
    w = np.full(len(X), 1 / len(X))
    rounds = 0
    while top_eigenpairs(moments(X, w)[1], k)[0][-1] > threshold(w.sum()):
        tau = whitened_scores(X, w, k)
        w = w * np.maximum(1 - tau / tau[w > 0].max(), 0)
        rounds += 1
    return w, rounds


def sift(X, k, threshold, count, rng):
    w, _ = downweight(X, k, threshold)
    mean, covariance = moments(X, w)
    V = top_eigenpairs(covariance, k)[1]
    return X[rng.choice(len(X), count)] @ V @ V.T + mean - V @ V.T @ mean


def spectral_filter(X, threshold):
    return moments(X, downweight(X, 1, lambda _: threshold)[0])[0]
