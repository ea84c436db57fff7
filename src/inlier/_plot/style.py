"""The colours and sizes that all pictures share. They are set on each artist, and never in Matplotlib's settings."""

from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart under every common colour blindness; then some of Paul Tol's.
BLUE, VERMILION = "#0072B2", "#D55E00"
GROUP_COLOURS = BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", VERMILION, "#332288", "#999933", "#882255"
INK, GREY, PALE = "#1A1A1A", "#757575", "#C5CED6"

POINTS_PER_INCH = 72
SMALL_PRINT = 8.5
# Axes smaller than this, in points, get smaller letters and marks, down to what is still legible.
ROOMY_WIDTH, ROOMY_HEIGHT, LEAST_ZOOM = 270, 190, 0.7


def group_colour(group: int) -> str:
    return GROUP_COLOURS[group % len(GROUP_COLOURS)]


def size_in_points(ax: Axes) -> tuple[float, float]:
    points_per_pixel = POINTS_PER_INCH / ax.figure.dpi
    return ax.bbox.width * points_per_pixel, ax.bbox.height * points_per_pixel


def zoom(ax: Axes) -> float:
    """The factor on the size of letters and marks."""
    width, height = size_in_points(ax)
    return max(min(width / ROOMY_WIDTH, height / ROOMY_HEIGHT, 1), LEAST_ZOOM)
