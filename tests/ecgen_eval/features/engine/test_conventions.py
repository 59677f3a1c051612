"""Global boundaries, axes and swapped electrodes."""

import numpy as np
import pytest

from biocore.simulation import simulate_ecg
from ecgen_eval import extract_features

INTERVALS = ["p_wave_duration_ms", "qrs_duration_ms", "qt_interval_ms"]
# Where each limb lead comes from, and its sign.
SWAPS = {
    "LA/RA": ([0, 2, 1, 4, 3, 5], [-1, 1, 1, 1, 1, 1]),
    "RA/LL": ([2, 1, 0, 5, 4, 3], [-1, -1, -1, 1, 1, 1]),
}


def widening(dataset):
    median, widest = (
        extract_features(dataset, boundaries=name)[1][INTERVALS] for name in ("median", "global")
    )
    return widest - median


def test_global_boundaries_are_a_little_wider_in_any_unit(ecg, twelve):
    data = ecg.recording.data
    wider = widening(twelve(data, 1000 * data, 0 * data))
    assert wider[:2].stack().between(0, 30).all()
    assert (wider.qt_interval_ms[:2] > 3).all()
    assert wider.loc[2].isna().all()


def test_with_one_lead_its_boundaries_are_the_global_ones(ecg, twelve):
    assert (widening(twelve(ecg.recording.data).select_leads(["II"])) == 0).all(axis=None)


def test_the_slow_end_of_a_wide_qrs_does_not_swing_the_axis(ecg, twelve):
    slur = np.zeros(5000)
    for offset in ecg.waves["ECG_QRS_Offsets"].astype(int):
        slur[offset - 8 : offset + 32] = np.hanning(40)[: 5000 - offset + 8]
    to_the_right = np.array([-1, -0.5, 0.5, 0.75, -0.75, 0, 1, 0.5, 0, -0.3, -0.6, -0.8])
    data = ecg.recording.data
    summary = extract_features(twelve(data, data + 0.5 * np.outer(to_the_right, slur)))[1]
    assert summary.qrs_duration_ms[1] > 120
    assert summary.qrs_axis_deg[1] == pytest.approx(summary.qrs_axis_deg[0], abs=20)


@pytest.mark.parametrize("rhythm", ["sinus", "af"])
def test_swapped_electrodes_are_named(twelve, rhythm):
    data = simulate_ecg(rhythm=rhythm).recording.data
    swapped = [
        np.vstack([data[order] * np.array(signs)[:, None], data[6:]])
        for order, signs in SWAPS.values()
    ]
    names = extract_features(twelve(data, *swapped))[1].electrode_swap
    assert names.fillna("none").tolist() == ["none", *SWAPS]


def test_without_two_limb_leads_no_swap_is_named(ecg, twelve):
    dataset = twelve(-ecg.recording.data).select_leads(["I", "V6"])
    assert extract_features(dataset)[1].electrode_swap.isna().all()
