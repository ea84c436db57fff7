"""Find the mean image of each handwritten digit when half of the rows are junk, with no labels and no noise level.

The images are scikit-learn's copy of "Optical Recognition of Handwritten Digits", by E. Alpaydin and C. Kaynak, from
the UCI Machine Learning Repository. Their labels only supply the trusted rows and score the answers.
"""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits

import inlier

# Each digit is about 5% of the rows, once the junk is in.
MIN_SHARE = 0.04
TRUSTED_ROWS = 5


def make_junk(images, count, rng):
    """Equal parts of static, images with their pixels shuffled, and images drowned in noise of all magnitudes."""
    static, shuffled, drowned = np.array_split(rng.choice(images, count), 3)
    static = rng.uniform(images.min(), images.max(), static.shape)
    shuffled = rng.permuted(shuffled, axis=1)
    drowned = rng.normal(drowned, images.max() * 10 ** rng.uniform(0, 2, (len(drowned), 1)))
    return np.vstack([static, shuffled, drowned])


def top_deviation(rows):
    """The rows' standard deviation in their widest direction."""
    return np.sqrt(np.linalg.eigvalsh(np.cov(rows.T))[-1])


def errors(centres, rows):
    """Each centre's distance from the rows' mean, in units of their top deviation."""
    return np.linalg.norm(centres - rows.mean(axis=0), axis=1) / top_deviation(rows)


def print_row(label, cells, style=""):
    print(f"{label:<7}" + "".join(f"{cell:>10{style}}" for cell in cells))


def main():
    rng = np.random.default_rng(0)
    images, digits = load_digits(return_X_y=True)
    X = np.vstack([images, make_junk(images, len(images), rng)])

    found = inlier.list_means(X, min_share=MIN_SHARE)
    kmeans = KMeans(len(found.means), n_init=10, random_state=0).fit(X)

    table, in_picked = [], np.zeros(len(X), bool)
    for digit in range(10):
        rows = images[digits == digit]
        trusted = rng.choice(rows, TRUSTED_ROWS, replace=False)
        ours, theirs = errors(found.means, rows), errors(kmeans.cluster_centers_, rows)
        our_pick, their_pick = found.pick(trusted), kmeans.predict([trusted.mean(axis=0)])[0]
        table.append([ours[our_pick], ours.min(), theirs[their_pick], theirs.min()])
        in_picked[found.members(our_pick)] = True

    print(f"{len(images):,} handwritten digits (E. Alpaydin and C. Kaynak, UCI) in as many rows of junk.")
    print(f"list_means found {len(found.means)} groups, and k-means was given as many centres.\n")
    print("Error of each digit's mean, in units of that digit's top standard deviation:")
    print(f"of the entry picked by {TRUSTED_ROWS} trusted rows, and of the nearest entry.\n")
    print_row("", ["inlier", "inlier", "k-means", "k-means"])
    print_row("digit", ["picked", "nearest"] * 2)
    for label, cells in [*enumerate(table), ("mean", np.mean(table, axis=0))]:
        print_row(label, cells, ".2f")

    digits_left, junk_left = np.split(found.labels == -1, [len(images)])
    print(f"\nLeft unlabelled: {junk_left.mean():.1%} of the junk and {digits_left.mean():.1%} of the digits.")
    print(f"Junk can form groups of its own. The picked groups hold {in_picked[len(images) :].mean():.1%} of it.")


if __name__ == "__main__":
    main()
