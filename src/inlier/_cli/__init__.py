"""The `inlier` command: choosing a subcommand, and ending well whatever happens.

A subcommand is a module that holds a `COMMAND`, and whose docstring is its help.
"""

import os
import sys
from argparse import Action, ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from inlier._cli import (
    covariance,
    list_locations,
    list_means,
    list_regressions,
    locate,
    max_affine,
    max_linear,
    mean,
    regress,
    runner,
)
from inlier._cli.endings import BAD_INPUT, INTERRUPTED, PIPE_CLOSED, error_line
from inlier._cli.options import in_flag_terms
from inlier._errors import InlierError

_COMMANDS = {
    "mean": mean,
    "list-means": list_means,
    "locate": locate,
    "list-locations": list_locations,
    "covariance": covariance,
    "regress": regress,
    "list-regressions": list_regressions,
    "max-affine": max_affine,
    "max-linear": max_linear,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        args = _build_parser().parse_args(argv)
        _write(runner.run(args.command, args))
    except InlierError as error:
        return _refuse(in_flag_terms(str(error)))
    except MemoryError as error:
        detail = f" ({error})" if str(error) else ""
        return _refuse(f"out of memory{detail}. Choose fewer columns, or save text as Parquet or .npy to stream it.")
    except KeyboardInterrupt:
        print("inlier: interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    return 0


def _refuse(message: str) -> int:
    print(error_line(message), file=sys.stderr)
    return BAD_INPUT


def _build_parser() -> ArgumentParser:
    parser = _Parser(prog="inlier", description="Find the true centre of data in which many rows are wrong.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(command=module.COMMAND)
        runner.add_arguments(command, module.COMMAND)
    return parser


def _write(pieces: Iterable[str]) -> None:
    """Print the text now, escaping any character of a column's name that the terminal lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        sys.stdout.writelines(piece.encode(encoding, "backslashreplace").decode(encoding) for piece in pieces)
        print(flush=True)
    except OSError as error:
        # Python flushes stdout again as it exits, and would report that failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise InlierError(f"standard output: {error.strerror}.") from error


class _Parser(ArgumentParser):
    """Reports a bad argument like any other bad input."""

    def error(self, message: str) -> NoReturn:
        raise InlierError(f"{message}. See '{self.prog} --help'.")

    def print_help(self, file: Any = None) -> None:
        _write([self.format_help().rstrip()])


class _ShowVersion(Action):
    """Unlike argparse's own action, looks the version up only when asked, since that is slow."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        _write([f"inlier {version('inlier')}"])
        parser.exit()
