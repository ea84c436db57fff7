"""Bytes as text. chardet tells the encoding, or that they are no text at all."""

import gzip
import zlib

import chardet

from inlier._errors import InputValueError

_GZIP_MAGIC = b"\x1f\x8b"  # Standard input has no suffix to say so.
# What Excel, Windows and everything else write. A table has too few words to tell rarer code pages apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_REMEDY = "If it is a table in text, name its encoding, such as --encoding cp1252 or --encoding shift_jis."


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The same text in UTF-8, with a note if its encoding is a guess that could garble names."""
    content = _unzipped(content)
    name = encoding or _guess_encoding(content)
    try:
        text = content.decode(name).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError as error:
        raise InputValueError(f"this is not {name} text. {_REMEDY}") from error
    may_garble = encoding is None and name.endswith("1252") and not text.isascii()
    return text.encode(), ["Read the text as cp1252. If names look wrong, pass --encoding."] if may_garble else []


def _guess_encoding(content: bytes) -> str:
    guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    if guess["encoding"] is None:
        raise InputValueError(
            f"this is not text, but {guess['mime_type']}. Other files must end in .parquet, .npy or .xlsx. {_REMEDY}"
        )
    return guess["encoding"]


def _unzipped(content: bytes) -> bytes:
    try:
        return gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputValueError(f"this is not a whole gzip file ({error}). Copy or download it again.") from error
