"""A file's channels, numbered through all its parts, and their signal for the page."""

import datetime
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from biocore.errors import InputError
from biocore.units import millivolts_per
from biocore.viewer.display_filter import DisplayFilter
from biocore.viewer.envelope import Envelope
from biocore.viewer.sources import Part
from biocore.viewer.tool import Reply
from biocore.viewer.viewport import Viewport

_N_PROBES = 5  # stretches from which a channel's usual size is taken
_PROBE_SECONDS = 10


class Place(NamedTuple):
    """Where a channel is: its `part` in the file, and its `row` in that part."""

    part: int
    row: int


def channel_places(parts: Sequence[Part]) -> list[Place]:
    """Return the place of every channel of `parts`, in the order in which the page numbers them.

    >>> from biocore import Recording
    >>> channel_places([Recording(np.zeros((2, 9)), 100), Recording(np.zeros(9), 50)])[2]
    Place(part=1, row=0)
    """
    places = []
    for number, part in enumerate(parts):
        places += [Place(number, row) for row in range(part.n_channels)]
    return places


def clock_start(start_time: datetime.datetime | datetime.time | None) -> Reply | None:
    """Return a first sample's `start_time` for a page: the seconds on its own wall clock.

    >>> clock_start(datetime.time(1, 0, 30))
    {'seconds': 3630.0, 'hasDate': False}
    """
    if start_time is None:
        return None
    has_date = isinstance(start_time, datetime.datetime)
    if isinstance(start_time, datetime.time):
        start_time = datetime.datetime.combine(datetime.date(1970, 1, 1), start_time)
    return {"seconds": start_time.replace(tzinfo=datetime.UTC).timestamp(), "hasDate": has_date}


class Traces:
    """The signal of one file's `parts`.

    >>> from biocore import Recording
    >>> Traces([Recording(np.arange(500), 100)]).describe()["duration"]
    5.0
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        if not any(part.n_samples for part in parts):
            raise InputError("the recording is empty")
        self.parts = parts
        self.places = channel_places(parts)
        self.duration = max(part.duration for part in parts)
        self._envelope = lru_cache(maxsize=2 * len(parts))(Envelope)  # unfiltered and filtered

    def describe(self) -> Reply:
        """Return the length in seconds, the clock, the channels and the reader's warnings."""
        sizes = [_usual_sizes(part) for part in self.parts]
        channels = []
        for place in self.places:
            part = self.parts[place.part]
            channel = {
                "name": part.channel_names[place.row],
                "type": part.channel_types[place.row].value,
                "rate": part.sample_rate,
                "unit": part.units[place.row] or "",
                "millivolts": millivolts_per(part.units[place.row]),
                "usualSize": float(sizes[place.part][place.row]),
            }
            channels.append(channel)
        metadata = self.parts[0].metadata
        return {
            "duration": self.duration,
            "clock": clock_start(metadata.get("start_time")),
            "channels": channels,
            "warnings": list(metadata.get("warnings", ())),
        }

    def view(self, viewport: Viewport, display_filter: DisplayFilter, seconds: float) -> Reply:
        """Return a trace for each channel of `viewport`, reading for about `seconds` at most."""
        deadline = time.monotonic() + seconds
        places = {channel: self.places[channel] for channel in viewport.channels}
        by_part = {}
        for number in {place.part for place in places.values()}:
            envelope = self._envelope(self.parts[number], display_filter)
            by_part[number] = envelope.extremes(viewport, deadline)
        traces = {}
        for channel, place in places.items():
            times, low, high, _ = by_part[place.part]
            traces[channel] = {
                "times": times,
                "low": low[place.row],
                "high": None if high is None else high[place.row],
            }
        return {"traces": traces, "isComplete": all(part.is_complete for part in by_part.values())}


def _usual_sizes(part: Part) -> np.ndarray:
    """Each channel's median peak-to-peak size, which neither a dropout nor an artifact sets."""
    length = min(max(round(_PROBE_SECONDS * part.sample_rate), 2), part.n_samples)
    sizes = []
    for start in np.linspace(0, part.n_samples - length, _N_PROBES, dtype=int).tolist():
        samples = np.ma.masked_invalid(part.read(start, start + length))
        sizes.append(np.ma.ptp(samples, axis=1).filled(0) if length else np.zeros(len(samples)))
    return np.ma.median(np.ma.masked_equal(sizes, 0), axis=0).filled(1.0)
