"""The report: worst-case error against the number of rows, as tables and a picture."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from benchmarks import markdown
from benchmarks.locations import contenders, picture
from benchmarks.locations.worst_shift import SHIFTED_SHARE, Curves, worst_cases


class Sizes(NamedTuple):
    """For each number of rows, the seeds in an error."""

    seeds: Mapping[int, int]
    picture: Path


FULL = Sizes(
    seeds={10**3: 10, 10**4: 8, 10**5: 6, 10**6: 3, 10**7: 1},
    picture=Path("docs/locations.png"),
)
# A quick run must not replace the published picture.
QUICK = Sizes(seeds={10**3: 1, 10**4: 1}, picture=Path(gettempdir(), "inlier-locations.png"))


def report(*, quick: bool) -> Iterator[str]:
    sizes = QUICK if quick else FULL
    yield "# Locations"
    yield (
        f"{SHIFTED_SHARE:.0%} of the rows are moved by one shift, before noise of a known scale is added. Each cell is "
        "the root mean square error, in noise scales, at the shift (in brackets) that hurts that method most."
    )
    yield markdown.table(["method", "how it is run"], ([each.name, each.description] for each in contenders.ALL))
    curves = {}
    for noise in contenders.NOISES:
        curves[noise] = worst_cases([each for each in contenders.ALL if noise in each.noises], noise, sizes.seeds)
        yield f"## {noise.capitalize()} noise"
        yield _error_table(curves[noise], sizes.seeds)
    picture.draw(curves, sizes.picture)
    yield f"The errors are drawn in {sizes.picture}."


def _error_table(curves: Curves, seeds_by_rows: Mapping[int, int]) -> str:
    rows = (
        [f"{n:,}", str(seeds), *(f"{curve[n].error:.4f} ({curve[n].shift:.2g})" for curve in curves.values())]
        for n, seeds in seeds_by_rows.items()
    )
    return markdown.table(["rows", "seeds", *curves], rows)
