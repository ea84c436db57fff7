"""The report: each regression and the covariance beside its peers."""

from collections.abc import Iterator

from benchmarks.models import covariance, lines, maxima, regression


def report(*, quick: bool) -> Iterator[str]:
    for part in (regression, lines, maxima, covariance):
        yield from part.report(quick=quick)
