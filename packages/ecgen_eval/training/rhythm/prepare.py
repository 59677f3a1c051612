"""Make the rhythm networks' training examples: `prepare.py DATA CACHE ROUND...`.

Each round is another seeded pass over the train split, with other stretches, leads and noise.
"""

import argparse
import pickle
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from augmenting import Noises, add_burst, add_pause, crop, vary_leads
from examples import Example, delineate, make_example, partners
from rearranging import RATE, Heart, broad_tachycardia, cut_heart, paroxysm, rearrange
from sources import FIBRILLATION, FLUTTER, SINUS, Source, load_sources

from biocore.dsp import resample
from biocore.intervals import lengths, overlap
from biocore.simulation import simulate_ecg
from ecgen_eval.features.beats import P_ON, QRS_OFF, QRS_ON

_LONG_S = 100.0
_SHORT_S = 10.0
_CROPS = {"mitdb": 18, "svdb": 12, "vfdb": 14, "cudb": 7}  # of each length, per record and round
_REARRANGED_PER_ROUND = 700
_PAROXYSMS_PER_ROUND = 150
_BURSTS_PER_ROUND = 250
_BROAD_TACHYCARDIAS_PER_ROUND = 80
_NOISES_PER_ROUND = 300
_DONATED_S = 12.0
_HEARTS_PER_HOLTER = 4
_SIMULATED_PER_ROUND = 140
_SIMULATED_RATES = {
    "sinus": (25, 280),
    "ectopic": (50, 110),
    "bigeminy": (50, 110),
    "af": (50, 180),
    "flutter": (50, 150),
    "paced": (50, 110),
    "vt": (110, 230),
}


def label_clean_beats(source: Source) -> Source:
    """Give a clean recording without beat labels the beats that the delineator finds in it."""
    if source.beats is not None or not source.is_clean:
        return source
    return replace(source, beats=delineate(source.signal, source.fs).rpeaks)


def collect_hearts(sources: list[Source]) -> list[Heart]:
    """Cut single beats from strips in plain sinus rhythm, and from Holters with their classes."""
    rng = np.random.default_rng(0)
    parts = []
    for source in sources:
        if source.rhythm != SINUS or source.beats is None:
            continue
        if not isinstance(source.classes, str):
            parts += [crop(source, _LONG_S, rng) for _ in range(_HEARTS_PER_HOLTER)]
        elif source.classes == "N":
            parts.append(source)
    hearts = [_heart_of(vary_leads(part, rng)) for part in parts]
    return [heart for heart in hearts if heart]


def _heart_of(source: Source) -> Heart | None:
    signal = resample(source.signal, source.fs, RATE)
    found = delineate(signal, RATE)
    labelled = np.append(np.broadcast_to(source.classes, len(source.beats)), "")
    classes = labelled[partners(found.rpeaks, source.beats * RATE / source.fs, RATE)]
    return cut_heart(source.subject, signal, found.points[[P_ON, QRS_ON, QRS_OFF]].T, classes)


def _stretches(
    sources: list[Source], hearts: list[Heart], rng: np.random.Generator
) -> Iterator[Source]:
    for source in sources:
        if source.dataset not in _CROPS:
            yield source
            continue
        for seconds in (_LONG_S, _SHORT_S) * _CROPS[source.dataset]:
            candidates = [crop(source, seconds, rng) for _ in range(rng.integers(1, 3))]
            yield max(candidates, key=_interest)
    for index in rng.integers(len(hearts), size=_REARRANGED_PER_ROUND):
        yield crop(rearrange(hearts[index], rng), rng.choice([_SHORT_S, 40.0]), rng)
    for _ in range(_SIMULATED_PER_ROUND):
        yield _simulated(rng)


def _simulated(rng: np.random.Generator) -> Source:
    """Noiseless textbook shapes and extreme rates, as generators of synthetic ECG give them."""
    rhythm = rng.choice(list(_SIMULATED_RATES))
    ecg = simulate_ecg(
        rng.choice([_SHORT_S, 20.0]),
        rng.choice([250.0, 500.0]),
        heart_rate=np.exp(rng.uniform(*np.log(_SIMULATED_RATES[rhythm]))),
        rhythm=rhythm,
        rr_variation=rng.uniform(0, 0.06),
        variety=rng.uniform(0, 1.2),
        qrs_ms=rng.uniform(70, 140),
        noise_mv=rng.uniform(0, 0.01),
        seed=rng,
    )
    classes = np.where(ecg.ventricular, "V", "NS" if rhythm == "ectopic" else "N")
    if rhythm == "paced":
        classes[:] = "Q"
    atrial_rhythm = {"af": FIBRILLATION, "flutter": FLUTTER}.get(rhythm, SINUS)
    signal = ecg.recording.data
    fs = ecg.recording.sample_rate
    subject = str(rng.integers(1000))
    return Source("simulated", subject, signal, fs, ecg.rpeaks, classes, atrial_rhythm)


def _interest(source: Source) -> float:
    """Seconds of ventricular rhythm and asystole, and the number of ectopic beats."""
    whole = np.array([[0, source.signal.shape[1]]])
    seconds = overlap(whole, source.spans_of("VT", "VF", "asystole"))[0] / source.fs
    return seconds + np.isin(source.classes, ["S", "V"]).sum()


def _spoil(source: Source, noises: Noises, rng: np.random.Generator) -> Source:
    has_beats = source.beats is not None and len(source.beats) > 4
    is_ventricular = source.spans_of("VT", "VF").any()
    draw = rng.random()
    if has_beats and not is_ventricular and draw < 0.12:
        source = add_pause(source, rng)
    elif has_beats and draw > 0.95:
        source = noises.replace_signal(source, rng)
    if rng.random() < 0.5:
        return source
    return noises.add(source, 0.9 if has_beats and not is_ventricular else 0.12, rng)


def make_round(
    sources: list[Source], hearts: list[Heart], noises: Noises, seed: int
) -> list[Example]:
    """Return one pass over the data."""
    rng = np.random.default_rng(seed)
    return [
        make_example(_spoil(vary_leads(stretch, rng), noises, rng))
        for stretch in _stretches(sources, hearts, rng)
    ]


def make_paroxysms(hearts: list[Heart], noises: Noises, seed: int) -> list[Example]:
    """Return changes of rhythm, which the databases show in only one person."""
    rng = np.random.default_rng([seed, 1])
    chances = np.array([6 if heart.ventricular else 1 for heart in hearts])
    chosen = rng.choice(len(hearts), _PAROXYSMS_PER_ROUND, p=chances / chances.sum())
    return [make_example(_spoil(paroxysm(hearts[index], rng), noises, rng)) for index in chosen]


def make_lookalikes(
    sources: list[Source], hearts: list[Heart], noises: Noises, seed: int
) -> list[Example]:
    """Return brief ventricular rhythms, of which the databases have few, and what mimics one."""
    rng = np.random.default_rng([seed, 2])
    hosts = [one for one in sources if one.dataset in ("mitdb", "svdb", "chapman", "ludb")]
    hosts = [host for host in hosts if len(host.beats) > 4 and not host.spans_of("VT", "VF").any()]
    chances = np.array([8 if host.dataset in _CROPS else 1 for host in hosts])
    donors = [one for one in sources if _lasting_spells(one).any()]
    stretches = []
    for index in rng.choice(len(hosts), _BURSTS_PER_ROUND, p=chances / chances.sum()):
        host = vary_leads(crop(hosts[index], _SHORT_S, rng), rng)
        donor = rng.choice([donor for donor in donors if donor.fold == host.fold])
        if len(host.beats):
            stretches.append(add_burst(host, _part_of_a_spell(donor, rng), rng))
    for index in rng.integers(len(hearts), size=_BROAD_TACHYCARDIAS_PER_ROUND):
        stretches.append(crop(broad_tachycardia(hearts[index], rng), 20.0, rng))
    stretches = [_spoil(stretch, noises, rng) for stretch in stretches]
    stretches += [noises.alone(_SHORT_S, rng) for _ in range(_NOISES_PER_ROUND)]
    return [make_example(stretch) for stretch in stretches]


def _lasting_spells(source: Source) -> np.ndarray:
    spells = source.spans_of("VT", "VF").astype(int)
    return spells[lengths(spells) > _DONATED_S * source.fs]


def _part_of_a_spell(source: Source, rng: np.random.Generator) -> Source:
    start, stop = rng.choice(_lasting_spells(source))
    spell = Source(source.dataset, source.subject, source.signal[:, start:stop], source.fs)
    return crop(spell, _DONATED_S, rng)


def main() -> None:
    """Write a file of examples per round."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("rounds", type=int, nargs="*")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    records = arguments.cache / "records.pickle"
    if not records.exists():
        sources = [label_clean_beats(source) for source in load_sources(arguments.data)]
        records.write_bytes(pickle.dumps((sources, collect_hearts(sources))))
    sources, hearts = pickle.loads(records.read_bytes())
    noises = Noises(arguments.data)
    for seed in arguments.rounds:
        examples = make_round(sources, hearts, noises, seed)
        examples += make_paroxysms(hearts, noises, seed)
        examples += make_lookalikes(sources, hearts, noises, seed)
        (arguments.cache / f"round{seed}.pickle").write_bytes(pickle.dumps(examples))


if __name__ == "__main__":
    main()
