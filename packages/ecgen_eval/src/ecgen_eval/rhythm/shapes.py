"""Grouping a recording's beats by the shape of their QRS."""

import numpy as np

_LEAST_LIKENESS = 0.85
_MOST_SHAPES = 50
_CANDIDATES = 200  # beats, evenly spread, among which the commonest shape is sought
_BEATS_PER_STEP = 1 << 16


def shape_ids(shapes: np.ndarray) -> np.ndarray:
    """Return each beat's cluster, 0 for the largest; `shapes` is (beats, 2 leads x samples).

    The commonest shape among the beats left takes all that are like it, again and again. Any
    that are left after `_MOST_SHAPES` form one last cluster.
    """
    clusters = np.full(len(shapes), _MOST_SHAPES)
    left = np.arange(len(shapes))
    for cluster in range(_MOST_SHAPES):
        if not len(left):
            break
        candidates = left[:: -(-len(left) // _CANDIDATES)]
        template = _commonest(shapes[candidates].astype(np.float32))
        steps = np.split(left, range(_BEATS_PER_STEP, len(left), _BEATS_PER_STEP))
        is_like = np.concatenate([_are_alike(shapes[step], template)[:, 0] for step in steps])
        clusters[left[is_like]] = cluster
        left = left[~is_like]
    by_size = np.argsort(-np.bincount(clusters), kind="stable")
    return np.argsort(by_size)[clusters]


def _commonest(shapes: np.ndarray) -> np.ndarray:
    """The mean (1, size) of the largest family of like shapes."""
    are_alike = _are_alike(shapes, shapes)
    is_member = are_alike[:, are_alike.sum(axis=0).argmax()]
    return shapes[is_member].mean(axis=0, keepdims=True)


def _are_alike(shapes: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """Whether form and size agree, (shapes, templates), in the leads that each beat shows."""
    shapes = shapes.astype(np.float32)
    own_energy, template_energy = (
        np.square(part).reshape(len(part), 2, -1).sum(axis=2) for part in (shapes, templates)
    )
    is_shown = (own_energy > 0).astype(np.float32)
    energy = own_energy.sum(axis=1, keepdims=True) + is_shown @ template_energy.T
    return 2 * shapes @ templates.T >= _LEAST_LIKENESS * energy
