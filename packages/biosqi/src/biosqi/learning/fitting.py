"""Fitting a model to a user's labels: one part for windows, and one for the mask's frames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from biocore import SignalType
from biocore.errors import InputError
from biosqi.analysis.verdict import FRAME_FEATURES
from biosqi.cohort import Settings
from biosqi.fusion import FusionModel, fit_fusion_model, load_default_model
from biosqi.indicators.registry import INDICATOR_NAMES
from biosqi.learning.examples import (
    LabelledChannel,
    frames_to_learn_from,
    gather,
    labelled_windows,
)
from biosqi.learning.labels import UNUSABLE, USABLE

_LEAST_VALID_SHARE = 0.5  # of the rows, for an indicator to become a feature
_STAND_IN_QUALITY = 0.5  # `FusionModel.missing_value`
_LEAST_WINDOWS_OF_A_LABEL = 2
_WINDOWS_TO_TAKE_FRAMES_FROM = 5000  # over all files, for each label and channel
_LEAST_WINDOWS_PER_FILE = 10


def fit_to_intervals(
    intervals: pd.DataFrame,
    files: Mapping[str, str],
    settings: Settings,
    name: str,
    seed: int = 0,
) -> FusionModel:
    """Fit a model, with its `frame_model`, to labelled intervals.

    Intervals too short to label whole windows teach the frames alone; the windows then keep the
    bundled model's weights.

    Args:
        intervals: From `read_labels`.
        files: From `find_labelled_files`.
        settings: How to read and score them.
        name: What results will call the model.
        seed: Seeds the folds.
    """
    most_windows = max(_WINDOWS_TO_TAKE_FRAMES_FROM // len(files), _LEAST_WINDOWS_PER_FILE)

    def examples_of(channel: LabelledChannel) -> tuple[pd.DataFrame, pd.DataFrame]:
        return labelled_windows(channel), frames_to_learn_from(channel, most_windows)

    examples = gather(examples_of, intervals, files, settings)
    windows = pd.concat([windows for windows, _ in examples], ignore_index=True)
    frames = pd.concat([frames for _, frames in examples], ignore_index=True)
    frame_model = _fit(frames, FRAME_FEATURES, f"{name} frames", seed)

    counts = windows.label[~windows.vetoed].value_counts()
    if min(counts.get(USABLE, 0), counts.get(UNUSABLE, 0)) >= _LEAST_WINDOWS_OF_A_LABEL:
        return replace(fit_to_windows(windows, name, seed), frame_model=frame_model)
    bundled = load_default_model(frames.signal_type.iloc[0])
    return replace(bundled, name=name, provenance={"from": bundled.name}, frame_model=frame_model)


def fit_to_windows(windows: pd.DataFrame, name: str, seed: int = 0) -> FusionModel:
    """Fit a model called `name` to labelled windows with their qualities; `seed` seeds the folds.

    Vetoed windows fail under any model, so they teach nothing.

    >>> trust = pd.Series(range(20)) / 20
    >>> windows = pd.DataFrame({"waveform_trust": trust, "label": trust > 0.7})
    >>> fit_to_windows(windows.assign(vetoed=False, subject=""), "strict").features
    ('waveform_trust',)
    """
    model = _fit(windows[~windows.vetoed], INDICATOR_NAMES, name, seed)
    return replace(model, provenance={**model.provenance, "n_vetoed": int(windows.vetoed.sum())})


def _fit(rows: pd.DataFrame, candidates: Sequence[str], name: str, seed: int) -> FusionModel:
    features = [
        feature
        for feature in candidates
        if feature in rows and rows[feature].notna().mean() >= _LEAST_VALID_SHARE
    ]
    if not features:
        raise InputError(
            "nothing is left to learn from: all that is labelled is flat, clipped, missing, too "
            "short, or outside its recording"
        )
    folds_by, groups = _fold_groups(rows)
    model = fit_fusion_model(
        rows[features].fillna(_STAND_IN_QUALITY),
        rows.label,
        features,
        name=name,
        random_state=seed,
        groups=groups,
        signal_type=_only_type(rows),
    )
    provenance = {"labels": "supplied by the user", **model.provenance}
    provenance["out_of_fold"]["folds_by"] = folds_by
    return replace(model, provenance=provenance)


def _fold_groups(rows: pd.DataFrame) -> tuple[str, pd.Series | None]:
    """Return the largest unit of which each label has two, and each row's: neighbours are alike."""
    for unit in ("subject", "interval"):
        if unit in rows and rows.groupby("label")[unit].nunique().min() > 1:
            return unit, rows[unit].factorize()[0]
    return "row", None


def _only_type(rows: pd.DataFrame) -> SignalType | None:
    """Return the rows' signal type, or `None` if they state none."""
    names = sorted(set(rows.get("signal_type", ())) - {""})
    if len(names) > 1:
        raise InputError(
            f"a model is for one signal type, but the labels cover {', '.join(names)}; "
            "name each label's channel, or choose with --channel"
        )
    return SignalType(names[0]) if names else None
