"""The package's errors and its one warning."""

import warnings


class InlierError(Exception):
    """Base of every error that is about the caller's input."""


class InputValueError(InlierError, ValueError):
    """An argument has the right type and a value that cannot be used."""


class InputTypeError(InlierError, TypeError):
    """An argument is of a kind that cannot be used."""


class NonFiniteError(InputValueError):
    """Too few rows are finite. `columns` holds the positions of the columns at fault, worst first."""

    def __init__(self, message: str, columns: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class InlierWarning(UserWarning):
    """One of a result's `doubts`."""


def sigma_too_small(sigma: float, min_share: float) -> InputValueError:
    return InputValueError(
        f"sigma={sigma:g} is too small: no share of {min_share:g} of the rows has so small a deviation in every "
        "direction. Raise it, or leave it out to have it estimated."
    )


def warn_of(doubts: tuple[str, ...]) -> None:
    """Issue each doubt as a warning at the line that called the public function."""
    for doubt in doubts:
        warnings.warn(doubt, InlierWarning, stacklevel=3)
