"""Long recordings in overlapping blocks of time, joined without a seam."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from biocore import progress
from biocore.parallel import thread_map
from ecgen_eval.features.beats import Beats

# Both are whole numbers of the native network's strides and scaling blocks, so every block sees the same grid.
BLOCK_SECONDS = 192.0
_MARGIN_SECONDS = 12.8
_SAME_BEAT_SECONDS = 0.1


def in_blocks(
    measure: Callable[[int, int], tuple[Beats, np.ndarray]],
    n_samples: int,
    fs: float,
    n_jobs: int | None,
) -> tuple[Beats, np.ndarray]:
    """Join the beats, and a row of numbers per beat, that `measure(start, stop)` finds in one recording."""
    size, margin, near = (
        round(BLOCK_SECONDS * fs),
        round(_MARGIN_SECONDS * fs),
        _SAME_BEAT_SECONDS * fs,
    )
    if n_samples <= size + margin:
        return measure(0, n_samples)

    def block(start: int) -> tuple[Beats, np.ndarray]:
        first = max(0, start - margin)
        beats, rows = measure(first, min(start + size + margin, n_samples))
        beats = replace(beats, rpeaks=beats.rpeaks + first, points=beats.points + first)
        return beats, rows

    parts, starts, last = [], range(0, n_samples, size), -np.inf
    for start, (beats, rows) in zip(starts, thread_map(block, starts, n_jobs), strict=True):
        # Neighbours may place a beat on either side of their border, so both look a little past it.
        kept = (beats.rpeaks >= max(start - near / 2, last + near)) & (
            beats.rpeaks < start + size + near / 2
        )
        parts.append((beats.select(kept), rows[kept]))
        last = beats.rpeaks[kept][-1] if kept.any() else last
        progress.report("measuring", len(parts), len(starts))
    beats = Beats.concatenate([beats for beats, _ in parts])
    beats.unbroken[-1:] = False
    return replace(beats, offsets=beats.offsets[[0, -1]]), np.concatenate(
        [rows for _, rows in parts]
    )
