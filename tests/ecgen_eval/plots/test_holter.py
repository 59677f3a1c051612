import datetime

import numpy as np
import pytest

from biocore import InputError
from biocore.simulation import simulate_ecg
from ecgen_eval import ECGDataset, analyze_rhythm, write_holter_report
from ecgen_eval.plots.holter.clock import Clock

FS = 250
LATE = datetime.datetime(2024, 2, 29, 23, 59)


@pytest.fixture(scope="module")
def holter():
    """A minute of bigeminy, a pause across midnight, and a minute of sinus rhythm."""
    first = simulate_ecg(62, FS, leads=["II"], rhythm="bigeminy", heart_rate=60)
    last = simulate_ecg(60, FS, leads=["II"], heart_rate=90)
    signal = np.concatenate([first.recording.data[0], last.recording.data[0]])
    start, stop = first.rpeaks[first.rpeaks > 57 * FS][[0, 4]] + FS // 2
    signal[start:stop] = np.random.default_rng(0).normal(0, 0.004, stop - start)
    name = "<img src=x onerror=alert(1)>"
    return ECGDataset(signal[None, None], [name], FS, file_names=[name], start_times=[LATE])


def test_the_report_agrees_with_the_tables_and_keeps_names_as_text(holter, here, open_page):
    write_holter_report(holter, "r.html")
    summary = analyze_rhythm(holter).summary.iloc[0]
    page = open_page("r.html")
    assert page.locator("h2").inner_text() == holter.file_names[0]
    totals = " ".join(page.locator(".totals").inner_text().split())
    assert f"All {summary.n_beats}" in totals
    assert f"Ventricular (V) Beats {summary.v_beat_count:.0f} (" in totals
    assert f"Longest pause {summary.longest_pause_s:.1f} s" in totals
    titles = page.locator(".strip b").all_inner_texts()
    assert {"Fastest", "Slowest", "Longest pause", "Ventricular beat"} <= set(titles)
    assert "Longest pause at 29 Feb 23:59:5" in page.inner_text("body")
    assert {"N", "V"} <= set(page.locator(".shapes b").all_inner_texts())
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.emulate_media(media="print")
    strip_mm = page.locator(".strip img").first.bounding_box()["width"] * 25.4 / 96
    assert strip_mm == pytest.approx(10 + 7 * 25, abs=0.1)


def test_recordings_without_beats_or_samples_still_get_a_section(here):
    data = np.stack([np.zeros((1, 10 * FS)), np.full((1, 10 * FS), np.nan)])
    write_holter_report(ECGDataset(data, ["II"], FS, lengths=[10 * FS, 0]), "r.html")
    assert (here / "r.html").read_text(encoding="utf-8").count("<section>") == 2


def test_too_many_recordings_are_refused(here):
    with pytest.raises(InputError, match="at most 100"):
        write_holter_report(ECGDataset(np.zeros((101, 1, 9)), ["II"], FS), "r.html")


@pytest.mark.parametrize(
    ("start", "duration", "text"),
    [
        (None, 600, "00:01:30"),
        (None, 100_000, "day 1 00:01:30"),
        (LATE, 600, "01 Mar 00:00:30"),
        (LATE.time(), 600, "day 2 00:00:30"),
        (datetime.time(8, 30), 600, "08:31:30"),
    ],
)
def test_times_follow_the_clock_where_there_is_one(start, duration, text):
    assert Clock(start, duration).text(90) == text


def test_ticks_fall_on_round_clock_times():
    seconds, labels = Clock(datetime.time(8, 20), 6 * 3600).ticks()
    assert (seconds[0], labels[0], labels[-1]) == (2400, "09:00", "14:00")
