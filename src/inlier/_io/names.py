"""Column names: tidying them, and finding the ones that a user asks for."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from inlier._errors import InputValueError

_NAMES_IN_MESSAGE = 8


def tidy(name: str) -> str:
    """`name` as a user would type it: on one line, with no padding, and with composed accents."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def find_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The position of each column that a name or wildcard pattern in `wanted` matches, once, in the order asked."""
    return list(dict.fromkeys(position for pattern in wanted for position in _matches(tidy(pattern), names)))


def _matches(pattern: str, names: Sequence[str]) -> list[int]:
    # Exact names come first, since one such as "mass [kg]" is also a pattern.
    if names.count(pattern) > 1:
        raise InputValueError(f"{names.count(pattern)} columns are named {pattern!r}. Give each its own name.")
    if pattern in names:
        return [names.index(pattern)]
    if positions := [position for position, name in enumerate(names) if fnmatchcase(name, pattern)]:
        return positions
    if close := get_close_matches(pattern, names, n=1):
        raise InputValueError(f"no column is named {pattern!r}. Did you mean {close[0]!r}?")
    listed = ", ".join(names[:_NAMES_IN_MESSAGE]) + (", ..." if len(names) > _NAMES_IN_MESSAGE else ".")
    raise InputValueError(f"no column is named {pattern!r}. The columns are {listed}")
