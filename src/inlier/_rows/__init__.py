"""Row storage, and the passes over it."""

from inlier._rows.blocks import Partial, counts_of, has_adapter, like, namespace_of, to_numpy
from inlier._rows.cluster import DaskSource, on_cluster
from inlier._rows.memory import require_memory
from inlier._rows.passes import LARGEST_VALUE, Rows, is_usable
from inlier._rows.source import ArraySource, BlockSource, ColumnSource, DeviceSource
from inlier._rows.span import Span, has_wide_shape, span_of, wide_source
from inlier._rows.stream import StreamSource
from inlier._rows.threads import SPAN_ROWS, for_spans, map_in_threads, spans_of, sum_over_spans, threads_suited_to

__all__ = [
    "LARGEST_VALUE",
    "SPAN_ROWS",
    "ArraySource",
    "BlockSource",
    "ColumnSource",
    "DaskSource",
    "DeviceSource",
    "Partial",
    "Rows",
    "Span",
    "StreamSource",
    "counts_of",
    "for_spans",
    "has_adapter",
    "has_wide_shape",
    "is_usable",
    "like",
    "map_in_threads",
    "namespace_of",
    "on_cluster",
    "require_memory",
    "span_of",
    "spans_of",
    "sum_over_spans",
    "threads_suited_to",
    "to_numpy",
    "wide_source",
]
