"""ST and T of one lead, by the same arithmetic as the amplitude group."""

from numpy.typing import ArrayLike

from ecgen_eval.features.beats import Waves
from ecgen_eval.features.groups.amplitudes import Amplitude
from ecgen_eval.features.interval_features import one_lead_context


def extract_amplitude_features(
    signal: ArrayLike, fs: float, rpeaks: ArrayLike, waves: Waves | None = None
) -> dict[str, float]:
    """Return `st_deviation_mv` and `t_amplitude_mv` of a lead in mV, delineating it if `waves` is `None`."""
    return Amplitude().compute(one_lead_context(signal, fs, rpeaks, waves))
