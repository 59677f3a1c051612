"""A recording's measurements in words, as they are printed above its trace."""

import textwrap

import numpy as np

from ecgen_eval.features.engine import amplitudes
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.extractor.computing import Features

_TIMINGS = {
    "hr_bpm": ("Rate", " bpm"),
    "pr_interval_ms": ("PR", " ms"),
    "qrs_duration_ms": ("QRS", " ms"),
    "qt_interval_ms": ("QT", " ms"),
    "qtc_fridericia_ms": ("QTcF", " ms"),
    "qrs_axis_deg": ("QRS axis", "°"),
}
_ST_DIRECTIONS = {
    "st_max_elevation_mv": ("elevation", np.nanargmax),
    "st_max_depression_mv": ("depression", np.nanargmin),
}
READINGS = (*_TIMINGS, *_ST_DIRECTIONS)
_USUAL_QRS_MV = 1.5
_LINE_LENGTH = 85
_MOST_REASON_LINES = 3


def describe_measurements(batch: Measurement, features: Features) -> list[list[str]]:
    """Return two columns of lines about a batch's one recording, whose `READINGS` are given."""
    values = {column: features.summary[column][0] for column in READINGS}
    timings = [
        f"{name} {values[column]:.0f}{unit}"
        if np.isfinite(values[column])
        else f"{name} not measured"
        for column, (name, unit) in _TIMINGS.items()
    ]
    rhythm = batch.prevailing_rhythm[0].replace("_", " ")
    findings = [f"Rhythm: {rhythm}; {len(batch.classes)} beats", _describe_st(batch, values)]
    reasons = "; ".join(features.reasons[0])
    findings += textwrap.wrap(reasons, _LINE_LENGTH, max_lines=_MOST_REASON_LINES)
    return [timings, findings]


def gain_to_show(batch: Measurement) -> float:
    """Return 1, or for a recording that is not in mV the factor that gives it a usual height."""
    tallest = np.fmax.reduce(batch.qrs_heights[0])
    return _USUAL_QRS_MV / tallest if batch.wrong_unit[0] and tallest > 0 else 1.0


def _describe_st(batch: Measurement, values: dict[str, float]) -> str:
    levels = batch.typical_amplitudes[0, :, amplitudes.ST]
    parts = []
    for column, (direction, find_lead) in _ST_DIRECTIONS.items():
        if np.isnan(values[column]):
            return "ST not measured"
        size = round(values[column], 2)
        lead = batch.lead_names[int(find_lead(levels))]
        parts.append(f"{direction} {size:.2f} mV in {lead}" if size else f"no {direction}")
    return f"ST at J + {80 / batch.pace:.0f} ms: {', '.join(parts)}"
