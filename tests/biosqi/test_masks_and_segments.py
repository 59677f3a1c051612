import datetime
import json
from dataclasses import replace
from pathlib import Path

import edfio
import mne
import numpy as np
import pyedflib
import pytest
import wfdb

from biocore.simulation import add_artifact
from biosqi import analyze, load_results, save_results
from biosqi.outputs.annotations import write_annotations

START = datetime.datetime(2024, 5, 6, 23, 59, 30)


@pytest.fixture(scope="module")
def result(holter):
    return analyze(replace(holter, metadata={"start_time": START}))


def spans(table):
    return table[["start_seconds", "stop_seconds"]].to_numpy().round(2).tolist()


@pytest.mark.parametrize("start", [0, 29.5, 31.3, 34.98, 59])
@pytest.mark.parametrize("seconds", [1, 10])
@pytest.mark.parametrize("kind", ["flat_line", "missing_data"])
def test_no_faulty_sample_is_usable_and_everything_a_window_away_is(clean, kind, start, seconds):
    recording, time = clean(), np.arange(15000) / 250
    spoilt = add_artifact(recording.data[0], 250, kind, start=start, stop=start + seconds)
    (mask,) = analyze(replace(recording, data=spoilt)).sample_mask()
    assert not mask[round(250 * start) : round(250 * (start + seconds))].any()
    assert mask[(time < start - 10) | (time > start + seconds + 10)].all()


def test_clipped_samples_are_cut_even_from_a_window_that_passes(clean):
    pulse = clean("ppg").data[0]
    result = analyze(replace(clean("ppg"), data=pulse.clip(max=(rail := np.quantile(pulse, 0.95)))))
    assert result.mask.all()
    np.testing.assert_equal(result.sample_mask()[0], pulse < rail)


def test_samples_that_no_window_judged_are_not_assessed(clean):
    result = analyze(clean(seconds=33), window_seconds=10, step_seconds=15, include_partial=False)
    assert spans(result.segments().query("cause == 'not_assessed'")) == [[10, 15], [25, 33]]
    assert result.sample_mask().sum() == 20 * 250


def test_segments_tile_each_channel_and_agree_with_the_mask(result):
    table = result.segments()
    for mask, (_, own) in zip(result.sample_mask(), table.groupby("channel"), strict=True):
        np.testing.assert_equal(np.repeat(own.usable, own.stop - own.start).to_numpy(), mask)
    bad = table[~table.usable]
    assert (spans(bad), bad.cause.tolist()) == ([[20, 40], [70, 85]], ["muscle_noise", "flat_line"])
    assert bad.stop_time.iloc[0] == "2024-05-07T00:00:10.000"
    assert bad.mean_score.max() < 0.5 < table[table.usable].mean_score.min()


def test_padding_bridging_and_minimum_length(result):
    assert spans(result.segments(pad_seconds=2).query("not usable")) == [[18, 42], [68, 87]]
    assert spans(result.segments(bridge_seconds=20).query("not usable")) == [
        [70, 85]
    ]  # never across a flat line
    assert spans(result.segments(min_seconds=30).query("not usable")) == [[0, 40], [70, 85]]
    with pytest.raises(ValueError, match="0 or more"):
        result.segments(pad_seconds=-1)


def test_the_best_channel_avoids_the_damage(result):
    table = result.best_channel()
    best = np.repeat(table.channel.to_numpy(), table.stop - table.start)
    assert (len(best), set(best[5000:10000]), set(best[17500:21250])) == (30000, {"II"}, {"I"})


def test_the_frame_and_the_summary(result):
    frame = result.to_frame(indicators=True)
    channel = result.windows[5].channels[0]
    assert frame.loc[10, ["channel", "window", "calibrated_score", "cause"]].tolist() == [
        "I",
        5,
        channel.calibrated_score,
        "muscle_noise",
    ]
    assert frame.spectral_entropy[10] == channel.indicators[1].quality
    row = result.summary().iloc[1]
    assert (row.usable_share, row.longest_usable_seconds, row.causes) == (
        0.875,
        70,
        "flat_line 12.5%",
    )


def test_saved_results_load_back_equal(result, clean, tmp_path):
    results = (result, analyze(clean("resp")), analyze(replace(clean(), data=[])))
    save_results(results, tmp_path / "new/r.json")
    assert load_results(tmp_path / "new/r.json") == results
    assert results[0] != results[1]
    (tmp_path / "r.json").write_text(json.dumps({"format": "biosqi-results", "format_version": 99}))
    with pytest.raises(ValueError, match="this release reads"):
        load_results(tmp_path / "r.json")


def test_files_of_format_version_1_keep_opening():
    (result,) = load_results(Path(__file__).with_name("results_v1.json"))
    assert [window.channels[0].cause for window in result.windows] == [
        None,
        "flat_line",
        "flat_line",
    ]
    assert result.sample_mask().sum() == 2500


def test_wfdb_reads_the_annotations_back(result, tmp_path):
    write_annotations([result], tmp_path / "holter.sqi", "wfdb")
    marks = wfdb.read_annotations(tmp_path / "holter.sqi")
    assert marks.sample.tolist() == [0, 0, 5000, 10000, 17500, 21250]
    assert list(marks.subtype) == [0, 0, 1, 0, 2, 0]
    assert (marks.fs, set(marks.symbol), marks.aux_note[4]) == (250, {"~"}, "flat_line II")


def test_edf_readers_read_the_annotations_back(result, tmp_path):
    write_annotations([result], tmp_path / "a.edf", "edf")
    expected = [(20, 20, "BAD_muscle_noise I"), (70, 15, "BAD_flat_line II")]
    with pyedflib.EdfReader(str(tmp_path / "a.edf")) as file:
        assert (list(zip(*file.readAnnotations(), strict=True)), file.getStartdatetime()) == (
            expected,
            START,
        )
    assert list(map(tuple, edfio.read_edf(tmp_path / "a.edf").annotations)) == expected


def test_mne_reads_the_annotations_back(result, tmp_path):
    write_annotations([result], tmp_path / "a.txt", "mne")
    marks = mne.read_annotations(tmp_path / "a.txt")
    rows = list(zip(marks.onset, marks.duration, marks.description, marks.ch_names, strict=True))
    assert rows == [(20, 20, "BAD_muscle_noise", ("I",)), (70, 15, "BAD_flat_line", ("II",))]


def test_the_plot_has_a_row_per_channel(result):
    figure = result.plot()
    assert [trace.yaxis for trace in figure.data if trace.name == "score"] == ["y", "y2"]
    assert {trace.name for trace in figure.data} == {"score", "usable", "muscle noise", "flat line"}
