import datetime
import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biocore import (
    InputError,
    NoWaveformError,
    RecordingWarning,
    read_csv,
    read_recording,
    read_recordings,
)

VALUES = np.random.default_rng(0).normal(size=400).round(3)
WHOLE = (1000 * VALUES).round().astype(int)


def saved(text, name="a.csv"):
    Path(name).write_text(text, encoding="utf-8", newline="")
    return name


def rows(*columns, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


CLOCKS = {
    "none": None,
    "time (s)": lambda t: f"{t:.6f}",
    "time [ms]": lambda t: f"{1000 * t:.3f}",
    "timestamp_ns": lambda t: str(1_700_000_000 * 10**9 + round(1e9 * t)),
    "Time": lambda t: (
        (datetime.datetime(2024, 1, 1, 23, 59, 59, 800000) + datetime.timedelta(seconds=t))
        .time()
        .isoformat("microseconds")
    ),
    "datetime": lambda t: (datetime.datetime(2024, 2, 1) + datetime.timedelta(seconds=t)).isoformat(
        timespec="microseconds"
    ),
}


@settings(max_examples=100)
@given(st.data())
def test_random_tables_round_trip_through_every_dialect(tmp_path_factory, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    names = ["Dérivation", "MLII", "Pleth"][: pick(1, 2, 3)]
    values = (rng.normal(size=(len(names), pick(60, 300))) * pick(0.1, 10, 5000)).round(4)
    (sep, mark), quote = (
        pick((",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", "."), ("  ", ",")),
        pick("", '"'),
    )
    rate, clock, units_row = pick(100, 250, 512), pick(*CLOCKS), pick(False, True)
    columns = [
        [name, "mV", *(f"{value:.4f}".replace(".", mark) for value in row)]
        for name, row in zip(names, values, strict=True)
    ]
    if CLOCKS[clock]:
        stamps = [CLOCKS[clock](i / rate) for i in range(values.shape[1])]
        columns.insert(
            pick(*range(len(names) + 1)),
            [clock, "-", *(x if ":" in x else x.replace(".", mark) for x in stamps)],
        )
    ending = sep * pick(0, 1)
    lines = [
        sep.join(quote + cell + quote for cell in row) + ending
        for row in zip(*columns, strict=True)
    ]
    title = pick(
        [],
        ["Exported recording", ""],
        ["# a comment", "# device: X-200"],
        [f"Operator{sep.strip() or ':'} AB", "", ""],
    )
    text = pick("", "\ufeff") + pick("\n", "\r\n").join(
        title + lines[: 1 + units_row] + lines[2:] + pick([], [""], [""] * 4)
    )
    path = tmp_path_factory.mktemp("text") / pick("a.csv", "a.TXT", "a.tsv.gz")
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())

    recording = read_recording(path, sample_rate=None if CLOCKS[clock] else rate)
    assert list(recording.channel_names) == names
    assert set(recording.units) == {"mV" if units_row else None}
    assert recording.sample_rate == pytest.approx(rate, rel=1e-5)
    np.testing.assert_allclose(recording.data, values, rtol=1e-12)


@settings(max_examples=150)
@given(
    st.lists(st.text("0123456789.,;:-+e\"' \t#%[]()ECGtims\x00é/", max_size=25), max_size=30),
    st.integers(0, 60),
)
def test_any_text_is_read_or_refused_clearly(tmp_path_factory, lines, n_rows):
    path = tmp_path_factory.mktemp("fuzz") / "a.csv"
    saved(
        "\n".join(lines[:10]) + "\n" + rows(range(n_rows), VALUES[:n_rows]) + "\n".join(lines[10:]),
        path,
    )
    try:
        outcome = f"a.csv has {read_recording(path, sample_rate=100).n_channels} channels"
    except ValueError as error:
        outcome = str(error)
    assert "a.csv" in outcome
    assert "Error" not in outcome  # which is how an unforeseen exception is reported


@pytest.mark.usefixtures("here")
class TestTime:
    def test_no_header(self):
        recording = read_csv(saved("1,2\n3,5\n2,4\n"), sample_rate=10)
        assert recording.channel_names == ("ch0", "ch1")
        assert recording.data.tolist() == [[1, 3, 2], [2, 5, 4]]

    @pytest.mark.parametrize(
        "text", ["ecg\n1.5\n\n3.5\n", "ecg,b\n1.5,1\n,7\n3.5,2\n", "ecg\n1.5\nNA\n3.5\n"]
    )
    def test_blank_cells_are_missing_samples(self, text):
        np.testing.assert_equal(read_csv(saved(text), sample_rate=1).data[0], [1.5, np.nan, 3.5])

    @pytest.mark.parametrize("missing", ["NaN", "n/a", ""])
    @pytest.mark.parametrize("has_clock", [False, True])
    def test_missing_samples_at_the_start_keep_their_place(self, missing, has_clock):
        columns = [[f"10:00:{i / 100:05.2f}" for i in range(400)]] * has_clock + [
            [missing or '""'] * 3 + [*VALUES[3:]]
        ]
        recording = read_csv(saved("time," * has_clock + "ecg\n" + rows(*columns)), sample_rate=100)
        assert recording.channel_names == ("ecg",)
        np.testing.assert_equal(recording.data[0], [np.nan] * 3 + [*VALUES[3:]])

    def test_a_true_minus_sign(self):
        text = rows(VALUES).replace("-", "\N{MINUS SIGN}")
        np.testing.assert_equal(read_csv(saved(text), sample_rate=1).data[0], VALUES)

    def test_a_dropout_becomes_nan_and_leaves_the_rate_alone(self):
        kept = np.r_[:150, 172:400]
        recording = read_csv(saved("t,ecg\n" + rows(kept / 100, VALUES[kept])))
        assert recording.sample_rate == 100
        np.testing.assert_equal(
            recording.data[0], np.where(np.isin(range(400), kept), VALUES, np.nan)
        )

    def test_repeated_stamps_give_the_true_rate(self):
        recording = read_csv(saved("time_ms,ecg\n" + rows(np.arange(400) // 4 * 16, VALUES)))
        assert (recording.sample_rate, recording.n_samples) == (250, 400)

    @pytest.mark.parametrize("step", [0.004, 4, 4000, 4_000_000])
    def test_a_clock_with_no_unit_takes_the_only_plausible_one(self, step):
        assert (
            read_csv(saved("time,ecg\n" + rows(np.arange(400) * step, VALUES))).sample_rate == 250
        )

    @pytest.mark.parametrize(
        "spelling",
        [
            "{t:%m/%d/%Y %I:%M:%S.%f %p}",
            "{t:%d.%m.%Y %H:%M:%S,%f}",
            "{t:%d %b %Y %H:%M:%S.%f}",
            "{t:%Y-%m-%dT%H:%M:%S.%f}+01:00",
            "{t:%Y-%m-%d %H:%M:%S.%f}Z",
            "{t:%Y/%m/%d %H:%M:%S}",
            "{t}",
            "'[{t:%H:%M:%S.%f %d/%m/%Y}]'",
        ],
    )
    @pytest.mark.parametrize("hour", [11, 12, 23])
    def test_spellings_of_time_across_noon_and_midnight(self, spelling, hour):
        start = datetime.datetime(2024, 1, 31, hour, 59, 50)
        stamps = [spelling.format(t=start + datetime.timedelta(seconds=i / 20)) for i in range(400)]
        recording = read_csv(saved("time;ecg\n" + rows(stamps, VALUES, sep=";")))
        assert recording.sample_rate == 20
        assert str(recording.metadata["start_time"]).count(f"{hour}:59:50") == 1
        np.testing.assert_equal(recording.data[0], VALUES)

    def test_a_change_to_summer_time_is_no_gap(self):
        times = pd.date_range("2024-03-31 01:59:50", periods=400, freq="50ms", tz="+01:00")
        stamps = [(t if t.hour == 1 else t.tz_convert("+02:00")).isoformat() for t in times]
        assert read_csv(saved("time,ecg\n" + rows(stamps, VALUES))).n_samples == 400

    def test_an_ambiguous_clock_asks(self):
        with pytest.raises(ValueError, match="--sample-rate"):
            read_csv(saved("time,ecg\n" + rows(range(400), VALUES)))

    def test_counters_and_indexes_are_not_channels(self):
        text = ",sample,ecg\n" + rows(range(400), range(1000, 1400), VALUES)
        assert read_csv(saved(text), sample_rate=50).channel_names == ("ecg",)

    def test_a_stated_rate_is_used_and_the_callers_overrides_it(self):
        path = saved("Sampling rate: 128 Hz\n\nEKG [µV]\n" + rows(VALUES))
        assert read_csv(path).sample_rate == 128
        assert read_csv(path, default_sample_rate=64).sample_rate == 128
        with pytest.warns(RecordingWarning, match="states 128 Hz"):
            assert read_csv(path, sample_rate=64).sample_rate == 64
        assert (read_csv(path).signal_type, read_csv(path).units) == ("ecg", ("µV",))

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            ("ecg\n1\n5\n2\n", "--sample-rate"),
            ("", "empty"),
            (
                "time,ecg\n" + rows([f"10:00:{i:02}" for i in range(50)], ["#REF!", *VALUES[:49]]),
                "line 2",
            ),
            (
                "t,ecg\n" + rows(np.arange(50) / 100, [*VALUES[:30], "oops", *VALUES[:19]]),
                "line 32: 'oops'",
            ),
            ("t,ecg\n" + rows(np.r_[:200, :200] / 100, VALUES), "line 202.*backwards"),
            ("t,ecg\n" + rows(np.r_[:399, 1e12] / 100, VALUES), "time jumps"),
            ("RR (ms)\n" + rows(800 + WHOLE // 50), "no waveform"),
            ("onset,stage\n" + rows(range(0, 12000, 30), WHOLE % 5), "no waveform"),
            (rows(WHOLE, abs(WHOLE) % 10), "--decimal"),
        ],
        ids=range(9),
    )
    def test_refusals_name_the_file_and_the_cause(self, text, cause):
        with pytest.raises(ValueError, match=f"a.csv: .*{cause}"):
            read_csv(saved(text))


SIGNALS = {"sampling rate": 100, "column": ["nSeq", "I1", "A2"], "label": ["A2"], "sensor": ["ECG"]}
DEVICES = {
    "apple.csv": (
        'Name,A Person\nDevice,"Watch6,1"\nSample Rate,512 hertz\n\n\nLead,Lead I\nUnit,µV\n\n'
        + rows(VALUES).replace(".", ","),
        ("Lead I", "ecg", 512, "uV"),
    ),
    "polar.txt": (
        "sensor timestamp [ns];ecg [uV]\n"
        + rows(599_616_000 * 10**9 + np.arange(400) * 7_692_308, VALUES, sep=";"),
        ("ecg", "ecg", 130, "uV"),
    ),
    "BVP.csv": ("1600000000.000000\n64.000000\n" + rows(VALUES), ("BVP", "ppg", 64, None)),
    "opensignals.txt": (
        f"# OpenSignals Text File Format\n# {json.dumps({'00:01': SIGNALS})}\n# EndOfHeader\n"
        + rows(np.arange(400) % 16, WHOLE % 2, VALUES, sep="\t"),
        ("A2", "ecg", 100, None),
    ),
    "openbci.txt": (
        "%OpenBCI Raw EXG Data\n%Sample Rate = 250 Hz\n"
        "Sample Index, EXG Channel 0, Accel Channel 0\n"
        + rows(np.arange(400) % 256, VALUES, WHOLE, sep=", "),
        ("EXG Channel 0", "eeg", 250, "uV"),
    ),
    "biopac.txt": (
        "rest.acq\n2 msec/sample\n1 channels\nRSP100C\nVolts\nmin\tCH1\t\n\t400\t\n"
        + rows(np.arange(400) / 30000, VALUES, sep="\t"),
        ("RSP100C", "resp", 500, "Volts"),
    ),
    "physionet.csv": (
        "'Elapsed time','MLII'\n'hh:mm:ss.mmm','mV'\n"
        + rows([f"'0:{i / 360:06.3f}'" for i in range(400)], VALUES),
        ("MLII", "ecg", 360, "mV"),
    ),
    "apple_ja.csv": (
        '名前,A Person\nデバイス,"Watch6,2"\nサンプルレート,512ヘルツ\n\n\n'
        "リード,リードI\n単位,µV\n\n" + rows(VALUES),
        ("リードI", "ecg", 512, "uV"),
    ),
    "physionet_interval.csv": (
        "'sample interval','II'\n'0.008 sec','mV'\n" + rows(range(400), VALUES),
        ("II", "ecg", 125, "mV"),
    ),
    "shimmer.csv": (
        '"sep=\t"\nS_Timestamp_Unix_CAL\tS_ECG_RESP_CAL\tNote\nms\tmV\tno_units\n'
        + rows(1_577_836_800_000 + 8 * np.arange(400), VALUES, ["rest"] * 400, sep="\t"),
        ("S_ECG_RESP_CAL", "resp", 125, "mV"),
    ),
    "biosppy.txt": (
        "# Simple Text Format\n# Sampling Rate (Hz):= 1000.00\n# Labels:= EDA\n" + rows(VALUES),
        ("EDA", "eda", 1000, None),
    ),
    "labchart.txt": (
        "Interval=\t0.008 s\nChannelTitle=\tBP\nRange=\t10.000 V\nUnitName=\tmmHg\n"
        + rows(np.arange(400) / 125, VALUES, sep="\t").replace("\n2.0\t", "\t#* Rest\n2.0\t"),
        ("BP", "abp", 125, "mmHg"),
    ),
    "sub-01_physio.tsv": (rows(VALUES), ("respiratory", "resp", 50, "mV")),
}


@pytest.mark.parametrize("name", DEVICES)
def test_device_exports(here, name):
    sidecar = {"SamplingFrequency": 50, "Columns": ["respiratory"], "respiratory": {"Units": "mV"}}
    saved(json.dumps(sidecar), "sub-01_physio.json")
    (recording,) = read_recordings(saved(DEVICES[name][0], name))
    assert (
        *recording.channel_names,
        recording.signal_type,
        recording.sample_rate,
        *recording.units,
    ) == DEVICES[name][1]
    np.testing.assert_allclose(recording.data[0], VALUES)
    assert "Person" not in repr(recording)


def test_a_table_too_large_for_memory_is_read_in_blocks(here, monkeypatch):
    monkeypatch.setattr("biocore.io.text.source._BYTES_PER_BLOCK", 700)
    monkeypatch.setattr("biocore.io.store._BYTES_IN_MEMORY", 1000)
    recording = read_csv(saved("t,ecg\n" + rows(np.arange(400) / 100, VALUES)), start=1, stop=3.5)
    np.testing.assert_equal(recording.data[0], VALUES[100:350])
    gappy = ["" if 150 < k < 1000 else value for k, value in enumerate(np.tile(VALUES, 3))]
    assert np.isnan(read_csv(saved("ecg\n" + rows(gappy)), sample_rate=1).data[0]).tolist() == [
        x == "" for x in gappy
    ]


def test_two_opensignals_devices_may_call_their_inputs_alike(here):
    header = {"a": SIGNALS | {"sensor": ["ECGBIT"]}, "b": SIGNALS | {"sensor": ["RESPBIT"]}}
    unused = [np.arange(400) % 16, WHOLE % 2]
    table = rows(*unused, VALUES, *unused, WHOLE, sep="\t")
    ecg, resp = read_recordings(saved(f"# OpenSignals\n# {json.dumps(header)}\n# End\n{table}"))
    assert (ecg.signal_type, resp.signal_type) == ("ecg", "resp")
    np.testing.assert_equal(resp.data[0], WHOLE)


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize(("repeats", "axis"), [(1, 0), (1, None), (40, None)])
def test_a_row_per_lead(here, separator, repeats, axis):
    leads = {"I": np.tile(VALUES, repeats), "II": np.tile(-VALUES, repeats)}
    text = "".join(separator.join([name, *map(str, row)]) + "\n" for name, row in leads.items())
    recording = read_csv(saved(text), sample_rate=100, channel_axis=axis)
    assert recording.channel_names == ("I", "II")
    np.testing.assert_equal(recording.data, list(leads.values()))


def test_a_row_per_lead_without_names_and_with_decimal_commas(here):
    text = rows(*np.array([VALUES, -VALUES]).T, sep=";").replace(".", ",")
    np.testing.assert_equal(read_csv(saved(text), sample_rate=100).data, [VALUES, -VALUES])


def test_windows_1252_is_refused_where_it_would_garble_a_name(here):
    Path("a.csv").write_bytes(
        f"Messung Müller\n\nt,EKG [µV]\n{rows(np.arange(400) / 100, VALUES)}".encode("cp1252")
    )
    assert read_csv("a.csv").units == ("µV",)
    Path("a.csv").write_bytes(f"Ableitung ä\n{rows(VALUES)}".encode("cp1252"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_csv("a.csv", sample_rate=100)


@pytest.mark.parametrize("mark", ",.")
def test_whole_numbers_in_thousands_do_not_pass_for_fractions(here, mark):
    cells = [f"{value:,}".replace(",", mark) for value in WHOLE]
    with pytest.raises(InputError, match="thousands separator"):
        read_csv(saved("t;ecg\n" + rows(range(400), cells, sep=";")), sample_rate=100)


def test_a_first_row_without_a_sample_may_hold_text(here):
    times = [f"10:00:{i / 100:05.2f}" for i in range(400)]
    recording = read_csv(saved("time,ecg,note\n" + rows(times, ["", *VALUES[1:]], ["rest"] * 400)))
    np.testing.assert_equal(recording.data[0], [np.nan, *VALUES[1:]])


def test_a_list_of_subjects_is_no_recording(here):
    with pytest.raises(NoWaveformError, match=r"a\.csv"):
        read_csv(
            saved("ecg_id,age,sex\n" + rows(range(400), WHOLE % 90, WHOLE % 2)), sample_rate=100
        )
