"""Column names: tidying them, and finding the ones that a user asks for."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import overload

from inlier._errors import InputValueError

_NAMES_IN_MESSAGE = 8


def tidy(name: str) -> str:
    """`name` as a user would type it: on one line, with no padding, and with composed accents."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def is_match(name: str, pattern: str) -> bool:
    return name == tidy(pattern) or fnmatchcase(name, tidy(pattern))


class Positions(Sequence[str]):
    """The names of columns that have none: "0", "1" and so on. They may be millions, so each is made when asked for."""

    def __init__(self, count: int) -> None:
        self._numbers = range(count)

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        return list(map(str, self._numbers[index])) if isinstance(index, slice) else str(self._numbers[index])


def find_columns(wanted: Sequence[str], names: Sequence[str], lists: Mapping[str, list[int]]) -> list[int]:
    """The position of each column that a name or wildcard pattern in `wanted` matches, once, in the order asked.

    `lists` holds the positions of the items of each column of lists, whose name stands for them all.
    """
    exact = defaultdict(list)
    for position, name in enumerate(names):
        exact[name].append(position)
    found = []
    for pattern in map(tidy, wanted):
        if len(exact[pattern]) > 1:
            raise InputValueError(f"{len(exact[pattern])} columns are named {pattern!r}. Give each its own name.")
        # Exact names come first, since one such as "mass [kg]" is also a pattern.
        found += exact[pattern] or lists.get(pattern) or _matches(pattern, names, lists)
    return list(dict.fromkeys(found))


def _matches(pattern: str, names: Sequence[str], lists: Mapping[str, list[int]]) -> list[int]:
    if positions := [position for position, name in enumerate(names) if fnmatchcase(name, pattern)]:
        return positions
    list_of = {position: name for name, items in lists.items() for position in items}
    names = list(dict.fromkeys(list_of.get(position, name) for position, name in enumerate(names)))
    if close := get_close_matches(pattern, names, n=1):
        raise InputValueError(f"no column is named {pattern!r}. Did you mean {close[0]!r}?")
    listed = ", ".join(names[:_NAMES_IN_MESSAGE]) + (", ..." if len(names) > _NAMES_IN_MESSAGE else ".")
    raise InputValueError(f"no column is named {pattern!r}. The columns are {listed}")
