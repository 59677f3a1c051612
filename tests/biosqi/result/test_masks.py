from dataclasses import replace

import numpy as np
import pytest

from biocore.simulation import add_artifact
from biosqi import Recording, analyze


@pytest.mark.parametrize("start", [0, 29.5, 31.3, 34.98, 59])
@pytest.mark.parametrize("seconds", [1, 10])
@pytest.mark.parametrize("kind", ["flat_line", "missing_data"])
def test_no_faulty_sample_is_usable_and_everything_a_window_away_is(clean, kind, start, seconds):
    recording, time = clean(), np.arange(15000) / 250
    spoilt = add_artifact(recording.data[0], 250, kind, start=start, stop=start + seconds)
    (mask,) = analyze(replace(recording, data=spoilt)).sample_mask()
    assert not mask[round(250 * start) : round(250 * (start + seconds))].any()
    assert mask[(time < start - 10) | (time > start + seconds + 10)].all()


def test_clipped_samples_are_cut_even_from_a_window_that_passes(clean):
    breaths = clean("resp").data[0]
    rail = np.quantile(breaths, 0.95)
    result = analyze(Recording(breaths.clip(max=rail), 250, signal_type="generic"))
    assert result.mask.all()
    np.testing.assert_equal(result.sample_mask()[0], breaths < rail)


def test_a_brief_burst_is_masked_in_a_window_that_passes(clean):
    lead = add_artifact(clean().data[0], 250, "muscle_noise", strength=5, start=31, stop=32)
    (mask,) = analyze(replace(clean(), data=lead)).sample_mask()
    assert mask[31 * 250 : 32 * 250].mean() < 0.2
    assert mask[: 30 * 250].all()
    assert mask[33 * 250 :].all()


@pytest.mark.parametrize("extreme", [1e39, -1e200, np.inf])
def test_one_extreme_sample_costs_its_own_neighbourhood_only(clean, extreme):
    recording = clean()
    recording.data[0, 31 * 250] = extreme
    (mask,) = analyze(recording).sample_mask()
    assert not mask[31 * 250]
    assert mask[: 30 * 250].all()
    assert mask[32 * 250 :].all()


@pytest.mark.parametrize("threshold", [0, 0.2, 0.99])
def test_moving_the_threshold_equals_scoring_with_it(bedside, threshold):
    moved = analyze(bedside).with_threshold(threshold)
    assert moved == analyze(bedside, threshold=threshold)
    assert not moved.sample_mask()[3, 21 * 125]  # a missing sample passes no threshold


def test_the_threshold_moves_the_mask(result):
    shares = [result.with_threshold(cut).sample_mask()[0].mean() for cut in (0.05, 0.5, 0.95)]
    assert shares == pytest.approx([1, 5 / 6, 0])
