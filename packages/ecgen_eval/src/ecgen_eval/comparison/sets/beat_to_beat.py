"""How the beats of each recording follow one another: all that a median beat hides."""

from dataclasses import replace

import numpy as np

from ecgen_eval.comparison.sets.common_format import COARSE_RATE
from ecgen_eval.comparison.sets.measures import wave_heights
from ecgen_eval.features import per_recording
from ecgen_eval.features.beats import P_ON, QRS_ON
from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.median_beat import beat_times, median_beats

# A beat is overdue this long after the usual interval, which leaves room for a compensatory pause.
_OVERDUE_SECONDS = 1.1
_QRS_AND_T_SECONDS = (-0.04, 0.4)  # from the QRS onset
_REGULAR_RR_PERCENT = 8.0


def beat_to_beat(batch: Measurement, coarse: np.ndarray) -> dict[str, np.ndarray]:
    """Return columns with a value per recording, given the batch's `coarse` signals."""
    offsets = batch.beats.offsets
    follows_dominant = np.roll(batch.is_dominant, -1)
    rr_ms = np.where(batch.is_dominant & follows_dominant, batch.rr_ms, np.nan)
    rr_steps = np.abs(np.roll(rr_ms, -1) - rr_ms)  # a last beat has no interval, so none spans two
    rr_percent = 100 * per_recording.medians(rr_steps, offsets) / batch.typical(rr_ms)
    rr_deviation = per_recording.deviations(rr_ms, offsets, ddof=0)
    rms_step = np.sqrt(per_recording.means(np.square(rr_steps), offsets))
    pr_ms = (batch.beats.points[QRS_ON] - batch.beats.points[P_ON]) * 1000 / batch.fs
    pr_departures = np.abs(pr_ms - batch.typical(pr_ms)[batch.beats.record])
    return {
        "size_variation": _size_variation(batch),
        "shape_variation": _shape_variation(batch),
        "shape_change": _shape_change(batch, coarse),
        "rr_variation": rr_percent,
        "rr_roughness": rms_step / np.where(rr_deviation > 1, rr_deviation, np.nan),
        "pr_variation": batch.typical(pr_departures),
        "is_regular": rr_percent < _REGULAR_RR_PERCENT,
        "has_s_beats": batch.class_counts[:, BeatClass.S] > 0,
        "has_v_beats": batch.class_counts[:, [BeatClass.V, BeatClass.F]].any(axis=1),
        "rhythm": batch.prevailing_rhythm,
    }


def stops_beating(batch: Measurement, seconds: np.ndarray) -> np.ndarray:
    """Return which recordings, of so many `seconds`, have beats but go long without one."""
    beats = batch.beats
    times = beats.rpeaks / batch.fs
    is_first = np.diff(beats.record, prepend=-1) > 0
    is_last = np.roll(is_first, -1)
    to_next = np.where(is_last, seconds[beats.record], np.roll(times, -1)) - times
    usual = per_recording.medians(np.where(is_last, np.nan, to_next), beats.offsets)
    limit = (np.nan_to_num(usual, nan=1.0) + _OVERDUE_SECONDS)[beats.record]
    is_overdue = (to_next > limit) | (is_first & (times > limit))
    return per_recording.sums(is_overdue, beats.offsets) > 0


def _size_variation(batch: Measurement) -> np.ndarray:
    """The SD of the dominant beats' QRS height over all leads, in percent."""
    waves = wave_heights(batch.amplitudes)
    heights = waves["R"] - waves["Q or S"]
    typical = batch.qrs_heights[batch.beats.record]
    is_known = np.isfinite(heights + typical) & batch.is_dominant[:, None]
    expected = typical.sum(axis=1, where=is_known)
    gains = heights.sum(axis=1, where=is_known) / np.where(expected > 0, expected, np.nan)
    return 100 * per_recording.deviations(gains, batch.beats.offsets, ddof=1)


def _shape_variation(batch: Measurement) -> np.ndarray:
    """How far a usual beat's waves are from the typical ones at any gain, in percent."""
    waves, typical = (
        np.concatenate(list(wave_heights(measured).values()), axis=1)
        for measured in (batch.amplitudes, batch.typical_amplitudes)
    )
    return batch.typical(_unlikeness(waves, typical[batch.beats.record]))


def _shape_change(batch: Measurement, coarse: np.ndarray) -> np.ndarray:
    """How far the last third's median beat is from the first third's at any gain, in percent."""
    beats = replace(batch.beats, points=batch.beats.points * COARSE_RATE / batch.fs)
    position = beats.points[QRS_ON] / coarse.shape[2]
    times = beat_times(COARSE_RATE)
    earliest, latest = _QRS_AND_T_SECONDS
    shown = times[(times >= earliest) & (times <= latest)]

    def median_beat(is_taken: np.ndarray) -> np.ndarray:
        leads = median_beats(coarse, beats.select(is_taken), COARSE_RATE, COARSE_RATE, shown)
        return leads.reshape(len(coarse), -1)

    return _unlikeness(median_beat(position < 1 / 3), median_beat(position > 2 / 3))


def _unlikeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The distance between rows scaled to a length of 100, over what both of them have."""
    is_known = np.isfinite(first + second)

    def direction(rows: np.ndarray) -> np.ndarray:
        known = np.where(is_known, rows, 0).astype(np.float64)
        length = np.linalg.norm(known, axis=1, keepdims=True)
        return known / np.where(length > 0, length, np.nan)

    return 100 * np.linalg.norm(direction(first) - direction(second), axis=1)
