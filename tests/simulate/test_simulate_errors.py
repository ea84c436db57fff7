"""A bad argument is refused with its name, the value seen and the remedy."""

import dataclasses
import math

import numpy as np
import pytest

from inlier import simulate
from inlier._errors import InputTypeError, InputValueError

NUMERIC_PARAMETERS = [
    (default, field.name)
    for default in [*simulate.ATTACKS.values(), *simulate.LAWS.values()]
    for field in dataclasses.fields(default)
    if field.type in (int, float)
]


@pytest.mark.parametrize("model", [simulate.huber, simulate.strong])
@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"n": 0}, InputValueError, "n is 0; pass an integer of at least 1"),
        ({"n": 1e3}, InputTypeError, "n is 1000.0; pass an integer"),
        ({"d": True}, InputTypeError, "d is True"),
        ({"share": 0}, InputValueError, "share is 0; pass a finite number above 0 and no more than 1"),
        ({"share": 80}, InputValueError, "share is 80"),
        ({"sigma": math.inf}, InputValueError, "sigma is inf"),
        ({"mean": [1, 2, 3]}, InputValueError, r"mean has shape \(3,\); pass .* \(2,\)"),
        ({"mean": [1, math.nan]}, InputValueError, r"mean is \[1, nan\]"),
        ({"mean": "0"}, InputTypeError, "mean is '0'"),
        ({"rng": -1}, InputValueError, "rng is -1"),
        ({"rng": "seed"}, InputTypeError, "rng is 'seed'"),
        ({"attack": "shfit"}, InputValueError, "attack is 'shfit'; pass one of 'shift'"),
        ({"attack": simulate.Shift}, InputTypeError, r"pass an instance, Shift\(\)"),
        ({"attack": None}, InputTypeError, "attack is None; pass a callable"),
        ({"attack": lambda scene, rng: np.ones(2)}, InputValueError, r"attack returned shape \(2,\)"),
        ({"attack": lambda scene, rng: None}, InputTypeError, "attack returned is None"),
        ({"inliers": "cauchy"}, InputValueError, "inliers is 'cauchy'; pass one of 'gaussian'"),
        ({"inliers": lambda n, d, rng: np.full((n, d), np.nan)}, InputValueError, "inliers returned NaN"),
    ],
)
def test_bad_model_arguments(model, arguments, error, message):
    with pytest.raises(error, match=message):
        model(**{"n": 50, "d": 2, **arguments})


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: simulate.before_noise(9, noise="t"), InputValueError, "pass one of 'gaussian', 'laplace'"),
        (lambda: simulate.before_noise(9, noise=None), InputTypeError, "noise is None"),
        (lambda: simulate.before_noise(9, scale=0), InputValueError, "scale is 0"),
        (lambda: simulate.before_noise(9, location=[1, 2]), InputValueError, "location has shape"),
        (lambda: simulate.before_noise(9, attack="near_copies"), InputValueError, "call simulate.strong"),
        (lambda: simulate.huber(50, 2, attack="near_copies"), InputValueError, "call simulate.strong"),
        (lambda: simulate.huber(9, 2).error([1, 2, 3, 4]), InputValueError, r"estimates has shape \(4,\)"),
        (lambda: simulate.huber(2, 2, share=1e-9).oracle, InputValueError, "raise n or share"),
        (lambda: simulate.StudentT(df=2), InputValueError, "df is 2; pass a finite number above 2"),
        (lambda: simulate.Scatter(10, 5), InputValueError, "farthest is 5; pass a finite number no less than 10"),
        (lambda: simulate.Mixture("shift"), InputTypeError, "attacks is 'shift'; pass a list"),
        (lambda: simulate.Mixture([]), InputValueError, "at least one attack"),
        (lambda: simulate.Mixture(["box", "boks"]), InputValueError, r"attacks\[1\] is 'boks'"),
        (lambda: simulate.Mixture(weights=[1, 1]), InputValueError, r"weights is \[1, 1\]"),
        (lambda: simulate.Mixture(weights=[1, 1, -1]), InputValueError, "non-negative"),
        (lambda: simulate.Mixture(weights=[0, 0, 0]), InputValueError, "not all zero"),
    ],
)
def test_other_bad_calls(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(("default", "name"), NUMERIC_PARAMETERS)
def test_every_numeric_parameter_is_checked(default, name):
    with pytest.raises(InputTypeError, match=f"{name} is '1'"):
        dataclasses.replace(default, **{name: "1"})
