"""The steps that every command shares: read, fit, write and print."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from inlier._cli import options, outputs, source
from inlier._cli.bus_error import exiting_on_bus_error
from inlier._cli.command import Command
from inlier._cli.endings import BAD_INPUT, error_line
from inlier._cli.fitting import fit_all
from inlier._cli.inputs import Regression
from inlier._cli.json_object import as_json
from inlier._cli.printout import as_text
from inlier._cli.progress import showing_progress
from inlier._cli.trusted import read_trusted
from inlier._io import STANDARD_INPUT, Table
from inlier._io.stamp import CHANGED


def add_arguments(parser: ArgumentParser, command: Command) -> None:
    source.add_arguments(parser, command)
    options.add_options(parser, command.function, methods=command.methods)
    outputs.add_arguments(parser)


def run(command: Command, args: Namespace) -> Iterable[str]:
    """Write the files that were asked for, and return the pieces of the text to print."""
    outputs.check(args)
    with showing_progress() as progress:
        table = source.read(args, command)
        outputs.check_memory(args, table)
        response = args.aside if isinstance(command.inputs, Regression) else None
        trusted = read_trusted(args, table, response) if args.trusted else None

        progress.begin("Fitting")
        with _guarding_map(table):
            fits = fit_all(command, table, trusted, args, progress)
        # The answer comes first, so that no file is left if it fails.
        if args.json:
            pieces: Iterable[str] = as_json(command, table, fits, args.by)
        else:
            pieces = [as_text(command, table, fits, has_per_row=args.rows is not None)]

        progress.begin("Writing")
        name = "standard input" if args.file == STANDARD_INPUT else args.file.absolute().name
        outputs.write(args, f"{name}: inlier {command.function.__name__.replace('_', '-')}", table, fits)
    return pieces


@contextmanager
def _guarding_map(table: Table) -> Iterator[None]:
    """A stream checks its file at each read, but a memory map has no reads to check."""
    if table.mapped is None:
        yield
        return
    try:
        with exiting_on_bus_error(error_line(f"{table.mapped.path}: {CHANGED}"), BAD_INPUT):
            yield
    finally:
        table.mapped.confirm()
