"""The verdict on windows and their frames: a score and, in case it fails, the likeliest cause."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biocore.errors import InputError
from biosqi.analysis.vetoes import find_vetoes
from biosqi.fusion import FusionModel, load_default_model
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.faults import MISSING
from biosqi.indicators.frames import FRAME_QUALITIES, frame_trust, likeliest_causes
from biosqi.indicators.indicator import Columns, varying_share
from biosqi.indicators.learned import window_trust
from biosqi.indicators.network import PURPOSES
from biosqi.indicators.registry import INDICATOR_NAMES, indicator_columns
from biosqi.profiles import SignalProfile

#: What a frame model may use. A frame shares its window's indicators, but has its own trust.
FRAME_FEATURES = tuple(dict.fromkeys([*INDICATOR_NAMES, *FRAME_QUALITIES]))
_ENOUGH_TO_BLAME = 0.03  # share of a failed window that is missing, flat or clipped


class Judgement(NamedTuple):
    """What `Judge` finds in some rows. Causes are indices into `CAUSES`, and never 0.

    Attributes:
        columns: Per row, the indicators, `score`, `calibrated_score`, `vetoed` and `cause`.
        frame_edges: The sample of a row at which each frame starts, and then the row's length.
        frame_scores: Calibrated, float32 (rows, frames).
        frame_causes: uint8 (rows, frames).
        stretches: The (row, start, stop, mark) of each missing, flat, clipped or impossible one.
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
        traits = profile.traits
        known_units = [unit or "" for unit in units]
        self._unit_sizes = np.array(list(map(traits.unit_size, known_units)), np.float64)
        self._possible = list(map(traits.possible_values, channel_names, known_units, strict=True))
        self._has_ranges = any(self._possible)
        self._counts_beats = purpose == "rate" and bool(
            traits.beats and traits.beats.are_heartbeats
        )

    def __call__(self, rows: np.ndarray, channels: np.ndarray) -> Judgement:
        """Judge float64 (rows, samples), which may be overwritten, of the numbered `channels`."""
        batch = WindowBatch(rows, self.sample_rate, self.profile, self._unit_sizes[channels])
        columns = indicator_columns(batch)
        raw, calibrated = self._score_windows(batch, columns)
        frame_scores = self._score_frames(batch, columns)
        causes, frame_causes = likeliest_causes(batch)
        if len(batch.stretches) or batch.clipped.any():
            causes = _blame_faults(batch, causes)

        plausibility = columns.get("amplitude_plausibility.quality", np.ones(batch.n_rows))
        possible = [self._possible[channel] for channel in channels] if self._has_ranges else []
        vetoes = find_vetoes(batch, plausibility == 0, possible, self._counts_beats)
        is_vetoed = vetoes.windows > 0
        calibrated[is_vetoed] = 0
        columns["score"] = raw
        columns["calibrated_score"] = calibrated
        columns["vetoed"] = is_vetoed
        columns["cause"] = np.where(is_vetoed, vetoes.windows, causes)

        is_frame_vetoed = vetoes.frames > 0
        frame_scores[is_frame_vetoed] = 0
        frame_causes = np.where(is_frame_vetoed, vetoes.frames, frame_causes)
        return Judgement(columns, batch.frame_edges, frame_scores, frame_causes, vetoes.stretches)

    def frame_qualities(self, rows: np.ndarray, channels: np.ndarray) -> Columns:
        """Return each of `FRAME_FEATURES` as (rows, frames), with NaN where it is invalid."""
        batch = WindowBatch(rows, self.sample_rate, self.profile, self._unit_sizes[channels])
        qualities = _frame_qualities(batch, indicator_columns(batch), FRAME_FEATURES)
        return {name: qualities[..., k] for k, name in enumerate(FRAME_FEATURES)}

    def _score_windows(self, batch: WindowBatch, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
        """The raw and the calibrated score of each row."""
        features = self.model.features
        absent = np.full(batch.n_rows, np.nan)
        qualities = np.array([columns.get(f"{name}.quality", absent) for name in features]).T
        raw, calibrated, _ = self.model.predict_rows(qualities)
        if self._counts_beats and "waveform_trust" in features:
            trust = window_trust(batch, "rate") * varying_share(batch)
            qualities[:, features.index("waveform_trust")] = trust
            raw_for_rate, calibrated_for_rate, _ = self.model.predict_rows(qualities)
            # Whatever passes for shape passes for rate.
            return np.maximum(raw, raw_for_rate), np.maximum(calibrated, calibrated_for_rate)
        return raw, calibrated

    def _score_frames(self, batch: WindowBatch, columns: Columns) -> np.ndarray:
        model = self.model.frame_model or self.model
        qualities = _frame_qualities(batch, columns, model.features)
        _, scores, _ = model.predict_rows(qualities)
        if self._counts_beats and "waveform_trust" in model.features:
            qualities[..., model.features.index("waveform_trust")] = frame_trust(batch, "rate")
            _, scores_for_rate, _ = model.predict_rows(qualities)
            scores = np.maximum(scores, scores_for_rate)
        return scores.astype(np.float32)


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


def _frame_qualities(batch: WindowBatch, columns: Columns, names: Sequence[str]) -> np.ndarray:
    """The named qualities as (rows, frames, names), with NaN where one is invalid."""
    qualities = np.full((batch.n_rows, batch.n_frames, len(names)), np.nan)
    for k, name in enumerate(names):
        if name in FRAME_QUALITIES:
            of_frames = FRAME_QUALITIES[name](batch)
            qualities[..., k] = np.nan if of_frames is None else of_frames
        elif f"{name}.quality" in columns:
            qualities[..., k] = columns[f"{name}.quality"][:, None]
    return qualities


def _blame_faults(batch: WindowBatch, causes: np.ndarray) -> np.ndarray:
    """Where enough samples are missing, flat or clipped, that explains a failure best."""
    shares = np.array([batch.missing, batch.flat, batch.clipped])  # in the order of their causes
    return np.where(shares.max(axis=0) >= _ENOUGH_TO_BLAME, MISSING + shares.argmax(axis=0), causes)
