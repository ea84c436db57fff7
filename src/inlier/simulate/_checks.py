"""Checks of the caller's arguments, and of what the caller's own laws and attacks return."""

import math
import reprlib
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

from inlier._errors import InputTypeError, InputValueError
from inlier._types import Floats, Seed

Choice = TypeVar("Choice")


def _complaint(name: str, value: object, remedy: str) -> str:
    return f"{name} is {reprlib.repr(value)}; pass {remedy}."


def check_count(name: str, value: int) -> None:
    """Require a positive integer."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputTypeError(_complaint(name, value, "an integer"))
    if value < 1:
        raise InputValueError(_complaint(name, value, "an integer of at least 1"))


def check_number(
    name: str, value: float, *, above: float = -math.inf, at_least: float = -math.inf, at_most: float = math.inf
) -> None:
    """Require a finite real number within the given bounds."""
    bounds = {"above": above, "no less than": at_least, "no more than": at_most}
    limits = " and ".join(f"{words} {bound:g}" for words, bound in bounds.items() if math.isfinite(bound))
    remedy = f"a finite number {limits}".rstrip()
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputTypeError(_complaint(name, value, remedy))
    if not (math.isfinite(value) and value > above and at_least <= value <= at_most):
        raise InputValueError(_complaint(name, value, remedy))


def as_floats(name: str, value: object) -> Floats:
    """Convert to a float64 array, refusing text, complex numbers and ragged lists."""
    try:
        return np.asarray(value).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputTypeError(_complaint(name, value, "real numbers, in a rectangular array")) from error


def as_point(name: str, value: object, d: int) -> Floats:
    """Return a new vector of length d, from one number or from d of them."""
    point = as_floats(name, value)
    if point.shape not in ((), (d,)):
        raise InputValueError(f"{name} has shape {point.shape}; pass one number, or an array of shape {(d,)}.")
    if not np.isfinite(point).all():
        raise InputValueError(_complaint(name, value, "finite numbers"))
    return np.full(d, point)


def as_returned_rows(name: str, value: object, shape: tuple[int, ...]) -> Floats:
    """Check the rows that the callable passed as `name` returned."""
    rows = as_floats(f"What {name} returned", value)
    if rows.shape != shape:
        raise InputValueError(f"{name} returned shape {rows.shape}; make it return shape {shape}.")
    if not np.isfinite(rows).all():
        raise InputValueError(f"{name} returned NaN or infinity; make it return finite numbers.")
    return rows


def as_generator(rng: Seed) -> np.random.Generator:
    """Return a generator, or the very one that was passed."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputValueError
        raise kind(_complaint("rng", rng, "a non-negative integer, a numpy.random.Generator or None")) from error


def look_up(name: str, value: object, choices: Mapping[str, Choice]) -> Choice:
    """Return the choice that `value` names."""
    remedy = f"one of {', '.join(map(repr, choices))}"
    if not isinstance(value, str):
        raise InputTypeError(_complaint(name, value, remedy))
    if value not in choices:
        raise InputValueError(_complaint(name, value, remedy))
    return choices[value]


def as_callable(name: str, value: Choice | str, choices: Mapping[str, Choice]) -> Choice:
    """Return the callable that `value` names, or is."""
    if isinstance(value, str):
        return look_up(name, value, choices)
    if isinstance(value, type):  # Callable too, but calling it would fail far from the mistake.
        raise InputTypeError(f"{name} is the class {value.__name__}; pass an instance, {value.__name__}().")
    if not callable(value):
        raise InputTypeError(_complaint(name, value, f"a callable, or a name such as {next(iter(choices))!r}"))
    return value
