"""Each file is written here to its format's layout, with a patient called Secret."""

import base64
import binascii
import struct
from pathlib import Path

import numpy as np
import pytest

from biocore import InputError, NoWaveformError, open_recordings, read_recording

pytestmark = pytest.mark.usefixtures("here")
COUNTS = np.random.default_rng(0).integers(-900, 900, (2, 1000)).astype("<i2")  # of 5 µV each


def as_base64(counts):
    return base64.b64encode(counts.tobytes()).decode()


def aecg():
    leads = "".join(
        f'<component><sequence><code code="MDC_ECG_LEAD_{name}"/>'
        '<value><origin value="0" unit="uV"/>'
        f'<scale value="5" unit="uV"/><digits>{" ".join(map(str, row))}</digits></value>'
        "</sequence></component>"
        for name, row in zip(["I", "II"], COUNTS, strict=True)
    )
    return (
        '<AnnotatedECG xmlns="urn:hl7-org:v3"><name>Secret</name><component><series>'
        '<code code="RHYTHM"/><component><sequenceSet><component><sequence>'
        '<code code="TIME_RELATIVE"/><value><head value="0" unit="s"/>'
        '<increment value="0.002" unit="s"/></value></sequence></component>'
        f"{leads}</sequenceSet></component></series></component></AnnotatedECG>"
    ).encode()


def mortara():
    leads = "".join(
        f'<CHANNEL NAME="{name}" BITS="16" FORMAT="SIGNED" UNITS_PER_MV="200" DURATION="1000" '
        f'SAMPLE_FREQ="500" ENCODING="BASE64" DATA="{as_base64(row)}"/>'
        for name, row in zip(["I", "II"], COUNTS, strict=True)
    )
    return (
        '<ECG ACQUISITION_TIME="20240301080000"><SOURCE MANUFACTURER="Mortara Instrument, Inc."/>'
        f'<SUBJECT LAST_NAME="Secret" DOB="Secret"/>{leads}</ECG>'
    ).encode()


def philips():
    return (
        '<?xml version="1.0" encoding="utf-16"?><restingecgdata><documentinfo>'
        "<documenttype>PhilipsECG</documenttype><documentversion>1.04</documentversion>"
        "</documentinfo><patient><generalpatientdata><patientid>Secret</patientid>"
        "</generalpatientdata></patient><dataacquisition><signalcharacteristics>"
        "<samplingrate>500</samplingrate><resolution>5</resolution></signalcharacteristics>"
        '</dataacquisition><waveforms><parsedwaveforms dataencoding="Base64" numberofleads="2" '
        'leadlabels="I II" durationperchannel="2000" samplespersecond="500" resolution="5" '
        f'bitspersample="16">{as_base64(COUNTS)}</parsedwaveforms></waveforms></restingecgdata>'
    ).encode("utf-16")


def scp():
    def with_checksum(content):
        return struct.pack("<H", binascii.crc_hqx(content, 0xFFFF)) + content

    def section(number, body):
        return with_checksum(struct.pack("<HIBB6x", number, 16 + len(body), 20, 20) + body)

    sections = {
        1: section(1, struct.pack("<BH7sBHx", 0, 7, b"Secret", 255, 0)),
        3: section(3, struct.pack("<BBIIBIIB", 2, 0b10100, 1, 1000, 1, 1, 1000, 2)),
        6: section(6, struct.pack("<HHBBHH", 5000, 2000, 0, 0, 2000, 2000) + COUNTS.tobytes()),
    }
    pointers = b""
    position = 7
    for number, length in ({0: 56} | {n: len(s) for n, s in sections.items()}).items():
        pointers += struct.pack("<HII", number, length, position)
        position += length
    body = section(0, pointers) + b"".join(sections.values())
    return with_checksum(struct.pack("<I", 6 + len(body)) + body)


def ishne(counts=COUNTS):
    header = bytearray(522)
    struct.pack_into("<8sHiiiih40s", header, 0, b"ISHNE1.0", 0, 0, 1000, 522, 522, 1, b"Secret")
    struct.pack_into("<3h", header, 156, 2, 5, 6)  # two leads, I and II
    struct.pack_into("<2h", header, 206, 5000, 5000)  # nV per count
    struct.pack_into("<h", header, 272, 500)
    return bytes(header) + counts.T.tobytes()


FILES = {
    "aecg.xml": aecg,
    "mortara.xml": mortara,
    "philips.xml": philips,
    "a.scp": scp,
    "a.ecg": ishne,
}


@pytest.mark.parametrize("name", FILES)
def test_leads_come_in_microvolts_and_the_patient_stays_behind(name):
    Path(name).write_bytes(FILES[name]())
    recording = read_recording(name)
    assert (recording.channel_names, recording.units) == (("I", "II"), ("uV", "uV"))
    assert (recording.sample_rate, recording.signal_type) == (500, "ecg")
    np.testing.assert_allclose(recording.data, 5.0 * COUNTS)
    assert "Secret" not in repr(recording)


@pytest.mark.parametrize("name", [name for name in FILES if name != "a.ecg"])
def test_a_truncated_file_is_refused(name):
    Path(name).write_bytes(FILES[name]()[:-500])
    with pytest.raises(InputError, match=f"{name}: .*truncated"):
        read_recording(name)


def test_a_holter_is_read_in_blocks_with_lead_faults_missing():
    counts = COUNTS.copy()
    counts[1, 501] = -32768
    Path("a.ecg").write_bytes(ishne(counts)[:-1])
    (holter,) = open_recordings("a.ecg", channels=["II"])
    assert (holter.n_samples, holter.warnings) == (999, ("truncated: it ends within a frame",))
    np.testing.assert_equal(holter.read(500, 502), [[5.0 * counts[1, 500], np.nan]])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_expanded(encoding):
    Path("a.xml").write_text('<!DOCTYPE a [<!ENTITY e "x">]>' + aecg().decode(), encoding)
    with pytest.raises(InputError, match="entities"):
        read_recording("a.xml")


def test_other_xml_is_no_recording():
    Path("a.xml").write_text("<!-- <ECG> --><PSGAnnotation/>")
    with pytest.raises(NoWaveformError):
        read_recording("a.xml")
