"""The unit of work: a block of signal, and long recordings as overlapping blocks with no seam."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from biocore import progress
from biocore.dsp import resample
from biocore.parallel import thread_map
from ecgen_eval.features.beats import Beats

RATE = 125.0  # Hz, of `Block.leads`
_LOWPASS_HZ = 41.0  # shut by 50 Hz: no mains, and a 100 Hz file looks like a 500 Hz one
# Both are whole numbers of the networks' strides and frames, so every block sees the same grid.
BLOCK_SECONDS = 460.8
_MARGIN_SECONDS = 12.8
_SAME_BEAT_SECONDS = 0.1


def band_limit(signal: np.ndarray, fs: float) -> np.ndarray:
    """Resample (..., samples) at `fs` Hz to `RATE`, bridging missing samples."""
    return resample(signal, fs, RATE, _LOWPASS_HZ)


@dataclass(frozen=True)
class Block:
    """N equally long strips, or a few minutes of one long recording.

    Attributes:
        signal: float64 (N, leads, samples), unfiltered. NaN is missing or masked.
        fs: Hz, in human time: an animal's rate is divided by the pace of its species.
        primary: The lead whose main deflection marks a beat.
        lead_names: One per lead, where they are known.
    """

    signal: np.ndarray
    fs: float
    primary: int = 0
    lead_names: Sequence[str] = ()

    @cached_property
    def leads(self) -> np.ndarray:
        """The signal as the networks read it: (N, leads, time) at `RATE`, with gaps bridged."""
        return band_limit(self.signal, self.fs)

    def samples_at(self, positions: np.ndarray) -> np.ndarray:
        """Return the samples of `signal` that are nearest to positions in `leads`."""
        samples = np.rint(positions * (self.fs / RATE)).astype(np.int64)
        return np.minimum(samples, self.signal.shape[2] - 1)


class Bounds(NamedTuple):
    """A block's samples: it reads `first` to `last`, and answers for `start` to `stop`."""

    first: int
    start: int
    stop: int
    last: int


class Stitch[T](NamedTuple):
    """One block's share of a recording.

    Attributes:
        bounds: Where the block lies.
        beats: The beats that it answers for, in samples of the whole recording.
        kept: Which of all its beats those are.
        details: Whatever else was measured in the block, margins included.
    """

    bounds: Bounds
    beats: Beats
    kept: np.ndarray
    details: T


def plan_blocks(n_samples: int, fs: float) -> list[Bounds]:
    """Cut a recording into blocks with a margin on each side; a short one stays whole."""
    margin = round(_MARGIN_SECONDS * fs)
    if n_samples <= round(BLOCK_SECONDS * fs) + margin:
        return [Bounds(0, 0, n_samples, n_samples)]
    # Each start is rounded on its own, so that the grid does not drift over days.
    starts = np.rint(np.arange(0, n_samples - 1, BLOCK_SECONDS * fs)).astype(int).tolist()
    return [
        Bounds(max(0, start - margin), start, stop, min(stop + margin, n_samples))
        for start, stop in zip(starts, [*starts[1:], n_samples], strict=True)
    ]


def in_blocks[T](
    measure: Callable[[Bounds], tuple[Beats, T]],
    blocks: Sequence[Bounds],
    fs: float,
    n_jobs: int | None,
) -> Iterator[Stitch[T]]:
    """Run `measure` on the blocks, on all cores, and give each beat to exactly one of them."""
    if len(blocks) == 1:
        beats, details = measure(blocks[0])
        yield Stitch(blocks[0], beats, np.ones(len(beats.rpeaks), bool), details)
        return
    near = _SAME_BEAT_SECONDS * fs
    latest = -np.inf
    for k, (beats, details) in enumerate(thread_map(measure, blocks, n_jobs)):
        bounds = blocks[k]
        beats = beats.shifted(bounds.first)
        # Neighbours may place a beat on either side of their border, so both look a little past it.
        earliest = max(bounds.start - near / 2, latest + near)
        kept = (beats.rpeaks >= earliest) & (beats.rpeaks < bounds.stop + near / 2)
        latest = max([latest, *beats.rpeaks[kept][-1:]])
        yield Stitch(bounds, beats.select(kept), kept, details)
        progress.report("measuring", k + 1, len(blocks))


def join_beats(parts: Sequence[Beats]) -> Beats:
    """Join the beats of one recording's successive blocks."""
    if len(parts) == 1:
        return parts[0]
    beats = Beats.concatenate(parts)
    beats.unbroken[-1:] = False
    return replace(beats, offsets=beats.offsets[[0, -1]])
