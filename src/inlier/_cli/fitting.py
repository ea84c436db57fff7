"""Calling a command's function on a table, or on each of its groups."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from inlier._cli.command import Command
from inlier._cli.options import given_options, in_flag_terms
from inlier._cli.progress import Progress
from inlier._errors import InlierError, InlierWarning, InputValueError
from inlier._io import Table
from inlier._progress import progress_to
from inlier._rows import on_cluster
from inlier._types import Indices


@dataclass(frozen=True, kw_only=True)
class Fit:
    """The answer for all the rows, or for one group.

    Attributes:
        rows: The number of rows.
        result: What the function returned, or None if the group could not be fitted.
        error: Why it could not.
        picked: The item of the list that the trusted rows picked, if any.
        verdict: That choice, or the reason why there is none, as a sentence.
        group: The group's value in the `--by` column.
        heading: What to call the group.
        positions: The group's rows, or None for all.
    """

    rows: int
    result: Any = None
    error: str = ""
    picked: int | None = None
    verdict: str = ""
    group: str | None = None
    heading: str = ""
    positions: Indices | None = None


def fit_all(command: Command, table: Table, trusted: Table | None, args: Namespace, progress: Progress) -> list[Fit]:
    """One fit or, with `--by`, one for each group. It is an error only if none succeeds."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InlierWarning)  # The output gives the same doubts.
        if args.by is None:
            with progress_to(progress.count_rows), _placed(table, args.scheduler) as placed:
                return [_fit(command, placed, trusted, args)]
        fits: list[Fit] = []
        for (group, positions), rows in zip(table.groups.items(), table.split(), strict=True):
            progress.count_groups(len(fits), len(table.groups))
            known = None if trusted is None else trusted.take(trusted.groups.get(group, positions[:0]))
            fit = _try_fit(command, rows, known, args)
            fits.append(replace(fit, group=group, heading=f"{args.by} = {group or '(missing)'}", positions=positions))
    if all(fit.error for fit in fits):
        raise InputValueError(f"no group could be fitted. For {fits[0].heading}: {fits[0].error}")
    return fits


def _fit(command: Command, table: Table, trusted: Table | None, args: Namespace) -> Fit:
    result = command.function(**command.inputs.arguments(table), **given_options(args, command.function))
    fit = Fit(rows=len(table), result=result)
    if command.picker is None or trusted is None:
        return fit
    if not len(trusted):
        return replace(fit, verdict="None of the trusted rows is in this group.")
    if not len(result.shares):
        return replace(fit, verdict="The list is empty, so the trusted rows have nothing to pick.")
    picked = command.picker.pick(result, trusted)
    return replace(fit, picked=picked, verdict=f"The trusted rows pick {command.picker.noun} {picked}.")


def _try_fit(command: Command, table: Table, trusted: Table | None, args: Namespace) -> Fit:
    try:
        return _fit(command, table, trusted, args)
    except InlierError as error:
        return Fit(rows=len(table), error=in_flag_terms(str(error)))


@contextmanager
def _placed(table: Table, scheduler: str | None) -> Iterator[Table]:
    """The table, with its values on the cluster if there is one."""
    if scheduler is None:
        yield table
        return
    with on_cluster(scheduler, table.as_rows()) as remote_rows:
        yield replace(table, values=remote_rows)
