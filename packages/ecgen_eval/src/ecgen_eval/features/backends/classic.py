"""The backends without a network, for comparison with earlier work."""

import numpy as np

from biocore.errors import InputError
from ecgen_eval.features.backends.base import DelineationBackend
from ecgen_eval.features.beats import WAVE_KEYS, Waves
from ecgen_eval.features.delineation import delineate_recording
from ecgen_eval.features.neurokit import check_delineation_method
from ecgen_eval.features.per_recording import median_over_leads
from ecgen_eval.features.qrs_detection import check_rpeak_method, delineate_ecg, detect_rpeaks
from ecgen_eval.features.utils import as_leads


class HybridBackend(DelineationBackend):
    """Beats from the primary lead, QRS bounds from the spatial velocity, P and T from NeuroKit2.

    Args:
        rpeak_method: `scipy`, `native` or any detector of NeuroKit2.
        method: NeuroKit2's delineation method: `prominence`, `dwt`, `cwt` or `peak`.
        pt_waves: Whether to look for P and T waves, on every lead.

    >>> HybridBackend(rpeak_method="scipy").method
    'prominence'
    """

    name = "hybrid"
    description = (
        "Spatial-velocity QRS bounds, with NeuroKit2's P and T waves as medians over leads."
    )
    requires: tuple[str, ...] = ("neurokit2",)
    works_in_blocks = True

    def __init__(
        self, *, rpeak_method: str = "neurokit", method: str = "prominence", pt_waves: bool = True
    ) -> None:
        self.rpeak_method = check_rpeak_method(rpeak_method)
        self.method = check_delineation_method(method)
        self.pt_waves = pt_waves

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int = 0
    ) -> tuple[np.ndarray, Waves | None]:
        """See `DelineationBackend.delineate`."""
        leads = as_leads(recording)
        rpeaks = detect_rpeaks(leads[primary_lead_idx], fs, self.rpeak_method)
        return rpeaks, delineate_recording(leads, rpeaks, fs, self.method, self.pt_waves)


class NeuroKitBackend(DelineationBackend):
    """NeuroKit2 as it comes.

    Args:
        method: Its delineation method: `dwt`, `cwt`, `prominence` or `peak`.
        rpeak_method: `scipy`, `native` or any of its detectors.
        leads: `primary`, or `all` for medians over the leads at the primary lead's beats.

    >>> NeuroKitBackend(rpeak_method="scipy", leads="all").method
    'dwt'
    """

    name = "neurokit2"
    description = "NeuroKit2's clean, peaks and delineate."
    requires = ("neurokit2",)
    works_in_blocks = True

    def __init__(
        self, *, method: str = "dwt", rpeak_method: str = "neurokit", leads: str = "primary"
    ) -> None:
        if leads not in ("primary", "all"):
            raise InputError(f"leads must be primary or all; got {leads!r}")
        self.rpeak_method = check_rpeak_method(rpeak_method)
        self.method = check_delineation_method(method)
        self.leads = leads

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int = 0
    ) -> tuple[np.ndarray, Waves | None]:
        """See `DelineationBackend.delineate`."""
        leads = as_leads(recording)
        rpeaks = detect_rpeaks(leads[primary_lead_idx], fs, self.rpeak_method)
        points_by_lead = []
        for lead in leads if self.leads == "all" else [leads[primary_lead_idx]]:
            waves = delineate_ecg(lead, rpeaks, fs, self.method)
            if waves:
                points_by_lead.append([waves[key] for key in WAVE_KEYS])
        if not points_by_lead:
            return rpeaks, None
        points = median_over_leads(np.array(points_by_lead))
        return rpeaks, dict(zip(WAVE_KEYS, points, strict=True))


class ScipyBackend(HybridBackend):
    """The hybrid method without NeuroKit2, and so without P and T points.

    Args:
        rpeak_method: As for `HybridBackend`.

    >>> ScipyBackend().pt_waves
    False
    """

    name = "scipy"
    description = "Beats and QRS bounds only."
    requires = ()

    def __init__(self, *, rpeak_method: str = "scipy") -> None:
        super().__init__(rpeak_method=rpeak_method, pt_waves=False)
