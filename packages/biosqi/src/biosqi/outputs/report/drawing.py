"""SVG paths. Every picture is stretched from `WIDTH` by `HEIGHT` units to the room that it has."""

from collections.abc import Mapping

import numpy as np

from biocore import Recording
from biocore.viewer.display_filter import DisplayFilter
from biocore.viewer.envelope import Envelope
from biocore.viewer.viewport import Viewport
from biosqi.result.timeline import USABLE, Boxes

WIDTH = 100_000
HEIGHT = 1000

_WAVEFORM_COLUMNS = 400
_WAVEFORM_MARGIN = 0.04  # of the height


def box_paths(boxes: Mapping[str, Boxes], duration: float) -> dict[str, str]:
    """Return a path for each state's `boxes`, on an axis of `duration` seconds, to draw in order.

    >>> box_paths({"motion": Boxes(*np.array([[2], [6], [0], [0.5]]))}, 10)
    {'motion': 'M20000 1000H60000V500H20000z'}
    """
    if USABLE in boxes:
        # Boxes that only meet let the page show between them, which fades a thin fault.
        end = max(own.stops.max(initial=0) for own in boxes.values())
        backdrop = Boxes(*np.array([[0], [end], [0], [1]]))
        boxes = {USABLE: backdrop} | {state: boxes[state] for state in boxes if state != USABLE}
    paths = {}
    for state, own in boxes.items():
        lefts = _to_x(own.starts, duration)
        rights = _to_x(own.stops, duration)
        sides = zip(lefts, rights, _to_y(own.bottoms), _to_y(own.tops), strict=True)
        paths[state] = "".join(
            f"M{left} {bottom}H{right}V{top}H{left}z" for left, right, bottom, top in sides
        )
    return paths


def line_path(times: np.ndarray, heights: np.ndarray, duration: float) -> str:
    """Return a path through `heights` from 0 to 1, lifting the pen where one is NaN.

    >>> line_path(np.array([0, 5, 10]), np.array([0, 1, np.nan]), 10)
    'M0 1000h0L50000 0'
    """
    is_known = ~np.isnan(heights)
    starts_piece = np.diff(is_known, prepend=False)[is_known]
    xs = _to_x(times[is_known], duration)
    points = zip(xs, _to_y(heights[is_known]), starts_piece, strict=True)
    return "".join(f"M{x} {y}h0" if starts else f"L{x} {y}" for x, y, starts in points)


def waveform_path(samples: np.ndarray) -> str:
    """Return the path of some `samples`, filling the height and keeping every spike.

    >>> waveform_path(np.array([0.0, 1.0]))
    'M0 960h0L50000 40'
    """
    envelope = Envelope(Recording(samples, sample_rate=1), DisplayFilter())
    times, low, high, _ = envelope.extremes(Viewport(0, len(samples), _WAVEFORM_COLUMNS))
    values = low[0]
    if high is not None:
        times = times.repeat(2)
        values = np.column_stack([low[0], high[0]]).ravel()
    halves = values / 2  # their differences cannot overflow
    least = np.fmin.reduce(halves)
    size = np.fmax.reduce(halves) - least
    heights = (halves - least) / size if size > 0 else halves * 0 + 0.5
    return line_path(times, _WAVEFORM_MARGIN + (1 - 2 * _WAVEFORM_MARGIN) * heights, len(samples))


def _to_x(seconds: np.ndarray, duration: float) -> list[int]:
    return np.rint(seconds * WIDTH / duration).astype(int).tolist()


def _to_y(heights: np.ndarray) -> list[int]:
    return np.rint((1 - heights) * HEIGHT).astype(int).tolist()
