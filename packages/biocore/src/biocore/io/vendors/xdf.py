"""XDF, as Lab Streaming Layer records it, through pyxdf: every numeric stream that has a rate."""

import mmap
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, require
from biocore.io.clock import Clock
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows, joined
from biocore.io.vendors.notes import library_notes
from biocore.types import SignalType, guess_type


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the streams, each at its nominal rate, with NaN where its stamps show a dropout."""
    pyxdf = require("pyxdf", "reading XDF")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[:4] != b"XDF:":
            raise InputError("it does not start with an XDF header")
        if content.find(b"<!ENTITY") >= 0:  # pyxdf would expand them
            raise InputError("it declares XML entities, which are not read")
    with library_notes("pyxdf") as notes:
        # Its smoothing of the stamps would close up every dropout shorter than 500 samples.
        streams, _ = pyxdf.load_xdf(path, dejitter_timestamps=False)
    streams = list(filter(_is_signal, streams))
    starts = [float(stream["time_stamps"][0]) for stream in streams]
    contents = joined(list(map(_stream_contents, streams)), starts)
    return replace(contents, metadata={"warnings": notes})


def _is_signal(stream: dict[str, Any]) -> bool:
    info = stream["info"]
    is_regular = float(_child(info, "nominal_srate") or 0) > 0
    return (
        is_regular and _child(info, "channel_format") != "string" and len(stream["time_stamps"]) > 0
    )


def _stream_contents(stream: dict[str, Any]) -> Contents:
    info = stream["info"]
    rows = list(stream["time_series"].T)
    described = (_child(_child(info, "desc"), "channels") or {}).get("channel") or []
    described += [None] * (len(rows) - len(described))
    stream_type = guess_type(_child(info, "type")) or SignalType.GENERIC
    channels = [
        Channel(
            _child(description, "label"),
            _child(description, "unit"),
            float(_child(info, "nominal_srate")),
            len(row),
            fallback_type=guess_type(_child(description, "type")) or stream_type,
        )
        for description, row in zip(described, rows, strict=False)
    ]
    clock = Clock("time", "s")
    clock.add(np.maximum.accumulate(stream["time_stamps"]))  # chunks' stamps may overlap
    return clock.apply(Contents(channels, from_rows(rows)))


def _child(element: dict[str, list[Any]] | None, tag: str) -> Any:
    """pyxdf gives an XML element as a dict of lists of its children."""
    children = element.get(tag) if isinstance(element, dict) else None
    return children[0] if children else None
