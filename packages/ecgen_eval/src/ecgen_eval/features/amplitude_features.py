"""ST and T of one lead, by the same arithmetic as the amplitude group."""

from numpy.typing import ArrayLike

from ecgen_eval.features.beats import Waves
from ecgen_eval.features.groups.amplitudes import Amplitude
from ecgen_eval.features.interval_features import one_lead_context


def extract_amplitude_features(
    signal: ArrayLike, fs: float, rpeaks: ArrayLike, waves: Waves | None = None
) -> dict[str, float]:
    """Return `st_deviation_mv` and `t_amplitude_mv`.

    Args:
        signal: One lead, mV.
        fs: Hz.
        rpeaks: Samples.
        waves: As a backend returns them; by default found by the hybrid method.

    >>> from biocore.simulation import simulate_ecg
    >>> ecg = simulate_ecg()
    >>> values = extract_amplitude_features(ecg.recording.data[1], 500, ecg.rpeaks, ecg.waves)
    >>> round(values["t_amplitude_mv"], 1)
    0.3
    """
    return Amplitude().compute(one_lead_context(signal, fs, rpeaks, waves))
