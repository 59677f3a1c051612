"""biosqi's layers, and the loop from labelling to `biosqi fit`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import biosqi

ECG = 0.2  # the share of the height at which its lane is
PULSE = 0.7


def saved():
    table = pd.read_csv("biosqi-labels.csv").sort_values(["channel", "start"])
    return table.round(0)[["channel", "start", "stop", "label"]].to_numpy().tolist()


def test_masks_are_shaded_by_cause_and_explained_under_the_pointer(serve, look, night):
    screen = look(serve(biosqi, night), file=night, start=0, span=100)
    assert {"muscle noise", "flat line"} <= set(screen.words())
    pixels = screen.pixels()
    rows, columns, _ = pixels.shape
    top_of_pulse = pixels[int(0.53 * rows)]
    assert top_of_pulse[int(0.83 * columns), :3].tolist() == pytest.approx([81, 51, 196], abs=8)

    screen.page.mouse.move(*screen.at(0.3, ECG))
    inspected = screen.page.locator("#inspected")
    expect(inspected).to_contain_text("Window 0:00:25–0:00:35")  # noqa: RUF001
    verdict = biosqi.analyze(night).windows[5].channels[0]
    expect(inspected).to_contain_text(f"score {verdict.calibrated_score:.2f}")
    for indicator in verdict.indicators:
        row = inspected.locator("tr", has_text=indicator.name.replace("_", " "))
        expect(row).to_contain_text(f"{indicator.quality:.2f}" if indicator.valid else "")


def test_the_threshold_moves_the_mask_as_analyze_would(serve, look, night):
    screen = look(serve(biosqi, night), file=night, start=0, span=60)
    assert "muscle noise" in screen.words()
    screen.page.locator("#threshold").fill("0")
    screen.settle()
    assert "muscle noise" not in screen.words()
    screen.page.locator("#threshold").fill("0.9")
    assert screen.address()["threshold"] == "0.9"
    shares = biosqi.analyze(night, threshold=0.9).summary().usable_share
    expect(screen.page.locator("#channel-totals .share")).to_have_text([f"{s:.1%}" for s in shares])


def test_labels_are_saved_undone_shown_again_and_fitted(serve, look, night, run):
    inputs = {path: path.read_bytes() for path in Path().glob("night.*")}
    screen = look(serve(biosqi, night), file=night, start=0, span=120)
    screen.press("u")
    screen.drag((0, ECG), (1, ECG))
    screen.press("x")
    screen.drag((40 / 120, ECG), (20 / 120, ECG))
    kept = [["II", 0, 20, "usable"], ["II", 20, 40, "unusable"], ["II", 40, 120, "usable"]]
    assert saved() == kept
    screen.drag((0.5, ECG), (0.75, PULSE))
    assert saved()[-1] == ["PPG", 60, 90, "unusable"]
    screen.press("e")
    screen.drag((0.25, ECG), (1, PULSE))
    erased = [["II", 0, 20, "usable"], ["II", 20, 30, "unusable"]]
    assert saved() == erased
    screen.press("Control+z", "Control+Shift+z")
    assert saved() == erased
    screen.press("Control+z", "Control+z")
    assert saved() == kept

    again = look(serve(biosqi, night), file=night, start=0, span=120)
    assert [word[2:] for word in again.words() if word[0] in "✓✕"] == ["unusable", *["usable"] * 2]
    assert {path: path.read_bytes() for path in Path().glob("night.*")} == inputs
    run("biosqi fit biosqi-labels.csv -o mine.json")
    mask = biosqi.analyze(night, model=biosqi.FusionModel.load("mine.json")).sample_mask()[0]
    assert mask[25 * 250 : 35 * 250].mean() < 0.2 < 0.8 < mask[50 * 250 :].mean()
    assert "biosqi-labels.csv" in run("biosqi score .").err  # left out, and no failure


def test_a_label_that_cannot_be_saved_says_so(serve, look, night, here):
    screen = look(serve(biosqi, night, labels="taken/labels.csv"))
    (here / "taken").write_text("a file where the folder should be")
    screen.press("x")
    screen.drag((0.2, ECG), (0.4, ECG))
    expect(screen.page.locator("#problem")).to_contain_text("not saved")
    assert not any("unusable" in word for word in screen.words())


def test_an_array_keeps_labels_of_its_own(serve, look, here):
    first, second = np.random.default_rng(0).normal(size=(2, 2500))
    screen = look(serve(biosqi, first, sample_rate=250))
    screen.press("u")
    screen.drag((0.2, ECG), (0.6, ECG))
    assert "✓ usable" in look(serve(biosqi, first.tolist(), sample_rate=250)).words()
    assert "✓ usable" not in look(serve(biosqi, second, sample_rate=250)).words()
