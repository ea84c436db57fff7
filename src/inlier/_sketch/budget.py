"""How many rows a sketch may read."""

# More marks than this hide each other, and fewer than that show no shape.
MOST_ROWS, LEAST_ROWS = 1500, 200
# These stay in cache while they are projected, and cost a small part of any fit that has more.
MOST_VALUES = 200_000


def affordable_rows(columns: int) -> int:
    return min(max(MOST_VALUES // columns, LEAST_ROWS), MOST_ROWS)
