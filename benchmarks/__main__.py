"""The command: runs the named suites, and prints their reports as Markdown."""

import argparse

from benchmarks import machine
from benchmarks.locations import suite as locations
from benchmarks.means import suite as means
from benchmarks.models import suite as models
from benchmarks.scale import suite as scale
from benchmarks.speed import suite as speed

# A suite is a function that takes `quick` and yields the blocks of its report.
SUITES = {
    "speed": speed.report,
    "scale": scale.report,
    "means": means.report,
    "locations": locations.report,
    "models": models.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Compare inlier with its peers.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(SUITES)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="small sizes and one seed, to check that everything runs")
    options = parser.parse_args()
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"there is no suite named {unknown[0]!r}; choose from: {', '.join(SUITES)}")

    print(machine.describe())
    for name in options.suites or SUITES:
        for block in SUITES[name](quick=options.quick):
            print(f"\n{block}", flush=True)


if __name__ == "__main__":
    main()
