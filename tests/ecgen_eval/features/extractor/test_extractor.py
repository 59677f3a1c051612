import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

from biocore.leads import STANDARD_LEADS
from biocore.simulation import simulate_ecg
from ecgen_eval import ECGDataset, FeatureExtractor, extract_features
from ecgen_eval import features as api


class Steady(api.DelineationBackend):
    name = "steady"

    def delineate(self, recording, fs, primary_lead_idx):
        if not recording.any():
            raise RuntimeError("nothing here")
        return np.arange(100, recording.shape[1], int(fs)), None


class Extremes(api.FeatureGroup):
    name, columns = "extremes", ("highest",)

    def compute(self, ctx):
        return {"highest": ctx.primary_signal.max()}

    def per_beat(self, ctx):
        return {"height": ctx.primary_signal[ctx.rpeaks]}

    def per_lead(self, ctx):
        return {"lowest": ctx.recording.min(axis=1)}


@pytest.mark.parametrize("group", list(api.AVAILABLE_FEATURE_GROUPS))
@pytest.mark.parametrize("backend", list(api.AVAILABLE_BACKENDS))
def test_every_backend_works_with_every_group(ecg, twelve, backend, group):
    data, extractor = ecg.recording.data, FeatureExtractor(features=group, backend=backend)
    rpeaks, waves = extractor.backend.delineate(data, 500, 1)
    assert np.abs(rpeaks[:, None] - ecg.rpeaks[1:-1]).min(axis=0).max() <= 3
    assert (np.diff(rpeaks) > 0).all()
    assert waves.keys() >= {
        f"ECG_{key}"
        for key in ("P_Onsets", "P_Offsets", "QRS_Onsets", "QRS_Offsets", "T_Peaks", "T_Offsets")
    }
    assert {(points.shape, points.dtype.kind) for points in waves.values()} == {(rpeaks.shape, "f")}

    beats, summary = extractor.extract(twelve(data, 0 * data, np.nan * data))
    context = api.RecordingContext(data, STANDARD_LEADS, 500, 1, rpeaks, waves)
    alone = api.AVAILABLE_FEATURE_GROUPS[group].compute(context)
    assert list(alone) == extractor.columns
    np.testing.assert_allclose(
        summary.loc[0, extractor.columns].astype(float), list(alone.values())
    )
    assert summary.loc[1:, extractor.columns].isna().all(axis=None)
    assert ((summary.reason != "") == summary[extractor.columns].isna().any(axis=1)).all()
    assert len(beats) == 12 * len(rpeaks)


def test_the_two_tables(ecg, twelve):
    beats, summary = extract_features(
        twelve(ecg.recording.data, ecg.recording.data),
        features=["hr_bpm", "intervals", "amplitude"],
    )
    assert list(summary)[:3] == ["sample_idx", "hr_bpm", "pr_interval_ms"]
    assert summary[["sample_idx", "n_beats", "n_usable_leads"]].to_numpy().tolist() == [
        [k, len(ecg.rpeaks), 12] for k in (0, 1)
    ]
    assert list(beats)[:5] == ["sample_idx", "beat_idx", "lead", "r_sample", "rr_ms"]
    assert not beats.duplicated(["sample_idx", "beat_idx", "lead"]).any()
    lead = beats.query("sample_idx == 0 and lead == 'V2'")
    np.testing.assert_equal(lead.rr_ms.to_numpy(), [*2 * np.diff(lead.r_sample), np.nan])
    assert lead.qt_interval_ms.median() == summary.qt_interval_ms[0]
    assert beats.groupby("lead").t_amplitude_mv.median().mean() == pytest.approx(
        summary.t_amplitude_mv[0]
    )


def test_the_primary_lead():
    assert FeatureExtractor("avf").primary_lead(STANDARD_LEADS) == 5
    assert FeatureExtractor().primary_lead(["V1", "MLII"]) == 1
    assert FeatureExtractor().primary_lead(["V1", "V2"]) == 0
    with pytest.raises(ValueError, match="no lead 'V9'"):
        FeatureExtractor("V9").primary_lead(STANDARD_LEADS)


def test_every_nan_has_its_reason(ecg, twelve):
    data = ecg.recording.data
    cases = {
        "no P waves": simulate_ecg(rhythm="af", heart_rate=90).recording.data,
        "too noisy": np.random.default_rng(0).normal(size=data.shape),
        "flat": 0 * data,
        "missing": np.nan * data,
        "too short": np.where(np.arange(5000) < 25, data, np.nan),
        "--unit": 1000 * data,
        "lead flat, missing or too noisy (*_V6)": data * (np.arange(12) < 11)[:, None],
    }
    summary = extract_features(twelve(*cases.values()))[1]
    assert [
        cause for cause, reason in zip(cases, summary.reason, strict=True) if cause not in reason
    ] == []
    assert summary.filter(like="_mv").loc[5].isna().all()
    assert summary.qt_interval_ms[5] == pytest.approx(summary.qt_interval_ms[6], abs=3)


def test_an_implausible_interval_says_so(ecg, twelve):
    class Wide(Steady):
        def delineate(self, recording, fs, primary_lead_idx):
            return ecg.rpeaks, {
                "ECG_QRS_Onsets": ecg.rpeaks - 70,
                "ECG_QRS_Offsets": ecg.rpeaks + 70,
            }

    summary = extract_features(
        twelve(ecg.recording.data), features="qrs_duration_ms", backend=Wide()
    )[1]
    assert summary.reason[0] == "outside the plausible range (qrs_duration_ms)"


@pytest.mark.parametrize("st", [-0.2, 0.3])
def test_filtering_leaves_the_st_level_alone(twelve, st):
    ecg = simulate_ecg(st_mv=st, noise_mv=0, heart_rate=60, qt_ms=440)
    true = ecg.recording.data[:, round(ecg.waves["ECG_QRS_Offsets"][3]) + 40]
    time = np.arange(5000) / 500
    row = extract_features(
        twelve(ecg.recording.data + 0.3 * np.sin(0.9 * time) + 0.05 * np.sin(2 * np.pi * 50 * time))
    )[1].iloc[0]
    np.testing.assert_allclose(row.filter(like="st_deviation_mv_").astype(float), true, atol=0.025)
    assert [row.st_max_elevation_mv, row.st_max_depression_mv] == pytest.approx(
        [true.max(), -true.min()], abs=0.025
    )


def test_a_failing_backend_or_group_costs_one_recording_only(ecg, twelve):
    dataset = twelve(0 * ecg.recording.data, ecg.recording.data)
    summary = extract_features(dataset, features="hr_bpm", backend=Steady())[1]
    assert (summary.hr_bpm[1], "nothing here" in summary.reason[0]) == (60, True)
    dataset.data[0] = simulate_ecg(heart_rate=50).recording.data
    summary = extract_features(dataset, features=lambda ctx: {"x": 1 / (ctx.n_beats // 10)})[1]
    assert "ZeroDivisionError" in summary.reason[0]
    assert summary.x[1] == 1


def test_a_users_group_feeds_both_tables(ecg, twelve):
    assert api.register_feature_group(group := Extremes()) is group
    beats, summary = extract_features(twelve(data := ecg.recording.data))
    assert summary.highest[0] == data[1].max()
    np.testing.assert_equal(beats.height.to_numpy(), data[1, beats.r_sample])
    np.testing.assert_equal(beats.lowest[:12].to_numpy(), data.min(axis=1))


def test_the_group_registry():
    def count(ctx):
        """Count the beats.

        More."""

    assert api.feature_group("count", ["n"])(count) is count
    assert (
        api.available_features()["count"],
        api.AVAILABLE_FEATURE_GROUPS["count"].description,
    ) == (
        ("n",),
        "Count the beats.",
    )
    api.feature_group("count", ["n"], overwrite=True)(count)
    for name, columns, cause in (
        ("", None, "name"),
        ("count", None, "already registered"),
        ("other", ["hr_bpm"], "rhythm"),
    ):
        with pytest.raises(ValueError, match=cause):
            api.register_feature_group(api.FunctionFeatureGroup(name, count, columns))


def test_resolving_features(ecg, twelve):
    groups = api.AVAILABLE_FEATURE_GROUPS
    assert (
        api.resolve_features(None)
        == api.resolve_features("all")
        == [(group, None) for group in groups.values()]
    )
    assert api.resolve_features(["hr_bpm", "hrv_pnn50", "rhythm"]) == [
        (groups["rhythm"], None),
        (groups["hrv"], ("hrv_pnn50",)),
    ]
    with pytest.raises(ValueError, match=r"'qt'.*intervals"):
        api.resolve_features("qt")
    own = [lambda ctx: {"a": 1}, lambda ctx: {"b": 2}, partial(lambda ctx, c: {"c": c}, c=3)]
    assert extract_features(twelve(ecg.recording.data), features=own)[1].loc[
        0, ["a", "b", "c"]
    ].tolist() == [1, 2, 3]


def test_the_backend_registry():
    assert api.register_backend(Steady) is api.register_backend(name="again")(Steady) is Steady
    assert api.get_backend(instance := api.get_backend("again")) is instance
    assert (api.DEFAULT_BACKEND, type(api.get_backend())) == ("native", api.NativeBackend)
    hybrid = FeatureExtractor(rpeak_method="scipy", delineation_method="dwt").backend
    assert (type(hybrid), hybrid.rpeak_method, hybrid.method) == (api.HybridBackend, "scipy", "dwt")
    assert type(api.get_backend(pt_waves=False)) is api.HybridBackend


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.register_backend(api.DelineationBackend), "needs a name"),
        (lambda: api.register_backend(Steady, "native"), "already registered"),
        (lambda: api.get_backend("best"), "native, hybrid"),
        (lambda: api.get_backend(Steady(), method="dwt"), "instance"),
        (lambda: api.get_backend("neurokit2", leads="some"), "primary or all"),
        (lambda: api.get_backend("hybrid", rpeak_method="pantomkins"), "pantomkins"),
        (lambda: api.get_backend("neurokit2", method="dtw"), "dwt"),
    ],
)
def test_misuse_of_backends_raises(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def summarise(dataset, n_jobs=None):
    return FeatureExtractor(n_jobs=n_jobs).summarise(dataset)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_result_is_the_same_alone_on_any_cores_in_threads_and_after_a_fork():
    dataset = ECGDataset(
        np.array([simulate_ecg(variety=1, seed=seed).recording.data for seed in range(7)]),
        STANDARD_LEADS,
        500,
    )
    expected, results = summarise(dataset, 1), [summarise(dataset, 3)]
    results.append(
        pd.concat(
            [summarise(dataset.take([k])).assign(sample_idx=k) for k in range(7)], ignore_index=True
        )
    )
    with ThreadPoolExecutor(3) as threads:
        results += threads.map(summarise, [dataset] * 3)
    with multiprocessing.get_context("fork").Pool(2) as workers:
        results += workers.map_async(FeatureExtractor().summarise, [dataset] * 2).get(120)
    for result in results:
        pd.testing.assert_frame_equal(result, expected, check_exact=True)
