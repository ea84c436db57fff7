"""Results as one self-contained HTML page, in plain words."""

from inlier._plot import require_matplotlib
from inlier._report.page import Section, render_page

__all__ = ["Section", "render_page", "require_matplotlib"]
