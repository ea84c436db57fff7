"""Error against the number of rows, in one panel for each noise law."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.locations import contenders
from benchmarks.locations.worst_shift import SHIFTED_SHARE, Curves

RATES = {
    r"slope of $1/\sqrt{\log n}$": (lambda n: np.log(n) ** -0.5, "--"),
    r"slope of $n^{-1/4}$": (lambda n: n**-0.25, ":"),
}


def draw(curves_by_noise: Mapping[str, Curves], path: Path) -> None:
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    panels = figure.subplots(1, len(curves_by_noise), sharey=True)
    for panel, (noise, curves) in zip(panels, curves_by_noise.items(), strict=True):
        _draw_panel(panel, curves)
        panel.set(title=f"{noise.capitalize()} noise", xlabel="rows")
    panels[0].set_ylabel("error, in noise scales")
    figure.suptitle(f"{SHIFTED_SHARE:.0%} of the rows moved by the shift that hurts each method most")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def _draw_panel(panel: Axes, curves: Curves) -> None:
    for index, contender in enumerate(contenders.ALL):
        if curve := curves.get(contender.name):
            errors = [worst.error for worst in curve.values()]
            panel.loglog(list(curve), errors, color=f"C{index}", marker="os^vD"[index], label=contender.name)

    # The rates are the Fourier algorithm's, up to a constant, so they start from its first point.
    fourier = curves[contenders.FOURIER.name]
    n = np.geomspace(min(fourier), max(fourier))
    for label, (rate, style) in RATES.items():
        panel.loglog(n, fourier[min(fourier)].error * rate(n) / rate(n[0]), style, color="grey", label=label)
    panel.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter=NullFormatter())
    panel.grid(alpha=0.3)
