import numpy as np
import pytest

from biocore.simulation import band_noise, simulate_ecg
from ecgen_eval import ECGDataset, analyze_rhythm, extract_features
from ecgen_eval.features.blocks import BLOCK_SECONDS

FS = 250
LEADS = ["II", "V1"]


def simulate(seconds, **options):
    return simulate_ecg(seconds, FS, leads=LEADS, **options)


def signal(seconds, **options):
    return simulate(seconds, **options).recording.data


def as_set(*parts, fs=FS):
    return ECGDataset(np.hstack(parts)[None], LEADS, fs)


def spans(rhythm, kind):
    return rhythm.episodes.query("kind == @kind")[["start_s", "stop_s"]].to_numpy()


def quiet(seconds):
    return np.random.default_rng(0).normal(0, 0.005, (2, round(seconds * FS)))


def noise(seconds, low=1, high=25):
    return np.array([band_noise(seconds * FS, FS, low, high, seed) for seed in (1, 2)])


def fibrillation(seconds):
    """Waves at about 300 a minute that wander in rate, height and direction."""
    rate, height, direction = (band_noise(seconds * FS, FS, 0.2, 1.5, seed) for seed in range(3))
    phase = 2 * np.pi * np.cumsum(5 + 0.6 * rate) / FS
    waves = np.sin([phase, phase + 1 + 0.5 * direction]) + 0.25 * np.sin(2 * phase)
    return 0.5 * np.exp(0.25 * height) * waves


@pytest.mark.parametrize("rate", [35, 70, 130, 180])
def test_sinus_rhythm_has_only_normal_beats_and_no_episode(rate):
    ecg = simulate(40, heart_rate=rate)
    rhythm = analyze_rhythm(as_set(ecg.recording.data))
    assert set(rhythm.beats.beat_class) == {"N"}
    assert len(rhythm.beats) == pytest.approx(len(ecg.rpeaks), abs=1)
    assert rhythm.episodes.empty


@pytest.mark.parametrize("n_leads", [1, 2, 12])
@pytest.mark.parametrize("fs", [100, 500])
def test_ventricular_beats_are_told_from_any_leads_at_any_rate_and_gain(n_leads, fs):
    ecg = simulate_ecg(20, fs, rhythm="bigeminy")
    leads = -300 * ecg.recording.data[::-1][:n_leads]
    beats = analyze_rhythm(ECGDataset(leads[None], list("abcdefghijkl"[:n_leads]), fs)).beats
    nearest = np.abs(beats.r_sample.to_numpy()[:, None] - ecg.rpeaks[1:-1]).argmin(axis=0)
    assert (beats.beat_class[nearest] == "V").tolist() == ecg.ventricular[1:-1].tolist()


@pytest.mark.parametrize(
    ("simulated", "rate", "kind"),
    [
        ("af", 100, "atrial_fibrillation"),
        ("flutter", 75, "atrial_flutter"),
        ("paced", 70, "paced"),
        ("vt", 160, "ventricular_tachycardia"),
    ],
)
def test_a_rhythm_is_found_between_stretches_of_sinus_rhythm(simulated, rate, kind):
    middle = signal(60, rhythm=simulated, heart_rate=rate)
    rhythm = analyze_rhythm(as_set(signal(40), middle, signal(40)))
    slack = 10 if simulated == "flutter" else 4  # at this rate only its waves give it away
    assert spans(rhythm, kind) == pytest.approx(np.array([[40, 100]]), abs=slack)
    assert rhythm.summary.unreadable_seconds[0] < 2


def test_a_sudden_fast_run_is_supraventricular_to_its_end():
    rhythm = analyze_rhythm(as_set(signal(30), signal(90, heart_rate=160), signal(30)))
    found = spans(rhythm, "supraventricular_tachycardia")
    assert found == pytest.approx(np.array([[30, 120]]), abs=2)


def test_ventricular_fibrillation_has_no_beats_and_no_intervals():
    rhythm = analyze_rhythm(as_set(signal(20), fibrillation(30)))
    assert spans(rhythm, "ventricular_fibrillation") == pytest.approx(np.array([[20, 50]]), abs=1.5)
    assert rhythm.beats.time_s.max() < 21
    row = extract_features(as_set(fibrillation(10)))[1].iloc[0]
    assert row.prevailing_rhythm == "ventricular_fibrillation"
    assert np.isnan([row.qrs_duration_ms, row.qt_interval_ms]).all()


@pytest.mark.parametrize("seconds", [2.5, 6, 30])
def test_a_pause_is_an_episode_and_an_rr_interval(seconds):
    rhythm = analyze_rhythm(as_set(signal(20), quiet(seconds), signal(20)))
    ((start, stop),) = spans(rhythm, "pause")
    assert start < 20 < 20 + seconds < stop
    assert rhythm.beats.rr_ms.max() == pytest.approx(1000 * (stop - start))
    assert rhythm.summary.analysed_seconds[0] == pytest.approx(40 + seconds)


def test_a_pause_at_the_end_is_only_an_episode():
    rhythm = analyze_rhythm(as_set(signal(6), quiet(4)))
    assert spans(rhythm, "pause")[:, 1].tolist() == [10]
    assert rhythm.beats.rr_ms.max() < 1000


@pytest.mark.parametrize(
    "stretch",
    [noise(20), np.zeros((2, 20 * FS)), np.full((2, 20 * FS), np.nan), quiet(400)],
    ids=["noise", "one value", "missing", "minutes of hiss"],
)
def test_time_that_cannot_show_beats_is_unreadable_and_no_pause(stretch):
    seconds = stretch.shape[1] / FS
    rhythm = analyze_rhythm(as_set(signal(20), stretch, signal(20)))
    assert rhythm.episodes.kind.tolist() == ["unreadable"]
    assert spans(rhythm, "unreadable") == pytest.approx(np.array([[20, 20 + seconds]]), abs=1.5)
    assert rhythm.beats.rr_ms.max() < 1000


@pytest.mark.parametrize("recording", [noise(10), quiet(10), np.zeros((2, 10 * FS))])
def test_a_recording_with_no_ecg_is_unreadable_throughout(recording):
    rhythm = analyze_rhythm(as_set(recording))
    assert rhythm.episodes[["kind", "start_s", "stop_s"]].values.tolist() == [["unreadable", 0, 10]]


@pytest.mark.parametrize("middle", [quiet(8), fibrillation(8)], ids=["pause", "fibrillation"])
def test_an_episode_across_the_border_of_two_blocks_is_one(middle):
    start = round(BLOCK_SECONDS) - 4
    rhythm = analyze_rhythm(as_set(signal(start), middle, signal(40)))
    found = rhythm.episodes[["start_s", "stop_s"]].to_numpy()
    assert found == pytest.approx(np.array([[start, start + 8]]), abs=1.5)


def test_a_strip_gets_the_same_answer_among_others_as_alone():
    strips = [
        signal(10, rhythm="af", heart_rate=120),
        signal(10, heart_rate=45),
        noise(10),
        signal(10, rhythm="bigeminy"),
        np.hstack([signal(6), quiet(4)]),
    ]
    together = analyze_rhythm(ECGDataset(np.array(strips), LEADS, FS), n_jobs=1)
    for k, strip in enumerate(strips):
        alone = analyze_rhythm(as_set(strip))
        for name, columns in (
            ("beats", ["r_sample", "beat_class"]),
            ("episodes", ["kind", "stop_s"]),
        ):
            rows = getattr(together, name).query(f"sample_idx == {k}")
            assert rows[columns].values.tolist() == getattr(alone, name)[columns].values.tolist()


def test_more_beats_than_the_network_takes_at_once_are_all_classified():
    ecg = simulate(200, heart_rate=170)
    beats = analyze_rhythm(as_set(ecg.recording.data)).beats
    assert len(beats) > 512
    assert set(beats.beat_class) == {"N"}
    assert beats.confidence.between(0.5, 1).all()
