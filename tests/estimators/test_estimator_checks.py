"""scikit-learn's own checks, with no expected failures."""

import pytest
from sklearn.utils import estimator_checks

from inlier import estimators

# The checks fit tiny random tables, which the functions rightly doubt.
pytestmark = pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
ESTIMATORS = [getattr(estimators, name)() for name in estimators.__all__]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_check_estimator(estimator):
    outcomes = estimator_checks.check_estimator(estimator, on_skip=None, on_fail=None)
    # The array API check runs only where SCIPY_ARRAY_API is set.
    unmet = [
        (outcome["check_name"], outcome["exception"])
        for outcome in outcomes
        if outcome["status"] != "passed"
        and (outcome["status"], "array_api" in outcome["check_name"]) != ("skipped", True)
    ]
    assert not unmet
    assert len(outcomes) > 35


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_column_names_are_checked(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_the_transformer_names_its_output(check):
    check("RobustLocation", estimators.RobustLocation())
