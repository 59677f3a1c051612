"""The EEG network: waking, sleep and seizures must pass; eyes, muscle and movement must not."""

from collections.abc import Iterator
from pathlib import Path

import noises
import numpy as np
import physiology
from corpus import (
    Change,
    DataSet,
    Generator,
    Recipe,
    Source,
    Window,
    log_uniform,
    pick,
    pieces,
    train_clips,
    train_records,
)
from damage import Spoiler, Tolerance, note_harm, pop, ruin
from devices import band_pass
from scipy.signal import lfilter
from scipy.signal.windows import tukey

from biocore import read_edf
from biocore.simulation import simulate_eeg
from biosqi.profiles.traits import Band

EEGMAT_CREDIT = "EEG During Mental Arithmetic Tasks (Zyma et al. 2019; ODC-By)"
YASA_CREDIT = "YASA's examples (Vallat and Walker 2021; BSD 3-Clause)"
_WAVES = (0.7, 45)
_FAST_WAVES = (3, 45)  # slow waves hide no muscle, however large they are
_TOO_LARGE_UV = (280, 900)
_SECONDS = 24  # of a piece of a long record


def recipe(folder: Path, rng: Generator) -> Recipe:
    """Read the data in `folder`."""
    deep_sleep = list(_sleep(folder, {"N3"}))
    slow_wave = physiology.recorded_wave([_largest_wave(source) for source in deep_sleep[::3]])
    sleep_events = [
        (0.4, physiology.transients(physiology.k_complex, (3, 14))),
        (0.4, physiology.transients(slow_wave, (3, 14), most=2)),
        (0.35, physiology.transients(physiology.spindle, (0.5, 4))),
    ]
    waking_events = [
        (0.1, physiology.seizure),
        (0.05, physiology.transients(physiology.spike_and_wave, (2, 8), most=5)),
        # Sleep can be rich in alpha.
        (0.2, physiology.transients(physiology.k_complex, (3, 12))),
        (0.15, physiology.transients(slow_wave, (3, 12), most=2)),
    ]
    sleep_credit = (
        "St. Vincent's University Hospital / University College Dublin Sleep Apnea Database "
        f"(McNicholas, Heneghan et al.; ODC-By), and {YASA_CREDIT}"
    )
    light_sleep = [source._replace(subject="") for source in _sleep(folder, {"N1", "N2", "REM"})]
    awake, asleep = _damage(folder)
    data_sets = {
        "waking": DataSet(28, EEGMAT_CREDIT, [*_caps(folder), *waking(folder)], waking_events),
        "deep_sleep": DataSet(17, sleep_credit, deep_sleep, (), 0.5, asleep),
        "light_sleep": DataSet(21, sleep_credit, light_sleep, sleep_events, 0.45, asleep),
        # Light sleep comes from only a few people, so more is made from everyone's deep sleep.
        "lightened_sleep": DataSet(
            13, sleep_credit, deep_sleep, [(1, _without_slow_waves), *sleep_events], 0.45, asleep
        ),
        "seizures": DataSet(
            11,
            "Siena Scalp EEG Database (Detti et al. 2020; CC BY 4.0) and CHB-MIT Scalp EEG "
            "Database (Shoeb 2009; ODC-By): seizures with little muscle",
            list(_seizures(folder)),
            [(0.3, physiology.seizure), (0.6, _other_gain)],
            spoilt_share=0.2,
        ),
        "simulated": DataSet(
            5, "biocore.simulation", list(_simulated(("awake", "alpha"), rng)), waking_events
        ),
        "simulated_sleep": DataSet(
            5,
            "biocore.simulation",
            list(_simulated(("spindles", "slow_wave"), rng)),
            sleep_events,
            0.45,
            asleep,
        ),
    }
    return Recipe(
        data_sets=data_sets,
        damage=awake,
        noise_credits={"nstdb": noises.NSTDB_CREDIT, "eog": YASA_CREDIT},
        rates=(100, 100, 125, 128, 128, 200, 256),
        highpass=(0.1, 1.5),
        lowpass=(28, 100),
        speeds=(0.85, 1.2),
        unit_size=1e-3,
        most_harm=6.0,
        n_examples=48_000,
        steps=8000,
    )


def _damage(folder: Path) -> tuple[list[tuple[float, Change]], list[tuple[float, Change]]]:
    """The ways to spoil waking EEG, and sleep."""
    spoiler = Spoiler(
        for_shape=[
            Tolerance(_WAVES, _WAVES, 1.5),
            Tolerance((18, 45), _FAST_WAVES, 0.4),
            Tolerance((45, np.inf), _FAST_WAVES, 1.2),
            Tolerance((0, 0.5), _WAVES, 4.0),
        ]
    )
    # Muscle spoils the faster bands far sooner than mains does, which a notch removes.
    by_muscle = Spoiler(for_shape=[*spoiler.for_shape, Tolerance((25, np.inf), _FAST_WAVES, 0.35)])
    motion = noises.real(noises.electrode_noise(folder, "em"), (0.5, 2), speeds=(0.5, 1.6))
    muscle = noises.real(noises.electrode_noise(folder, "ma"), highpass=(6, 25))
    eyes = noises.real(list(eye_movements(folder)), highpass=(0.3, 1))
    always = [
        (20, by_muscle.adding(muscle, "muscle_noise", (0.4, 12))),
        (14, by_muscle.adding(noises.simulated("muscle_noise"), "muscle_noise", (0.4, 12))),
        (4, spoiler.adding(noises.simulated("baseline_wander"), "baseline_wander", whole_share=1)),
        (4, spoiler.adding(noises.mains, "line_noise", whole_share=0.7)),
        (5, spoiler.adding_events(pop, "electrode_pop", (1.2, 15))),
        (3, spoiler.replacing(noises.coloured((15, 30), (45, 200), slopes=(0,)))),
        (3, spoiler.replacing(noises.white)),
        (2, spoiler.clipping(0.05, 0.05)),
        (3, spoiler.dropping_out),
        (1, spoiler.stuttering),
    ]

    def slow_artifacts(harms: Band) -> list[tuple[float, Change]]:
        return [
            (18, spoiler.adding(motion, "motion", harms, whole_share=0.1)),
            (10, spoiler.adding(noises.simulated("motion", (1, 2)), "motion", harms, 0.1)),
            (4, spoiler.adding(noises.shifts(), "motion", harms)),
        ]

    def too_large(window: Window, rng: Generator) -> Window:
        """However large the background is, one wave of the sleeping brain's is not as large."""
        span = spoiler.stretch(window, rng, whole_share=0)
        artifact = pick((motion, noises.shifts()), rng)(len(window.values), window.rate, rng)
        burst = band_pass(artifact, window.rate, _WAVES)[span]
        burst *= tukey(len(burst), 0.5)
        values = window.values.copy()
        values[span] += burst * log_uniform(*_TOO_LARGE_UV, rng) / (np.abs(burst).max() + 1e-12)
        return note_harm(window, values, ruin(window, span), "motion")

    always.append((14, too_large))
    # A slow artifact cannot be told from the brain's own waves unless it is well above their size.
    awake = [
        *always,
        *slow_artifacts((3.5, 20)),
        (14, spoiler.adding_events(_blink_or_glance, "eye_movement", (2, 10))),
        (6, spoiler.adding(eyes, "eye_movement", (3.5, 15))),
    ]
    return awake, [*always, *slow_artifacts((5, 25))]


def _largest_wave(source: Source) -> Source:
    """Two seconds around a piece's largest slow wave, faded at both ends and of unit height."""
    reach = round(source.rate)
    slow = band_pass(source.values, source.rate, (0.4, 5))
    peak = reach + np.abs(slow[reach:-reach]).argmax()
    wave = slow[peak - reach : peak + reach] * np.hanning(2 * reach)
    return source._replace(values=wave / np.abs(wave).max())


def _without_slow_waves(window: Window, rng: Generator) -> Window:
    faster = band_pass(window.values, window.rate, (rng.uniform(2, 5), np.inf))
    return window._replace(values=faster + rng.uniform(0.1, 0.5) * (window.values - faster))


def _other_gain(window: Window, rng: Generator) -> Window:
    """Seizures are several times larger in children, and within the skull."""
    return window._replace(values=window.values * log_uniform(1, 6, rng))


def waking(folder: Path) -> Iterator[Source]:
    """Yield each scalp channel of the recordings that their publisher cleaned."""
    for path, subject in train_records(folder, "eegmat"):
        recording = read_edf(path.with_suffix(".edf"))
        scalp = recording.data[:19, : round(60 * recording.sample_rate)]  # padding follows
        yield from (Source(subject, channel, recording.sample_rate) for channel in scalp)


def eye_movements(folder: Path) -> Iterator[Source]:
    """Yield the livelier half of an electro-oculogram in REM sleep."""
    found = [
        Source("", channel[span], clip.rate)
        for clip in train_clips(folder / "masks/eog_sleep.npz")
        for channel in clip.signal
        for span in pieces(clip.length, clip.rate, _SECONDS)
    ]
    found.sort(key=lambda source: source.values.std())
    yield from found[len(found) // 2 :]


def _caps(folder: Path) -> Iterator[Source]:
    for clip in train_clips(folder / "masks/eeg_cap19.npz"):
        yield from (Source(f"eegmat {clip.group}", channel, clip.rate) for channel in clip.signal)


def _sleep(folder: Path, stages: set[str]) -> Iterator[Source]:
    for clip in train_clips(folder / "masks/eeg_yasa.npz"):
        if clip.note in stages:
            yield from 10 * [Source("", clip.signal[0], clip.rate)]
    for clip in train_clips(folder / "masks/eeg_sleep.npz"):
        for start, stop in clip.events.T[np.isin(clip.event_names, list(stages))]:
            values = clip.signal[0, start:stop]
            for span in pieces(len(values), clip.rate, _SECONDS):
                if not _has_muscle_burst(values[span], clip.rate):
                    yield Source(clip.subject, values[span], clip.rate)


def _has_muscle_burst(values: np.ndarray, rate: float) -> bool:
    fast = band_pass(values, rate, (28, np.inf))
    sizes = fast.reshape(-1, round(rate / 2)).std(axis=1)
    return sizes.max() > 3 * np.median(sizes)


def _seizures(folder: Path) -> Iterator[Source]:
    for clip in train_clips(folder / "masks/eeg_seizures.npz"):
        for channel in clip.signal:
            for span in pieces(clip.length, clip.rate, 12):
                values = channel[span]
                muscle = band_pass(values, clip.rate, (28, np.inf)).std()
                brain = band_pass(values, clip.rate, (2, 20)).std()
                if muscle < 0.35 * brain and not _has_muscle_burst(values, clip.rate):
                    yield Source(clip.subject, values, clip.rate)


def _simulated(states: tuple[str, ...], rng: Generator) -> Iterator[Source]:
    rate = 200.0
    for number in range(300):
        state = pick(states, rng)
        recording = simulate_eeg(_SECONDS, rate, state=state, variety=rng.uniform(0, 1.2), seed=rng)
        yield Source(f"simulated {number}", recording.data[0], rate)


def _blink_or_glance(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
    """As seen through an amplifier's high-pass filter."""
    time = np.arange(n_samples) / rate
    if rng.random() < 0.7:
        rise = time / rng.uniform(0.08, 0.18)
        wave = (rise * np.exp(1 - rise)) ** 3
    else:
        hold = rng.uniform(0.3, 1.5)
        wave = np.interp(time, [0, 0.07, hold, hold + 0.07], [0, 1, 1, 0])
    pole = np.exp(-2 * np.pi * log_uniform(0.05, 0.6, rng) / rate)
    return pick((-1, 1), rng) * lfilter([1, -1], [1, -pole], wave)
