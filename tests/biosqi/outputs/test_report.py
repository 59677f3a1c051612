import base64
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from biosqi import Recording, analyze
from biosqi.causes import CAUSES
from biosqi.outputs.report import sections, write_report
from biosqi.result.masks import STATES, FrameTable, make_faults
from biosqi.result.timeline import COLOURS

_MEAN_RED = """async png => {
  const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
  const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
  pen.drawImage(image, 0, 0);
  const { data } = pen.getImageData(0, 0, image.width, image.height);
  const red = data.filter((value, i) => i % 4 === 0 && value < 255); // without the white page
  return red.reduce((sum, value) => sum + value, 0) / red.length;
}"""


def with_frames(result, starts, fails, name="holter"):
    """The same verdicts, but with flat lines in the frames where `fails` and nowhere else."""
    (group,) = result.groups
    scores = np.tile(np.where(fails, 0, 1), (len(group.channels), 1)).astype(np.float32)
    causes = np.full(scores.shape, CAUSES.index("flat_line"), np.uint8)
    group = replace(group, frames=FrameTable(starts, scores, causes), faults=group.faults[:0])
    return replace(result, groups=(group,), source=name)


def drawn_usable(page, bar):
    """The usable share of a bar of usable and flat line, from its pixels on screen."""
    box = bar.bounding_box()
    box |= {"y": box["y"] - 1, "height": box["height"] + 3}
    png = base64.b64encode(page.screenshot(clip=box)).decode()
    flat, usable = (int(COLOURS[state][1:3], 16) for state in ("flat_line", "usable"))
    return (page.evaluate(_MEAN_RED, png) - flat) / (usable - flat)


@pytest.mark.parametrize("width", [390, 1300])
@pytest.mark.parametrize(("n_frames", "share"), [(30_000, 0.022), (30_000, 0.6), (1000, 0.06)])
def test_every_bar_agrees_with_the_numbers(here, open_page, holter, result, width, n_frames, share):
    fails = np.random.default_rng(0).random(n_frames) < share
    starts = np.arange(n_frames) * (holter.n_samples // n_frames)
    scored = [[(holter, with_frames(result, starts, fails, name))] for name in "ab"]
    write_report(scored, "r.html")
    page = open_page("r.html", width=width)
    usable = 1 - fails.mean()
    assert f"{usable:.1%} usable" in page.inner_text("section")
    for bar in (page.locator("#files .bar").first, page.locator(".lane .bar").first):
        assert drawn_usable(page, bar) == pytest.approx(usable, abs=0.015)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_every_file_is_drawn_with_the_worst_first_and_the_table_sorts_and_links(
    here, open_page, holter, result
):
    starts = np.arange(120) * 250
    lost = np.random.default_rng(0).permutation(45)
    scored = [[(holter, with_frames(result, starts, starts < 250 * n, f"p{n}"))] for n in lost]
    write_report(scored, "r.html", [{"file": "broken", "note": "failed: it is empty"}])
    page = open_page("r.html")
    names = page.locator("#files tbody td:first-child")
    worst_first = [f"p{n}" for n in reversed(range(45))]
    assert names.all_text_contents() == ["broken", *worst_first]
    assert page.locator("h2").all_text_contents() == worst_first
    assert page.locator("#files .bar").count() == 45
    assert page.locator("section").first.locator("figure").count()

    page.get_by_role("button", name="File").click()
    assert names.all_text_contents() == ["broken", *reversed(worst_first)]
    page.fill("#words", "p3")
    assert page.locator("#files tbody tr:visible").count() == 11
    page.get_by_role("link", name="p3", exact=True).click()
    assert page.locator(":target h2").text_content() == "p3"


def test_failed_files_and_timelines_stay_where_details_do_not_fit(
    here, holter, result, monkeypatch
):
    monkeypatch.setattr(sections, "_MOST_DETAIL_BYTES", 10_000)
    starts = np.arange(120) * 250
    scored = [[(holter, with_frames(result, starts, starts < 250 * n, f"p{n}"))] for n in range(9)]
    listed = [{"file": f"f{n}", "channel": "II", "usable_share": 1.0} for n in range(6000)]
    write_report(scored, "r.html", [*listed, {"file": "last", "note": "failed: it is empty"}])
    page = Path("r.html").read_text(encoding="utf-8")
    assert '<tr class="failed"><td>last</td>' in page
    assert re.findall(r"<h2>(.*)</h2>", page) == ["p8", "p7"]
    assert "The 2 least usable" in page
    assert page.count('<path class="usable"') == 9 + 2 * 2


def test_time_is_on_the_clock_under_the_pointer_and_zooms(here, open_page, holter, result):
    write_report([[(holter, result)]], "r.html")
    page = open_page("r.html")
    assert "from 2024-05-06 23:59:30" in page.inner_text("section")
    assert {"2024-05-07", "00:00:30"} <= set(page.locator(".axis span").all_inner_texts())
    box = page.locator(".lane .bar").first.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.3 * box["width"], y)
    assert page.inner_text("#pointer") == "0:00:36.0 · 2024-05-07 00:00:06.0 · muscle noise"
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], y)
    page.mouse.up()
    page.uncheck("#clock")
    assert "0:00:38 0:00:40" in " ".join(page.locator(".axis span").all_inner_texts())
    page.mouse.move(box["x"] + 0.5 * box["width"], y)
    assert page.inner_text("#pointer").endswith("00:00:12.0 · usable")
    page.mouse.dblclick(box["x"] + 50, y)
    assert page.locator(".axis span").last.inner_text() == "0:02:00"


def test_no_example_of_a_rejected_channel_is_captioned_usable(here, open_page, holter, result):
    (group,) = result.groups
    faults = make_faults(1, np.array([[2500, holter.n_samples]]), STATES.index("bridged"))
    group = replace(group, faults=faults, outliers={"II": "bridged"})
    write_report([[(holter, replace(result, groups=(group,)))]], "r.html")
    page = open_page("r.html")
    assert "bad: bridged" in page.locator(".name").last.inner_text()
    rejected, kept = page.locator("details").all()
    captions = rejected.locator("figcaption").all_inner_texts()
    assert captions
    assert all("bridged" in caption and "usable" not in caption for caption in captions)
    assert re.match(r"Best:\s+usable\s*\n", kept.locator("figcaption").first.inner_text())


def test_each_type_is_named_and_aux_counts_in_no_share(here, bedside):
    result = analyze(bedside)
    write_report([[(bedside, result)]], "r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert re.findall(r'"quiet">(\w+), 125', page) == ["resp", "ecg", "aux", "ppg", "ecg"]
    assert f"{np.delete(result.sample_mask(), 2, axis=0).mean():.1%} usable" in page


@pytest.mark.parametrize("samples", [[], [1.0], [np.nan] * 3000, [1e308, -1e308] * 1500])
def test_odd_recordings_have_a_report(here, samples):
    recording = Recording(samples, 250, ["II"], source="odd")
    write_report([[(recording, analyze(recording))]], "r.html")
    assert "odd" in Path("r.html").read_text(encoding="utf-8")


def test_on_paper_nothing_runs_off_the_page(here, open_page, holter, result):
    write_report([[(holter, replace(result, source=name * 150))] for name in "ab"], "r.html")
    page = open_page("r.html", width=718, color_scheme="dark")  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 718
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_the_plotly_figure_agrees_with_the_numbers_too(holter, result):
    fails = np.random.default_rng(0).random(30_000) < 0.022
    areas = {}
    for trace in with_frames(result, np.arange(30_000), fails).plot().data:
        if trace.fill and trace.yaxis == "y":
            corners = np.reshape([trace.x, trace.y], (2, -1, 5))
            areas[trace.name] = np.prod(corners[..., 2] - corners[..., 0], axis=0).sum()
    assert areas["flat line"] / sum(areas.values()) == pytest.approx(fails.mean(), abs=1e-3)
