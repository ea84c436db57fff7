"""The `inlier` command: choosing a subcommand, and ending well whatever happens.

A subcommand is a module that holds a `COMMAND`. Only the chosen one is imported, so `--help` needs not even NumPy.
"""

import os
import sys
from argparse import Action, ArgumentParser
from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from inlier._cli.endings import BAD_INPUT, INTERRUPTED, PIPE_CLOSED, error_line
from inlier._cli.options import in_flag_terms
from inlier._errors import InlierError

_SUMMARIES = {
    "mean": "Find the mean of the good rows, when most rows are good.",
    "list-means": "List the mean of every group that could be the good one, even when most rows are bad.",
    "locate": "Find the value that most rows measure, such as the null of z-scores, when the rest were shifted.",
    "list-locations": "List every value that many rows measure, even when most rows were shifted.",
    "covariance": "Find the covariance of the good rows, and each row's distance from them.",
    "regress": "Fit the plane that most rows follow, when the other responses were shifted or replaced.",
    "list-regressions": "List every plane that many rows follow, even when most rows follow none.",
    "max-affine": "Fit a response that is the highest of several planes, plus noise.",
    "max-linear": "Fit a response that is the highest of several noisy planes, as under self-selection.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        args = _build_parser().parse_args(argv)
        _write(args.run(args))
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
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, parser_class=_Subcommand)
    for name, summary in _SUMMARIES.items():
        commands.add_parser(name, help=summary, description=summary).set_defaults(module=name.replace("-", "_"))
    return parser


def _write(pieces: Iterable[str]) -> None:
    """Print the text now, escaping any character of a column's name that the terminal lacks."""
    if sys.stdout is None:  # It was closed, by a caller who wants only the files.
        return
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


class _Subcommand(_Parser):
    """Learns its arguments once it is chosen, since their defaults come from its function."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        from inlier._cli import runner

        command = import_module(f"{__name__}.{self.get_default('module')}").COMMAND
        runner.add_arguments(self, command)
        self.set_defaults(run=partial(runner.run, command))
        return super().parse_known_args(args, namespace)


class _ShowVersion(Action):
    """Unlike argparse's own action, looks the version up only when asked, since that is slow."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        _write([f"inlier {version('inlier')}"])
        parser.exit()
