"""What every command prints around its answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from inlier._cli.command import Command
from inlier._cli.fitting import Fit
from inlier._cli.options import in_flag_terms
from inlier._cli.text import GAP, coordinates, count, ends, grid
from inlier._io import Table
from inlier._text import brief_list

SEE_JSON = "To see every column, pass --json."

_SHOWN_COLUMNS = 20


def as_text(command: Command, table: Table, fits: Sequence[Fit]) -> str:
    """What was read, then each answer and its doubts, where the eye comes to rest."""
    paragraphs = ["\n".join(what_was_read(table))]
    for fit in fits:
        if fit.heading:
            paragraphs.append(f"== {fit.heading} ({count(fit.rows, 'row')}) ==")
        if fit.error:
            paragraphs.append(f"Not fitted: {fit.error}")
            continue
        paragraphs += command.describe(fit.result, table.names)
        paragraphs += [fit.verdict, "\n".join(f"Doubt: {in_flag_terms(doubt)}" for doubt in fit.result.doubts)]
    if failed := [fit.heading for fit in fits if fit.error]:
        paragraphs.append(f"{len(failed):,} of the {len(fits):,} groups could not be fitted: {brief_list(failed)}.")
    return "\n\n".join(filter(None, paragraphs))


def what_was_read(table: Table) -> list[str]:
    lines = [f"Read {count(len(table), 'row')} of {count(len(table.names), 'column')}."]
    if table.left_out:
        left_out = brief_list([f"{name} ({reason})" for name, reason in table.left_out.items()])
        lines.append(f"Left out: {left_out}. To choose the columns, pass --columns.")
    return [*lines, *table.notes]


def by_column(names: Sequence[str], figures: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A table with a line for each of the file's columns, under the headings of `figures`."""
    lines = list(zip(names, *figures.values(), strict=True))
    gap = [GAP] * len(lines[0])
    shown = (gap if column is None else lines[column] for column in ends(len(names), _SHOWN_COLUMNS))
    yield grid([["column", *figures], *shown])
    if len(names) > _SHOWN_COLUMNS:
        yield SEE_JSON


def alternatives(points: Iterable[Any], spread: float) -> dict[str, list[str]]:
    """The figures of the answers that the data could not rule out, for `by_column`."""
    return {f"alternative {number}": coordinates(point, spread) for number, point in enumerate(points, 1)}
