from dataclasses import replace

import numpy as np
import pytest

from biocore import InputError
from biosqi import FusionModel, QualityStream, Recording, analyze

REJECT_ALL = FusionModel("harsh", ["spectral_entropy"], [0], -20)


def alone(recording, channel, **options):
    name = recording.channel_names[channel]
    return analyze(Recording(recording.data[channel], recording.sample_rate, [name]), **options)


def test_a_name_gives_the_type_so_that_noise_is_no_ecg():
    noise = np.random.default_rng(0).normal(size=3600).cumsum()
    result = analyze(Recording(noise, 360, ["MLII"]))
    assert result.channel_types == ("ecg",)
    assert not result.mask.any()


def test_each_channel_is_judged_just_as_alone(bedside):
    mixed = analyze(bedside)
    assert mixed.signal_type == "generic"
    assert mixed.channel_types == ("resp", "ecg", "aux", "ppg", "ecg")
    for channel, mask in enumerate(mixed.sample_mask()):
        np.testing.assert_equal(mask, alone(bedside, channel).sample_mask()[0])


def test_a_slower_channel_reports_its_nearest_own_window(bedside):
    mixed = analyze(bedside)
    breathing = list(alone(bedside, 0).windows)
    assert (mixed.window_seconds, len(mixed.windows)) == (10, 19)
    for window in mixed.windows:
        middle = window.start + window.stop
        nearest = min(breathing, key=lambda own: abs(own.start + own.stop - middle))
        assert window.channels[0] == nearest.channels[0]


def test_a_channel_without_a_window_of_its_own_is_too_short(bedside):
    result = analyze(replace(bedside, data=bedside.data[:, :2500]), include_partial=False)
    assert [window.channels[0].cause for window in result.windows] == ["too_short"] * 3
    assert "the recording is shorter than one window of resp" in result.warnings


def test_a_steady_aux_channel_is_usable_and_enters_no_median(bedside):
    result = analyze(bedside)
    assert result.sample_mask()[2].all()
    signals = np.delete(result.channel_scores, 2, axis=1)
    np.testing.assert_allclose(result.scores, np.median(signals, axis=1))
    assert "SpO2" not in set(result.best_channel().channel)


@pytest.mark.parametrize("rate", [1 / 60, 1, 25])
def test_aux_is_unusable_only_where_missing_or_impossible(rate):
    saturation = np.full(200, 97.0)
    saturation[50:90] = np.nan
    saturation[120:130] = 255
    (mask,) = analyze(saturation, sample_rate=rate, channel_names=["SpO2"]).sample_mask()
    np.testing.assert_equal(mask, saturation == 97)


def test_a_model_judges_the_channels_of_its_type_only(bedside):
    usual = analyze(bedside).channel_scores
    scores = analyze(bedside, model=replace(REJECT_ALL, signal_type="ppg")).channel_scores
    assert scores[:, 3].max() < 0.01
    np.testing.assert_equal(np.delete(scores, 3, axis=1), np.delete(usual, 3, axis=1))


def test_a_model_that_names_no_type_judges_every_signal(bedside):
    scores = analyze(bedside, model=REJECT_ALL).channel_scores
    assert (scores.max(axis=0) > 0.5).tolist() == [False, False, True, False, False]


def test_a_model_of_another_type_is_refused(clean):
    model = replace(REJECT_ALL, signal_type="ecg")
    with pytest.raises(InputError, match="is for ecg, but the channels are ppg"):
        analyze(clean("ppg"), model=model)
    with pytest.raises(InputError, match="is for ecg"):
        QualityStream(64, "ppg", model=model)


@pytest.mark.parametrize("option", ["purpose", "species"])
def test_an_unknown_purpose_or_species_lists_the_choices(clean, option):
    with pytest.raises(InputError, match=f"{option} must be one of"):
        analyze(clean(), **{option: "cat"})
