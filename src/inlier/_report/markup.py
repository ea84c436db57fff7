"""HTML that is escaped by construction: only `element` makes markup, and it escapes all that is not."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from inlier._plot.words import shortened

# No one piece of text, whoever wrote it, may make the page large.
MOST_LETTERS = 2000
VOID_ELEMENTS = "img", "meta"
# A table with more columns than this does not fit a phone, where each of its rows becomes a paragraph.
MOST_ON_A_PHONE = 3


class Markup(str):
    """Text that is already HTML."""


class Table(NamedTuple):
    """Rows of cells. Columns at the positions in `prose` hold words, and the rest figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    prose: Sequence[int] = (0,)


def element(name: str, /, *children: str, **attributes: str | int) -> Markup:
    """An attribute's name may end in an underscore, as `class_` must, and has underscores for hyphens."""
    pairs = "".join(f' {key.rstrip("_").replace("_", "-")}="{_escaped(value)}"' for key, value in attributes.items())
    if name in VOID_ELEMENTS:
        return Markup(f"<{name}{pairs}>")
    return Markup(f"<{name}{pairs}>{''.join(map(_escaped, children))}</{name}>")


def table_of(table: Table) -> Markup:
    def cell(name: str, text: str, column: int) -> Markup:
        kind = "prose" if column in table.prose else "figure"
        return element(name, text, class_=kind, data_heading=table.header[column])

    def row(cells: Sequence[str], name: str) -> Markup:
        return element("tr", *(cell(name, text, column) for column, text in enumerate(cells)))

    if not table.rows:
        return Markup()
    head, body = element("thead", row(table.header, "th")), element("tbody", *(row(r, "td") for r in table.rows))
    is_wide = len(table.header) > MOST_ON_A_PHONE or len(table.prose) > 1
    # A wide table scrolls by itself, by keyboard too, and so never widens the page.
    scroller = element("div", element("table", head, body, class_="wide" * is_wide), class_="scroll", tabindex=0)
    return Markup(scroller + (element("p", table.caption, class_="aside") if table.caption else ""))


def _escaped(value: str | int) -> str:
    return value if isinstance(value, Markup) else escape(shortened(str(value), MOST_LETTERS))
