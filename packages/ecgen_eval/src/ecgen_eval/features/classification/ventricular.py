"""Sustained ventricular rhythms, whose complexes the delineator often does not take for beats."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biocore.intervals import Spans, covered, intersect, lengths, merge_spans, subtract
from ecgen_eval.features.beats import WAVE_KEYS, Beats
from ecgen_eval.features.blocks import RATE
from ecgen_eval.features.classification.lead_pair import LeadPair
from ecgen_eval.features.classification.networks import Tracks
from ecgen_eval.features.classification.timeline import SPACING, Timeline, positions_of

_LEAST_ODDS = 0.5
_LEAST_MEAN_ODDS = 0.8  # over a whole spell
_LEAST_FIBRILLATING_ODDS = 0.5
_LONGEST_LULL_S = 1.5
_SHORTEST_SPELL_S = 2.0
_CYCLE_LIMITS_S = (0.2, 0.6)
_STEADY_S = 5.0  # the cycle length is found anew this often
_LEAST_ROOM = 0.65  # between two beats, in cycles


class VentricularSpells(NamedTuple):
    """Spans on a `Timeline`, which do not overlap."""

    tachycardia: Spans
    fibrillation: Spans


def find_spells(tracks: Tracks, timeline: Timeline) -> VentricularSpells:
    """Return where the tracks show sustained tachycardia, and flutter or fibrillation."""
    spells = _lasting(timeline.spans_of(tracks.ventricular > _LEAST_ODDS), timeline.fs)
    spells = spells[timeline.mean_over(tracks.ventricular, spells) > _LEAST_MEAN_ODDS]
    if not len(spells):
        return VentricularSpells(spells, spells)
    fibrillating = timeline.spans_of(tracks.fibrillating > _LEAST_FIBRILLATING_ODDS)
    fibrillating = _lasting(intersect(spells, fibrillating), timeline.fs)
    rest = subtract(spells, fibrillating)
    is_tachycardia = lengths(rest) >= _SHORTEST_SPELL_S * timeline.fs
    return VentricularSpells(rest[is_tachycardia], subtract(spells, rest[is_tachycardia]))


def _lasting(spans: Spans, fs: float) -> Spans:
    merged = merge_spans(spans, _LONGEST_LULL_S * fs)
    return merged[lengths(merged) >= _SHORTEST_SPELL_S * fs]


def complete_beats(pair: LeadPair, beats: Beats, spells: Spans, fs: float) -> Beats:
    """Return the beats with those added that are missing from spells of tachycardia."""
    known = positions_of(beats)
    added = []
    for start, stop in spells:
        record, first = divmod(start, SPACING)
        first = round(first * RATE / fs)
        leads = pair.signal[record, :, first : first + round((stop - start) * RATE / fs)]
        origin = record * SPACING + first * fs / RATE
        near = known[covered(known, np.array([[start - fs, stop + fs]]))]
        peaks = _missing_peaks(leads, (near - origin) * RATE / fs)
        added.append(np.rint(origin + peaks * fs / RATE).astype(np.int64).clip(start, stop - 1))
    return _with_beats(beats, np.concatenate(added)) if added else beats


def _missing_peaks(leads: np.ndarray, known: np.ndarray) -> np.ndarray:
    """One peak per cycle of (2, samples), wherever the `known` beats leave room for it."""
    from scipy.signal import find_peaks  # slow to import, and few recordings get here

    wave = _clearest_wave(leads, known)
    taken = known.tolist()
    for part in np.array_split(np.arange(len(wave)), max(1, round(len(wave) / RATE / _STEADY_S))):
        room = _LEAST_ROOM * _cycle_length(wave[part])
        peaks, _ = find_peaks(wave, distance=room, prominence=wave[part].std())
        for peak in peaks[(peaks >= part[0]) & (peaks <= part[-1])]:
            if np.abs(peak - np.array([*taken, np.inf])).min() >= room:
                taken.append(peak)
    return np.array(taken[len(known) :])


def _clearest_wave(leads: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The lead, either way up, that peaks at the known beats, or else has the tallest peaks."""
    smooth = np.array([np.convolve(lead, np.hanning(7) / 3, "same") for lead in leads])
    candidates = np.concatenate([smooth, -smooth])
    inside = known[(known >= 0) & (known < leads.shape[1])].astype(int)
    heights = candidates[:, inside] if len(inside) >= 3 else candidates**3
    return candidates[heights.mean(axis=1).argmax()]


def _cycle_length(wave: np.ndarray) -> int:
    """The shortest lag, in samples, at which the wave repeats nearly as well as at any."""
    lags = np.arange(*np.rint(RATE * np.array(_CYCLE_LIMITS_S)).astype(int))
    likeness = np.correlate(wave, wave, "full")[len(wave) - 1 + lags]
    is_good = likeness >= likeness.max() - 0.25 * np.abs(likeness.max())
    is_top = np.append(likeness[:-1] >= likeness[1:], True)
    return lags[np.argmax(is_good & is_top)]


def _with_beats(beats: Beats, positions: np.ndarray) -> Beats:
    """Insert beats that have no wave bounds, and are taken to show in every lead."""
    positions = np.sort(positions)
    record, samples = np.divmod(positions, SPACING)
    at = np.searchsorted(positions_of(beats), positions)
    no_points = np.full((len(WAVE_KEYS), len(at)), np.nan)
    return replace(
        beats,
        offsets=beats.offsets + np.searchsorted(record, np.arange(len(beats.offsets))),
        rpeaks=np.insert(beats.rpeaks, at, samples),
        points=np.insert(beats.points, at, no_points, axis=1),
        usable_leads=np.insert(beats.usable_leads, at, True, axis=0),
        unbroken=np.insert(beats.unbroken, at, True),
        paced=np.insert(beats.paced, at, False),
    )
