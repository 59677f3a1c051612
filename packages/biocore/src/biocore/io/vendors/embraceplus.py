"""Empatica EmbracePlus raw data, an Avro record, through fastavro."""

import datetime
import io
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, NoWaveformError, require
from biocore.io.contents import Channel, Contents, ReadOptions, from_rows, joined
from biocore.io.limits import check_expansion, most_bytes
from biocore.types import SignalType

_UNITS = {
    "bvp": None,
    "eda": "uS",
    "temperature": "degC",
    "accelerometer": "g",
    "gyroscope": "deg/s",
}
_SYNC_MARKER_BYTES = 16


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the sensors that were on."""
    fastavro = require("fastavro", "reading Empatica EmbracePlus")
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        if "rawData" not in str(reader.writer_schema):
            raise NoWaveformError("it is no Empatica EmbracePlus file")
        _check_size(fastavro, path, reader.codec)
        records = [record["rawData"] for record in reader]
    if len(records) != 1:
        raise InputError(f"it holds {len(records)} records, where EmbracePlus writes one")
    (record,) = records
    names = [name for name in _UNITS if _was_on(record.get(name))]
    starts = [record[name]["timestampStart"] / 1e6 for name in names]
    return joined([_sensor_contents(name, record[name]) for name in names], starts)


def _was_on(sensor: dict[str, Any] | None) -> bool:
    if not sensor:
        return False
    return sensor["samplingFrequency"] > 0 and bool(sensor.get("values") or sensor.get("x"))


def _sensor_contents(name: str, sensor: dict[str, Any]) -> Contents:
    if "values" in sensor:
        rows = {name: np.array(sensor["values"])}
    else:
        limits = sensor["imuParams"]
        counts = limits["digitalMax"] - limits["digitalMin"]
        gain = (
            limits.get("conversionFactor")
            or (limits["physicalMax"] - limits["physicalMin"]) / counts
        )
        rows = {f"{name} {axis}": gain * np.array(sensor[axis]) for axis in "xyz"}
    channels = [
        Channel(label, _UNITS[name], sensor["samplingFrequency"], len(row), SignalType.AUX)
        for label, row in rows.items()
    ]
    start = datetime.datetime.fromtimestamp(sensor["timestampStart"] / 1e6, datetime.UTC)
    return Contents(channels, from_rows(list(rows.values())), {"start_time": start})


def _check_size(fastavro: Any, path: Path, codec: str) -> None:
    """fastavro inflates each block whole, and a value of one byte becomes an object of 32."""
    if codec not in ("null", "deflate"):
        raise InputError(f"it is compressed with {codec}, which EmbracePlus does not use")
    content = path.read_bytes()
    expanded = 0
    for block in content.split(content[-_SYNC_MARKER_BYTES:])[1:-1] if codec == "deflate" else ():
        stream = io.BytesIO(block)
        for _ in ("number of records", "size"):
            fastavro.schemaless_reader(stream, "long")
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        expanded += 32 * len(inflater.decompress(stream.read(), most_bytes(len(content)) // 32 + 1))
        check_expansion(expanded, len(content))
