"""The arterial pressure network. Its windows stay in mmHg, since their level and size count."""

from collections.abc import Iterator
from pathlib import Path

import noises
import numpy as np
from corpus import (
    RUINED,
    DataSet,
    Generator,
    Recipe,
    Source,
    Window,
    log_uniform,
    pick,
    train_clips,
)
from damage import Spoiler, Tolerance, note_harm, pop, ruin
from devices import band_pass
from physiology import pause
from scipy.ndimage import gaussian_filter1d

from biocore.dsp import bridge_gaps
from biocore.simulation import band_noise
from recipes.ppg import CINC2015_CREDIT, before_alarms, simulated_pulses

_WAVES = (0.5, 12)
_PULSES = (0.7, 4)
_ANY = (0, np.inf)
_CAUSES = {"zeroed": "zeroed", "flushed": "flush", "dead": "no_signal", "damped": "damped"}
_SPOILER = Spoiler(
    for_shape=[Tolerance(_WAVES, _WAVES, 0.55), Tolerance(_ANY, _WAVES, 2.5)],
    for_rate=[Tolerance(_PULSES, _PULSES, 0.7), Tolerance(_ANY, _WAVES, 8.0)],
)


def recipe(folder: Path, rng: Generator) -> Recipe:
    """Read the data in `folder`."""
    clips = list(_intensive_care(folder))
    people = [(0.8, _another_person), (0.06, pause((1.2, 5)))]
    simulated = [_in_mmhg(source, rng) for source in simulated_pulses(600, rng)]
    data_sets = {
        "icu_clean": DataSet(
            55,
            f"{CINC2015_CREDIT}: clean by a program's labels",
            [source for source in clips if source.harm is None],
            people,
        ),
        "icu_faults": DataSet(
            12,
            f"{CINC2015_CREDIT}: faults by a program's labels",
            [source for source in clips if source.harm is not None],
            spoilt_share=0,
        ),
        "alarms": DataSet(
            13,
            f"{CINC2015_CREDIT}: before alarms that experts found true",
            list(before_alarms(folder, "abp")),
            people,
            spoilt_share=0.4,
        ),
        "simulated": DataSet(20, "biocore.simulation", simulated, people),
    }
    jolts = noises.real(noises.electrode_noise(folder, "em"), highpass=(0.5, 3))
    damage = [
        (25, _damp),
        (10, _flush),
        (8, _zero),
        (6, _block),
        (8, _SPOILER.clipping(0.12, 0.4)),
        (14, _clip_systoles),
        (12, _SPOILER.adding(jolts, "motion")),
        (8, _SPOILER.adding(noises.simulated("motion"), "motion")),
        (4, _SPOILER.adding(noises.coloured((5, 12), (15, 30)), "motion")),
        (3, _SPOILER.adding_events(pop, "motion")),
        (3, _SPOILER.adding(noises.mains, "line_noise", whole_share=0.8)),
        (4, _SPOILER.replacing(noises.coloured((0.1, 1), (3, 30)))),
        (2, _SPOILER.replacing(noises.white)),
        (3, _SPOILER.dropping_out),
        (1, _SPOILER.stuttering),
    ]
    return Recipe(
        data_sets=data_sets,
        damage=damage,
        noise_credits={"nstdb": noises.NSTDB_CREDIT},
        rates=(50, 100, 125, 125),
        highpass=None,
        lowpass=(10, 40),
        speeds=(0.7, 1.4),
        n_examples=32_000,
        steps=5000,
    )


def _intensive_care(folder: Path) -> Iterator[Source]:
    """A clean clip is vouched for in its middle third, and a faulty one where its mask is set."""
    for clip in train_clips(folder / "masks/abp_icu.npz"):
        values = bridge_gaps(clip.signal[0])
        if clip.note == "clean":
            _, middle, _ = np.split(values, 3)
            yield Source(clip.subject, middle, clip.rate)
        elif np.ptp(values) > 0:
            harm = np.tile(np.where(clip.mask, RUINED, np.nan), (2, 1))
            yield Source(clip.subject, values, clip.rate, harm, _CAUSES[clip.note])


def _in_mmhg(source: Source, rng: Generator) -> Source:
    pulses = (source.values - source.values.mean()) / source.values.std()
    return source._replace(values=rng.uniform(65, 110) + log_uniform(9, 24, rng) * pulses)


def _another_person(window: Window, rng: Generator) -> Window:
    """Vary the mean and the pulse pressure, from shock to hypertension."""
    mean = window.values.mean()
    pulses = (window.values - mean) * log_uniform(0.7, 1.4, rng)
    return window._replace(
        values=pulses + max(mean * log_uniform(0.6, 1.5, rng), 20 - pulses.min())
    )


def _blend(window: Window, other: np.ndarray, span: slice, rng: Generator) -> np.ndarray:
    share = np.zeros(len(other))
    share[span] = 1
    share = gaussian_filter1d(share, window.rate * log_uniform(0.01, 0.08, rng))
    return window.values + share * (other - window.values)


def _lasting(window: Window, rng: Generator) -> slice:
    """Where a fault lies that lasts: throughout, or on one side of some moment."""
    n_samples = len(window.values)
    moment = rng.integers(n_samples // 5, n_samples - n_samples // 5)
    return pick((slice(0, moment), slice(moment, n_samples), slice(0, n_samples)), rng)


def _clip_systoles(window: Window, rng: Generator) -> Window:
    """A monitor's scale is set too low, so that the rail need not be the window's extreme."""
    span = _lasting(window, rng)
    values = window.values.copy()
    values[span] = np.minimum(values[span], np.quantile(values[span], rng.uniform(0.5, 0.82)))
    harm = ruin(window, span)
    _, for_rate = harm
    for_rate[span] = 0.5
    return note_harm(window, values, harm, "clipping")


def _damp(window: Window, rng: Generator) -> Window:
    """A clot or a bubble shrinks and rounds the pulses, which can often still be counted."""
    span = _lasting(window, rng)
    mean = window.values.mean()
    rounded = band_pass(window.values - mean, window.rate, (0, log_uniform(1.2, 4, rng)))
    damped = log_uniform(0.06, 0.4, rng) * rounded
    harm = ruin(window, span)
    _, for_rate = harm
    for_rate[span] = 0.7 / damped.std()
    return note_harm(window, _blend(window, mean + damped, span, rng), harm, "damped")


def _held_at(window: Window, level: float, cause: str, rng: Generator) -> Window:
    span = _SPOILER.stretch(window, rng)
    unrest = band_noise(len(window.values), window.rate, 0.05, log_uniform(0.3, 20, rng), rng, 1)
    held = level + log_uniform(0.05, 2, rng) * unrest
    return note_harm(window, _blend(window, held, span, rng), ruin(window, span), cause)


def _flush(window: Window, rng: Generator) -> Window:
    return _held_at(window, rng.uniform(190, 320), "flush", rng)


def _zero(window: Window, rng: Generator) -> Window:
    return _held_at(window, rng.uniform(-10, 15), "zeroed", rng)


def _block(window: Window, rng: Generator) -> Window:
    """A closed stopcock leaves a pressure with no pulse for longer than a pause lasts."""
    n_samples = len(window.values)
    unrest = band_noise(n_samples, window.rate, 0.03, log_uniform(0.1, 20, rng), rng, 2)
    held = rng.uniform(20, 150) + log_uniform(0.1, 3, rng) * unrest
    return note_harm(window, held, ruin(window, slice(None)), "no_signal")
