"""The columns of the tables of beats, episodes and trends."""

import numpy as np

from biocore.intervals import lengths, make_spans
from ecgen_eval.features.classification.labels import BeatClass, EpisodeKind
from ecgen_eval.features.classification.timeline import SPACING, positions_of
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.extractor.tables import CLASS_LETTERS
from ecgen_eval.features.groups.amplitudes import Amplitude
from ecgen_eval.features.groups.hrv import HeartRateVariability
from ecgen_eval.features.groups.timing import Intervals, rate_measures
from ecgen_eval.rhythm.rates import rate_over, rate_range
from ecgen_eval.rhythm.shapes import shape_ids

type Columns = dict[str, np.ndarray]

EPISODE_KINDS = tuple(kind.name.lower() for kind in EpisodeKind)
_TREND_FEATURES = {
    HeartRateVariability: ("hrv_sdnn_ms", "hrv_rmssd_ms", "hrv_pnn50"),
    Intervals: ("pr_interval_ms", "qrs_duration_ms", "qt_interval_ms", "qtc_bazett_ms"),
    Amplitude: ("st_deviation_mv",),
}


def beat_columns(batch: Measurement) -> Columns:
    """Return a row per beat."""
    beats = batch.beats
    clusters = [shape_ids(batch.shapes[beats.rows(record)]) for record in range(len(batch))]
    return {
        "sample_idx": beats.record,
        "r_sample": beats.rpeaks.copy(),
        "time_s": beats.rpeaks / batch.fs,
        "rr_ms": batch.rr_ms.copy(),
        "beat_class": CLASS_LETTERS[batch.classes],
        "confidence": _rounded(batch.confidence),
        "shape_id": np.concatenate(clusters),
    }


def episode_columns(batch: Measurement) -> Columns:
    """Return a row per episode. A pause has no beats and no rate, though it starts at a beat."""
    episodes = batch.episodes
    spans = episodes.spans + episodes.record[:, None] * SPACING
    first, stop = np.searchsorted(positions_of(batch.beats), spans).T
    stop = np.where(episodes.kind == EpisodeKind.PAUSE, first, stop)
    start_s, stop_s = episodes.spans.T / batch.fs
    return {
        "sample_idx": episodes.record,
        "kind": np.array(EPISODE_KINDS)[episodes.kind],
        "start_s": start_s,
        "stop_s": stop_s,
        "hr_bpm": rate_over(batch, make_spans(first, np.maximum(first, stop - 1))),
        "confidence": _rounded(episodes.confidence),
        "n_beats": lengths(make_spans(first, stop)),
    }


def trend_columns(batch: Measurement, seconds: float) -> Columns:
    """Return a row per stretch of so many seconds."""
    records, stretches = batch.stretches(seconds)
    start_s, stop_s = stretches.extents.T / batch.fs
    slowest, fastest = rate_range(stretches)
    columns = {
        "sample_idx": records,
        "start_s": start_s,
        "stop_s": stop_s,
        "analysed_seconds": stretches.analysed_seconds,
        "n_beats": stretches.beats.counts,
        "hr_bpm": rate_measures(stretches.rr_ms, stretches.beats.offsets)["hr_bpm"],
        "hr_min_bpm": slowest.value,
        "hr_max_bpm": fastest.value,
        "s_beat_count": stretches.class_counts[:, BeatClass.S],
        "v_beat_count": stretches.class_counts[:, BeatClass.V],
    }
    for group, names in _TREND_FEATURES.items():
        summary = group().summarise(stretches)
        columns |= {name: summary[name].values for name in names}
    return columns


def _rounded(confidence: np.ndarray) -> np.ndarray:
    return confidence.astype(np.float64).round(2)
