"""Pacing spikes, which need the original samples: at the network's rate one looks like the start of a QRS."""

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, Beats

_LEAST_RATE = 240.0
_NEAR_SECONDS = 0.05  # to the QRS onset; a spike that paces the atria comes earlier
_SPIKE_SECONDS = 0.016
_LEAST_WIDTH_SECONDS = 0.12  # from the spike to the QRS offset
_SHARPER, _SHARPER_IF_PACED = (
    2.5,
    1.3,
)  # than anything else in the beat; less will do among other paced beats
_LEAST_PACED_SHARE = 0.25
_LATENCY_SECONDS = 0.012  # from the spike to the QRS, at least


def respect_pacing(recordings: np.ndarray, beats: Beats, fs: float) -> None:
    """Start each ventricular paced beat after its spike, and give it no P wave, since none was conducted."""
    if fs < _LEAST_RATE:
        return
    spikes, sharpness = _find_spikes(
        recordings,
        beats.offsets,
        beats.usable_leads,
        beats.points[QRS_ON],
        beats.points[QRS_OFF],
        fs,
    )
    plain, record = sharpness > _SHARPER, beats.record
    if not plain.any():
        return
    is_paced_record = (
        np.bincount(record, plain, len(recordings)) > _LEAST_PACED_SHARE * beats.counts
    )
    paced = np.flatnonzero(plain | (is_paced_record[record] & (sharpness > _SHARPER_IF_PACED)))
    beats.paced[paced] = True
    onsets = np.maximum(beats.points[QRS_ON, paced], spikes[paced] + _LATENCY_SECONDS * fs)
    beats.points[P_ON : P_OFF + 1, paced], beats.points[QRS_ON, paced] = np.nan, onsets
    beats.rpeaks[paced] = np.where(
        beats.rpeaks[paced] > onsets,
        beats.rpeaks[paced],
        (onsets + beats.points[QRS_OFF, paced]) / 2,
    )


@kernel
def _find_spikes(
    recordings: np.ndarray,
    offsets: np.ndarray,
    usable: np.ndarray,
    onsets: np.ndarray,
    ends: np.ndarray,
    fs: float,
) -> np.ndarray:
    """The sharpest bend near the onset of each wide QRS, and how much sharper it is than the rest, as (2, beats)."""
    spikes, near, step = (
        np.zeros((2, len(onsets))),
        round(_NEAR_SECONDS * fs),
        max(1, round(fs / 500)),
    )
    for record in range(len(recordings)):
        for beat in range(offsets[record], offsets[record + 1]):
            if not (onsets[beat] > 3 * near and ends[beat] + step + 1 < recordings.shape[2]):
                continue
            start = int(onsets[beat]) - 2 * near
            bends = np.zeros(int(ends[beat]) - start)
            latest = min(3 * near, len(bends) - int(_LEAST_WIDTH_SECONDS * fs))
            if latest <= near:
                continue
            _add_bends(recordings[record], usable[beat], start, step, bends)
            at, rest, blunt = near, 0.0, np.zeros(1)
            for i in range(near, latest):
                at = i if bends[i] > bends[at] else at
            for i in range(len(bends)):
                rest = max(rest, bends[i]) if abs(i - at) >= _SPIKE_SECONDS * fs else rest
            # A sharp R wave bends far more over 8 ms than over 2; a spike does not.
            _add_bends(recordings[record], usable[beat], start + at, round(0.008 * fs), blunt)
            if bends[at] > 0.5 * blunt[0]:
                spikes[0, beat], spikes[1, beat] = start + at, bends[at] / rest
    return spikes


@kernel
def _add_bends(
    leads: np.ndarray, usable: np.ndarray, start: int, step: int, out: np.ndarray
) -> None:
    for lead in range(len(leads)):
        if usable[lead]:
            before, here, after = (
                leads[lead, start - step :],
                leads[lead, start:],
                leads[lead, start + step :],
            )
            for i in range(len(out)):
                out[i] += abs(before[i] - 2 * here[i] + after[i])
