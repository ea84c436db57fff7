"""Which character parts the cells of a text file. CleverCSV decides."""

import re

_DELIMITERS = ",;\t| "
# CleverCSV refuses NUL, and takes the padding of aligned columns for empty cells.
_NOISE = re.compile(r"\0|^ +| +$|(?<=[ ,;\t|]) +", re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')


def sniff_delimiter(lines: list[str], decimal: str | None) -> str:
    from clevercsv import Detector

    candidates = [delimiter for delimiter in _DELIMITERS if delimiter != decimal]
    telling = _telling_lines(lines)
    dialect = Detector().detect("\n".join(telling), delimiters=candidates)
    delimiter = dialect.delimiter if dialect else None
    is_stray_space = delimiter == " " and 2 * sum(" " in line for line in telling) < len(telling)
    # A single column has no delimiter, and a tab does it no harm.
    return delimiter if delimiter and not is_stray_space else "\t"


def _telling_lines(lines: list[str]) -> list[str]:
    """The later lines with digits, less quoted text: the prose of titles and cells would vote for the space."""
    bare = _NOISE.sub("", _QUOTED.sub("0", "\n".join(line.rstrip("\r\n") for line in lines)))
    with_digits = [line for line in bare.split("\n") if re.search(r"\d", line)]
    return with_digits[len(with_digits) // 3 :]
