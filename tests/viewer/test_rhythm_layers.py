"""ecgen-eval's layers, and the loop from correcting beats to `from_annotations=`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wfdb
from playwright.sync_api import expect

import ecgen_eval
from biocore.simulation import simulate_ecg

RATE = 250
LEAD = 0.4  # the share of the height at which the first lane is


@pytest.fixture
def ecg(here, write_wfdb):
    """A minute of bigeminy in `data/ecg.hea`, which is lost from 30 to 36 s."""
    ecg = simulate_ecg(60, RATE, leads=["II", "V1"], rhythm="bigeminy")
    data = ecg.recording.data
    data[:, 30 * RATE : 36 * RATE] = np.nan
    write_wfdb("data/ecg", data, RATE, ["II", "V1"])
    return ecg


def saved():
    marks = wfdb.read_annotations(Path("ecgen-eval-labels/data/ecg.beats").absolute())
    return dict(zip(marks.sample.tolist(), marks.symbol, strict=True))


def test_beats_waves_episodes_rate_shapes_and_calipers(serve, look, ecg):
    rhythm = ecgen_eval.analyze_rhythm("data/ecg.hea")
    screen = look(serve(ecgen_eval, "data"), file="data/ecg.hea", start=10, span=4)
    shown = rhythm.beats.query("10 <= time_s < 14")
    letters = "".join(word for word in screen.words() if word in tuple("NSVFQ"))
    assert {"N", "V"} <= set(letters)
    assert "".join(shown.beat_class) in letters
    assert {f"{ms:.0f}" for ms in shown.rr_ms} <= set(screen.words())
    assert {"P", "QRS", "T"} <= set(screen.words())
    assert "25 mm/s" in screen.page.inner_text("#paper-scale")
    assert any(re.fullmatch(r"\d+.\d+/min", word) for word in screen.words("#overview"))
    expect(screen.page.locator("#totals")).to_contain_text(f"{len(rhythm.beats)} beats")
    sizes = rhythm.beats.shape_id.value_counts().sort_index()
    expect(screen.page.locator(".shape")).to_have_text([re.compile(f"{n}$") for n in sizes])

    screen.press("c")
    screen.drag((0.25, LEAD), (0.5, LEAD))
    screen.address()
    assert any(word.startswith("1000 ms · 60/min · 0") for word in screen.words())

    screen.page.select_option("#sought", "unreadable")
    screen.step(".")
    assert screen.stretch()[0] == pytest.approx(29, abs=1.5)
    assert "unreadable" in screen.words()
    screen.press("w")
    assert "QRS" not in screen.words()


def test_corrections_are_saved_undone_shown_again_and_measured(serve, look, ecg, run):
    inputs = {path: path.read_bytes() for path in Path("data").iterdir()}
    beats = ecgen_eval.analyze_rhythm("data/ecg.hea").beats
    expected = dict(zip(beats.r_sample, beats.beat_class, strict=True))
    first, second = beats.query("time_s > 1 and beat_class == 'N'").r_sample[:2]
    screen = look(serve(ecgen_eval, "data"))

    screen.click(first / RATE / 10, LEAD)
    screen.press("s")
    expected[first] = "S"
    assert saved() == expected
    screen.click(second / RATE / 10, LEAD)
    screen.press("Delete")
    del expected[second]
    assert saved() == expected
    screen.press("a")
    screen.click((second + 5) / RATE / 10, LEAD)
    (added,) = saved().keys() - expected
    assert added == pytest.approx(second, abs=2)
    screen.click(second / RATE / 10, LEAD)
    expect(screen.page.locator("#problem")).to_contain_text("a beat there already")
    screen.press("Control+z")
    assert saved() == expected

    shape = beats.query("beat_class == 'V'").shape_id.mode()[0]
    screen.page.locator(".shape").nth(shape).click()
    screen.page.click("#class-F")
    screen.settle()
    before = dict(expected)
    expected |= dict.fromkeys(beats.r_sample[beats.shape_id == shape], "F")
    assert saved() == expected
    screen.press("Control+z")
    assert saved() == before
    screen.press("Control+y")

    assert {"S", "F"} <= set(look(serve(ecgen_eval, "data")).words())
    assert {path: path.read_bytes() for path in Path("data").iterdir()} == inputs
    measured = ecgen_eval.analyze_rhythm("data", from_annotations="ecgen-eval-labels").beats
    assert dict(zip(measured.r_sample, measured.beat_class, strict=True)) == expected
    run("ecgen-eval features data --from-annotations ecgen-eval-labels -o features.csv")
    assert pd.read_csv("features.csv").n_beats.tolist() == [len(expected)]


def test_two_viewers_do_not_overwrite_each_others_corrections(serve, look, ecg):
    one, other = (look(serve(ecgen_eval, "data")) for _ in range(2))
    for screen, sample in zip((one, other), ecg.rpeaks[2:4], strict=True):
        screen.click(sample / RATE / 10, LEAD)
        screen.press("q")
    expect(other.page.locator("#problem")).to_contain_text("Measure again")
    assert list(saved().values()).count("Q") == 1
    with other.page.expect_response("**/api/status"):
        other.page.keyboard.press("r")
    expect(other.page.locator("#totals")).to_contain_text("paced or unknown", timeout=30_000)


def test_each_recording_of_a_set_has_a_row(serve, open_page, here):
    records = [simulate_ecg(10, RATE, heart_rate=rate).recording.data for rate in (60, 120)]
    np.save("generated.npy", records)
    page = open_page(serve(ecgen_eval, "generated.npy", fs=RATE))
    rows = [re.compile(r"\[0\].*(59|60)[.\d]* /min"), re.compile(r"\[1\].*1(19|20|21) /min")]
    expect(page.locator("#rows tr")).to_have_text(rows, timeout=60_000)
