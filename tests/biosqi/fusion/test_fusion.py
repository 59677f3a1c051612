import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from biosqi import FusionModel, SignalType, fit_fusion_model, load_default_model
from biosqi.attribution import attribute_artifacts
from biosqi.types import IndicatorResult

MODEL = FusionModel("m", ["a", "b", "c"], [2, -1, 4], -1, (0.2, 0.9), (0.1, 0.8))
RNG = np.random.default_rng(0)
LABELS = (RNG.random(400) < 0.85).astype(int)
FEATURES = np.column_stack(
    [RNG.normal(0.3 + 0.4 * LABELS, 0.2), RNG.normal(0.7 - 0.2 * LABELS, 0.2)]
)


def indicator(name, quality, artifact="x"):
    return IndicatorResult(name, quality, quality, artifact, valid=quality is not None)


def test_prediction_by_hand():
    output = MODEL.predict([indicator("a", 0.25), indicator("b", None)])
    assert output.contributions == {"a": 0.5, "b": -0.5, "c": 2}
    assert output.raw_score == pytest.approx(expit(1))
    assert output.calibrated_score == pytest.approx(expit(1) - 0.1)
    assert MODEL.predict([indicator("a", 1), indicator("c", 1)]).calibrated_score == 0.8


@pytest.mark.parametrize(
    "fields",
    [
        ([], []),
        (["a"], [1, 2]),
        (["a"], [1], (0,), (0,)),
        (["a"], [1], (0, 1), (0, 0.5, 1)),
        (["a"], [1], (1, 0)),
        (["a"], [1], (0, 1), (1, 0)),
    ],
)
def test_invalid_models_raise(fields):
    with pytest.raises(ValueError, match="must be"):
        FusionModel("m", *fields[:2], 0, *fields[2:])


def test_saved_models_load_back_and_three_keys_are_optional(tmp_path):
    MODEL.save(path := tmp_path / "new/model.json")
    assert FusionModel.load(path) == FusionModel.from_dict(MODEL.to_dict()) == MODEL
    assert json.loads(path.read_text())["calibration"] == {"x": [0.2, 0.9], "y": [0.1, 0.8]}
    path.write_text('{"name": "m", "features": ["a"], "weights": [1], "intercept": 0}')
    assert FusionModel.load(path) == FusionModel("m", ["a"], [1], 0)


def test_models_of_format_version_1_keep_opening():
    with pytest.warns(UserWarning, match="refit"):
        stored = FusionModel.load(Path(__file__).with_name("model_v1.json"))
    assert stored == replace(MODEL, missing_value=0.4, provenance={"n_rows": 9})


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"format_version": 99}', "newer"), ("[]", "needs a name"), ("x", "not a biosqi model")],
)
def test_other_files_are_refused(tmp_path, text, cause):
    (tmp_path / "m.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        FusionModel.load(tmp_path / "m.json")


def test_a_fit_is_class_balanced_seeded_and_never_rewards_damage():
    model = fit_fusion_model(FEATURES, LABELS, ["good", "backwards"])
    assert model == fit_fusion_model(FEATURES, LABELS, ["good", "backwards"])
    assert model.weights[0] > 0 == model.weights[1]
    assert model.predict([indicator("good", 0.5)]).calibrated_score == pytest.approx(0.5, abs=0.2)
    # That of two Gaussians 2 SD apart.
    assert model.provenance["out_of_fold"]["auc"] == pytest.approx(0.92, abs=0.04)


def test_folds_keep_subjects_whole():
    figures = fit_fusion_model(FEATURES, LABELS, "ab", groups=np.arange(400) % 3).provenance[
        "out_of_fold"
    ]
    assert (figures["folds"], figures["folds_by"]) == (3, "subject")


@pytest.mark.parametrize(
    ("features", "labels", "cause"),
    [
        (FEATURES[1:], LABELS, "shape"),
        (FEATURES * np.nan, LABELS, "finite"),
        (FEATURES, 2 * LABELS, "0 or 1"),
        (FEATURES, np.arange(400) > 0, "two rows"),
    ],
)
def test_bad_training_data_raises(features, labels, cause):
    with pytest.raises(ValueError, match=cause):
        fit_fusion_model(features, labels, "ab")


@pytest.mark.parametrize("kind", SignalType)
def test_each_type_ships_its_own_model_with_provenance_and_no_negative_weight(kind):
    model = load_default_model(kind)
    assert model.name == f"biosqi-{kind.value}-2"
    assert model.signal_type is kind
    assert min(model.weights) >= 0
    assert model.provenance.keys() >= {"data", "labels"}
    assert ("out_of_fold" in model.provenance) == ("waveform_trust" in model.features)


def test_attribution_by_hand():
    indicators = [
        indicator("a", 0.5),
        indicator("b", 0.2),
        indicator("other", 0.4, "w"),
        indicator("c", None, "gone"),
        indicator("d", 0.0, "z"),
    ]
    assert list(attribute_artifacts(indicators, MODEL).items()) == [
        ("z", 1),
        ("w", 0.6),
        ("x", pytest.approx(0.6)),
    ]
    assert attribute_artifacts([indicator("a", 0.5)], FusionModel("m", ["a"], [0], 0)) == {}
