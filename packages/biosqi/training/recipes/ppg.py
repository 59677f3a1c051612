"""The PPG network: fingers in intensive care, watches and phones, mostly labelled by an ECG."""

from collections.abc import Iterator
from pathlib import Path

import noises
import numpy as np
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
from damage import Spoiler, Tolerance, pop
from devices import band_pass
from physiology import pause
from pulse_labels import harm_by_ecg, harm_by_eye

from biocore import read_wfdb
from biocore.dsp import bridge_gaps
from biocore.intervals import runs
from biocore.simulation import RHYTHMS, band_noise, simulate_ppg
from biosqi.indicators import beat_agreement_template

CINC2015_CREDIT = "CinC Challenge 2015 (Clifford et al.; ODC-By)"
_WAVES = (0.55, 8)
_PULSES = (0.7, 4)
_ANY = (0, np.inf)
_LEAST_SHOWN = 0.3  # of the harm: strides that drown the pulses look steady too
_SECONDS = 24  # of a piece of a long record
_HEART_RATES = {"sinus": (25, 170), "vt": (110, 200), "af": (45, 140)}


def recipe(folder: Path, rng: Generator) -> Recipe:
    """Read the data in `folder`."""
    pauses = [(0.05, pause((1.2, 5)))]
    intensive_care = list(_by_ecg(folder / "masks/ppg_icu.npz"))
    watches = [source._replace(subject="") for source in _by_ecg(folder / "masks/ppg_galaxy.npz")]
    phones = list(_phones(folder))
    spoiler = Spoiler(
        for_shape=[Tolerance(_WAVES, _WAVES, 0.7), Tolerance(_ANY, _WAVES, 4.0)],
        for_rate=[Tolerance(_PULSES, _PULSES, 0.8), Tolerance(_ANY, _WAVES, 10.0)],
    )
    moving = [source for source in watches + intensive_care if _is_ruined(source)]
    movement = noises.real(moving, highpass=(0.3, 0.9), speeds=(0.8, 1.8))
    jolts = noises.real(noises.electrode_noise(folder, "em"), highpass=(0.5, 1.5))
    exercise = [
        (6, _as_far_as_it_shows(spoiler.adding(_strides, "motion", (0.3, 3), whole_share=0.8))),
        (3, _as_far_as_it_shows(spoiler.adding(movement, "motion", (0.3, 5), whole_share=0.5))),
    ]
    vouched = list(_vouched(folder))
    data_sets = {
        "icu_clean": DataSet(
            20, f"{CINC2015_CREDIT}: where its ECG vouches for it", vouched, pauses
        ),
        "icu": DataSet(
            18, f"{CINC2015_CREDIT}: labelled by its ECG", intensive_care, spoilt_share=0.2
        ),
        "alarms": DataSet(
            5,
            f"{CINC2015_CREDIT}: pulses before alarms that experts found true",
            [*before_alarms(folder, "ppg"), *before_alarms(folder, "abp")],
            spoilt_share=0.3,
        ),
        "galaxy": DataSet(
            26,
            "GalaxyPPG (Park et al. 2025), labelled by a chest strap",
            watches,
            spoilt_share=0.15,
        ),
        "bidmc": DataSet(
            8,
            "BIDMC (Pimentel et al. 2017; ODC-By): where the pulses look alike",
            list(clean_pulses(folder)),
            pauses,
        ),
        "exercise": DataSet(
            14,
            f"{CINC2015_CREDIT}: played faster, with simulated strides",
            [source._replace(rate=1.4 * source.rate) for source in vouched],
            [(0.8, _smoothed)],
            spoilt_share=0.9,
            damage=exercise,
        ),
        "welltory": DataSet(
            4,
            "Welltory (Neshitov et al. 2021; CC0): where the pulses look alike",
            list(_clean_phones(folder)),
        ),
        "simulated": DataSet(18, "biocore.simulation", list(simulated_pulses(1500, rng)), pauses),
        "butppg": DataSet(
            9,
            "BUT PPG 2.0.0 (Nemcova et al. 2021; CC BY 4.0), with its quality labels",
            phones,
            spoilt_share=0,
        ),
    }
    damage = [
        (30, spoiler.adding(movement, "motion", (0.4, 10), whole_share=0.15)),
        (14, spoiler.adding(jolts, "motion", (0.4, 10), whole_share=0.1)),
        (12, spoiler.adding(noises.simulated("motion"), "motion", (0.4, 10))),
        (4, spoiler.adding(noises.shifts(), "motion")),
        (8, spoiler.uncoupling),
        (4, spoiler.adding(noises.simulated("muscle_noise"), "muscle_noise", whole_share=0.5)),
        (4, spoiler.adding(noises.simulated("baseline_wander"), "baseline_wander", whole_share=1)),
        (4, spoiler.adding(noises.mains, "line_noise", whole_share=0.8)),
        (4, spoiler.adding_events(pop, "electrode_pop")),
        (6, spoiler.replacing(noises.coloured((0.1, 1), (3, 30)))),
        (2, spoiler.replacing(noises.white)),
        (6, spoiler.clipping(0.3, 0.55)),
        (3, spoiler.dropping_out),
        (1, spoiler.stuttering),
    ]
    return Recipe(
        data_sets=data_sets,
        damage=damage,
        noise_credits={"nstdb": noises.NSTDB_CREDIT},
        rates=(20, 25, 25, 32, 50, 64, 64, 125),
        highpass=(0.05, 1.0),
        lowpass=(3.5, 20),
        speeds=(0.8, 1.7),
        most_harm=2.5,
        n_examples=70_000,
        units=40,
        steps=11_000,
    )


def _strides(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
    """A runner's cadence, and the swing of the arm at half of it."""
    cadence = rng.uniform(1.7, 3.1) + 0.06 * band_noise(n_samples, rate, 0.05, 1, rng)
    phase = 2 * np.pi * np.cumsum(cadence) / rate + rng.uniform(0, 4 * np.pi)
    vigour = np.exp(0.35 * band_noise(n_samples, rate, 0.05, 0.6, rng))
    return vigour * (np.sin(phase) + rng.uniform(0, 1.2) * np.sin(phase / 2))


def _as_far_as_it_shows(spoil: Change) -> Change:
    """Strides that rival the pulses make them wax and wane, and ruin only the faint ones."""

    def change(window: Window, rng: Generator) -> Window:
        spoilt = spoil(window, rng)
        shown = harm_by_eye(spoilt.values, spoilt.rate)
        harm = np.clip(shown, _LEAST_SHOWN * spoilt.harm, spoilt.harm)
        return spoilt._replace(harm=harm.astype(np.float32))

    return change


def _smoothed(window: Window, rng: Generator) -> Window:
    """At the wrist a fast pulse is nearly a sine."""
    band = (rng.uniform(0.3, 1), rng.uniform(3, 5.5))
    return window._replace(values=band_pass(window.values, window.rate, band))


def before_alarms(folder: Path, kind: str) -> Iterator[Source]:
    """Yield the last ten seconds before each true alarm, which are readable."""
    for clip in train_clips(folder / f"masks/{kind}_alarms.npz"):
        last = bridge_gaps(clip.signal[0])[-round(10 * clip.rate) :]
        yield Source(clip.subject, last, clip.rate)


def clean_pulses(folder: Path) -> Iterator[Source]:
    """Yield the pieces of BIDMC whose pulses all look alike."""
    for path, subject in train_records(folder, "bidmc"):
        recording = read_wfdb(path, channels=["PLETH"])
        for span in pieces(recording.n_samples, recording.sample_rate, _SECONDS):
            values = recording.data[0, span]
            if _likeness(values, recording.sample_rate) > 0.97:
                yield Source(subject, bridge_gaps(values), recording.sample_rate)


def _clean_phones(folder: Path) -> Iterator[Source]:
    for clip in train_clips(folder / "masks/ppg_welltory.npz"):
        for colour in clip.signal:
            for span in pieces(clip.length, clip.rate, 16):
                if _likeness(colour[span], clip.rate) > 0.93:
                    yield Source(clip.subject, bridge_gaps(colour[span]), clip.rate)


def _likeness(values: np.ndarray, rate: float) -> float:
    """The pulses' correlation with their template."""
    beats = beat_agreement_template(values, rate, "ppg", None)
    return beats.evidence["template_correlation"] if beats.valid else 0.0


def simulated_pulses(count: int, rng: Generator) -> Iterator[Source]:
    """Yield pulses of every rhythm and rate, most of them irregular."""
    rate = 64.0
    for number in range(count):
        rhythm = pick((*RHYTHMS, "sinus", "af", "af", "ectopic"), rng)
        recording = simulate_ppg(
            _SECONDS,
            rate,
            rhythm=rhythm,
            heart_rate=log_uniform(*_HEART_RATES.get(rhythm, (42, 110)), rng),
            rr_variation=rng.uniform(0, 0.08),
            variety=rng.uniform(0, 1.2),
            seed=rng,
        )
        yield Source(f"simulated {number}", recording.data[0], rate)


def _vouched(folder: Path) -> Iterator[Source]:
    for clip in train_clips(folder / "masks/ppg_icu.npz"):
        for start, stop in runs(clip.clean) * round(10 * clip.rate):
            source = Source(clip.subject, bridge_gaps(clip.signal[0, start:stop]), clip.rate)
            yield from [source] * round((stop - start) / clip.rate / 10)


def _by_ecg(path: Path) -> Iterator[Source]:
    """Pieces with the harm that the reference beats imply, where the reference is sound."""
    for clip in train_clips(path):
        values = bridge_gaps(clip.signal[0])
        beat_seconds = clip.reference_beats[clip.reference_beats >= 0] / clip.rate
        upright = -values if path.stem == "ppg_galaxy" else values  # a watch stores the light
        harm = harm_by_ecg(upright, clip.rate, beat_seconds)
        ten_seconds = np.arange(len(values)) // round(10 * clip.rate)
        harm[:, np.isnan(clip.reference_rate.take(ten_seconds, mode="clip"))] = np.nan
        for span in pieces(len(values), clip.rate, 16):
            if np.isfinite(harm[:, span]).mean() > 0.5 and np.ptp(values[span]) > 0:
                yield Source(clip.subject, values[span], clip.rate, harm[:, span], "motion")


def _is_ruined(source: Source) -> bool:
    assert source.harm is not None
    _, for_rate = source.harm
    return np.mean(for_rate > 1) > 0.7 and np.mean(np.diff(source.values) == 0) < 0.2


def _phones(folder: Path) -> Iterator[Source]:
    for clip in train_clips(folder / "quality/ppg_butppg.npz"):
        source = Source(clip.subject, clip.signal[0], clip.rate, verdict=bool(clip.label))
        yield from [source] * (2 if clip.label else 1)
