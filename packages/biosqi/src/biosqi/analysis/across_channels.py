"""Finding the electrodes of an EEG cap that are bad beside the others.

Each epoch of five seconds votes, so that a blink or a cough condemns no channel. No electrode
positions are needed: a channel's neighbours are those that it correlates with best. The criteria
are like those of the PREP pipeline, with the electrical distance between channels for bridges.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biocore import SignalType
from biocore.convert.sources import AnyRecording
from biocore.intervals import runs
from biocore.parallel import thread_map
from biocore.units import millivolts_per
from biosqi.result.bad_channels import MOST_OF_THE_TIME
from biosqi.result.masks import STATES, make_faults
from biosqi.result.verdicts import ChannelGroup

LEAST_CHANNELS = 8
_EPOCH_SECONDS = 5.0
_LEAST_SECONDS = 2.0
_LEAST_RATE = 50.0  # Hz
_EPOCHS_TO_SCREEN = 48
_LARGEST = 1e25  # beyond this a sample counts as missing: float32 would overflow
_TINY = 1e-100

#: Each reason, with the state that it gives to samples. An earlier one outranks a later one.
REASONS = {
    "flat": "flat_line",
    "bridged": "bridged",
    "noisy": "muscle_noise",
    "amplitude": "implausible_amplitude",
    "uncorrelated": "uncorrelated",
}
_GOOD = -1

_SLOW_BAND = (1.0, 15.0)  # Hz
_FAST_BAND = (15.0, 100.0)
_N_NEIGHBOURS = 3

# Each limit lies between the good channels and the planted faults of 21 people's 19-channel caps,
# under ear, vertex and average references, with blinks added, and cut down to eight channels.
_FLAT_AMPLITUDE = 0.02  # of the median channel's
_NEIGHBOUR_FACTOR = 3.2  # an amplitude is off if this far from its neighbours',
_MEDIAN_FACTOR = 1.5  # and this far from the median channel's
_NOISY_RATIO = 1.3  # of fast to slow power
_NOISY_FACTOR = 4.0  # times the median channel's ratio
_BRIDGED_DISTANCE = 0.05  # of the median channel's
_BRIDGED_CORRELATION = 0.99
_UNCORRELATED = 0.5  # of the median channel's correlation
_CORRELATED_CAP = 0.5  # below this median, as in depth electrodes, no correlation is expected


class Comparison(NamedTuple):
    """How each channel stands among the others in one epoch.

    Attributes:
        to_median: Its slow band's amplitude over the median channel's.
        to_neighbours: The same over that of its neighbours.
        fast_to_slow: Its fast band's power, mains aside, over its slow band's.
        correlation: Its greatest absolute correlation with another channel.
        distance: The least power of its difference from another channel, over the median's.
    """

    to_median: np.ndarray
    to_neighbours: np.ndarray
    fast_to_slow: np.ndarray
    correlation: np.ndarray
    distance: np.ndarray


def with_outliers(group: ChannelGroup, recording: AnyRecording, n_jobs: int | None) -> ChannelGroup:
    """Return `group` with its outliers named, and masked in the epochs where they are such."""
    if (
        group.windows.signal_type is not SignalType.EEG
        or len(group.channels) < LEAST_CHANNELS
        or recording.duration < _LEAST_SECONDS
        or recording.sample_rate < _LEAST_RATE
    ):
        return group
    length = min(round(_EPOCH_SECONDS * recording.sample_rate), recording.n_samples)
    starts = np.arange(recording.n_samples // length) * length
    gains = _gains([recording.units[channel] for channel in group.channels])

    def vote(start: int) -> np.ndarray:
        epoch = recording.read(start, start + length)[list(group.channels)]
        return judge_epoch(epoch, recording.sample_rate, gains)

    # Most long recordings have no outlier, which a few epochs suffice to show.
    screened = starts[:: max(1, len(starts) // _EPOCHS_TO_SCREEN)]
    votes = np.array(list(thread_map(vote, screened.tolist(), n_jobs)))
    if (votes != _GOOD).mean(axis=0).max() <= MOST_OF_THE_TIME / 2:
        return group
    if len(screened) < len(starts):
        votes = np.array(list(thread_map(vote, starts.tolist(), n_jobs)))
    return _count_votes(group, votes, np.append(starts, recording.n_samples))


def judge_epoch(epoch: np.ndarray, sample_rate: float, gains: np.ndarray) -> np.ndarray:
    """Return each channel's position in `REASONS`, or -1 if it is good or cannot be compared.

    Args:
        epoch: (channels, samples).
        sample_rate: Hz.
        gains: What brings each channel to a common unit.
    """
    votes = np.full(len(epoch), _GOOD)
    lowest = epoch.min(axis=1)
    highest = epoch.max(axis=1)
    is_live = (lowest > -_LARGEST) & (lowest < highest) & (highest < _LARGEST)  # false for NaN
    if is_live.sum() < LEAST_CHANNELS / 2:
        return votes
    found = compare_channels(epoch[is_live] * gains[is_live, None], sample_rate)
    holds = _reasons_that_hold(found)
    votes[is_live] = np.select([holds[reason] for reason in REASONS], range(len(REASONS)), _GOOD)
    return votes


def compare_channels(epoch: np.ndarray, sample_rate: float) -> Comparison:
    """Measure (channels, samples), all finite and in one unit, against each other."""
    slow, fast_power = _bands(epoch, sample_rate)
    covariance = slow @ slow.T
    power = covariance.diagonal() + _TINY
    amplitude = np.sqrt(power)

    correlation = np.abs(covariance) / np.outer(amplitude, amplitude)
    np.fill_diagonal(correlation, 0)
    neighbours = np.argpartition(-correlation, _N_NEIGHBOURS - 1, axis=1)[:, :_N_NEIGHBOURS]

    difference_power = power[:, None] + power - 2 * covariance
    np.fill_diagonal(difference_power, np.inf)
    distance = difference_power.min(axis=1)
    return Comparison(
        to_median=amplitude / np.median(amplitude),
        to_neighbours=amplitude / np.median(amplitude[neighbours], axis=1),
        fast_to_slow=fast_power / power,
        correlation=correlation.max(axis=1),
        distance=distance / max(np.median(distance), 1e-6 * np.median(power)),
    )


def _reasons_that_hold(found: Comparison) -> dict[str, np.ndarray]:
    is_large = (found.to_neighbours > _NEIGHBOUR_FACTOR) & (found.to_median > _MEDIAN_FACTOR)
    is_small = (found.to_neighbours < 1 / _NEIGHBOUR_FACTOR) & (
        found.to_median < 1 / _MEDIAN_FACTOR
    )
    is_close = found.distance < _BRIDGED_DISTANCE
    noisy_ratio = max(_NOISY_RATIO, _NOISY_FACTOR * float(np.median(found.fast_to_slow)))
    usual_correlation = np.median(found.correlation)
    is_unlike = found.correlation < _UNCORRELATED * usual_correlation
    return {
        "flat": found.to_median < _FLAT_AMPLITUDE,
        "bridged": is_close & (found.correlation > _BRIDGED_CORRELATION),
        "noisy": found.fast_to_slow > noisy_ratio,
        "amplitude": is_large | is_small,
        "uncorrelated": is_unlike & (usual_correlation > _CORRELATED_CAP),
    }


def _bands(epoch: np.ndarray, sample_rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each channel's slow band as real Fourier coefficients, and its fast band's power."""
    # Differences take out the offset and the drift, which would leak into the slow band.
    differences = np.zeros(epoch.shape, np.float32)
    differences[:, 1:] = np.diff(epoch)
    spectrum = np.fft.rfft(differences, norm="forward")  # with this norm it stays in float32
    frequency = np.fft.rfftfreq(epoch.shape[1], 1 / sample_rate)
    difference_gain = 2 * np.sin(np.pi * frequency / sample_rate)
    is_mains = (np.abs(frequency - 50) < 2) | (np.abs(frequency - 60) < 2)
    is_slow = (frequency >= _SLOW_BAND[0]) & (frequency < _SLOW_BAND[1])
    is_fast = (frequency >= _FAST_BAND[0]) & (frequency < _FAST_BAND[1]) & ~is_mains
    slow = spectrum[:, is_slow] / difference_gain[is_slow]
    fast = spectrum[:, is_fast] / difference_gain[is_fast]
    return np.hstack([slow.real, slow.imag]), (fast.real**2 + fast.imag**2).sum(axis=1)


def _gains(units: list[str | None]) -> np.ndarray:
    """Return each channel's mV per unit; if any is unknown, they are taken to share one unit."""
    gains = np.array([millivolts_per(unit) for unit in units], np.float64)
    return np.ones(len(units)) if np.isnan(gains).any() else gains


def _count_votes(group: ChannelGroup, votes: np.ndarray, edges: np.ndarray) -> ChannelGroup:
    """`votes` are (epochs, channels), and `edges` bound the epochs in samples."""
    outliers = {}
    faults = [group.faults]
    for column in np.flatnonzero((votes != _GOOD).mean(axis=0) > MOST_OF_THE_TIME).tolist():
        own_votes = votes[:, column]
        is_bad = own_votes != _GOOD
        reason = list(REASONS)[np.bincount(own_votes[is_bad]).argmax()]
        outliers[group.windows.channel_names[column]] = reason
        # A lone epoch that passes between bad ones does so by chance.
        padded = np.pad(is_bad, 1, constant_values=True)
        is_bad |= padded[:-2] & padded[2:]
        faults.append(make_faults(column, edges[runs(is_bad)], STATES.index(REASONS[reason])))
    return replace(group, outliers=outliers, faults=np.concatenate(faults))
