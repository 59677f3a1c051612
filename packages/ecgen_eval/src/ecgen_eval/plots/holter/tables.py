"""The Holter report's tables, as text."""

import numpy as np
import pandas as pd

from biocore.intervals import make_spans, merge_spans, overlap
from ecgen_eval.plots.holter.clock import Clock, duration_text
from ecgen_eval.plots.holter.events import kind_name
from ecgen_eval.rhythm import EPISODE_KINDS

type Row = dict[str, str]

_NOT_MEASURED = "\N{EN DASH}"


def totals(summary: pd.Series, clock: Clock) -> dict[str, Row]:
    """Return one recording's headline figures, under their headings."""

    def rate_at(bpm: float, seconds: float) -> str:
        return f"{bpm:.0f} bpm at {clock.text(seconds)}" if np.isfinite(bpm) else _NOT_MEASURED

    def count_and_share(letter: str) -> str:
        count = summary[f"{letter}_beat_count"]
        percent = summary[f"{letter}_beat_percent"]
        return f"{count:,.0f} ({percent:.3g}%)" if count > 0 else _number(count)

    def ectopy(letter: str) -> Row:
        return {
            "Beats": count_and_share(letter),
            "Couplets": _number(summary[f"{letter}_couplets"]),
            "Runs": _number(summary[f"{letter}_runs"]),
            "Bigeminy": _time_or_none(summary[f"{letter}_bigeminy_seconds"]),
        }

    return {
        "Rate": {
            "Mean": _number(summary.hr_mean_bpm, " bpm"),
            "Slowest": rate_at(summary.hr_min_bpm, summary.hr_min_at_s),
            "Fastest": rate_at(summary.hr_max_bpm, summary.hr_max_at_s),
            "Longest pause": _time_or_none(summary.longest_pause_s),
        },
        "Beats": {
            "All": _number(summary.n_beats),
            "Normal (N)": count_and_share("n"),
            "Fusion (F)": count_and_share("f"),
            "Paced (Q)": count_and_share("q"),
        },
        "Ventricular (V)": ectopy("v"),
        "Supraventricular (S)": ectopy("s"),
    }


def episode_kinds(episodes: pd.DataFrame, summary: pd.Series, clock: Clock) -> list[Row]:
    """Return a row for each kind of episode, so that what was not found shows too."""
    rows = []
    for kind in EPISODE_KINDS:
        of_kind = episodes[episodes.kind == kind]
        row = {"Kind": kind_name(kind), "Episodes": _number(len(of_kind))}
        row |= dict.fromkeys(["Time (share)", "Longest", "At"], "")
        if len(of_kind):
            seconds = of_kind.stop_s - of_kind.start_s
            row["Time (share)"] = time_and_share(seconds.sum(), summary.duration_seconds)
            row["Longest"] = duration_text(seconds.max())
            row["At"] = clock.text(of_kind.start_s[seconds.idxmax()])
        rows.append(row)
    return rows


def hourly(hours: pd.DataFrame, episodes: pd.DataFrame, clock: Clock) -> list[Row]:
    """Return a row for each of `hours`, which are `Rhythm.trends` by the hour."""
    hour_spans = make_spans(hours.start_s, hours.stop_s)

    def count_starting(kind: str) -> np.ndarray:
        starts = np.sort(episodes.start_s[episodes.kind == kind])
        return np.diff(np.searchsorted(starts, hour_spans)).ravel()

    atrial = episodes[episodes.kind.isin(["atrial_fibrillation", "atrial_flutter"])]
    atrial_spans = merge_spans(make_spans(atrial.start_s, atrial.stop_s))
    columns = {
        "Analysed, min": hours.analysed_seconds / 60,
        "Beats": hours.n_beats,
        "Slowest": hours.hr_min_bpm,
        "Mean": hours.hr_bpm,
        "Fastest": hours.hr_max_bpm,
        "V": hours.v_beat_count,
        "VT": count_starting("ventricular_tachycardia"),
        "S": hours.s_beat_count,
        "SVT": count_starting("supraventricular_tachycardia"),
        "AF or flutter, min": overlap(hour_spans, atrial_spans) / 60,
        "Pauses": count_starting("pause"),
        "SDNN, ms": hours.hrv_sdnn_ms,
        "RMSSD, ms": hours.hrv_rmssd_ms,
    }
    table = pd.DataFrame(columns).map(_number)
    table.insert(0, "From", [clock.text(start, with_seconds=False) for start in hours.start_s])
    return table.to_dict("records")


def overview(summary: pd.DataFrame) -> list[Row]:
    """Return a row for each recording of a report."""
    return [
        {
            "Recording": row.record,
            "Analysed": _time_or_none(row.analysed_seconds),
            "Rhythm": row.prevailing_rhythm.replace("_", " "),
            "Mean rate": _number(row.hr_mean_bpm),
            "V": _number(row.v_beat_count),
            "S": _number(row.s_beat_count),
            "Longest pause": _time_or_none(row.longest_pause_s),
        }
        for row in summary.fillna({"prevailing_rhythm": "not read"}).itertuples()
    ]


def time_and_share(seconds: float, of_seconds: float) -> str:
    """Return a length of time, with its share of a whole."""
    percent = 100 * seconds / of_seconds if of_seconds else 0
    return f"{duration_text(seconds)} ({percent:.3g}%)"


def _number(value: float, unit: str = "") -> str:
    return f"{value:,.0f}{unit}" if pd.notna(value) else _NOT_MEASURED


def _time_or_none(seconds: float) -> str:
    return duration_text(seconds) if seconds > 0 else "none"
