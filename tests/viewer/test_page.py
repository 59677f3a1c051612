"""What both tools' pages share: files, overview, signal, time and keys."""

import re
import threading

import numpy as np
import pytest
from playwright.sync_api import expect

import biosqi
import biosqi.viewer.start
from biocore import Recording
from biocore.simulation import simulate_ecg

TRICK = "<img src=x onerror=alert(1)>"


def is_ink(pixels):
    return (pixels[..., :3].max(axis=-1) < 90) & (pixels[..., 3] > 100)


@pytest.fixture
def held_analysis(monkeypatch):
    """Each release lets one file be scored."""
    permits = threading.Semaphore(0)
    score_parts = biosqi.viewer.start.score_parts

    def held(*arguments):
        permits.acquire(timeout=60)
        return score_parts(*arguments)

    monkeypatch.setattr(biosqi.viewer.start, "score_parts", held)
    return permits


def test_the_table_fills_in_sorts_filters_and_links(serve, open_page, night, here, held_analysis):
    strip = simulate_ecg(10, 250, leads=["II"]).recording.data
    for name in ("b2", "b10"):
        np.savez(name, data=strip, fs=250, channel_names=["II"])
    (here / f"{TRICK}.edf").write_text("0       no EDF")
    page = open_page(serve(biosqi, "."))
    names = page.locator("#rows td:first-child")
    expect(page.locator("tr.waiting")).to_have_count(3)
    expect(page.locator("tr.failed")).to_contain_text("Failed:")
    held_analysis.release(9)
    expect(page.locator("#file-count")).to_have_text("4 files, 1 failed", timeout=60_000)
    expect(names).to_have_text([f"{TRICK}.edf", "b2.npz", "b10.npz", night])

    page.get_by_role("button", name="Usable").click()
    expect(names).to_have_text([f"{TRICK}.edf", night, "b2.npz", "b10.npz"])
    page.fill("#words", "FLAT")
    expect(names).to_have_text([night])
    page.fill("#words", "")
    page.get_by_text(night).click()
    expect(page.locator("#about-file")).to_contain_text("2 min · 2 channels")
    page.keyboard.press(">")
    expect(page.locator("h1")).to_have_text("b2.npz")
    page.goto(page.url.split("#")[0] + f"#file={TRICK}.edf")
    expect(page.locator("#message")).to_contain_text("cannot be shown")


def test_the_table_turns_pages_through_any_number_of_files(serve, open_page, here):
    for number in range(130):
        (here / f"{number}.edf").write_text("0       no EDF")
    page = open_page(serve(biosqi, "."))
    expect(page.locator("#rows tr")).to_have_count(100)
    page.click("#rows-on")
    expect(page.locator("#rows tr").last).to_contain_text("129.edf")


def test_the_signal_shows_before_scoring_ends(serve, open_page, night, held_analysis):
    page = open_page(serve(biosqi, night))
    expect(page.locator("#signal")).to_have_attribute("aria-busy", "false", timeout=30_000)
    expect(page.locator("#analysis")).to_contain_text("Analysing")
    held_analysis.release()
    expect(page.locator("#threshold")).to_be_visible(timeout=60_000)


@pytest.mark.parametrize("width", [390, 1500])
def test_the_overview_is_true_to_the_totals_at_any_width(serve, look, width):
    seconds = np.arange(2 * 3600) / 2
    lost = (seconds % 4 < 0.5) | (seconds > 3300)  # 825 gaps that are narrower than a pixel
    oxygen = Recording(np.where(lost, np.nan, 97.0), 2, ["SpO2"], "aux")
    screen = look(serve(biosqi, oxygen), {"width": width})
    usable = biosqi.analyze(oxygen).sample_mask().mean()
    assert 0.7 < usable < 0.9
    assert f"{usable:.1%}" in screen.page.inner_text("#channel-totals")
    red = screen.pixels("#overview")[6:32, :, 0]
    drawn = (red.mean() - 0x81) / (0xD6 - 0x81)  # from the red of missing data to that of usable
    assert drawn == pytest.approx(usable, abs=0.02)
    assert screen.page.evaluate("document.documentElement.scrollWidth") <= width

    screen.click(0.5, 0.3, "#overview")
    start, span = screen.stretch()
    assert start + span / 2 == pytest.approx(1800, abs=3600 / 300)


def test_one_sample_shows_from_a_day_down_to_itself(serve, look):
    day = 0.01 * np.sin(np.arange(86_400 * 10))
    day[648_000] = 0.5
    url = serve(biosqi, day, sample_rate=10, unit="mV", signal_type="aux")
    screen = look(url)
    screen.press("w")
    assert screen.stretch() == (0, 86_400)
    ink = is_ink(screen.pixels())[:-120, :-80]  # without the scale bar
    heights = ink.sum(axis=0)
    assert heights.argmax() == pytest.approx(0.75 * screen.pixels().shape[1], abs=2)
    assert heights.max() > 10 * np.median(heights)

    screen = look(url, file=screen.address()["file"], start=64_799.5, span=0.001)
    assert screen.stretch() == (64_799.5, 1)
    screen.page.mouse.move(*screen.at(0.5, 0.5))
    assert screen.page.inner_text("#pointer-value") == "ch0: 0.5 mV"
    assert any(re.fullmatch(r"[\d.]+ mV", word) for word in screen.words())


def test_gain_filter_channels_and_paper(serve, look, here):
    time = np.arange(5000) / 250
    hum = np.sin(2 * np.pi * 50 * time + 1)
    np.savez("hum", data=[hum, hum], fs=250, channel_names=["I", "II"], units=["mV", "mV"])
    screen = look(serve(biosqi, "hum.npz"), file="hum.npz", start=5)
    usual = is_ink(screen.pixels()).sum()
    screen.press("ArrowDown")
    assert is_ink(screen.pixels()).sum() == pytest.approx(usual / 2, rel=0.15)
    screen.press("ArrowUp")
    screen.page.click("#filter-button")
    screen.page.select_option("#notch", "50")
    screen.press("Escape")
    assert is_ink(screen.pixels()).sum() < usual / 10

    screen.page.get_by_role("button", name="Channels").click()
    screen.page.locator("#channel-list input").first.uncheck()
    screen.press("Escape")
    assert "II" in screen.words()
    assert "I" not in screen.words()

    screen.press("p")
    assert "large square 0.2 s" in screen.page.inner_text("#paper-scale")
    green = screen.pixels()[50:150, :, 1].max(axis=0)
    assert np.count_nonzero(green < np.median(green) - 15) == pytest.approx(10 / 0.2, abs=1)


def test_channels_that_do_not_fit_scroll(serve, look):
    names = [f"E{number}" for number in range(64)]
    noise = np.random.default_rng(0).normal(size=(64, 1000))
    screen = look(serve(biosqi, Recording(noise, 100, names, "generic")))
    assert "E63" not in screen.words()
    screen.page.mouse.move(*screen.at(0.5, 0.5))
    screen.page.mouse.wheel(0, 5000)
    screen.page.wait_for_function("() => document.querySelector('#signal').words.includes('E63')")


def test_time_is_elapsed_or_on_the_clock_and_the_address_holds_the_view(serve, look, night):
    screen = look(serve(biosqi, night))
    screen.press("g", *"1:05", "Enter")
    assert screen.stretch() == (65, 10)
    assert "0:01:10" in screen.words()
    screen.press("t", "g", *"0:00:10", "Enter")
    assert screen.stretch() == (40, 10)
    assert "00:00:15" in screen.words()
    assert "2024-05-07" in screen.words("#overview")
    screen.page.mouse.move(*screen.at(0.5, 0.2))
    assert re.fullmatch(
        r"0:00:4[45]\.\d+ \(2024-05-07 00:00:1[45]\.\d+\)", screen.page.inner_text("#pointer-time")
    )
    screen.press("g", *"12:00", "Enter")
    assert "23:59:30 to 00:01:30" in screen.page.eval_on_selector(
        "#go-to", "field => field.validationMessage"
    )
    screen.press("Escape", "ArrowUp")

    before = screen.address(), screen.words()
    screen.page.reload()
    screen.settle()
    assert (screen.address(), screen.words()) == before


def test_keys_page_zoom_and_step_through_findings_and_are_listed(serve, look, night):
    screen = look(serve(biosqi, night))
    screen.press("ArrowRight", "ArrowRight", "ArrowLeft")
    assert screen.stretch() == (10, 10)
    screen.press("+")
    assert screen.stretch() == (12.5, 5)
    screen.press("-", "End")
    assert screen.stretch() == (110, 10)
    for _ in range(6):
        screen.step(",")
        if "flat line" in screen.words():
            break
    assert screen.stretch()[0] == pytest.approx(68, abs=6)
    screen.press("Home")
    screen.step(",")
    assert screen.page.inner_text("#finding-note") == "No earlier finding"
    screen.step(".")
    assert screen.stretch()[0] == pytest.approx(18, abs=6)

    screen.press("?")
    listed = screen.page.inner_text("#help")
    for action in ("Page on", "Zoom in", "Next finding", "Previous finding", "Undo", "threshold"):
        assert action in listed


def test_touch_pans_pinches_and_labels_on_a_phone(serve, look, night, here):
    phone = {"width": 390, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    screen = look(serve(biosqi, night), phone, file=night, start=50, span=10)
    session = screen.page.context.new_cdp_session(screen.page)

    def swipe(*fingers):
        for kind, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
            places = [screen.at(start + share * (stop - start), 0.2) for start, stop in fingers]
            points = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(places)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe((0.8, 0.3))
    assert screen.stretch() == pytest.approx((55, 10), abs=0.1)
    swipe((0.4, 0.1), (0.6, 0.9))
    assert screen.stretch()[1] == pytest.approx(2.5, abs=0.2)
    screen.page.get_by_text("Unusable", exact=True).tap()
    swipe((0.2, 0.7))
    expect(screen.page.locator("#saved")).to_have_text("Saved")
    assert (here / "biosqi-labels.csv").read_text().count("unusable") == 1

    background = "getComputedStyle(document.body).backgroundColor"
    assert screen.page.evaluate(background) == "rgb(20, 24, 29)"
    screen.page.tap("#theme")
    assert screen.page.evaluate(background) == "rgb(255, 255, 255)"
    assert is_ink(screen.pixels()).any()
