"""Sustained ventricular rhythms, whose complexes the delineator often does not take for beats."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biocore.intervals import Spans, covered, intersect, lengths, subtract
from ecgen_eval.features.beats import WAVE_KEYS, Beats
from ecgen_eval.features.blocks import RATE
from ecgen_eval.features.classification.labels import FRAME_SECONDS
from ecgen_eval.features.classification.lead_pair import FRAME_SAMPLES, LeadPair
from ecgen_eval.features.classification.networks import Tracks
from ecgen_eval.features.classification.timeline import (
    SPACING,
    Timeline,
    holds_any,
    lasting,
    positions_of,
    union,
)

_SURE_ODDS = 0.85  # a spell needs a stretch of these, and lasts while it keeps to the lesser ones
_LEAST_ODDS = 0.2
_SHORTEST_SURE_S = 1.5
_BRIEF_ODDS = 0.6
_SHORTEST_BRIEF_S = 0.7
_SURROUNDINGS_S = 5.0  # on each side
_PLAIN_ODDS = 0.15
_LEAST_PLAIN_S = 4.0
_LEAST_FIBRILLATING_ODDS = 0.4
_LONGEST_LULL_S = 1.5
_SHORTEST_SPELL_S = 1.2
_SHORTEST_FIBRILLATION_S = 3.0
_LONGEST_EDGE_S = 3.0
_CYCLE_LIMITS_S = (0.14, 0.65)
_SLOWEST_FLUTTER_S = 60 / 175
_STEADY_LIKENESS = 0.5
_STEADY_S = 5.0  # the cycle length is found anew this often
_LEAST_ROOM = 0.65  # between two beats, in cycles


class VentricularSpells(NamedTuple):
    """Spans on a `Timeline`, which do not overlap."""

    tachycardia: Spans
    fibrillation: Spans


class _Cycle(NamedTuple):
    length: int  # samples at `RATE`
    likeness: float  # the correlation of one cycle with the next


def find_spells(tracks: Tracks, timeline: Timeline) -> VentricularSpells:
    """Return where the tracks show sustained tachycardia, and flutter or fibrillation."""
    sure = union(_sure_stretches(tracks, timeline), _brief_runs(tracks, timeline))
    if not len(sure):
        return VentricularSpells(sure, sure)
    spells = _as_spells(timeline.spans_of(tracks.ventricular > _LEAST_ODDS), timeline.fs)
    spells = spells[holds_any(spells, sure[:, 0])]
    fibrillating = timeline.spans_of(tracks.fibrillating > _LEAST_FIBRILLATING_ODDS)
    fibrillating = _as_spells(intersect(spells, fibrillating), timeline.fs)
    fibrillating = lasting(fibrillating, _SHORTEST_FIBRILLATION_S * timeline.fs)
    rest = subtract(spells, fibrillating)
    # The first and last moments of fibrillation look like a brief run.
    is_at_edge = np.isin(rest, fibrillating).any(axis=1)
    is_tachycardia = ~is_at_edge | (lengths(rest) >= _LONGEST_EDGE_S * timeline.fs)
    return VentricularSpells(rest[is_tachycardia], subtract(spells, rest[is_tachycardia]))


def _sure_stretches(tracks: Tracks, timeline: Timeline) -> Spans:
    found = timeline.spans_of(tracks.ventricular > _SURE_ODDS)
    return lasting(found, _SHORTEST_SURE_S * timeline.fs)


def _brief_runs(tracks: Tracks, timeline: Timeline) -> Spans:
    """Less evidence will do between plain beats, where noise is unlikely."""
    found = timeline.spans_of(tracks.ventricular > _BRIEF_ODDS)
    if not len(found):
        return found
    found = lasting(found, _SHORTEST_BRIEF_S * timeline.fs)
    reach = round(_SURROUNDINGS_S * timeline.fs)
    surroundings = timeline.clip(found + np.array([-reach, reach]))
    is_plain = (tracks.unreliable < _PLAIN_ODDS) & (tracks.ventricular < _PLAIN_ODDS)
    plain_samples = timeline.mean_over(is_plain, surroundings) * lengths(surroundings)
    return found[plain_samples > _LEAST_PLAIN_S * timeline.fs]


def _as_spells(spans: Spans, fs: float) -> Spans:
    return lasting(spans, _SHORTEST_SPELL_S * fs, _LONGEST_LULL_S * fs)


def rule_out_slow_flutter(tracks: Tracks, pair: LeadPair, timeline: Timeline) -> None:
    """Mend the tracks where a spell repeats steadily at under 175 a minute: that is tachycardia.

    The network has seen few slow tachycardias, and their shape can be that of flutter.
    """
    frame_length = FRAME_SECONDS * timeline.fs
    for start, stop in find_spells(tracks, timeline).fibrillation:
        record = start // SPACING
        frames = np.arange(round(start % SPACING / frame_length), stop % SPACING / frame_length)
        for part in _steady_parts(frames.astype(int), 1 / FRAME_SECONDS):
            leads = pair.signal[record, :, part[0] * FRAME_SAMPLES : (part[-1] + 1) * FRAME_SAMPLES]
            cycle = _find_cycle(leads)
            if cycle.length > _SLOWEST_FLUTTER_S * RATE and cycle.likeness > _STEADY_LIKENESS:
                tracks.fibrillating[record, part] = 0


def _steady_parts(places: np.ndarray, per_second: float) -> list[np.ndarray]:
    return np.array_split(places, max(1, round(len(places) / per_second / _STEADY_S)))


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
    for part in _steady_parts(np.arange(len(wave)), RATE):
        room = _LEAST_ROOM * _find_cycle(leads[:, part]).length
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


def _find_cycle(leads: np.ndarray) -> _Cycle:
    """The shortest lag at which the leads repeat nearly as well as at any."""
    lags = np.arange(*np.rint(RATE * np.array(_CYCLE_LIMITS_S)).astype(int))
    power = np.abs(np.fft.rfft(leads, leads.shape[1] + lags[-1] + 1)) ** 2
    autocorrelation = np.fft.irfft(power.sum(axis=0))
    likeness = autocorrelation[lags] / (autocorrelation[0] + 1e-12)
    is_good = likeness >= likeness.max() - 0.35 * np.abs(likeness.max())
    is_top = np.append(likeness[:-1] >= likeness[1:], True)
    best = np.argmax(is_good & is_top)
    return _Cycle(lags[best], likeness[best])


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
