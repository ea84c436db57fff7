"""Fonts for the user's own text, which may be in any script."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font

from inlier._plot.words import column_name
from inlier._types import Names

# Matplotlib's own stand-in, which has a box for every letter.
BOXES = "Last Resort"
REGULAR_WEIGHT = 400


def legible_name(position: int, columns: Names, limit: int) -> str:
    """A column's name or, if no installed font can write that, its number."""
    name = column_name(position, columns, limit)
    return name if _spares(_lacking(name)) is not None else column_name(position, None, limit)


def families_for(text: str) -> list[str]:
    """The user's chosen fonts, then others for any letters that those lack."""
    return [*rcParams["font.family"], *(_spares(_lacking(text)) or ())]


def _lacking(text: str) -> frozenset[int]:
    codes = frozenset(ord(letter) for letter in text if not letter.isascii())
    return frozenset(codes - FT2Font(findfont(FontProperties())).get_charmap().keys()) if codes else codes


@lru_cache
def _spares(codes: frozenset[int]) -> tuple[str, ...] | None:
    """Families that between them have all these letters, or None."""
    families, missing = [], set(codes)
    for family, letters in _installed() if codes else ():
        if missing & letters:
            families.append(family)
            if not (missing := missing - letters):
                break
    return None if missing else tuple(families)


def _installed() -> Iterator[tuple[str, set[int]]]:
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        if font.style == "normal" and font.weight == REGULAR_WEIGHT and BOXES not in font.name:
            # Matplotlib's list is cached, and may name a font that has since been removed.
            with suppress(OSError, RuntimeError):
                yield font.name, set(FT2Font(font.fname).get_charmap())
