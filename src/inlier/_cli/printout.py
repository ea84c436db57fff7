"""What every command prints around its answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from inlier._cli.command import Command
from inlier._cli.fitting import Fit
from inlier._cli.options import in_flag_terms
from inlier._cli.text import GAP, Figure, coordinates, count, ends, grid
from inlier._io import Table
from inlier._text import brief_list

SEE_JSON = "To see every column, pass --json."

_SHOWN_COLUMNS = 20
# A tally takes about 60 bytes for each row, and a sort of them all.
MOST_TALLIED_ROWS = 2**23


def as_text(command: Command, table: Table, fits: Sequence[Fit], *, has_per_row: bool) -> str:
    """What was read, then each answer and its doubts, where the eye comes to rest.

    `has_per_row` says that each row's results are computed anyway, so that a tally is free.
    """
    paragraphs = ["\n".join(what_was_read(table))]
    for fit in fits:
        if fit.heading:
            paragraphs.append(f"== {fit.heading} ({count(fit.rows, 'row')}) ==")
        if fit.error:
            paragraphs.append(f"Not fitted: {fit.error}")
            continue
        headline, *rest = command.describe(fit.result, table.names)
        if command.tally:
            is_cheap = has_per_row or fit.rows <= MOST_TALLIED_ROWS
            headline += f" {command.tally(fit.result)}" if is_cheap else " To test each row, pass --rows."
        paragraphs += [headline, *rest]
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


def by_column(names: Sequence[str], figures: Mapping[str, Figure]) -> Iterator[str]:
    """A table with a line for each of the file's columns, under the headings of `figures`."""
    cells = [names.__getitem__, *figures.values()]
    shown = ([GAP if column is None else cell(column) for cell in cells] for column in ends(len(names), _SHOWN_COLUMNS))
    yield grid([["column", *figures], *shown])
    if len(names) > _SHOWN_COLUMNS:
        yield SEE_JSON


def alternatives(points: Iterable[Any], spread: float) -> dict[str, Figure]:
    """The figures of the answers that the data could not rule out, for `by_column`."""
    return {f"alternative {number}": coordinates(point, spread) for number, point in enumerate(points, 1)}
