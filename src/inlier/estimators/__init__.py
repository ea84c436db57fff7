"""A scikit-learn estimator for each fitting function. Each keeps its function's whole answer as `result_`."""

try:
    from sklearn.utils.validation import validate_data as _new_in_1_6  # noqa: F401
except ImportError as error:
    raise ImportError(
        'inlier.estimators needs scikit-learn 1.6 or later. Install the sklearn extra: pip install ".[sklearn]" in '
        "inlier's source folder."
    ) from error

from inlier.estimators._covariance import MinCovDet, RobustCovariance
from inlier.estimators._list_locations import ListLocations
from inlier.estimators._list_means import ListMeans
from inlier.estimators._list_regressions import ListRegressions
from inlier.estimators._locate import RobustLocation
from inlier.estimators._maxima import MaxAffineRegressor, MaxLinearRegressor
from inlier.estimators._mean import RobustMean
from inlier.estimators._regress import RobustRegressor

__all__ = [
    "ListLocations",
    "ListMeans",
    "ListRegressions",
    "MaxAffineRegressor",
    "MaxLinearRegressor",
    "MinCovDet",
    "RobustCovariance",
    "RobustLocation",
    "RobustMean",
    "RobustRegressor",
]
