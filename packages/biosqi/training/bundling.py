"""Making the bundled fusion models, and the held-out figures that their provenance records."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from examples import HAND_MADE, Examples
from networks import SEED, chance_usable
from sklearn.metrics import roc_auc_score

from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel, fit_fusion_model
from biosqi.indicators.descriptors import Descriptors
from biosqi.indicators.learned import trust_quality
from biosqi.indicators.network import Network

_CLEAN_HARM = 0.5  # a frame with less should be kept
_SEVERE_HARM = 2.5  # and one with more should be masked


def frame_model(kind: str, missing_value: float = 0.0) -> FusionModel:
    """Return the model that passes on the network's own odds for each frame, as they are."""
    return FusionModel(
        f"biosqi-{kind}-frames-2", ["waveform_trust"], [18.0], -9.0, missing_value=missing_value
    )


def technical_model(kind: str) -> FusionModel:
    """Return the model of a type with no network, for which the vetoes decide nearly all."""
    provenance = {"data": {}, "labels": "None: the weights are set by rule."}
    model = FusionModel(
        f"biosqi-{kind}-2",
        ["clipping_flatline_rms"],
        [4.0],
        2.0,
        missing_value=1.0,
        provenance=provenance,
        signal_type=kind,
        frame_model=frame_model(kind, missing_value=1.0),
    )
    if kind != "emg":
        return model
    # Mains lies inside an EMG's band; it fails once it has four times the power of the rest.
    hum = {"features": ["line_noise_ratio"], "weights": [10.0], "intercept": -2.0}
    return replace(model, **hum, frame_model=replace(model.frame_model, **hum))


def judge_held_out(network: Network, groups: list[Examples]) -> pd.DataFrame:
    """Return the examples' table with their `waveform_trust`, label, and counts of frames."""
    rng = np.random.default_rng(SEED)
    tables = []
    for examples in groups:
        outputs = network(Descriptors(examples.of_frames.astype(np.float32), examples.of_window))
        harm = examples.frame_harm[..., 0]
        is_kept = outputs.frames[..., 0] >= 0
        is_blamed = (harm > _SEVERE_HARM) & (examples.frame_causes > 0)
        named = network.causes[outputs.causes.argmax(axis=2)]
        is_named_rightly = named == np.array(CAUSES, str)[examples.frame_causes]
        chance = chance_usable(examples.window_harm[:, 0])
        label = np.where(np.isnan(chance), examples.table.verdict, rng.random(len(chance)) < chance)
        table = examples.table.assign(
            waveform_trust=trust_quality(outputs.window[:, 0]),
            usable=label,
            clean_frames=(harm < _CLEAN_HARM).sum(axis=1),
            clean_kept=((harm < _CLEAN_HARM) & is_kept).sum(axis=1),
            spoilt_frames=(harm > _SEVERE_HARM).sum(axis=1),
            spoilt_masked=((harm > _SEVERE_HARM) & ~is_kept).sum(axis=1),
            blamed_frames=is_blamed.sum(axis=1),
            blamed_rightly=(is_blamed & is_named_rightly).sum(axis=1),
        )
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def fuse(table: pd.DataFrame, kind: str) -> FusionModel:
    """Fit the windows' logistic sum and its calibration to the table of `judge_held_out`."""
    rows = table[~table.is_vetoed & table.usable.notna() & table.spectral_entropy.notna()]
    # An indicator that only some rates or units allow would make the verdict depend on them.
    always_valid = [indicator.name for indicator in HAND_MADE if rows[indicator.name].notna().all()]
    features = [name for name in always_valid if name != "amplitude_plausibility"]
    options: dict[str, Any] = {"random_state": SEED, "groups": rows.subject.factorize()[0]}
    trust_alone = fit_fusion_model(rows[["waveform_trust"]], rows.usable, ["trust"], **options)
    features.append("waveform_trust")
    model = fit_fusion_model(
        rows[features], rows.usable, features, name=f"biosqi-{kind}-2", signal_type=kind, **options
    )
    scores = model.predict_rows(table[features].to_numpy())[1] * ~table.is_vetoed
    provenance = {
        **model.provenance,
        "out_of_fold_with_waveform_trust_alone": trust_alone.provenance["out_of_fold"],
        "held_out_by_data_set": _figures(table.assign(score=scores)),
    }
    return replace(model, missing_value=0.0, provenance=provenance, frame_model=frame_model(kind))


def _figures(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Per data set: of frames where they are labelled, and else of the clips that people judged."""
    figures = {}
    for name, rows in table.groupby("data_set"):
        if rows.verdict.notna().all():
            clips = rows.groupby("source")[["verdict", "score"]].mean()
            found = {"usable_clips_accepted": np.mean(clips.score[clips.verdict == 1] >= 0.5)}
            if clips.verdict.nunique() > 1:
                found["unusable_clips_accepted"] = np.mean(clips.score[clips.verdict == 0] >= 0.5)
                found["clip_auc"] = roc_auc_score(clips.verdict, clips.score)
        else:
            unspoilt = rows[~rows.is_spoilt]
            counts = {
                "clean_frames_kept": (unspoilt.clean_kept, unspoilt.clean_frames),
                "kept_beside_damage": (rows.clean_kept, rows.clean_frames),
                "spoilt_frames_masked": (rows.spoilt_masked, rows.spoilt_frames),
                "right_causes": (rows.blamed_rightly, rows.blamed_frames),
            }
            found = {key: some.sum() / of.sum() for key, (some, of) in counts.items() if of.any()}
        figures[name] = {key: round(float(value), 4) for key, value in found.items()}
    return figures
