"""Row storage, and the passes over it."""

from inlier._rows.kernels import Partial
from inlier._rows.passes import LARGEST_VALUE, Rows, is_usable
from inlier._rows.source import ArraySource, BlockSource
from inlier._rows.span import Span, is_wide, span_of
from inlier._rows.threads import map_in_threads, threads_suited_to

__all__ = [
    "LARGEST_VALUE",
    "ArraySource",
    "BlockSource",
    "Partial",
    "Rows",
    "Span",
    "is_usable",
    "is_wide",
    "map_in_threads",
    "span_of",
    "threads_suited_to",
]
