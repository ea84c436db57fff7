"""The true centre of data in which many rows, even most, are wrong."""

from inlier import simulate
from inlier._errors import InlierError, InlierWarning
from inlier._io import open_rows
from inlier._means.list_means import list_means
from inlier._means.mean import mean
from inlier._means.results import ListMeansResult, MeanResult
from inlier._models.lines.list_regressions import list_regressions
from inlier._models.lines.results import ListRegressionsResult
from inlier._models.maxima.maxima import max_affine, max_linear
from inlier._models.maxima.results import MaximumResult
from inlier._models.regression.regress import regress
from inlier._models.regression.results import RegressResult
from inlier._models.scatter.covariance import covariance
from inlier._models.scatter.results import CovarianceResult
from inlier._plot import plot
from inlier._shifts.list_locations import list_locations
from inlier._shifts.locate import locate
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.results import ListLocationsResult, LocateResult

__all__ = [
    "CovarianceResult",
    "InlierError",
    "InlierWarning",
    "ListLocationsResult",
    "ListMeansResult",
    "ListRegressionsResult",
    "LocateResult",
    "MaximumResult",
    "MeanResult",
    "NoiseLaw",
    "RegressResult",
    "covariance",
    "list_locations",
    "list_means",
    "list_regressions",
    "locate",
    "max_affine",
    "max_linear",
    "mean",
    "open_rows",
    "plot",
    "regress",
    "simulate",
]
