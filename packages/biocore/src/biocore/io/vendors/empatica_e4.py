"""An Empatica E4 session as it is downloaded: a zip archive with a text file for each sensor."""

import zipfile
from functools import partial
from pathlib import Path, PurePosixPath

from biocore.errors import InputError, NoWaveformError
from biocore.io.contents import Contents, ReadOptions, joined
from biocore.io.limits import check_archive
from biocore.io.text.reader import open_text
from biocore.io.text.source import TextSource

_SENSOR_FILES = ("BVP.csv", "EDA.csv", "TEMP.csv", "ACC.csv", "HR.csv")
_LEAST_LINES = 3  # the start, the rate and a sample


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the sensors that recorded anything. Nothing is unpacked to disk."""
    with zipfile.ZipFile(path) as archive:
        members = _sensor_members(archive)
        check_archive(archive, path)
        sources = [TextSource(Path(name), partial(archive.open, name)) for name in members]
        sources = [source for source in sources if _has_samples(source)]
        sensors = [_open_sensor(source) for source in sources]
    starts = [sensor.metadata["start_time"].timestamp() for sensor in sensors]
    return joined(sensors, starts)


def _sensor_members(archive: zipfile.ZipFile) -> list[str]:
    members = []
    for wanted in _SENSOR_FILES:
        found = [name for name in archive.namelist() if PurePosixPath(name).name == wanted]
        if len(found) > 1:
            raise InputError("it holds several Empatica sessions; unpack it, and give the folder")
        members += found
    if not members:
        raise NoWaveformError("it is no Empatica E4 session; unpack any other archive first")
    return members


def _has_samples(source: TextSource) -> bool:
    with source.open() as file:
        return len(file.read(1000).splitlines()) >= _LEAST_LINES


def _open_sensor(source: TextSource) -> Contents:
    try:
        sensor = open_text(source, ReadOptions())
    except InputError as error:
        raise InputError(f"{source.path.name}: {error}") from error
    if "start_time" not in sensor.metadata:
        raise InputError(f"{source.path.name} does not start with a Unix time and a rate")
    return sensor
