"""From a table's columns to channels: which are signals, which is the clock, and which are neither."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from biocore.errors import InputError, NoWaveformError
from biocore.io.clock import Clock, seconds_per
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.store import SampleStore
from biocore.io.text.dialect import MISSING
from biocore.types import SignalType, guess_type

_LEAST_ROWS_TO_JUDGE = 50  # a shorter ramp could be a signal
_MISSING_BYTES = np.array(MISSING, "S")
_TIME_NAME = re.compile(
    r"(?i)^t$|^t[_ ]\w+$|time|zeit|^temps|tiempo|^tempo|^tijd|^date|^datum|elapsed|clock|^epoch$"
)
_COUNTER_NAME = re.compile(
    r"(?i)(sample|row|frame|packet)s?[ _]?(#|n[or]\.?|num(ber)?|index|id|count(er)?)?"
    r"|#|n?seq\w*|index|idx|counter|unnamed: ?0|n[or]\.?"
)
_NO_WAVEFORM_NAME = re.compile(
    r"(?i)(?<![a-z])(rri?|ibi|ppi|nn|intervals?|stages?|hypnogram)(?![a-z])"
)


@dataclass(frozen=True)
class Heading:
    """What is known about a table before its rows are read."""

    names: Sequence[str]
    units: Sequence[str | None]
    rate: float | None = None
    signals: re.Pattern[str] | None = (
        None  # the columns that a device is known to fill with waveforms
    )
    fallback_type: SignalType = SignalType.GENERIC
    metadata: dict[str, Any] = field(default_factory=dict)


def split_unit(label: str) -> tuple[str, str | None]:
    """Split `EKG [mV]`, `time (s)` or `ecg_uV` into a name and a unit."""
    match = re.fullmatch(
        r"(.*\S)\s*(?:\[([^\[\]]+)\]|\(([^()\s\d]{1,8})\))", label
    ) or re.fullmatch(r"(.+)_([muµμ]V)()", label, re.IGNORECASE)
    return (match[1], match[2] or match[3]) if match else (label, None)


def read_frames(frames: Iterable[pd.DataFrame], options: ReadOptions) -> Contents:
    """Turn DataFrames with the same labelled columns into channels."""
    frames = map(_with_time_index_as_column, frames)
    first = next(frames, pd.DataFrame())
    labels = [split_unit(label if isinstance(label, str) else "") for label in first.columns]
    heading = Heading([name for name, _ in labels], [unit for _, unit in labels])
    return read_table(chain([first], frames), heading, options)


def _with_time_index_as_column(frame: pd.DataFrame) -> pd.DataFrame:
    index = frame.index
    if isinstance(index.name, str) or index.dtype.kind in "Mmf":
        return frame.reset_index(names=index.name or "time", allow_duplicates=True)
    return frame


def read_table(
    chunks: Iterable[pd.DataFrame], heading: Heading, options: ReadOptions, *, padded: bool = False
) -> Contents:
    """Turn chunks of rows into channels. If `padded`, empty rows at the end are a spreadsheet's and are dropped."""
    chunks = (chunk for chunk in chunks if len(chunk))
    if (first := next(chunks, None)) is None:
        raise InputError("it holds no samples")
    signals, time, counter = _roles(first, heading)
    column = counter if time is None else time
    clock = (
        None
        if column is None
        else Clock(heading.names[column], heading.units[column], counts_samples=time is None)
    )
    store, n_samples = SampleStore(len(signals)), 0
    for chunk in chain([first], chunks):
        columns = [values for _, values in chunk.items()]
        values = np.array([columns[i].to_numpy(np.float64, na_value=np.nan) for i in signals])
        if clock and column is not None:
            stamps = columns[column]
            if np.isnan(
                values[0]
            ).any():  # where rows carry their time, one with neither time nor sample is spacing
                kept = _is_filled(stamps) | ~np.isnan(values).all(axis=0)
                stamps, values = stamps[kept], values[:, kept]
            if len(stamps):
                clock.add(stamps)
        filled = values.shape[1]
        if padded and not clock and np.isnan(values[:, -1]).all():
            filled = np.flatnonzero(~np.isnan(values).all(axis=0)).max(initial=-1) + 1
        n_samples = store.n_samples + filled if filled else n_samples
        store.append(values)
    rate = heading.rate
    channels = [
        Channel(heading.names[i], heading.units[i], rate, int(n_samples), heading.fallback_type)
        for i in signals
    ]
    contents = Contents(channels, store.read, heading.metadata, has_header_rate=False)
    return clock.apply(contents) if clock else contents


def _roles(rows: pd.DataFrame, heading: Heading) -> tuple[list[int], int | None, int | None]:
    """The signal columns, the best time column, and a counter that can stand in for one."""
    names, columns = heading.names, [rows.iloc[:, i] for i in range(len(heading.names))]
    numeric = [i for i, column in enumerate(columns) if column.dtype.kind in "fiu"]
    ramps = {
        i: step
        for i in numeric
        if guess_type(names[i]) is None and (step := _steady_step(columns[i]))
    }
    named_times = [
        i
        for i, name in enumerate(names)
        if (_TIME_NAME.search(name) or seconds_per(name))
        and guess_type(name) is None
        and not (i in numeric and _falls_often(columns[i]))
    ]
    counters = [
        i for i in numeric if _COUNTER_NAME.fullmatch(names[i]) and not _falls_often(columns[i])
    ]
    if not names[0] and any(names) and 0 in numeric and 0 not in ramps:
        counters.append(0)  # the index that pandas and R write
    if set(numeric) - {*ramps, *named_times, *counters} and len(rows) >= _LEAST_ROWS_TO_JUDGE:
        counters += [i for i, step in ramps.items() if step == 1 and i not in named_times]
        named_times += [i for i in ramps if i not in named_times and i not in counters]
    elif 0 in ramps and not names[0] and any(names):
        (counters if ramps[0] == 1 else named_times).append(0)
    clocks = [i for i, column in enumerate(columns) if i not in numeric and _holds_times(column)]

    signals = [
        i
        for i in numeric
        if i not in named_times and i not in counters and (names[i] or columns[i].notna().any())
    ]
    if heading.signals:
        signals = [i for i in signals if heading.signals.search(names[i])]
    has_waveform = any(
        guess_type(names[i]) not in (None, SignalType.GENERIC, SignalType.AUX) for i in signals
    )
    if not has_waveform and (name := next(filter(_NO_WAVEFORM_NAME.search, names), None)):
        raise NoWaveformError(f"it holds no waveform: {name!r} lists beat intervals or sleep stages")
    if not signals:
        raise NoWaveformError("it holds no waveform: every column is text, a clock or a counter")
    times = [
        i for i in named_times if i in numeric and columns[i].iloc[:5000].nunique() > 1
    ] + clocks
    rising = [
        i
        for i in counters
        if columns[i].dropna().is_monotonic_increasing
        and ramps.get(i) == 1
        and columns[i].max() > 256
    ]
    return signals, next(iter(times), None), next(iter(rising), None)


def _steady_step(column: pd.Series) -> float:
    """The usual step of a column that climbs as evenly as a clock, else 0."""
    steps = np.diff(column.iloc[:5000].dropna().to_numpy(float))
    if not len(steps) or not (steps > 0).all() or not np.isfinite(steps).all():
        return 0.0
    usual = float(np.median(steps))
    return usual if np.mean(np.abs(steps - usual) <= 0.51 * usual) > 0.8 else 0.0


def _falls_often(column: pd.Series) -> bool:
    """Whether a column goes up and down like a signal, whatever it is called."""
    values = column.iloc[:5000].to_numpy(float, na_value=np.nan)
    return len(values) >= _LEAST_ROWS_TO_JUDGE and bool(np.mean(values[1:] < values[:-1]) > 0.15)


def _is_filled(column: pd.Series) -> np.ndarray:
    """The text reader leaves its text as bytes, in which pandas sees nothing missing."""
    values = column.to_numpy()
    return (
        ~np.isin(np.asarray(values, "S"), _MISSING_BYTES)
        if isinstance(values[0], bytes)
        else ~pd.isna(values)
    )


def _holds_times(column: pd.Series) -> bool:
    sample = column.iloc[:20][_is_filled(column.iloc[:20])]
    return column.dtype.kind in "Mm" or (
        len(sample) > 0 and all(re.search(r"\d:\d\d", str(cell)) for cell in sample)
    )
