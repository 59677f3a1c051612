"""Ways of finding beats and their waves, and the registry of them."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from biocore.errors import InputError
from ecgen_eval.features import delineator
from ecgen_eval.features.beats import WAVE_KEYS, Beats, Waves
from ecgen_eval.features.delineation import delineate_recording
from ecgen_eval.features.neurokit import check_delineation_method
from ecgen_eval.features.per_recording import median_over_leads
from ecgen_eval.features.qrs_detection import check_rpeak_method, delineate_ecg, detect_rpeaks

DEFAULT_BACKEND = "native"
AVAILABLE_BACKENDS: dict[str, type[DelineationBackend]] = {}
_HYBRID_OPTIONS = {"rpeak_method", "method", "pt_waves"}
# Working out a signature is a noticeable part of measuring one record.
_signature: Callable[[type], inspect.Signature] = cache(inspect.signature)


class DelineationBackend:
    """Finds the beats of one recording and their wave points. Subclass it and implement `delineate`.

    Attributes:
        name: Its name in the registry.
        description: One line.
        requires: The packages that it imports.
        works_in_blocks: Whether a few minutes at a time give the same beats, from any thread. Otherwise it gets whole
            recordings, one after another.
    """

    name: str = ""
    description: str = ""
    requires: tuple[str, ...] = ()
    works_in_blocks: bool = False

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int
    ) -> tuple[np.ndarray, Waves | None]:
        """Return `rpeaks` and `waves` for (leads, samples) at `fs` Hz.

        `rpeaks` are strictly increasing samples. `waves` is `None` if nothing could be delineated, else float arrays of
        one sample per beat, NaN where missing, under `ECG_P_Onsets`, `ECG_P_Offsets`, `ECG_QRS_Onsets`,
        `ECG_QRS_Offsets`, `ECG_T_Peaks` and `ECG_T_Offsets`, and optionally `ECG_P_Peaks` and `ECG_T_Onsets`.
        """
        raise NotImplementedError

    def delineate_batch(self, recordings: np.ndarray, fs: float, primary_lead_idx: int) -> Beats:
        """Return the beats of (N, leads, samples) as columns."""
        found = [
            Beats.of_one(*self.delineate(recording, fs, primary_lead_idx), len(recording))
            for recording in recordings
        ]
        return Beats.concatenate(found).respecting_gaps(recordings[:, [primary_lead_idx]], fs)


def register_backend(cls: Any = None, name: str | None = None, overwrite: bool = False) -> Any:
    """Add a backend class to the registry and return it; it also serves as a decorator, with or without options."""
    if cls is None:
        return lambda decorated: register_backend(decorated, name, overwrite)
    if not (name := name or getattr(cls, "name", "")):
        raise InputError("a backend needs a name")
    if name in AVAILABLE_BACKENDS and not overwrite:
        raise InputError(
            f"the backend {name!r} is already registered; pass overwrite=True to replace it"
        )
    AVAILABLE_BACKENDS[name] = cls
    return cls


def get_backend(
    backend: str | DelineationBackend | None = None, **kwargs: Any
) -> DelineationBackend:
    """Return a backend by name, built with `kwargs`, or the instance given. Hybrid's options alone select hybrid."""
    if backend is not None and not isinstance(backend, str):
        if kwargs:
            raise InputError(
                f"options ({', '.join(kwargs)}) cannot be applied to a backend instance"
            )
        return backend
    name = backend or ("hybrid" if _HYBRID_OPTIONS & set(kwargs) else DEFAULT_BACKEND)
    if name not in AVAILABLE_BACKENDS:
        raise InputError(f"backend must be one of {', '.join(AVAILABLE_BACKENDS)}; got {name!r}")
    try:
        _signature(AVAILABLE_BACKENDS[name]).bind(**kwargs)
    except TypeError as error:
        raise InputError(f"the {name} backend: {error}") from error
    return AVAILABLE_BACKENDS[name](**kwargs)


@register_backend
class NativeBackend(DelineationBackend):
    """The learned multi-lead delineator. It takes any leads in any order, of any polarity and gain."""

    name = "native"
    description = "A small network over all leads at once; it declines what it cannot read."
    requires = ("onnxruntime",)
    works_in_blocks = True

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int = 0
    ) -> tuple[np.ndarray, Waves | None]:
        """See `DelineationBackend.delineate`."""
        return delineator.delineate_one(np.atleast_2d(recording), fs, primary_lead_idx).one(0)

    def delineate_batch(self, recordings: np.ndarray, fs: float, primary_lead_idx: int) -> Beats:
        """See `DelineationBackend.delineate_batch`."""
        return delineator.delineate_batch(recordings, fs, primary_lead_idx)


@register_backend
class HybridBackend(DelineationBackend):
    """Beats from the primary lead, QRS bounds from the spatial velocity, and P and T from NeuroKit2 on every lead."""

    name = "hybrid"
    description = (
        "Spatial-velocity QRS bounds, with NeuroKit2's P and T waves as medians over leads."
    )
    requires: tuple[str, ...] = ("neurokit2",)
    works_in_blocks = True

    def __init__(
        self, *, rpeak_method: str = "neurokit", method: str = "prominence", pt_waves: bool = True
    ) -> None:
        self.rpeak_method, self.method, self.pt_waves = (
            check_rpeak_method(rpeak_method),
            check_delineation_method(method),
            pt_waves,
        )

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int = 0
    ) -> tuple[np.ndarray, Waves | None]:
        """See `DelineationBackend.delineate`."""
        rpeaks = detect_rpeaks(np.atleast_2d(recording)[primary_lead_idx], fs, self.rpeak_method)
        return rpeaks, delineate_recording(recording, rpeaks, fs, self.method, self.pt_waves)


@register_backend
class NeuroKitBackend(DelineationBackend):
    """NeuroKit2 as it comes, on the primary lead or, with `leads="all"`, as medians over leads."""

    name = "neurokit2"
    description = "NeuroKit2's clean, peaks and delineate."
    requires = ("neurokit2",)
    works_in_blocks = True

    def __init__(
        self, *, method: str = "dwt", rpeak_method: str = "neurokit", leads: str = "primary"
    ) -> None:
        if leads not in ("primary", "all"):
            raise InputError(f"leads must be primary or all; got {leads!r}")
        self.rpeak_method, self.method, self.leads = (
            check_rpeak_method(rpeak_method),
            check_delineation_method(method),
            leads,
        )

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int = 0
    ) -> tuple[np.ndarray, Waves | None]:
        """See `DelineationBackend.delineate`."""
        leads = np.atleast_2d(recording)
        rpeaks = detect_rpeaks(leads[primary_lead_idx], fs, self.rpeak_method)
        found = [
            delineate_ecg(lead, rpeaks, fs, self.method)
            for lead in (leads if self.leads == "all" else leads[[primary_lead_idx]])
        ]
        points = [[waves[key] for key in WAVE_KEYS] for waves in found if waves]
        return rpeaks, dict(
            zip(WAVE_KEYS, median_over_leads(np.array(points)), strict=True)
        ) if points else None


@register_backend
class ScipyBackend(HybridBackend):
    """The hybrid method without NeuroKit2, and so without P and T points."""

    name = "scipy"
    description = "Beats and QRS bounds only."
    requires = ()

    def __init__(self, *, rpeak_method: str = "scipy") -> None:
        super().__init__(rpeak_method=rpeak_method, pt_waves=False)
