"""One small adapter for each method."""

from benchmarks.means.contenders import gaussian_mixture, hdbscan, kmeans, medians, ours, trimmed_kmeans

PEERS = (
    kmeans.KMEANS,
    kmeans.MINIBATCH,
    trimmed_kmeans.TRIMMED_KMEANS,
    gaussian_mixture.GAUSSIAN_MIXTURE,
    hdbscan.DENSITY_CLUSTERS,
    medians.COORDINATE,
    medians.GEOMETRIC,
)
FOR_LISTS = (ours.LIST_MEANS, ours.SIFT, *PEERS)
FOR_ONE_MEAN = (ours.MEAN, ours.FILTER, *PEERS)
ALL = (ours.LIST_MEANS, ours.SIFT, ours.MEAN, ours.FILTER, *PEERS)
