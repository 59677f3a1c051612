from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from biocore.errors import InputError
from ecgen_eval import compare_pairs
from ecgen_eval.comparison.pairs.summary import feature_errors
from ecgen_eval.comparison.pairs.warping import warp


@pytest.fixture(scope="module")
def original(sets):
    return replace(sets[0].take(np.arange(4)), file_names=list("abcd"))


def paired(original, data):
    return compare_pairs(original, replace(original, data=data))


def test_a_gain_gives_the_errors_of_the_definitions(original):
    x = original.data
    result = paired(original, 0.8 * x)
    rms = np.sqrt(np.square(x).mean(axis=2)).ravel()
    assert result.signals.lead[:2].tolist() == ["I", "II"]
    np.testing.assert_allclose(result.signals.rmse_mv, 0.2 * rms)
    np.testing.assert_allclose(result.signals.mae_mv, 0.2 * np.abs(x).mean(axis=2).ravel())
    np.testing.assert_allclose(result.signals.prd_percent, 20 * rms / x.std(axis=2).ravel())
    np.testing.assert_allclose(
        result.signals.snr_db, -20 * np.log10(result.signals.prd_percent / 100)
    )
    np.testing.assert_allclose(result.signals.pearson, 1)
    assert (result.signals.qrs_rmse_mv > result.signals.p_rmse_mv).mean() > 0.9
    assert result.records.qt_interval_ms_error.abs().max() < 1
    row = result.summary.set_index("measure").loc["r_amplitude_mv_V5_error"]
    errors = result.records.r_amplitude_mv_V5_error
    assert row.lower_limit == pytest.approx(errors.mean() - 1.96 * errors.std())
    assert row.baseline_mae == pytest.approx(5 * (errors - errors.mean()).abs().mean(), rel=0.05)


def test_a_lag_is_reported_and_only_warping_forgives_it(original):
    result = paired(original, np.roll(original.data, -5, axis=2))
    assert result.records.lag_ms.tolist() == [-20] * 4
    assert (result.signals.dtw_mv < 0.3 * result.signals.rmse_mv).all()


def test_warping_equals_the_textbook_recursion():
    first, second = np.random.default_rng(0).normal(size=(2, 40, 30))
    table = {(-1, -1): (0.0, 0)}
    for i in range(30):
        for j in range(max(0, i - 3), min(30, i + 4)):
            steps = [(i - 1, j - 1), (i - 1, j), (i, j - 1)]
            cost, length = min(table[step] for step in steps if step in table)
            table[i, j] = cost + (first[35, i] - second[35, j]) ** 2, length + 1
    costs, lengths = warp(first, second, 3)
    assert (costs[35], lengths[35]) == pytest.approx(table[29, 29])


def test_records_pair_by_name_on_shared_leads_at_any_rate(original):
    some = original.take([3, 1]).select_leads(["v5", "II"])
    faster = replace(some, data=signal.resample_poly(some.data, 2, 1, axis=2), fs=500)
    result = compare_pairs(original, faster)
    rows = result.signals[["sample_idx", "lead"]].to_numpy().tolist()
    assert rows == [[1, "II"], [1, "V5"], [3, "II"], [3, "V5"]]
    assert result.signals.prd_percent.max() < 6
    with pytest.raises(InputError, match="has 4 where dataset has 2"):
        compare_pairs(original, some.data, fs=250, lead_names=some.lead_names)


def test_what_a_candidate_loses_is_counted_and_not_hidden(original):
    damaged = original.data.copy()
    damaged[0] = 0
    damaged[1, :, 1250:] = np.nan
    result = paired(original, damaged)
    per_record = result.signals.groupby("sample_idx")
    assert per_record.missing_percent.max().tolist() == [0, 50, 0, 0]
    assert per_record.dtw_mv.max()[1] == 0
    assert result.records.beat_f1.tolist() == pytest.approx([0, 2 / 3, 1, 1], abs=0.1)
    assert result.summary.set_index("measure").lost_percent["qt_interval_ms_error"] == 25


def test_a_long_recording_gives_the_same_in_blocks(original, monkeypatch):
    noisy = original.data + np.random.default_rng(0).normal(0, 0.05, original.data.shape)
    whole = paired(original, noisy)
    monkeypatch.setattr("ecgen_eval.comparison.pairs.signal_errors._VALUES_PER_BLOCK", 12 * 900)
    pd.testing.assert_frame_equal(paired(original, noisy).signals, whole.signals, rtol=0.02)


def test_an_axis_errs_the_shorter_way_round():
    reference, candidate = (pd.DataFrame({"qrs_axis_deg": [angle]}) for angle in (170.0, -170.0))
    assert feature_errors(reference, candidate).qrs_axis_deg[0] == 20
