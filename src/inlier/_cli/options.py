"""Flags that stand for a function's own options, with the function's own defaults."""

import inspect
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from typing import Any


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


_FLAGS: dict[str, dict[str, Any]] = {
    "min_share": {"type": float, "metavar": "SHARE", "help": "the least share of rows that is good"},
    "sigma": {"type": float, "help": "a bound on the good rows' standard deviation in every direction"},
    "noise": {"choices": ["gaussian", "laplace"], "help": "the law of the noise"},
    "scale": {"type": float, "help": "the noise's scale; with --se, the factor on each standard error"},
    "pieces": {"type": whole_number, "metavar": "K", "help": "the number of planes"},
    "method": {"help": "'auto' is the most accurate; any other runs that published algorithm alone"},
    "rng": {"type": whole_number, "metavar": "SEED", "help": "the seed for random draws"},
}


def add_options(parser: ArgumentParser, function: Callable[..., object], *, methods: Sequence[str] = ()) -> None:
    """Add a flag for each option of `function` that `_FLAGS` describes."""
    for name, default in _defaults(function).items():
        action = parser.add_argument(_flag(name), default=default, **_FLAGS[name])
        action.help = f"{action.help} (default: {'estimated' if default is None else default})"
        if name == "method":
            action.choices = methods


def given_options(args: Namespace, function: Callable[..., object]) -> dict[str, Any]:
    """The keyword arguments for `function`."""
    return {name: getattr(args, name) for name in _defaults(function)}


def in_flag_terms(message: str) -> str:
    """A function's message, with the option that is no English word spelt as its flag."""
    return message.replace("min_share", _flag("min_share"))


def _defaults(function: Callable[..., object]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters
    return {name: parameter.default for name, parameter in parameters.items() if name in _FLAGS}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
