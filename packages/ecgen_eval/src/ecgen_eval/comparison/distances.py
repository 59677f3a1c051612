"""Distances between two clouds of points, each (points, dimensions)."""

import numpy as np

_NEIGHBOURS = 5


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the squared Euclidean distance between every pair.

    One matrix product is several times quicker than SciPy's `cdist`.
    """
    norms = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1)
    return np.maximum(norms - 2 * first @ second.T, 0)


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Return the squared Fréchet distance between Gaussians fitted to the clouds, as in FID."""
    first_root = _covariance_root(first)
    second_root = _covariance_root(second)
    shift = np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    variances = np.square(first_root).sum() + np.square(second_root).sum()
    # The trace of the root of the covariances' product, with no matrix root to go complex.
    shared = np.linalg.norm(first_root @ second_root.T, "nuc")
    return float(max(shift + variances - 2 * shared, 0))


def _covariance_root(cloud: np.ndarray) -> np.ndarray:
    centred = (cloud - cloud.mean(axis=0)) / np.sqrt(len(cloud) - 1)
    return np.asarray(np.linalg.qr(centred, mode="r"))


def mmd(first: np.ndarray, second: np.ndarray, bandwidth: float) -> float:
    """Return the unbiased squared maximum mean discrepancy under a Gaussian kernel."""

    def kernel(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.exp(-squared_distances(rows, columns) / (2 * bandwidth**2))

    def mean_within(cloud: np.ndarray) -> float:
        n = len(cloud)
        return (kernel(cloud, cloud).sum() - n) / (n * (n - 1))

    return float(mean_within(first) + mean_within(second) - 2 * kernel(first, second).mean())


def density_and_coverage(real: np.ndarray, synthetic: np.ndarray) -> tuple[float, float]:
    """Return how densely synthetic points fill the real ones' neighbourhoods, and the share filled.

    After Naeem et al. 2020, with five neighbours.
    """
    among_real = np.partition(squared_distances(real, real), _NEIGHBOURS, axis=1)
    is_inside = squared_distances(real, synthetic) <= among_real[:, [_NEIGHBOURS]]
    density = is_inside.sum() / (_NEIGHBOURS * len(synthetic))
    return float(density), float(is_inside.any(axis=1).mean())


def nearest_neighbours(cloud: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each point, the nearest other one and the distance to it."""
    distances = squared_distances(cloud, cloud)
    np.fill_diagonal(distances, np.inf)
    return distances.argmin(axis=1), np.sqrt(distances.min(axis=1))
