"""The filter that changes how the signal is drawn, and no verdict."""

import math
from dataclasses import dataclass

import numpy as np

from biocore.errors import InputError
from biocore.types import SignalType
from biocore.viewer.sources import Part

_ORDER = 2
_NOTCH_QUALITY = 20
_SETTLING_PERIODS = 2  # of the high-pass corner
_LEAST_CORNER_HZ = 0.01


@dataclass(frozen=True)
class DisplayFilter:
    """Zero-phase filters, each in Hz, or 0 for none. One beyond half a part's rate is skipped.

    >>> from biocore import Recording
    >>> offset = Recording(np.full(1000, 5.0), 100)
    >>> bool(abs(DisplayFilter(highpass=1).read(offset, 400, 600)).max() < 1e-6)
    True
    """

    highpass: float = 0.0
    lowpass: float = 0.0
    notch: float = 0.0

    def __post_init__(self) -> None:
        for corner in (self.highpass, self.lowpass, self.notch):
            if corner and not _LEAST_CORNER_HZ <= corner < math.inf:
                raise InputError(f"a filter is 0 or from {_LEAST_CORNER_HZ} Hz; got {corner}")

    def read(self, part: Part, start: int, stop: int) -> np.ndarray:
        """Return samples `start` to `stop` of `part`, filtered. What is missing is NaN."""
        if self == DisplayFilter() or start == stop:
            return _finite(part.read(start, stop))
        settling_seconds = max(1.0, _SETTLING_PERIODS / (self.highpass or math.inf))
        margin = math.ceil(settling_seconds * part.sample_rate)
        first = max(start - margin, 0)
        samples = _finite(part.read(first, min(stop + margin, part.n_samples)))
        filtered = self._apply(samples, part.sample_rate, margin)
        # An oxygen saturation or a temperature is its level, which a high-pass would remove.
        is_level = np.array([kind is SignalType.AUX for kind in part.channel_types])
        is_kept = is_level[:, None] | np.isnan(samples)
        return np.where(is_kept, samples, filtered)[:, start - first : stop - first]

    def _apply(self, samples: np.ndarray, rate: float, margin: int) -> np.ndarray:
        from scipy import signal  # a second to import, which the first picture need not wait for

        from biocore.dsp.gaps import bridge_gaps

        sections = [
            signal.butter(_ORDER, corner, kind, fs=rate, output="sos")
            for kind, corner in (("highpass", self.highpass), ("lowpass", self.lowpass))
            if 0 < corner < rate / 2
        ]
        if 0 < self.notch < rate / 2:
            sections.append(signal.tf2sos(*signal.iirnotch(self.notch, _NOTCH_QUALITY, fs=rate)))
        if not sections:
            return samples
        padding = min(margin, samples.shape[1] - 1)
        return signal.sosfiltfilt(
            np.concatenate(sections), bridge_gaps(samples), padtype="even", padlen=padding
        )


def _finite(samples: np.ndarray) -> np.ndarray:
    is_infinite = np.isinf(samples)
    return np.where(is_infinite, np.nan, samples) if is_infinite.any() else samples
