"""Where each wave peaks between its boundaries. Positions count samples of the band-limited leads."""

import numpy as np

from biocore.compiled import kernel

_OTHER_SIGN_WEIGHT = (
    0.6  # an equal R and S must not swap from beat to beat, yet an ectopic beat may point elsewhere
)
_DELAY_PENALTY = 0.06  # per sample from the usual delay after onset, which holds a notched QRS to one of its peaks


@kernel
def wave_peaks(
    leads: np.ndarray, offsets: np.ndarray, usable: np.ndarray, onsets: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """Where the usable leads of (N, L, time) together lie furthest from the chord under each wave."""
    peaks, energy = np.full(len(onsets), np.nan), np.empty(leads.shape[2])
    for record in range(len(leads)):
        for beat in range(offsets[record], offsets[record + 1]):
            if np.isnan(onsets[beat]):
                continue
            start, stop = int(onsets[beat]), min(int(ends[beat]) + 2, leads.shape[2])
            for i in range(stop - start):
                energy[i] = 0.0
            for lead in range(leads.shape[1]):
                if usable[beat, lead]:
                    x = leads[record, lead, start:stop]
                    slope = (x[-1] - x[0]) / max(len(x) - 1, 1)
                    for i in range(len(x)):
                        energy[i] += (x[i] - x[0] - i * slope) ** 2
            peaks[beat] = min(max(start + _summit(energy, stop - start), onsets[beat]), ends[beat])
    return peaks


@kernel
def main_deflections(
    leads: np.ndarray, offsets: np.ndarray, chosen: np.ndarray, onsets: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """The main deflection of each QRS in its `chosen` lead, favouring the recording's usual sign and delay."""
    peaks, height = np.empty(len(onsets)), np.empty(leads.shape[2])
    for record in range(len(leads)):
        signs, delays, counts = (
            np.zeros(leads.shape[1]),
            np.zeros(leads.shape[1]),
            np.zeros(leads.shape[1]),
        )
        for stage in range(3):  # learn the usual sign, then the usual delay, then place the peaks
            for beat in range(offsets[record], offsets[record + 1]):
                lead, start = chosen[beat], int(onsets[beat])
                x = leads[record, lead, start : int(ends[beat]) + 2]
                for i in range(len(x)):
                    rise = x[i] - x[0]
                    height[i] = abs(rise) * (
                        _OTHER_SIGN_WEIGHT if stage and rise * signs[lead] < 0 else 1.0
                    )
                best = int(_summit(height, len(x)) + 0.5)
                if stage == 0:
                    signs[lead] += np.sign(x[best] - x[0])
                elif stage == 1:
                    delays[lead] += start + best - onsets[beat]
                    counts[lead] += 1
                else:
                    best = _steady_summit(
                        height, len(x), onsets[beat] - start + delays[lead] / counts[lead], best
                    )
                    peaks[beat] = min(
                        max(start + _refine(height, len(x), best), onsets[beat]), ends[beat]
                    )
    return peaks


@kernel
def _steady_summit(height: np.ndarray, n: int, usual: float, best: int) -> int:
    best_score = 0.0
    for i in range(1, n - 1):
        score = height[i] * (1 - _DELAY_PENALTY * min(abs(i - usual), 5.0))
        if height[i - 1] <= height[i] >= height[i + 1] and score > best_score:
            best, best_score = i, score
    return best


@kernel
def _summit(values: np.ndarray, n: int) -> float:
    best = n // 2
    for i in range(n):
        best = i if values[i] > values[best] else best
    return _refine(values, n, best)


@kernel
def _refine(values: np.ndarray, n: int, i: int) -> float:
    """The top of the parabola through a maximum and its neighbours."""
    if i == 0 or i == n - 1 or values[i - 1] + values[i + 1] >= 2 * values[i]:
        return float(i)
    return i + 0.5 * (values[i - 1] - values[i + 1]) / (
        values[i - 1] - 2 * values[i] + values[i + 1]
    )
