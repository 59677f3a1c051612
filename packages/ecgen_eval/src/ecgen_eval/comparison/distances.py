"""Distances between two clouds of points, each (points, dimensions)."""

import numpy as np

_NEIGHBOURS = 5


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the squared Euclidean distance between every pair."""
    return np.maximum(
        np.square(first).sum(axis=1)[:, None]
        + np.square(second).sum(axis=1)
        - 2 * first @ second.T,
        0,
    )


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Return the squared Fréchet distance between Gaussians fitted to the clouds, as in FID."""
    # With centred clouds A and B, the trace of the root of the covariances' product is the nuclear norm of A B'.
    centred = [(cloud - cloud.mean(axis=0)) / np.sqrt(len(cloud) - 1) for cloud in (first, second)]
    a, b = (np.asarray(np.linalg.qr(cloud, mode="r")) for cloud in centred)
    shift = np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    return float(
        max(shift + np.square(a).sum() + np.square(b).sum() - 2 * np.linalg.norm(a @ b.T, "nuc"), 0)
    )


def mmd(first: np.ndarray, second: np.ndarray, bandwidth: float) -> float:
    """Return the unbiased squared maximum mean discrepancy under the kernel exp(-d² / (2 bandwidth²))."""
    within_first, within_second, between = (
        np.exp(-squared_distances(a, b) / (2 * bandwidth**2))
        for a, b in ((first, first), (second, second), (first, second))
    )
    off_diagonal = [
        (kernel.sum() - len(kernel)) / (len(kernel) * (len(kernel) - 1))
        for kernel in (within_first, within_second)
    ]
    return float(sum(off_diagonal) - 2 * between.mean())


def density_and_coverage(real: np.ndarray, synthetic: np.ndarray) -> tuple[float, float]:
    """Return how densely synthetic points lie in the real points' neighbourhoods, and the share of those with any.

    After Naeem et al. 2020, with five neighbours.
    """
    radius = np.partition(squared_distances(real, real), _NEIGHBOURS, axis=1)[:, [_NEIGHBOURS]]
    inside = squared_distances(real, synthetic) <= radius
    return float(inside.sum() / (_NEIGHBOURS * len(synthetic))), float(inside.any(axis=1).mean())


def nearest_neighbour_distance(cloud: np.ndarray) -> float:
    """Return the median distance from a point to the nearest other one."""
    return float(np.median(np.sqrt(np.partition(squared_distances(cloud, cloud), 1, axis=1)[:, 1])))
