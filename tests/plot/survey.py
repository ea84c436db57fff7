"""A file with planted rows and hostile text, and the report of each command on it."""

import numpy as np
import pandas as pd

from inlier._cli import main

ROWS, PLANTED = 300, [11, 70, 123, 188, 251]
# It would run a script, fetch a file beside the page, and break out of an attribute or an element.
HOSTILE = """"'></td><script>window.ran=1</script><img src=probe.png onerror="window.ran=1">&amp;"""
COLUMN = '"><img src=probe.png>' + "W" * 50
COMMANDS = {
    "mean": [],
    "covariance": [],
    "locate": ["--columns", "y"],
    "regress": ["--target", "y", "--columns", "x"],
    "list-means": ["--min-share", "0.4"],
    "list-locations": ["--columns", "y", "--min-share", "0.4"],
    "list-regressions": ["--target", "y", "--min-share", "0.4"],
    "max-affine": ["--target", "y", "--columns", "x", "--pieces", "1"],
    "max-linear": ["--target", "y", "--columns", "x", "--pieces", "1"],
}


def write_report(folder, command, *options):
    rng = np.random.default_rng(0)
    x, other, noise = rng.standard_normal((3, ROWS))
    y = 10 + x + 0.5 * noise
    y[PLANTED] += [30, -70, 50, 110, -90]
    texts = {
        "id": [f"sample-{row}" for row in range(ROWS)],
        f"note {COLUMN}": HOSTILE + "W" * 200,
        "site": np.resize(["north", HOSTILE], ROWS),
    }
    pd.DataFrame(texts | {"x": x, COLUMN: other, "y": y}).to_parquet(file := folder / "survey.parquet")
    page = folder / "report.html"
    assert main([command, str(file), *COMMANDS[command], *options, "--report", str(page)]) == 0
    return page
