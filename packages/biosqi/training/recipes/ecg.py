"""The ECG network: Holters, intensive care and hand-held devices, with every rhythm they hold."""

from collections.abc import Iterator
from pathlib import Path

import noises
import numpy as np
import pandas as pd
import wfdb
from corpus import (
    DataSet,
    Generator,
    Recipe,
    Source,
    log_uniform,
    pick,
    pieces,
    train_clips,
    train_records,
)
from damage import Spoiler, Tolerance, pop
from physiology import pause

from biocore import read_wfdb
from biocore.simulation import RHYTHMS, simulate_ecg

_WAVES = (0.7, 35)
_QRS = (5, 20)
_ANY = (0, np.inf)
_SECONDS = 16  # of a piece of a long record
_HEART_RATES = {"sinus": (25, 215), "vt": (110, 240), "af": (50, 150)}


def recipe(folder: Path, rng: Generator) -> Recipe:
    """Read the data in `folder`."""
    pauses = [(0.08, pause((1.5, 8), between_spikes=True))]
    data_sets = {
        "mitdb": DataSet(
            18,
            "MIT-BIH Arrhythmia Database (Moody and Mark 2001; ODC-By), where marked clean",
            list(_holters(folder, "mitdb")),
            pauses,
        ),
        "svdb": DataSet(
            10,
            "MIT-BIH Supraventricular Arrhythmia Database (Greenwald 1990; ODC-By), likewise",
            list(_holters(folder / "rhythm", "svdb")),
            pauses,
        ),
        "vfdb": DataSet(
            10,
            "MIT-BIH Malignant Ventricular Ectopy Database (Greenwald 1986; ODC-By)",
            list(_ventricular_rhythms(folder / "rhythm")),
            spoilt_share=0.3,
        ),
        "cinc2015": DataSet(
            3,
            "CinC Challenge 2015 (Clifford et al.; ODC-By): before alarms that experts found true",
            list(_true_alarms(folder / "rhythm")),
            spoilt_share=0,
        ),
        "ptbxl": DataSet(
            10,
            "PTB-XL (Wagner et al. 2020; CC BY 4.0): records with no noise remark",
            list(_ptbxl(folder)),
            pauses,
        ),
        "ludb": DataSet(
            6, "LUDB 1.0.1 (Kalyakulina et al. 2020; ODC-By)", list(leads(folder, "ludb")), pauses
        ),
        "chapman": DataSet(
            8,
            "Chapman-Shaoxing ECG database (Zheng et al. 2020; CC BY 4.0)",
            list(leads(folder / "rhythm", "chapman")),
        ),
        "simulated": DataSet(8, "biocore.simulation", list(_simulated(400, rng)), pauses),
        "cinc2011": DataSet(
            12,
            "CinC Challenge 2011 set A (ODC-By); lead labels: ECGAssess, 10.3389/fdgth.2022.847555",
            list(_cinc2011(folder)),
            spoilt_share=0,
        ),
        "cinc2017": DataSet(
            26,
            "CinC Challenge 2017 (Clifford et al.; ODC-By), with its 'too noisy' labels",
            list(_cinc2017(folder)),
            spoilt_share=0,
        ),
    }
    spoiler = Spoiler(
        for_shape=[Tolerance(_WAVES, _WAVES, 0.7), Tolerance(_ANY, _WAVES, 3.0)],
        for_rate=[Tolerance(_QRS, _QRS, 0.9), Tolerance(_ANY, _WAVES, 8.0)],
    )
    motion = noises.real(noises.electrode_noise(folder, "em"), highpass=(0.3, 2))
    muscle = noises.real(noises.electrode_noise(folder, "ma"), highpass=(3, 15))
    wander = noises.real(noises.electrode_noise(folder, "bw"), highpass=(0.02, 0.1))
    damage = [
        (30, spoiler.adding(motion, "motion", whole_share=0.15)),
        (8, spoiler.adding(noises.simulated("motion"), "motion")),
        (18, spoiler.adding(muscle, "muscle_noise", whole_share=0.15)),
        (5, spoiler.adding(noises.simulated("muscle_noise"), "muscle_noise")),
        (3, spoiler.adding(wander, "baseline_wander", whole_share=1)),
        (3, spoiler.adding(noises.simulated("baseline_wander"), "baseline_wander", whole_share=1)),
        (5, spoiler.adding(noises.mains, "line_noise", whole_share=0.7)),
        (7, spoiler.adding_events(pop, "electrode_pop")),
        (5, spoiler.replacing(noises.coloured((0.1, 6), (12, 100)))),
        (2, spoiler.replacing(noises.white)),
        (1, spoiler.replacing(motion, "motion")),
        (4, spoiler.clipping(0.07, 0.25)),
        (4, spoiler.dropping_out),
        (1, spoiler.stuttering),
    ]
    return Recipe(
        data_sets=data_sets,
        damage=damage,
        noise_credits={"nstdb": noises.NSTDB_CREDIT},
        rates=(80, 100, 100, 125, 128, 128, 200, 250),
        highpass=(0.05, 1.5),
        lowpass=(20, 150),
        n_examples=70_000,
        spacings=(1, 2, 4),  # long recordings are mostly ECG, so this network is the leanest
        steps=14_000,
    )


def leads(folder: Path, data_set: str) -> Iterator[Source]:
    """Yield every lead of a set of short, clean records."""
    for path, subject in train_records(folder, data_set):
        recording = read_wfdb(path)
        for lead in recording.data:
            if np.isfinite(lead).all() and lead.any():
                yield Source(subject, lead, recording.sample_rate)


def _holters(folder: Path, data_set: str) -> Iterator[Source]:
    """What the annotators left marked as clean. A piece counts more for each kind of rare beat."""
    for path, subject in train_records(folder, data_set):
        recording = read_wfdb(path)
        notes = wfdb.read_annotations(path.with_suffix(".atr"))
        symbols = np.array(notes.symbol)
        changes = pd.Series(np.where(symbols == "~", notes.subtype, np.nan))
        noisy_leads = changes.ffill().fillna(0).to_numpy(int)  # one bit for each lead
        for span in pieces(recording.n_samples, recording.sample_rate, _SECONDS):
            first, stop = np.searchsorted(notes.sample, [span.start, span.stop])
            inside = slice(max(first - 1, 0), stop)
            beats = "".join(symbols[inside])
            if "|" in beats:  # an isolated artifact
                continue
            repeats = 1 + 2 * ("V" in beats) + 3 * ("VV" in beats) + 6 * ("VVV" in beats)
            for k, lead in enumerate(recording.data):
                if not (noisy_leads[inside] & (1 << k)).any() and np.isfinite(lead[span]).all():
                    yield from repeats * [Source(subject, lead[span], recording.sample_rate)]


def _ventricular_rhythms(folder: Path) -> Iterator[Source]:
    """Pieces with tachycardia, flutter or fibrillation and no noise; onsets count most."""
    for path, subject in train_records(folder, "vfdb"):
        recording = read_wfdb(path)
        notes = wfdb.read_annotations(path.with_suffix(".atr"))
        rhythms = [note.strip("(\0") for note in notes.aux_note]
        for span in pieces(recording.n_samples, recording.sample_rate, _SECONDS):
            first, stop = np.searchsorted(notes.sample, [span.start, span.stop])
            inside = set(rhythms[max(first - 1, 0) : stop])
            if inside & {"VT", "VFL", "VF", "VFIB"} and not inside & {"NOISE", "ASYS"}:
                for lead in recording.data[:, span]:
                    if np.isfinite(lead).all():
                        repeats = 4 if len(inside) > 1 else 1
                        yield from repeats * [Source(subject, lead, recording.sample_rate)]


def _true_alarms(folder: Path) -> Iterator[Source]:
    alarms = pd.read_csv(folder / "cinc2015/alarms.csv").query("true == 1 and split == 'train'")
    for record in alarms.record:
        recording = read_wfdb(folder / "cinc2015" / record)
        for lead in recording.data:
            if np.isfinite(lead).all():
                yield Source(f"cinc2015 {record}", lead, recording.sample_rate, verdict=True)


def _ptbxl(folder: Path) -> Iterator[Source]:
    table = pd.read_csv(folder / "ptbxl/ptbxl_database.csv", index_col="ecg_id")
    remarks = ["baseline_drift", "static_noise", "burst_noise", "electrodes_problems"]
    for path, subject in train_records(folder, "ptbxl"):
        row = table.loc[int(path.name)]
        if row[remarks].isna().all():
            recording = read_wfdb(path.parent / row.filename_hr)
            yield from (Source(subject, lead, recording.sample_rate) for lead in recording.data)


def _cinc2011(folder: Path) -> Iterator[Source]:
    """A lead with no label of its own is usable if its record is, and else unknown."""
    for clip in train_clips(folder / "quality/ecg_cinc2011.npz"):
        for lead, label in zip(clip.signal, clip.channel_label, strict=True):
            if np.ptp(lead) > 0 and (label >= 0 or clip.label):
                source = Source(clip.subject, lead, clip.rate, verdict=label != 0)
                yield from [source] * (1 if source.verdict else 4)  # few leads are bad but not flat


def _cinc2017(folder: Path) -> Iterator[Source]:
    for name in ("quality/ecg_cinc2017.npz", "rhythm/cinc2017.npz"):
        for clip in train_clips(folder / name):
            source = Source(clip.subject, clip.signal[0], clip.rate, verdict=clip.note != "~")
            yield from [source] * (2 if clip.note in "~A" else 1)  # the two that look most alike


def _simulated(count: int, rng: Generator) -> Iterator[Source]:
    rate = 250.0
    for number in range(count):
        rhythm = pick((*RHYTHMS, "sinus", "af"), rng)
        simulated = simulate_ecg(
            _SECONDS,
            rate,
            leads=("I", "II", "V2", "V5"),
            rhythm=rhythm,
            heart_rate=log_uniform(*_HEART_RATES.get(rhythm, (48, 120)), rng),
            rr_variation=rng.uniform(0, 0.08),
            qrs_ms=rng.uniform(60, 150),
            t_mv=rng.normal(0.2, 0.3),
            st_mv=rng.normal(0, 0.08),
            noise_mv=rng.uniform(0.0002, 0.005),
            variety=rng.uniform(0, 1.2),
            seed=rng,
        )
        _, *larger_leads = sorted(simulated.recording.data, key=np.ptp)
        yield from (Source(f"simulated {number}", lead, rate) for lead in larger_leads)
