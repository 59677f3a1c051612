"""Pacing spikes. They need the original samples: to the network one looks like a QRS onset."""

from dataclasses import replace

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.beats import P_WAVE, QRS_OFF, QRS_ON, Beats
from ecgen_eval.features.delineator.windows import Windows
from ecgen_eval.features.per_recording import sums

_LEAST_RATE = 240.0
_NEAR_SECONDS = 0.05  # to the QRS onset; a spike that paces the atria comes earlier
_SPIKE_SECONDS = 0.016
_LEAST_WIDTH_SECONDS = 0.12  # from the spike to the QRS offset
_SHARP_STEP_SECONDS = 0.002
_BLUNT_STEP_SECONDS = 0.008
# Times sharper than anything else in the beat; less will do among other paced beats.
_SHARPER = 2.5
_SHARPER_IF_PACED = 1.3
_LEAST_PACED_SHARE = 0.25
_LATENCY_SECONDS = 0.012  # from the spike to the QRS, at least


def respect_pacing(signal: np.ndarray, beats: Beats, fs: float) -> Beats:
    """Start each paced QRS after its spike, and give it no P wave, since none was conducted."""
    if fs < _LEAST_RATE:
        return beats
    spikes, sharpness = _find_spikes(np.require(signal, np.float64, ["C", "W"]), beats, fs)
    is_plain = sharpness > _SHARPER
    if not is_plain.any():
        return beats
    is_paced_record = sums(is_plain, beats.offsets) > _LEAST_PACED_SHARE * beats.counts
    paced = is_plain | (is_paced_record[beats.record] & (sharpness > _SHARPER_IF_PACED))
    points = beats.points.copy()
    points[P_WAVE, paced] = np.nan
    onsets = np.maximum(points[QRS_ON, paced], spikes[paced] + _LATENCY_SECONDS * fs)
    points[QRS_ON, paced] = onsets
    middles = (onsets + points[QRS_OFF, paced]) / 2
    rpeaks = beats.rpeaks.copy()
    rpeaks[paced] = np.where(rpeaks[paced] > onsets, rpeaks[paced], middles)
    return replace(beats, rpeaks=rpeaks, points=points, paced=paced)


def _find_spikes(signal: np.ndarray, beats: Beats, fs: float) -> tuple[np.ndarray, np.ndarray]:
    """The sharpest bend near the onset of each wide QRS, and its ratio to the next sharpest."""
    spikes, sharpness = np.zeros((2, len(beats.rpeaks)))
    near = round(_NEAR_SECONDS * fs)
    sharp_step = max(1, round(_SHARP_STEP_SECONDS * fs))
    onsets = np.floor(beats.points[QRS_ON])
    offsets = np.floor(beats.points[QRS_OFF])
    latest_spikes = np.minimum(onsets + near, offsets - int(_LEAST_WIDTH_SECONDS * fs))
    is_inside = (onsets >= 3 * near) & (offsets + sharp_step + 1 < signal.shape[2])
    wide = np.flatnonzero(is_inside & (latest_spikes > onsets - near))

    record = beats.record[wide]
    usable = beats.usable_leads[wide]
    starts = onsets[wide].astype(np.int64) - 2 * near
    windows = Windows(starts, offsets[wide].astype(np.int64))
    bends = _bends(signal, record, usable, windows, sharp_step)
    could_be_spike = (windows.steps >= near) & (
        windows.samples < windows.spread(latest_spikes[wide])
    )
    steps = windows.argmax(np.where(could_be_spike, bends, -1))
    sharpest = bends[windows.firsts + steps]
    is_rest = np.abs(windows.steps - windows.spread(steps)) >= _SPIKE_SECONDS * fs
    rest = windows.max(bends * is_rest)

    # A sharp R wave bends far more over 8 ms than over 2; a spike does not.
    at_spikes = Windows(starts + steps, starts + steps + 1)
    blunt = _bends(signal, record, usable, at_spikes, round(_BLUNT_STEP_SECONDS * fs))
    spikes[wide] = at_spikes.starts
    is_spike = (sharpest > blunt / 2) & (sharpest > 0)
    sharpness[wide[is_spike]] = sharpest[is_spike] / np.maximum(rest, 1e-3 * sharpest)[is_spike]
    return spikes, sharpness


def _bends(
    signal: np.ndarray, record: np.ndarray, usable: np.ndarray, windows: Windows, step: int
) -> np.ndarray:
    """The size of the second difference over `step` samples, summed over the usable leads."""
    bends = np.zeros(len(windows.samples))
    _add_bends(signal, record, usable, windows.starts, windows.firsts, windows.lasts, step, bends)
    return np.where(np.isfinite(bends), bends, 0)


@kernel
def _add_bends(
    signal: np.ndarray,
    record: np.ndarray,
    usable: np.ndarray,
    starts: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    step: int,
    bends: np.ndarray,
) -> None:
    for beat in range(len(starts)):
        out = bends[firsts[beat] : lasts[beat] + 1]
        for lead in range(signal.shape[1]):
            before = signal[record[beat], lead, starts[beat] - step :]
            here = before[step:]
            after = here[step:]
            for i in range(len(out) if usable[beat, lead] else 0):
                out[i] += abs(before[i] - 2 * here[i] + after[i])
