"""The training records, all at one rate, with whatever is known about their waves."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb

from biocore.dsp import resample
from biocore.leads import STANDARD_LEADS
from biocore.simulation import simulate_ecg
from ecgen_eval.features.supplied.marks import (
    ABSENT,
    BEAT_SYMBOLS,
    BOUNDARIES,
    N_MARKS,
    P_BOUNDS,
    P_ONSET,
    PEAK,
    T_BOUNDS,
    T_OFFSET,
    align_leads,
    read_marks,
)

RATE = 500.0
CREDITS = {
    "ludb": "LUDB 1.0.1 (Kalyakulina et al. 2020; ODC-By): cardiologists' wave boundaries",
    "qtdb": "QT Database (Laguna et al. 1997; ODC-By): its manual wave boundaries",
    "mitdb": "MIT-BIH Arrhythmia Database (Moody and Mark 2001; ODC-By): "
    "its beat and rhythm labels",
    "ptbxl": "PTB-XL (Wagner et al. 2020; CC BY 4.0): model-labelled waves; its rhythm diagnoses",
    "cinc2011": "CinC Challenge 2011 set A (ODC-By): "
    "model-labelled waves; bad leads per ECGAssess as noise",
    "cinc2017": "CinC Challenge 2017 (Clifford et al.; ODC-By): "
    "model-labelled waves; its rhythm labels",
    "nstdb": "MIT-BIH Noise Stress Test Database (Moody et al. 1984; ODC-By): noise",
    "simulated": "biocore.simulation",
}
_RHYTHM_SHARES = {
    "sinus": 0.4,
    "ectopic": 0.07,
    "bigeminy": 0.05,
    "af": 0.2,
    "flutter": 0.12,
    "paced": 0.1,
    "vt": 0.06,
}
_RATES_BPM = {"sinus": (24, 305), "vt": (110, 290), "af": (45, 190)}
_OTHER_RATES_BPM = (45, 130)


@dataclass(frozen=True)
class Record:
    """One recording at `RATE`."""

    subject: str
    signal: np.ndarray  # (leads, samples)
    marks: np.ndarray  # (leads or 1, beats, 7) as in ecgen_eval.features.supplied.marks
    complete: np.ndarray  # per beat: no unmarked beat lies between it and the next
    focus: np.ndarray  # samples around which to cut, repeated to weight them
    fibrillating: bool = False  # or in flutter, by its data set's diagnosis: it has no P waves

    def marks_of(self, leads: np.ndarray) -> np.ndarray:
        """Return a copy of these leads' marks, or of the one set that all leads share."""
        return self.marks[leads if len(self.marks) > 1 else [0]]


def load(folder: Path, rng: np.random.Generator) -> dict[str, list[Record]]:
    """Read the train split of every data set, and simulate the rhythms and rates they lack."""
    splits = pd.read_csv(folder / "splits.csv", dtype=str).query("split == 'train'")
    readers = {"ludb": _ludb, "qtdb": _qtdb, "mitdb": _mitdb, "ptbxl": _ptbxl}
    corpus: dict[str, list[Record]] = {name: [] for name in readers}
    for row in splits[splits.dataset.isin(readers)].itertuples():
        record = readers[row.dataset](folder / row.dataset, row.record)
        # The QT Database's sel104 is cut from MIT-BIH's 104, so they share a fold.
        prefix = "ludb " if row.dataset == "ludb" else ""
        corpus[row.dataset].append(
            replace(record, subject=prefix + row.subject.removeprefix("sel"))
        )
    for name in ("cinc2011", "cinc2017"):
        corpus[name] = _clips(folder / f"quality/ecg_{name}.npz")
    corpus["simulated"] = [_simulated(rng) for _ in range(1500)]
    return corpus


def with_marks(signal: np.ndarray, marks: np.ndarray, complete: np.ndarray | bool = True) -> Record:
    """Make a record that is cut around its marked beats."""
    peaks = np.nanmedian(marks[:, :, PEAK], axis=0)
    return Record("", signal.astype(np.float32), marks, np.full(len(peaks), complete), peaks)


def _read(path: Path, kind: str = "physical") -> tuple[np.ndarray, float]:
    """The signal at `RATE`, and what the record's sample numbers must be multiplied by."""
    record = wfdb.read_record(path, layout="expanded", kind=kind)
    signal = np.array(record.signals.values, dtype=float)
    return _at_rate(signal, record.metadata.fs), RATE / record.metadata.fs


def _at_rate(signal: np.ndarray, fs: float) -> np.ndarray:
    return signal if fs == RATE else resample(signal, fs, RATE)


def _ludb(folder: Path, name: str) -> Record:
    signal, _ = _read(folder / name, "digital")  # its header gains break Einthoven's law
    leads = [read_marks(folder / f"{name}.{lead.lower()}").marks for lead in STANDARD_LEADS]
    return with_marks(signal, align_leads(leads, RATE))


def _qtdb(folder: Path, name: str) -> Record:
    signal, scale = _read(folder / name)
    marks = read_marks(folder / f"{name}.q1c").marks * scale
    t_waves = marks[:, T_BOUNDS]
    t_waves[t_waves == ABSENT] = np.nan  # an unmarked T wave is one whose end was unclear
    gaps = np.diff(marks[:, PEAK], append=np.inf)
    return with_marks(signal, marks[None], gaps < 1.45 * np.quantile(gaps[:-1], 0.25))


def _mitdb(folder: Path, name: str) -> Record:
    signal, scale = _read(folder / name)
    marked = read_marks(folder / f"{name}.atr")
    marks = marked.marks * scale
    notes = wfdb.read_annotations(folder / f"{name}.atr")
    table = pd.DataFrame({"symbol": notes.symbol, "note": notes.aux_note})
    table["rhythm"] = table.note.where(table.symbol == "+").ffill()
    beats = table[table.symbol.isin(BEAT_SYMBOLS)]
    has_no_p = beats.symbol.isin(["V", "E"]) | beats.rhythm.str.startswith("(AF")
    marks[has_no_p.to_numpy(), P_BOUNDS] = ABSENT
    flutter_edges_passed = np.searchsorted(marked.flutter.ravel() * scale, marks[:, PEAK])
    record = with_marks(signal, marks[None], np.diff(flutter_edges_passed, append=-1) == 0)
    shares = table.symbol.map(table.symbol.value_counts(normalize=True))
    is_unusual = (shares < 0.1) & ~table.symbol.isin(["!", "[", "]"])  # rare beats and noise marks
    unusual = notes.sample[is_unusual] * scale
    return replace(record, focus=np.concatenate([record.focus, np.repeat(unusual, 4)]))


def _ptbxl(folder: Path, name: str) -> Record:
    signal, _ = _read(folder / f"records500/{int(name) // 1000 * 1000:05}/{int(name):05}_hr")
    diagnoses = _ptbxl_diagnoses(folder)[int(name)]
    return replace(_unlabelled(signal), fibrillating="AFIB" in diagnoses or "AFLT" in diagnoses)


@cache
def _ptbxl_diagnoses(folder: Path) -> pd.Series:
    return pd.read_csv(folder / "ptbxl_database.csv", index_col="ecg_id").scp_codes


def _clips(path: Path) -> list[Record]:
    clips = dict(np.load(path))
    notes = clips.get("note", clips["split"])
    records = []
    for i in np.flatnonzero((clips["split"] == "train") & (clips["label"] == 1)):
        signal = _at_rate(clips["signal"][i, :, : clips["length"][i]], float(clips["fs"]))
        subject = f"{path.stem} {clips['group'][i]}"
        records.append(replace(_unlabelled(signal), subject=subject, fibrillating=notes[i] == "A"))
    return records


def _unlabelled(signal: np.ndarray) -> Record:
    return with_marks(signal, np.empty((1, 0, N_MARKS)))


def _simulated(rng: np.random.Generator) -> Record:
    rhythm = str(rng.choice(list(_RHYTHM_SHARES), p=list(_RHYTHM_SHARES.values())))
    slowest, fastest = _RATES_BPM.get(rhythm, _OTHER_RATES_BPM)
    rate = np.exp(rng.uniform(np.log(slowest), np.log(fastest)))
    p_ms = rng.uniform(75, 130) * min(1, (100 / rate) ** 0.5)
    delay_ms = rng.gamma(2, 30) if rng.random() < 0.8 else rng.uniform(100, 280)
    qrs_ms = rng.uniform(65, 110) if rng.random() < 0.75 else rng.uniform(110, 180)
    qtc_ms = rng.uniform(350, 450 if rng.random() < 0.6 else 620)
    ecg = simulate_ecg(
        12.0,
        RATE,
        heart_rate=rate,
        rhythm=rhythm,
        p_ms=p_ms,
        pr_ms=p_ms + 10 + delay_ms * min(1, 70 / rate),
        qrs_ms=qrs_ms,
        qt_ms=qtc_ms * (60 / rate) ** rng.uniform(0.25, 0.45),
        t_mv=rng.choice([-1, 1, 1]) * np.exp(rng.uniform(np.log(0.05), np.log(1.4))),
        st_mv=rng.normal(0, 0.15) * (rng.random() < 0.3),
        axis_deg=rng.normal(45, 40),
        rr_variation=rng.uniform(0, 0.06),
        variety=rng.uniform(0, 1.2),
        noise_mv=0.0,
        seed=rng,
    )
    marks = np.stack([ecg.rpeaks, *(ecg.waves[f"ECG_{name}"] for name in BOUNDARIES)], axis=1)
    p_waves = marks[1:, P_BOUNDS]
    p_waves[np.isnan(p_waves)] = ABSENT
    is_hidden_in_t = marks[1:, P_ONSET] < marks[:-1, T_OFFSET] - 0.02 * RATE
    p_waves[is_hidden_in_t] = ABSENT
    return with_marks(ecg.recording.data, marks[None])
