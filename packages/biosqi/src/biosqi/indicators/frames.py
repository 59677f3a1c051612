"""The qualities and the likeliest cause of each frame, which the fine mask is made from."""

from collections.abc import Callable
from functools import cache

import numpy as np

from biosqi.causes import CAUSES
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.copies import half_frames, running_mean, typical_power
from biosqi.indicators.learned import log_odds, trust_quality
from biosqi.indicators.likeness import echoes
from biosqi.indicators.network import PURPOSES, load_network
from biosqi.indicators.spectral import mains_to_signal

_DROWNING_MAINS = 100  # times the signal's power


def frame_trust(batch: WindowBatch, purpose: str = "shape") -> np.ndarray | None:
    """Return how far the network trusts each of (rows, frames) for `purpose`, if there is one."""
    outputs = log_odds(batch)
    return None if outputs is None else trust_quality(outputs.frames[..., PURPOSES.index(purpose)])


def _quietness(power: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """1 for no power around a frame, a half for four times the `usual`, and 0 for far more."""
    return 1 / (1 + np.sqrt(running_mean(power, 1) / (4 * usual[:, None])))


def _local_amplitude(batch: WindowBatch) -> np.ndarray:
    power = half_frames(batch).waveform_power
    return _quietness((power[:, ::2] + power[:, 1::2]) / 2, typical_power(batch))


def _local_noise(batch: WindowBatch) -> np.ndarray:
    power = half_frames(batch).noise_power
    return _quietness((power[:, ::2] + power[:, 1::2]) / 2, 0.02 * typical_power(batch))


def _local_likeness(batch: WindowBatch) -> np.ndarray | None:
    if batch.profile.beats is None:
        return None
    return _quietness(echoes(batch).next_residual, 0.02 * typical_power(batch))


#: Each gives qualities as (rows, frames), or `None` where it does not apply. The local ones let a
#: user's own model draw the line elsewhere than the network does.
FRAME_QUALITIES: dict[str, Callable[[WindowBatch], np.ndarray | None]] = {
    "waveform_trust": frame_trust,
    "local_amplitude": _local_amplitude,
    "local_noise": _local_noise,
    "local_likeness": _local_likeness,
}


def likeliest_causes(batch: WindowBatch) -> tuple[np.ndarray, np.ndarray]:
    """Return the index in `CAUSES` that best explains each row, and each of (rows, frames)."""
    outputs = log_odds(batch)
    if outputs is None:
        has_mains = mains_to_signal(batch) > 1
        of_rows = np.where(has_mains, CAUSES.index("line_noise"), CAUSES.index("no_signal"))
        return of_rows, np.repeat(of_rows[:, None], batch.n_frames, axis=1).astype(np.uint8)

    codes = _cause_codes(batch.profile.traits.network)
    for_shape = outputs.frames[..., PURPOSES.index("shape")]
    doubt = 1 - trust_quality(for_shape)
    votes = outputs.causes * np.square(doubt)[..., None]

    # A stretch of doubtful frames gets one cause, so that it makes one segment.
    is_doubtful = for_shape < 0
    starts_stretch = np.ones(is_doubtful.shape, bool)
    starts_stretch[:, 1:] = is_doubtful[:, 1:] != is_doubtful[:, :-1]
    starts = np.flatnonzero(starts_stretch)
    stretch_votes = np.add.reduceat(votes.reshape(-1, len(codes)), starts)
    stretch_of_frame = starts_stretch.cumsum().reshape(is_doubtful.shape) - 1
    of_frames = codes[stretch_votes.argmax(axis=1)][stretch_of_frame]
    row_votes = np.add.reduceat(stretch_votes, stretch_of_frame[:, 0])
    of_rows = codes[row_votes.argmax(axis=1)]

    # The network sees filtered copies, in which nothing but mains looks like nothing at all.
    is_drowned = mains_to_signal(batch) > _DROWNING_MAINS
    of_rows[is_drowned] = of_frames[is_drowned] = CAUSES.index("line_noise")
    return of_rows, of_frames


@cache
def _cause_codes(network: str) -> np.ndarray:
    return np.array([CAUSES.index(name) for name in load_network(network).causes], np.uint8)
