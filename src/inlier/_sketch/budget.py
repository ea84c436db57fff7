"""How many rows a sketch may read."""

# More marks than this hide each other, and fewer than that show no shape.
MOST_ROWS, LEAST_ROWS = 1000, 200
# This many values are projected in about half a millisecond.
FREE_VALUES = 100_000
# Every fit makes several passes, so projecting this share of the rows adds little to it.
FREE_SHARE = 0.01


def affordable_rows(n: int, d: int) -> int:
    return min(max(FREE_VALUES // d, int(FREE_SHARE * n), LEAST_ROWS), MOST_ROWS)
