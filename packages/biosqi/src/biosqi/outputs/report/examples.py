"""Windows that show why a channel was judged as it was. Their captions come from its mask."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from biocore import LazyRecording, Recording
from biocore.intervals import Spans, intersect, lengths, overlap
from biosqi.outputs.report.drawing import box_paths, waveform_path
from biosqi.result import AnalysisResult
from biosqi.result.timeline import USABLE, state_boxes, state_spans
from biosqi.window_table import ChannelResult

_EXAMPLES_PER_CHANNEL = 3
_COLUMNS = 400


@dataclass(frozen=True)
class Example:
    """One window of one channel.

    Attributes:
        title: Why it was chosen.
        start: Seconds.
        stop: Seconds.
        shares: How much of it is in each state, the commonest first.
        verdict: The window's score and indicators.
        waveform: Its SVG path.
        shading: The paths of its unusable parts, by cause.
        extent: Its least and greatest sample, in words.
    """

    title: str
    start: float
    stop: float
    shares: Mapping[str, float]
    verdict: ChannelResult
    waveform: str
    shading: Mapping[str, str]
    extent: str


def choose_examples(
    recording: Recording | LazyRecording, result: AnalysisResult, channel: int, is_bad: bool
) -> list[Example]:
    """Return examples of the `channel` at a position. One that `is_bad` shows only its faults.

    >>> from biosqi import analyze
    >>> dead = Recording(np.zeros(2500), 250, ["II"])
    >>> [example.shares for example in choose_examples(dead, analyze(dead), 0, is_bad=True)]
    [{'flat_line': 1.0}]
    """
    table, column = result.own_windows(channel)
    if not len(table):
        return []
    spans = state_spans(result, channel)
    windows = table.spans / result.sample_rate
    margins = table.columns["calibrated_score"][:, column] - result.threshold
    titles: dict[int, str] = {}
    for title, window in _candidates(spans, windows, margins, is_bad):
        titles.setdefault(window, title)
    examples = []
    for window, title in list(titles.items())[:_EXAMPLES_PER_CHANNEL]:
        samples = recording.read(*table.spans[window].tolist())[channel]
        start, stop = windows[window].tolist()
        inside = {state: intersect(own, windows[[window]]) - start for state, own in spans.items()}
        shares = {
            state: float(lengths(own).sum()) / (stop - start) for state, own in inside.items()
        }
        shading = box_paths(state_boxes([inside], _COLUMNS), stop - start)
        example = Example(
            title=title,
            start=start,
            stop=stop,
            shares={s: shares[s] for s in sorted(shading, key=shares.__getitem__, reverse=True)},
            verdict=table.channel(window, column),
            waveform=waveform_path(samples),
            shading={state: path for state, path in shading.items() if state != USABLE},
            extent=_extent(samples, recording.units[channel]),
        )
        examples.append(example)
    return examples


def _candidates(
    spans: Mapping[str, Spans], windows: Spans, margins: np.ndarray, is_bad: bool
) -> Iterator[tuple[str, int]]:
    """Yield titles and windows, the most telling first. `margins` are scores less the threshold."""
    cover = {state: overlap(windows, own).round(6) for state, own in spans.items()}
    causes = sorted(set(spans) - {USABLE}, key=lambda state: (-lengths(spans[state]).sum(), state))
    shows_usable = USABLE in spans and not is_bad
    if shows_usable:
        yield "Best", int(np.lexsort((margins, cover[USABLE]))[-1])
    for rank, cause in enumerate(causes):
        if cover[cause].any():
            title = "Another fault" if rank else "Commonest fault"
            yield title, int(np.lexsort((-margins, cover[cause]))[-1])
    if shows_usable:
        yield "Nearest the threshold", int(np.abs(margins).argmin())


def _extent(samples: np.ndarray, unit: str | None) -> str:
    known = samples[np.isfinite(samples)]
    return f"{known.min():.4g} to {known.max():.4g} {unit or ''}" if known.size else "no samples"
