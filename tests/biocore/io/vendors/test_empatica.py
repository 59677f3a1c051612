import datetime
import zipfile
from pathlib import Path

import fastavro
import numpy as np
import pytest

from biocore import InputError, NoWaveformError, read_recordings

pytestmark = pytest.mark.usefixtures("here")
VALUES = np.random.default_rng(0).integers(-900, 900, 640) / 8
START = 1_600_000_000


def write_zip(members):
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name, lines in members.items():
            archive.writestr(name, "".join(f"{line}\n" for line in lines))
    return "a.zip"


def test_an_e4_archive_gives_each_sensor_at_its_own_rate_and_start():
    bvp, acceleration, rate = read_recordings(
        write_zip(
            {
                "session/BVP.csv": [START, 64, *VALUES],
                "session/ACC.csv": [f"{START}, {START}, {START}", "32, 32, 32", *["1,2,3"] * 320],
                "session/HR.csv": [START + 10, 1, 70, 71],
                "session/EDA.csv": [START, 4],
                "session/IBI.csv": [f"{START}, IBI"],
                "__MACOSX/session/._BVP.csv": ["\0"],
            }
        )
    )
    np.testing.assert_equal(bvp.data[0], VALUES)
    assert (bvp.signal_type, acceleration.signal_type, rate.signal_type) == ("ppg", "aux", "aux")
    assert (bvp.sample_rate, acceleration.sample_rate, rate.sample_rate) == (64, 32, 1)
    assert rate.metadata["start_time"] - bvp.metadata["start_time"] == datetime.timedelta(
        seconds=10
    )


def test_other_archives():
    with pytest.raises(NoWaveformError):
        read_recordings(write_zip({"notes.txt": ["x"]}))
    with pytest.raises(InputError, match="several Empatica sessions"):
        read_recordings(write_zip({"1/BVP.csv": [], "2/BVP.csv": []}))


def write_avro(**sensors):
    def record(name, **fields):
        listed = [{"name": key, "type": kind} for key, kind in fields.items()]
        return {"type": "record", "name": name, "fields": listed}

    values = {"type": "array", "items": "float"}
    fields = {"timestampStart": "long", "samplingFrequency": "float", "values": values}
    raw = record("raw", **{name: record(name, **fields) for name in sensors})
    content = {
        name: {"timestampStart": START * 10**6, "samplingFrequency": rate, "values": samples}
        for name, (rate, samples) in sensors.items()
    }
    with Path("a.avro").open("wb") as file:
        schema = record("top", participantID="string", rawData=raw)
        fastavro.writer(file, schema, [{"participantID": "Secret", "rawData": content}], "deflate")
    return "a.avro"


def test_embraceplus_gives_the_sensors_that_were_on():
    bvp, eda = read_recordings(
        write_avro(bvp=(64, list(VALUES)), eda=(4, [0.5] * 40), temperature=(0, []))
    )
    np.testing.assert_equal(bvp.data[0], VALUES)
    assert (bvp.signal_type, eda.signal_type, eda.units, eda.duration) == (
        "ppg",
        "eda",
        ("uS",),
        10,
    )
    assert "Secret" not in repr(bvp)


def test_embraceplus_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("biocore.io.limits.ALWAYS_ALLOWED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit"):
        read_recordings(write_avro(bvp=(64, [0.0] * 100_000)))
