"""Pieces of messages, and of the results' short reprs."""

from collections.abc import Sequence

from inlier._types import Floats

LISTED_ITEMS = 10
# The rate at which the command and the report count the rows that `locate` found to be moved.
FALSE_DISCOVERY_RATE = 0.05


def brief(values: Floats) -> str:
    return "[" + ", ".join(f"{value:.4g}" for value in values[:4]) + (", ...]" if len(values) > 4 else "]")


def count_doubts(doubts: tuple[str, ...]) -> str:
    return f", doubts={len(doubts)}" if doubts else ""


def brief_list(items: Sequence[str]) -> str:
    rest = len(items) - LISTED_ITEMS
    return ", ".join(items[:LISTED_ITEMS]) + (f" and {rest:,} more" if rest > 0 else "")
