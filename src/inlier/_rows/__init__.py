"""Row storage, and the passes over it."""

from inlier._rows.kernels import Partial
from inlier._rows.passes import Rows, is_usable
from inlier._rows.source import ArraySource, BlockSource
from inlier._rows.span import Span, is_wide, span_of
from inlier._rows.threads import threads_suited_to

__all__ = [
    "ArraySource",
    "BlockSource",
    "Partial",
    "Rows",
    "Span",
    "is_usable",
    "is_wide",
    "span_of",
    "threads_suited_to",
]
