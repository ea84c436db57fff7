"""The true centre of data in which many rows, even most, are wrong."""

from inlier import simulate
from inlier._errors import InlierError, InlierWarning
from inlier._means.list_means import list_means
from inlier._means.mean import mean
from inlier._means.results import ListMeansResult, MeanResult
from inlier._shifts.list_locations import list_locations
from inlier._shifts.locate import locate
from inlier._shifts.noise import NoiseLaw
from inlier._shifts.results import ListLocationsResult, LocateResult

__all__ = [
    "InlierError",
    "InlierWarning",
    "ListLocationsResult",
    "ListMeansResult",
    "LocateResult",
    "MeanResult",
    "NoiseLaw",
    "list_locations",
    "list_means",
    "locate",
    "mean",
    "simulate",
]
