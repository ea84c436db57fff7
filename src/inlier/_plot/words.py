"""Words and numbers as pictures and pages show them."""

import math
import unicodedata

from inlier._types import Names

LEAST_DIGITS = 4
# Further digits of a float64 show its rounding.
MOST_DIGITS = 15
DIGITS_OF_SPREAD = 3
# Control characters and halves of surrogate pairs, which no font draws and UTF-8 may not encode.
UNPRINTABLE = ("Cc", "Cs")


def shortened(text: str, limit: int) -> str:
    """A user's `text` on one line of at most `limit` characters."""
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return "".join(" " if unicodedata.category(letter) in UNPRINTABLE else letter for letter in text)


def column_name(position: int, columns: Names, limit: int) -> str:
    return f"Column {position}" if columns is None else shortened(columns[position], limit)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tally(count: int, noun: str) -> str:
    """`counted`, to open a title."""
    return counted(count, noun) if count else f"No {noun}"


def share_of_rows(share: float) -> str:
    return "all the rows" if percent(share) == "100%" else f"{percent(share)} of the rows"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(share: float) -> str:
    """A share that is neither none nor all never looks it."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 - 1e-9 else f"{share:.1%}".replace(".0%", "%")


def number(value: float, spread: float = math.inf) -> str:
    """`value` with enough digits to resolve `spread`, so that values far from 0 do not print alike."""
    ratio = abs(float(value)) / float(spread) if spread > 0 else math.inf
    needed = math.log10(ratio) + DIGITS_OF_SPREAD if ratio > 0 else 0
    return f"{value:,.{math.ceil(min(max(needed, LEAST_DIGITS), MOST_DIGITS))}g}"
