"""Files in, and files out. Each format's library is imported only when such a file is read."""

from inlier._io.choice import Choice
from inlier._io.reading import STANDARD_INPUT, open_rows, read_table
from inlier._io.table import Carried, Table, TextFormat

__all__ = ["STANDARD_INPUT", "Carried", "Choice", "Table", "TextFormat", "open_rows", "read_table"]
