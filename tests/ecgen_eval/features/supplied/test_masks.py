"""`mask=` in each of its forms."""

import numpy as np
import pandas as pd
import pytest

from biocore.errors import InputError
from biocore.simulation import simulate_ecg
from ecgen_eval import extract_features

ECG = simulate_ecg(30, 250, leads=["II", "V2"])
USABLE = np.ones((2, 7500), bool)
USABLE[:, 2500:4000] = False
SEGMENTS = pd.DataFrame(
    [
        (lead, start, stop, start != 10)
        for lead in ("II", "V2")
        for start, stop in ((0, 10), (10, 16), (16, 30))
    ],
    columns=["channel", "start_seconds", "stop_seconds", "usable"],
)


def summarise(mask, source=ECG.recording, **options):
    return extract_features(source, mask=mask, **options)[1]


def test_masked_time_has_no_beats_and_no_interval_spans_it():
    before = ECG.recording.data.copy()
    beats, summary = extract_features(ECG.recording, mask=USABLE)
    assert not beats.r_sample.between(2500, 4000).any()
    assert beats.rr_ms.max() < 1000
    assert summary.analysed_seconds[0] == pytest.approx(24, abs=1)
    np.testing.assert_equal(ECG.recording.data, before)


def test_every_form_gives_the_same_result(tmp_path):
    np.save(tmp_path / "mask.npy", USABLE)
    SEGMENTS.to_csv(tmp_path / "segments.csv", index=False)
    SEGMENTS.to_json(tmp_path / "segments.json", orient="records")
    forms = [
        USABLE[0],
        USABLE[None],
        [USABLE],
        SEGMENTS,
        SEGMENTS[SEGMENTS.usable],
        SEGMENTS[~SEGMENTS.usable],
        pd.DataFrame({"start_seconds": [10], "stop_seconds": [16]}),
        *tmp_path.iterdir(),
    ]
    expected = summarise(USABLE)
    for mask in forms:
        pd.testing.assert_frame_equal(summarise(mask), expected)


def test_a_masked_lead_leaves_the_beats_to_the_others():
    row = summarise(np.array([[False], [True]]).repeat(7500, axis=1)).iloc[0]
    assert (row.n_beats, row.n_usable_leads) == (len(ECG.rpeaks), 1)
    assert np.isnan(row.r_amplitude_mv_II)


def test_a_cohorts_table_is_matched_by_file(tmp_path):
    for folder in ("a", "b", "c"):
        (tmp_path / folder).mkdir()
        data = ECG.recording.data
        np.savez(tmp_path / folder / "ecg.npz", data=data, fs=250, lead_names=["II", "V2"])
    table = pd.concat(
        [SEGMENTS.assign(file="a/ecg.npz"), SEGMENTS.assign(file="b/ecg.npz", usable=True)]
    )
    summary = summarise(table, tmp_path)
    assert summary.analysed_seconds.tolist() == pytest.approx([24, 30, 0], abs=1)
    assert "the mask has no segments" in summary.reason[2]


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (USABLE[:, :100], "does not fit"),
        (USABLE * 0.7, "booleans"),
        ("mask.edf", "table of segments"),
        (SEGMENTS.drop(columns="stop_seconds"), "stop_seconds"),
        (SEGMENTS.assign(channel="PLETH"), "none of the leads"),
        (SEGMENTS.assign(usable="maybe"), "maybe"),
        (SEGMENTS.assign(stop_seconds=5), "not earlier"),
    ],
)
def test_a_mask_that_does_not_fit_is_refused(mask, cause):
    with pytest.raises(InputError, match=cause):
        summarise(mask)
