"""Draw the README's picture: three fits of simulated data, each beside the usual answer.

python examples/readme_picture.py [OUT.png]
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

import inlier

OURS, USUAL, ROWS = "#0072B2", "#D55E00", "#B4BDC6"


def draw_centre(ax: Axes, rng: np.random.Generator) -> str:
    good = rng.standard_normal((400, 50))
    X = np.vstack([good, rng.uniform(-5, 22, (1600, 50))])

    groups = inlier.list_means(X)
    picked = groups.pick(good[:3])
    centre, median = groups.means[picked], np.median(X, axis=0)

    ax.scatter(*X[:, :2].T, s=5, color=ROWS, linewidths=0)
    ax.scatter(*X[groups.members(picked), :2].T, s=5, color=OURS, alpha=0.6, linewidths=0)
    ax.plot(*centre[:2], "P", markersize=14, color="#002B45", mec="white", label="inlier.list_means")
    ax.plot(*median[:2], "X", markersize=14, color=USUAL, mec="white", label="Median")
    ax.set_title("The centre, when 80% of rows are wrong")
    return f"Centre: off by {np.linalg.norm(centre):.2f}; the median by {np.linalg.norm(median):.2f}"


def draw_null(ax: Axes, rng: np.random.Generator) -> str:
    z = rng.normal(-0.8, 1.4, 100_000)
    z[:25_000] += rng.uniform(4, 9, 25_000)

    null = inlier.locate(z)

    grid = np.linspace(-6, 11, 400)
    fitted = null.share * stats.norm.pdf(grid, null.location, null.scale)
    usual = stats.norm.pdf(grid, np.median(z), stats.median_abs_deviation(z, scale="normal"))
    ax.hist(z, np.linspace(-6, 11, 70), density=True, color=ROWS, histtype="stepfilled")
    ax.plot(grid, fitted, color=OURS, linewidth=2.5, label="inlier.locate")
    ax.plot(grid, usual, "--", color=USUAL, linewidth=2, label="Median and MAD")
    ax.set_title("The null, when 25% of z-scores are shifted")
    return f"Null: N({null.location:.2f}, {null.scale:.2f}^2); the truth is N(-0.80, 1.40^2)"


def draw_lines(ax: Axes, rng: np.random.Generator) -> str:
    x, y = rng.uniform(-3, 3, 1500), rng.uniform(-7, 7, 1500)
    y[:300] = 2 * x[:300] + rng.normal(0, 0.2, 300)
    y[300:600] = -2 - 1.2 * x[300:600] + rng.normal(0, 0.2, 300)

    lines = inlier.list_regressions(x[:, None], y)

    ends = np.array([-3, 3])
    ax.scatter(x, y, s=6, color=ROWS, linewidths=0)
    ax.scatter(x[lines.labels >= 0], y[lines.labels >= 0], s=6, color=OURS, alpha=0.4, linewidths=0)
    first, *_ = ax.plot(ends, lines.predict(ends[:, None]), color=OURS, linewidth=2)
    first.set_label("inlier.list_regressions")
    ax.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), "--", color=USUAL, linewidth=2, label="Least squares")
    ax.set_title("The lines, when 60% of rows are junk")
    return f"Slopes: {', '.join(f'{slope:.2f}' for slope in np.sort(lines.coefs[:, 0]))}; the truth is -1.20, 2.00"


def main(path: Path) -> None:
    figure = Figure((12, 3.6), layout="constrained")
    for ax, draw in zip(figure.subplots(1, 3), (draw_centre, draw_null, draw_lines), strict=True):
        print(draw(ax, np.random.default_rng(0)))
        ax.set_axis_off()
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0.02), ncols=2, frameon=False, fontsize=11, columnspacing=1)
    figure.savefig(path, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs" / "overview.png")
