"""The steps that every command shares: read, fit, write and print."""

from argparse import ArgumentParser, Namespace

from inlier._cli import options, outputs, source
from inlier._cli.command import Command
from inlier._cli.fitting import fit_all
from inlier._cli.json_object import as_json
from inlier._cli.printout import as_text
from inlier._io import STANDARD_INPUT


def add_arguments(parser: ArgumentParser, command: Command) -> None:
    source.add_arguments(parser, command)
    options.add_options(parser, command.function, methods=command.methods)
    outputs.add_arguments(parser)


def run(command: Command, args: Namespace) -> str:
    """Write the files that were asked for, and return the text to print."""
    outputs.check(args)
    table = source.read(args, command)
    trusted = source.read_trusted(args, table, command) if args.trusted else None
    fits = fit_all(command, table, trusted, args)
    # The text comes first, so that no file is left if it fails.
    text = as_json(command, table, fits, args.by) if args.json else as_text(command, table, fits)
    name = "standard input" if args.file == STANDARD_INPUT else args.file.absolute().name
    outputs.write(args, f"{name}: inlier {command.function.__name__.replace('_', '-')}", table, fits)
    return text
