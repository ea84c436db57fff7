"""Pieces of the results' short reprs."""

from inlier._types import Floats


def brief(values: Floats) -> str:
    return "[" + ", ".join(f"{value:.4g}" for value in values[:4]) + (", ...]" if len(values) > 4 else "]")


def count_doubts(doubts: tuple[str, ...]) -> str:
    return f", doubts={len(doubts)}" if doubts else ""
