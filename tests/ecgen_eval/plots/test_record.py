from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from biocore import InputError
from biocore.leads import STANDARD_LEADS
from biocore.simulation import simulate_ecg
from ecgen_eval import ECGDataset, plot_record


def lines(figure, kind):
    return [line for line in figure.axes[0].lines if line.get_gid() == kind]


def words(figure):
    return [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize(("page", "size_mm"), [("a4", (297, 210)), ("Letter", (279.4, 215.9))])
def test_the_page_is_standard_and_the_paper_to_scale(ecg, page, size_mm):
    figure = plot_record(ecg.recording, page=page)
    axes = figure.axes[0]
    page_mm = 25.4 * figure.get_size_inches()
    assert page_mm == pytest.approx(size_mm)
    assert axes.get_position().size * page_mm == pytest.approx([260, axes.get_ylim()[1]])
    rhythm_strip = lines(figure, "trace")[-1]
    assert np.ptp(rhythm_strip.get_xdata()) == pytest.approx(250, abs=0.1)
    assert np.ptp(rhythm_strip.get_ydata()) == pytest.approx(10 * np.ptp(ecg.recording.data[1]))
    assert [np.ptp(pulse.get_ydata()) for pulse in lines(figure, "calibration")] == pytest.approx(
        [10] * 4
    )


@pytest.mark.parametrize(("factor", "mm_per_mv"), [(1.3, 10), (2.5, 5)])
def test_tall_leads_never_overprint_and_the_gain_is_stated(ecg, twelve, factor, mm_per_mv):
    figure = plot_record(twelve(factor * ecg.recording.data))
    traces = [line.get_ydata() for line in lines(figure, "trace")]
    rows = [np.concatenate(traces[first : first + 4]) for first in range(0, 13, 4)]
    assert all(upper.min() > lower.max() for upper, lower in pairwise(rows))
    assert 0 < rows[-1].min() < rows[0].max() < figure.axes[0].get_ylim()[1]
    assert np.ptp(lines(figure, "calibration")[0].get_ydata()) == pytest.approx(mm_per_mv)
    assert f"25 mm/s, {mm_per_mv} mm/mV" in words(figure)


def test_leads_take_their_usual_places_in_whatever_order_they_are_stored(ecg):
    figure = plot_record(ECGDataset(ecg.recording.data[None, ::-1], STANDARD_LEADS[::-1], 500))
    assert [line.get_label() for line in lines(figure, "trace")[:4]] == ["I", "aVR", "V1", "V4"]


def test_the_st_figure_names_its_point_and_leads():
    recording = simulate_ecg(st_mv=0.3, leads=["I", "II", "aVR"]).recording
    header = "\n".join(words(plot_record(recording)))
    assert "Rate 70 bpm" in header
    assert "ST at J + 80 ms: elevation 0.2" in header
    assert "mV in II, depression 0.2" in header
    assert "mV in aVR" in header


def test_each_beat_shows_its_class():
    simulated = simulate_ecg(9.7, rhythm="bigeminy", leads=["II"])
    letters = [word for word in words(plot_record(simulated.recording)) if word in "NSVF"]
    assert [letter == "V" for letter in letters] == simulated.ventricular.tolist()


def test_what_cannot_be_measured_is_said(ecg, twelve):
    assert "QT not measured" in "\n".join(words(plot_record(twelve(np.nan * ecg.recording.data))))


def test_an_unknown_unit_gets_no_calibration_pulse(ecg, twelve):
    figure = plot_record(twelve(1000 * ecg.recording.data))
    assert not lines(figure, "calibration")
    assert "25 mm/s, amplitude in an unknown unit" in words(figure)


@pytest.mark.parametrize("option", [{"page": "a5"}, {"start": 10}, {"seconds": 61}, {"index": 1}])
def test_impossible_options_are_refused(ecg, option):
    with pytest.raises(InputError, match=next(iter(option))):
        plot_record(ecg.recording, **option)


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_command_writes_each_format_again_and_again(run, ecg, write_wfdb, suffix, start):
    write_wfdb("one", ecg.recording.data[:2], 500, ["I", "II"])
    for _ in range(2):
        run(f"ecgen-eval plot one --start 5 -o p.{suffix}")
    written = Path(f"p.{suffix}").read_bytes()
    assert written.startswith(start)
    assert b"/Type3" not in written
