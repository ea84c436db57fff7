"""Bytes as text. chardet tells the encoding, and whether they are compressed or no text at all."""

import gzip
import zlib

import chardet

from inlier._errors import InputValueError

# What Excel, Windows and everything else write. A table has too few words to tell rarer code pages apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_REMEDY = "If it is a table in text, name its encoding, such as --encoding cp1252 or --encoding shift_jis."


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The same text in UTF-8, with a note if its encoding is a guess that could garble names."""
    guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    if guess["mime_type"] == "application/gzip":
        return as_utf8(_unzipped(content), encoding)
    if not (name := encoding or guess["encoding"]):
        raise InputValueError(
            f"this is not text, but {guess['mime_type']}. Other files must end in .parquet, .npy or .xlsx. {_REMEDY}"
        )
    try:
        text = content.decode(name).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError as error:
        raise InputValueError(f"this is not {name} text. {_REMEDY}") from error
    may_garble = encoding is None and name.endswith("1252") and not text.isascii()
    return text.encode(), ["Read the text as cp1252. If names look wrong, pass --encoding."] if may_garble else []


def _unzipped(content: bytes) -> bytes:
    try:
        return gzip.decompress(content)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputValueError(f"this is not a whole gzip file ({error}). Copy or download it again.") from error
