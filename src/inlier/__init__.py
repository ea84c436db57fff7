"""The true centre of data in which many rows, even most, are wrong."""

from inlier import simulate
from inlier._errors import InlierError, InlierWarning
from inlier._means.list_means import list_means
from inlier._means.mean import mean
from inlier._means.results import ListMeansResult, MeanResult

__all__ = ["InlierError", "InlierWarning", "ListMeansResult", "MeanResult", "list_means", "mean", "simulate"]
