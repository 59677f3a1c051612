"""Where each wave peaks between its boundaries. Positions count samples of `Block.leads`."""

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.delineator.windows import Windows

# An equal R and S must not swap from beat to beat, yet an ectopic beat may point elsewhere.
_OTHER_SIGN_WEIGHT = 0.6
# Per sample from the usual delay after onset, which holds a notched QRS to one of its peaks.
_DELAY_PENALTY = 0.06
_MOST_PENALISED_SAMPLES = 5


def wave_peaks(
    leads: np.ndarray, record: np.ndarray, usable: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """Find where the usable leads together lie furthest from the chord under each wave.

    Args:
        leads: (N, L, time).
        record: Each beat's recording.
        usable: bool (beats, L).
        bounds: The waves' onsets and offsets, (2, beats); NaN where there is none.
    """
    present = np.isfinite(bounds[0])
    windows, energy = _above_chords(leads, record[present], usable[present], bounds[:, present])
    summits = windows.starts + windows.refine(energy, windows.argmax(energy))
    peaks = np.full(len(record), np.nan)
    peaks[present] = summits.clip(*bounds[:, present])
    return peaks


def wave_sizes(
    leads: np.ndarray, record: np.ndarray, usable: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """Return each wave's RMS distance from its chord. The arguments are those of `wave_peaks`."""
    present = np.isfinite(bounds[0])
    windows, energy = _above_chords(leads, record[present], usable[present], bounds[:, present])
    sizes = np.full(len(record), np.nan)
    sizes[present] = np.sqrt(windows.sum(energy) / windows.lengths / usable[present].sum(axis=1))
    return sizes


def main_deflections(
    leads: np.ndarray, record: np.ndarray, lead: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """Find the main deflection of each QRS, favouring its recording's usual sign and delay.

    Args:
        leads: (N, L, time).
        record: Each beat's recording.
        lead: The lead in which to look, per beat.
        bounds: The QRS onsets and offsets, (2, beats).
    """
    onsets, offsets = bounds
    windows = _windows_around(onsets, offsets, leads.shape[2])
    complexes = leads[windows.spread(record), windows.spread(lead), windows.samples]
    rises = complexes - windows.spread(complexes[windows.firsts])
    trace = record * leads.shape[1] + lead

    def usual(values: np.ndarray) -> np.ndarray:
        return np.bincount(trace, values)[trace] / np.bincount(trace)[trace]

    signs = np.sign(rises[windows.firsts + windows.argmax(np.abs(rises))])
    is_other_sign = rises * windows.spread(usual(signs)) < 0
    heights = np.abs(rises) * np.where(is_other_sign, _OTHER_SIGN_WEIGHT, 1)

    highest = windows.argmax(heights)
    usual_steps = onsets - windows.starts + usual(windows.starts + highest - onsets)
    delays = np.abs(windows.steps - windows.spread(usual_steps))
    scores = heights * (1 - _DELAY_PENALTY * np.minimum(delays, _MOST_PENALISED_SAMPLES))
    scores *= _is_summit(windows, heights)
    best = np.where(windows.max(scores) > 0, windows.argmax(scores), highest)
    return (windows.starts + windows.refine(heights, best)).clip(onsets, offsets)


def _above_chords(
    leads: np.ndarray, record: np.ndarray, usable: np.ndarray, bounds: np.ndarray
) -> tuple[Windows, np.ndarray]:
    """The waves' samples, and at each the squared distance from the chord, summed over leads."""
    onsets, offsets = bounds
    windows = _windows_around(onsets, offsets, leads.shape[2])
    energy = np.zeros(len(windows.samples))
    _add_energy(leads, record, usable, windows.starts, windows.firsts, windows.lasts, energy)
    return windows, energy


@kernel
def _add_energy(
    leads: np.ndarray,
    record: np.ndarray,
    usable: np.ndarray,
    starts: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    energy: np.ndarray,
) -> None:
    for beat in range(len(starts)):
        out = energy[firsts[beat] : lasts[beat] + 1]
        for lead in range(leads.shape[1]):
            wave = leads[record[beat], lead, starts[beat] :]
            slope = (wave[len(out) - 1] - wave[0]) / (len(out) - 1)
            for i in range(len(out) if usable[beat, lead] else 0):
                distance = wave[i] - wave[0] - slope * i
                out[i] += distance * distance


def _windows_around(onsets: np.ndarray, offsets: np.ndarray, n_samples: int) -> Windows:
    stops = np.minimum(offsets.astype(np.int64) + 2, n_samples)
    return Windows(onsets.astype(np.int64), stops)


def _is_summit(windows: Windows, heights: np.ndarray) -> np.ndarray:
    is_summit = np.zeros(len(heights), bool)
    is_summit[1:-1] = (heights[1:-1] >= heights[:-2]) & (heights[1:-1] >= heights[2:])
    is_summit[windows.firsts] = False
    is_summit[windows.lasts] = False
    return is_summit
