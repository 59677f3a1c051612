"""What `analyze` returns. The modules that need pandas or Plotly load when first used."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from biocore.errors import InputError
from biosqi.result.bad_channels import bad_channel_reason
from biosqi.result.mixed_windows import mix_windows
from biosqi.result.verdicts import Verdicts, hidden_channel_warnings

if TYPE_CHECKING:
    import mne
    import pandas as pd
    from plotly.graph_objects import Figure


class AnalysisResult(Verdicts):
    """The verdicts on one recording, as windows, masks, segments and tables.

    `windows`, `scores` and `mask` judge whole windows. `sample_mask`, and all that is made from
    it, resolves a quarter of a second. The examples below use this result:

    >>> from biosqi.demo import demo_result
    >>> result = demo_result()  # 30 s of ECG at 250 Hz; lead II is flat from 10 to 12 s
    >>> result.channel_names, len(result.windows)
    (('I', 'II'), 5)
    """

    def sample_mask(self) -> np.ndarray:
        """Return which samples are usable, as bool (channels, samples).

        A brief burst is masked even in a window that passes, and clean signal is kept even in
        one that fails.

        >>> from biosqi.demo import demo_result
        >>> demo_result().sample_mask()[:, 11 * 250].tolist()
        [True, False]
        """
        usable = np.empty((len(self.channel_names), self.n_samples), bool)
        for row, mask in zip(usable, self.channel_masks, strict=True):
            row[:] = mask.to_samples(0, self.n_samples)
        return usable

    @property
    def bad_channels(self) -> dict[str, str]:
        """The reason for each channel, by name, that is bad over most of the recording.

        It is `flat` or `noisy` or, among eight or more EEG channels, `amplitude`, `bridged` or
        `uncorrelated`. The channel's mask is false where that holds.

        >>> from biosqi import analyze
        >>> analyze([0.0] * 2500, sample_rate=250, channel_names=["Cz"]).bad_channels
        {'Cz': 'flat'}
        """
        reasons = {}
        for channel, name in enumerate(self.channel_names):
            reasons[name] = bad_channel_reason(self, channel, self.channel_mask(channel).totals())
        return {name: reason for name, reason in reasons.items() if reason}

    def with_threshold(self, threshold: float) -> AnalysisResult:
        """Return the result under another `threshold`, from 0 to 1, without scoring again.

        >>> from biosqi.demo import demo_result
        >>> bool(demo_result().with_threshold(0).mask.all())
        True
        """
        check_threshold(threshold)
        tables = [replace(group.windows, threshold=threshold) for group in self.groups]
        groups = tuple(
            replace(group, windows=table) for group, table in zip(self.groups, tables, strict=True)
        )
        windows = mix_windows(tables[0], tables, [group.channels for group in groups])
        outdated = hidden_channel_warnings(self.table)
        warnings = [warning for warning in self.warnings if warning not in outdated]
        warnings += hidden_channel_warnings(windows)
        return replace(
            self, threshold=threshold, windows=windows, groups=groups, warnings=tuple(warnings)
        )

    def segments(
        self, *, min_seconds: float = 0.0, pad_seconds: float = 0.0, bridge_seconds: float = 0.0
    ) -> pd.DataFrame:
        """Return each channel's usable and unusable intervals, with mean score and leading cause.

        Samples that no window covers form unusable intervals with the cause `not_assessed`. The
        options apply in the reverse of this order.

        Args:
            min_seconds: Usable intervals shorter than this become unusable.
            pad_seconds: Unusable intervals grow by this on each side.
            bridge_seconds: Unusable intervals up to this long between usable ones become usable,
                unless they hold flat, clipped, missing or unassessed samples.

        >>> from biosqi.demo import demo_result
        >>> demo_result().segments().query("not usable").cause.tolist()
        ['flat_line']
        """
        from biosqi.result.segments import SegmentOptions, segments

        return segments(self, SegmentOptions(min_seconds, pad_seconds, bridge_seconds))

    def to_mne(
        self, *, min_seconds: float = 0.0, pad_seconds: float = 0.0, bridge_seconds: float = 0.0
    ) -> mne.Annotations:
        """Return each channel's unusable intervals for `raw.set_annotations`, as `BAD_<cause>`.

        They fall in the right place on a `Raw` that was cropped or has a date. The options are
        those of `segments`, in seconds.

        >>> from biosqi.demo import demo_result
        >>> annotations = demo_result().to_mne()
        >>> annotations.description.tolist(), annotations.ch_names.tolist()
        (['BAD_flat_line'], [('II',)])
        """
        from biosqi.result.mne_annotations import to_mne
        from biosqi.result.segments import SegmentOptions

        return to_mne(self, SegmentOptions(min_seconds, pad_seconds, bridge_seconds))

    def best_channel(self) -> pd.DataFrame:
        """Return intervals with the channel that scores best in each, missing if none is usable.

        >>> from biosqi.demo import demo_result
        >>> best = demo_result().best_channel()
        >>> best.query("start_seconds <= 11 < stop_seconds").channel.tolist()
        ['I']
        """
        from biosqi.result.segments import best_channel

        return best_channel(self)

    def summary(self) -> pd.DataFrame:
        """Return a row per channel: its usable share, longest usable run and leading causes.

        >>> from biosqi.demo import demo_result
        >>> demo_result().summary().causes.str.contains("flat_line", na=False).tolist()
        [False, True]
        """
        from biosqi.result.tables import summary

        return summary([self])

    def to_frame(self, *, indicators: bool = False) -> pd.DataFrame:
        """Return a row per channel and own window; with `indicators`, also their qualities.

        >>> from biosqi.demo import demo_result
        >>> demo_result().to_frame().query("not usable").start_seconds.tolist()
        [5.0, 10.0]
        """
        from biosqi.result.tables import window_frame

        return window_frame([self], indicators)

    def plot(self) -> Figure:
        """Return a zoomable Plotly timeline of each channel's score and causes.

        >>> from biosqi.demo import demo_result
        >>> demo_result().plot().layout.xaxis.range
        (0, 30.0)
        """
        from biosqi.result.timeline import timeline

        return timeline([self])


def check_threshold(threshold: float) -> None:
    """Raise `InputError` unless `threshold` is a possible score."""
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must lie in [0, 1]; got {threshold!r}")
