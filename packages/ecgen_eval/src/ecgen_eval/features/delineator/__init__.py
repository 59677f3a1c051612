"""The learned delineator.

`conditioning` prepares the leads and `inference` runs the network. From its `tracks`, `complexes`
finds the beats, `slow_waves` their P and T, `peaks` the summits, and `pacing` the spikes.
"""

from dataclasses import replace

import numpy as np

from biocore.errors import InputError
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import Block, Bounds, in_blocks, join_beats, plan_blocks
from ecgen_eval.features.delineator.beats_only import find_rpeaks
from ecgen_eval.features.delineator.inference import find_beats
from ecgen_eval.features.gaps import blank_wild_samples, find_gaps, respect_gaps
from ecgen_eval.features.runtime import shipped_network

LEAST_RATE = 50.0
# Under it a QRS comes out too wide (by a third at 50 Hz), so only the beats are reported.
LEAST_RATE_FOR_WAVES = 75.0
_LEAST_SECONDS = 1.0


def delineate_block(block: Block, *, with_waves: bool = True) -> Beats:
    """Return the beats of a block, on this thread. Without waves it takes a single lead."""
    if not LEAST_RATE <= block.fs < np.inf:
        raise InputError(f"an ECG needs at least {LEAST_RATE:g} Hz; got {block.fs:g}")
    n_recordings, n_leads, n_samples = block.signal.shape
    if n_samples < _LEAST_SECONDS * block.fs:
        return Beats.empty(n_recordings, n_leads)
    return find_beats(shipped_network("delineator"), block) if with_waves else find_rpeaks(block)


def delineate_one(
    recording: np.ndarray, fs: float, primary: int, *, with_waves: bool = True
) -> Beats:
    """Return the beats of float64 (leads, samples) of any length, on all cores."""

    def measure(bounds: Bounds) -> tuple[Beats, None]:
        signal = blank_wild_samples(recording[None, :, bounds.first : bounds.last], fs)
        beats = delineate_block(Block(signal, fs, primary), with_waves=with_waves)
        return respect_gaps(beats, find_gaps(signal), fs), None

    stitches = in_blocks(measure, plan_blocks(recording.shape[1], fs), fs, None)
    return bounded_if_possible(join_beats([stitch.beats for stitch in stitches]), fs)


def bounded_if_possible(beats: Beats, fs: float) -> Beats:
    """Return the beats, without their waves if `fs` Hz is too slow to bound those."""
    if fs >= LEAST_RATE_FOR_WAVES:
        return beats
    return replace(beats, points=np.full_like(beats.points, np.nan))
