from . import simulate
from ._errors import InlierError, InlierWarning
from ._io import open_rows
from ._means.list_means import list_means
from ._means.mean import mean
from ._means.results import ListMeansResult, MeanResult
from ._models.lines.list_regressions import list_regressions
from ._models.lines.results import ListRegressionsResult
from ._models.maxima.maxima import max_affine, max_linear
from ._models.maxima.results import MaximumResult
from ._models.regression.regress import regress
from ._models.regression.results import RegressResult
from ._models.scatter.covariance import covariance
from ._models.scatter.results import CovarianceResult
from ._plot import plot
from ._shifts.list_locations import list_locations
from ._shifts.locate import locate
from ._shifts.noise import NoiseLaw
from ._shifts.results import ListLocationsResult, LocateResult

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
