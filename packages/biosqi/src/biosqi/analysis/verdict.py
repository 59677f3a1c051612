"""The verdict on windows and on their frames: a score and, in case it fails, the likeliest cause."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biocore.errors import InputError
from biocore.units import millivolts_per
from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel, load_default_model
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.indicator import Columns
from biosqi.indicators.learned import descriptors, networks
from biosqi.indicators.registry import INDICATOR_NAMES, indicator_columns
from biosqi.indicators.samples import marked_stretches
from biosqi.profiles import SignalProfile

PURPOSES = ("shape", "rate")
FRAME_FEATURES = INDICATOR_NAMES
_MOST_LOST = 0.15  # share of a window that may be flat or missing
_ENOUGH_TO_BLAME = 0.03  # share of a failed window that is missing, flat or clipped


class Judgement(NamedTuple):
    """What `Judge` finds in some rows. Causes are indices into `CAUSES`, and never 0.

    Attributes:
        columns: The indicators' numbers, `score`, `calibrated_score`, `vetoed` and `cause`, per row.
        frame_edges: The sample of a row at which each frame starts, and then the row's length.
        frame_scores: Calibrated, float32 (rows, frames).
        frame_causes: uint8 (rows, frames).
        stretches: The (row, start, stop, mark) of each missing, flat or clipped stretch.
    """

    columns: Columns
    frame_edges: np.ndarray
    frame_scores: np.ndarray
    frame_causes: np.ndarray
    stretches: np.ndarray


class Judge:
    """Judges windows of one type's channels. A row's verdict depends on that row alone.

    Args:
        profile: What the channels are.
        sample_rate: Hz.
        channel_names: One per channel.
        units: One per channel; `None` where it is unknown.
        model: By default the type's bundled one.
        purpose: One of `PURPOSES`.
    """

    def __init__(
        self,
        profile: SignalProfile,
        sample_rate: float,
        channel_names: Sequence[str],
        units: Sequence[str | None],
        model: FusionModel | None = None,
        purpose: str = "shape",
    ) -> None:
        check_purpose(purpose)
        if model:
            check_model(model)
        self.profile = profile
        self.sample_rate = sample_rate
        self.model = model or load_default_model(profile.signal_type)
        self.purpose = purpose
        self._millivolts = np.array([millivolts_per(unit) for unit in units], dtype=np.float64)

    def __call__(self, rows: np.ndarray, channels: np.ndarray) -> Judgement:
        """Judge float64 (rows, samples), which may be overwritten, of the numbered `channels`."""
        batch = WindowBatch(rows, self.sample_rate, self.profile, self._millivolts[channels])
        columns = indicator_columns(batch)
        absent = np.full(batch.n_rows, np.nan)
        qualities = [columns.get(f"{name}.quality", absent) for name in self.model.features]
        raw, calibrated, _ = self.model.predict_rows(np.array(qualities).T)
        cause = veto(batch, columns.get("amplitude_plausibility.quality", absent) == 0)
        vetoed = cause > 0
        calibrated[vetoed] = 0
        cause = np.where(vetoed, cause, _likeliest_cause(batch))
        columns |= {"score": raw, "calibrated_score": calibrated, "vetoed": vetoed, "cause": cause}
        edges = self._frame_edges(batch.n_samples)
        n_frames = len(edges) - 1
        return Judgement(
            columns,
            edges,
            np.repeat(calibrated[:, None], n_frames, axis=1).astype(np.float32),
            np.repeat(cause[:, None], n_frames, axis=1).astype(np.uint8),
            marked_stretches(batch.marks),
        )

    def frame_qualities(self, rows: np.ndarray, channels: np.ndarray) -> Columns:
        """Return each of `FRAME_FEATURES` that applies as (rows, frames), NaN where invalid."""
        judgement = self(rows, channels)
        return {
            name: np.broadcast_to(quality[:, None], judgement.frame_scores.shape)
            for name in FRAME_FEATURES
            if (quality := judgement.columns.get(f"{name}.quality")) is not None
        }

    def _frame_edges(self, n_samples: int) -> np.ndarray:
        frame_seconds = self.profile.traits.filters.frame_seconds / self.profile.pace
        n_frames = min(max(1, round(n_samples / self.sample_rate / frame_seconds)), n_samples)
        return np.arange(n_frames + 1) * n_samples // n_frames


def check_purpose(purpose: str) -> None:
    """Raise `InputError` unless `purpose` is one of `PURPOSES`."""
    if purpose not in PURPOSES:
        raise InputError(f"purpose must be one of {', '.join(PURPOSES)}; got {purpose!r}")


def check_model(model: FusionModel) -> None:
    """Raise `InputError` if `model` asks for a feature that is not measured."""
    for part, known in ((model, INDICATOR_NAMES), (model.frame_model, FRAME_FEATURES)):
        for name in part.features if part else ():
            if name not in known:
                raise InputError(
                    f"the model's feature {name!r} is no indicator; those are {', '.join(known)}"
                )


def veto(batch: WindowBatch, implausible: np.ndarray) -> np.ndarray:
    """Return the cause that fails each row under any model, or 0. Later rules outrank earlier."""
    limits = batch.profile.limits
    cause = np.zeros(batch.n_rows, np.int64)
    cause[implausible] = CAUSES.index("implausible_amplitude")
    cause[batch.clipped >= limits.most_clipped] = CAUSES.index("clipping")
    may_be_steady = limits.flat_seconds == np.inf
    lost = batch.flat + batch.missing >= _MOST_LOST
    if not may_be_steady:
        lost |= batch.rms == 0
    cause[lost] = CAUSES.index("flat_line")
    cause[lost & (batch.missing > batch.flat)] = CAUSES.index("missing_data")
    if (
        batch.seconds < limits.least_seconds
        or batch.sample_rate < limits.least_rate
        or (batch.n_samples < 8 and not may_be_steady)
    ):
        cause[:] = CAUSES.index("too_short")
    return cause


def _likeliest_cause(batch: WindowBatch) -> np.ndarray:
    network = networks(batch.kind)["cause"]
    codes = np.array([CAUSES.index(name) for name in network.outputs])
    learned = codes[network(descriptors(batch)).argmax(axis=1)]
    faults = np.array([batch.missing, batch.flat, batch.clipped])
    return np.where(faults.max(axis=0) >= _ENOUGH_TO_BLAME, 1 + faults.argmax(axis=0), learned)
