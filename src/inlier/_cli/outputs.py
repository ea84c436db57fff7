"""The files that a command writes: `--rows` and `--report`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

from inlier._cli import per_row, printout
from inlier._cli.fitting import Fit
from inlier._io import Table
from inlier._io.destination import Writer, check_destination, write_all
from inlier._rows import require_memory

_BYTES_PER_ROW = 40  # The least that the results which are computed on first use take.
_REPORTED_CHARACTERS = 128  # A little more than the page shows of a cell.


def add_arguments(parser: ArgumentParser) -> None:
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one JSON object, with every digit and column")
    output.add_argument(
        "--rows",
        type=_path_ending_in(".csv", ".tsv", ".parquet"),
        metavar="OUT",
        help="write each row's ids, text and results to this .csv, .tsv or .parquet file",
    )
    output.add_argument(
        "--report",
        type=_path_ending_in(".html", ".htm"),
        metavar="OUT",
        help="write the answer, its picture and the most suspect rows to this .html page",
    )


def check(args: Namespace) -> None:
    """Raise now any error that would otherwise come only after the work."""
    for path in filter(None, [args.rows, args.report]):
        check_destination(path, list(filter(None, [args.file, args.trusted])))
    if args.report:
        from inlier._report import require_matplotlib

        require_matplotlib()


def check_memory(args: Namespace, table: Table) -> None:
    if args.rows or args.report:
        require_memory(_BYTES_PER_ROW * len(table), "a result for each row", "Drop --rows and --report.")


def write(args: Namespace, title: str, table: Table, fits: Sequence[Fit]) -> None:
    writers: dict[Path, Writer] = {}
    if args.rows:
        writers[args.rows] = partial(_write_rows, args.rows.suffix.lower(), table, fits)
    if args.report:
        writers[args.report] = partial(_write_report, title, table, fits)
    write_all(writers)


def _write_rows(suffix: str, table: Table, fits: Sequence[Fit], file: BinaryIO) -> None:
    from inlier._io.row_writer import write_csv, write_parquet

    if suffix == ".parquet":
        write_parquet(file, table.carried, per_row.columns_of(fits))
    else:
        write_csv(file, table.carried, per_row.columns_of(fits), delimiter="\t" if suffix == ".tsv" else ",")


def _write_report(title: str, table: Table, fits: Sequence[Fit], file: BinaryIO) -> None:
    from inlier._io.arrow import Excerpts, text_columns
    from inlier._report import Section, render_page

    texts = text_columns(table.carried.batches(), _REPORTED_CHARACTERS) if table.carried.names else []

    def section(fit: Fit) -> Section:
        carried = zip(table.carried.names, texts, strict=True)
        excerpts = {name: Excerpts(cells, fit.positions) for name, cells in carried}
        return Section(fit.result, fit.heading, excerpts, positions=fit.positions)

    sections = [section(fit) for fit in fits if not fit.error]
    remarks = [(fit.heading, f"Not fitted: {fit.error}" if fit.error else fit.verdict) for fit in fits]
    notes = [f"{heading}. {remark}" if heading else remark for heading, remark in remarks if remark]
    file.write(
        render_page(sections, title=title, notes=[*printout.what_was_read(table), *notes]).encode(errors="replace")
    )


def _path_ending_in(*suffixes: str) -> Callable[[str], Path]:
    def parse(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"{text!r} must end in {' or '.join(suffixes)}")
        return Path(text)

    return parse
