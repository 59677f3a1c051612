"""From a source's contents to recordings: choose the channels, rates, types and time range."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from biocore.errors import InputError, NoWaveformError
from biocore.io.contents import Channel, Contents, ReadOptions
from biocore.io.limits import check_stated_rates
from biocore.types import LazyRecording, SignalType, guess_type

type Moment = datetime.datetime | datetime.time

_NO_SIGNAL = re.compile(r"(?i)(status|trig(ger)?s?|stim?|annotations?)[ _]?\d*")


def assemble(
    contents: Contents, options: ReadOptions, source: str | None, *, split_types: bool
) -> tuple[LazyRecording, ...]:
    """Return a recording for each rate and, if `split_types`, for each signal type."""
    if not contents.channels:
        raise NoWaveformError("it holds no waveform, only annotations")
    channels = _named_and_typed(contents.channels, options)
    chosen = (
        _chosen(channels, options.channels) if options.channels else _signals(contents.channels)
    )
    rates, notes = _rates([channels[i].rate for i in chosen], contents, options)

    groups = defaultdict(list)
    for i, rate in zip(chosen, rates, strict=True):
        channel = channels[i]
        signal_type = channel.signal_type if split_types else None
        groups[rate, channel.n_samples, channel.delay, signal_type].append(i)
    metadata = contents.metadata | {"warnings": [*contents.metadata.get("warnings", ()), *notes]}
    contents = replace(contents, channels=channels, metadata=metadata)
    return tuple(
        _recording(contents, indices, rate, options, source)
        for (rate, *_), indices in groups.items()
    )


def only_rate(parts: Sequence[LazyRecording]) -> LazyRecording:
    """Return the one recording, or refuse channels that do not share a rate and a length."""
    if len(parts) == 1:
        return parts[0]
    what = "lengths" if len({part.sample_rate for part in parts}) == 1 else "rates"
    listed = "; ".join(f"{', '.join(p.channel_names)} at {p.sample_rate:g} Hz" for p in parts)
    raise InputError(f"the {what} differ ({listed}); choose with channels= or use read_recordings")


def later(moment: Moment, seconds: float) -> Moment:
    """Add seconds to a start time, which is a time of day where the file gives no date."""
    elapsed = datetime.timedelta(seconds=seconds)
    if isinstance(moment, datetime.datetime):
        return moment + elapsed
    return (datetime.datetime.combine(datetime.date.min, moment) + elapsed).time()


def _named_and_typed(channels: Sequence[Channel], options: ReadOptions) -> list[Channel]:
    """The channels, each with a type and with a name that no other has."""
    callers_type = options.signal_type and SignalType(options.signal_type)
    seen: Counter[str] = Counter()
    finished = []
    for i, channel in enumerate(channels):
        name = (channel.name or "").strip() or f"ch{i}"
        signal_type = (
            callers_type
            or channel.signal_type
            or guess_type(name, channel.unit, channel.rate)
            or channel.fallback_type
        )
        seen[name] += 1
        unique_name = name if seen[name] == 1 else f"{name} ({seen[name]})"
        finished.append(channel._replace(name=unique_name, signal_type=signal_type))
    return finished


def _signals(channels: Sequence[Channel]) -> list[int]:
    """All but the trigger and status channels, which are read only if asked for by name."""
    indices = [
        i
        for i, channel in enumerate(channels)
        if channel.signal_type or not _NO_SIGNAL.fullmatch(channel.name or "")
    ]
    if not indices:
        raise NoWaveformError("it holds no waveform, only triggers")
    return indices


def _chosen(channels: Sequence[Channel], wanted: Sequence[str]) -> list[int]:
    names = [str(channel.name) for channel in channels]
    folded = [name.casefold() for name in names]
    chosen = []
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name.casefold() not in folded:
            raise InputError(f"it has no channel {name!r}; the channels are {', '.join(names)}")
        chosen.append(names.index(name) if name in names else folded.index(name.casefold()))
    return list(dict.fromkeys(chosen))


def _rates(
    stated: Sequence[float | None], contents: Contents, options: ReadOptions
) -> tuple[list[float], list[str]]:
    """Each channel's rate, and a warning if the caller's has replaced the file's own."""
    callers = options.sample_rate
    if callers is None:
        rates = [options.default_sample_rate if rate is None else rate for rate in stated]
        if None in rates:
            raise InputError(f"{contents.why_no_rate}; give one with sample_rate= (--sample-rate)")
        return check_stated_rates(rates), []

    # A rate worked out from rounded time stamps is not exact.
    tolerance = 1e-6 if contents.has_header_rate else 1e-3
    others = [r for r in stated if r is not None and not abs(r - callers) <= tolerance * callers]
    if others and contents.has_header_rate:
        raise InputError(
            f"its header says {others[0]:g} Hz, but sample_rate= (--sample-rate) says {callers:g}"
        )
    notes = [f"it states {rate:g} Hz, but was read at the given {callers:g} Hz" for rate in others]
    return [float(callers)] * len(stated), notes[:1]


def _recording(
    contents: Contents, indices: list[int], rate: float, options: ReadOptions, source: str | None
) -> LazyRecording:
    channels = [contents.channels[i] for i in indices]
    length = channels[0].n_samples
    first = round(options.start * rate)
    last = length if options.stop is None else round(min(options.stop * rate, length))
    if first and first >= length:
        raise InputError(f"it ends at {length / rate:g} s, before the start of {options.start:g} s")

    def read(start: int, stop: int) -> np.ndarray:
        if stop <= start:
            return np.empty((len(indices), 0))
        return contents.read(indices, first + start, first + stop)

    units = tuple(channel.unit or None for channel in channels)
    metadata: dict[str, Any] = dict(contents.metadata)
    metadata[contents.units_key] = list(units)
    metadata["channel_numbers"] = indices
    offset = channels[0].delay + first / rate
    if offset:
        metadata["start_seconds"] = metadata.get("start_seconds", 0) + offset
        if "start_time" in metadata:
            metadata["start_time"] = later(metadata["start_time"], offset)
    return LazyRecording(
        read,
        last - first,
        rate,
        tuple(str(channel.name) for channel in channels),
        source=source,
        metadata=metadata,
        units=units,
        channel_types=tuple(channel.signal_type or SignalType.GENERIC for channel in channels),
    )
