"""The real signals to learn from: clean ones to spoil, and ones that people have labelled. Train split only."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import wfdb

from biocore import read_edf, read_wfdb
from biosqi.indicators import beat_agreement_template

CREDITS = {
    "mitdb": "MIT-BIH Arrhythmia Database (Moody and Mark 2001; ODC-By): stretches that its annotators marked clean",
    "ptbxl": "PTB-XL (Wagner et al. 2020; CC BY 4.0): records with no noise remark",
    "ludb": "LUDB 1.0.1 (Kalyakulina et al. 2020; ODC-By)",
    "bidmc": "BIDMC (Pimentel et al. 2017; ODC-By): model-labelled PPG; respiration where its two annotators agree",
    "eegmat": "EEG During Mental Arithmetic Tasks (Zyma et al. 2019; ODC-By): cleaned by its publisher",
    "ecg_cinc2011": "CinC Challenge 2011 set A (ODC-By), with the lead labels of ECGAssess (10.3389/fdgth.2022.847555)",
    "ecg_cinc2017": "CinC Challenge 2017 (Clifford et al.; ODC-By), with its 'too noisy' labels",
    "ppg_butppg": "BUT PPG 2.0.0 (Nemcova et al. 2021; CC BY 4.0), with its quality labels",
    "simulated": "biocore.simulation",
}
NOISE_CREDIT = "MIT-BIH Noise Stress Test Database (Moody et al. 1984; ODC-By)"


class Source(NamedTuple):
    """One channel's stretch of signal."""

    subject: str
    values: np.ndarray
    rate: float
    usable: bool = True


def load(folder: Path, signal_type: str) -> tuple[dict[str, list[Source]], dict[str, list[Source]]]:
    """Return a type's clean sources and its labelled clips, each by data set."""
    splits = pd.read_csv(folder / "splits.csv", dtype=str).query("split == 'train'")
    readers = {
        "ecg": {"mitdb": _mitdb, "ptbxl": _ptbxl, "ludb": _ludb},
        "ppg": {"bidmc": _pulses},
        "resp": {"bidmc": _breaths},
        "eeg": {"eegmat": _eegmat},
        "generic": {"ludb": _ludb, "bidmc": _pulses, "eegmat": _eegmat},
    }[signal_type]
    clean = {
        name: [
            Source(f"{name} {row.subject}", values, rate)
            for row in splits[splits.dataset == name].itertuples()
            for values, rate in read(folder / name, row.record)
        ]
        for name, read in readers.items()
    }
    return clean, {
        name: _clips(folder / f"quality/{name}.npz")
        for name in CREDITS
        if name.startswith(f"{signal_type}_")
    }


def _clips(path: Path) -> list[Source]:
    clips = dict(np.load(path))
    labels = clips.get("channel_label", clips["label"][:, None])
    labels = np.where(
        labels < 0, clips["label"][:, None], labels
    )  # a lead with no label of its own takes its record's
    return [
        Source(
            f"{path.stem} {clips['group'][i]}",
            clips["signal"][i, lead, : clips["length"][i]].astype(float),
            float(clips["fs"]),
            bool(labels[i, lead]),
        )
        for i, lead in np.ndindex(labels.shape)
        if clips["split"][i] == "train"
    ]


def _pieces(n_samples: int, rate: float, seconds: float) -> list[slice]:
    length = round(seconds * rate)
    return [slice(start, start + length) for start in range(0, n_samples - length + 1, length // 2)]


def _mitdb(folder: Path, name: str) -> Iterator[tuple[np.ndarray, float]]:
    recording, notes = read_wfdb(folder / name), wfdb.read_annotations(folder / f"{name}.atr")
    symbols = np.array(notes.symbol)
    noise = (
        pd.Series(np.where(symbols == "~", notes.subtype, np.nan)).ffill().fillna(0).to_numpy(int)
    )
    for span in _pieces(recording.n_samples, recording.sample_rate, 24):
        inside = slice(
            max(np.searchsorted(notes.sample, span.start) - 1, 0),
            np.searchsorted(notes.sample, span.stop),
        )
        if not np.isin(
            symbols[inside], ["|", "!"]
        ).any():  # artifacts, and flutter, which has no beats
            repeats = 1 + 2 * (np.mean(symbols[inside] == "V") > 0.1)
            clean = [
                lead
                for k, lead in enumerate(recording.data)
                if not (noise[inside] & (1 << k)).any()
            ]
            yield from ((lead[span], recording.sample_rate) for lead in clean * repeats)


def _ptbxl(folder: Path, name: str) -> Iterator[tuple[np.ndarray, float]]:
    row = pd.read_csv(folder / "ptbxl_database.csv", index_col="ecg_id").loc[int(name)]
    if row[["baseline_drift", "static_noise", "burst_noise", "electrodes_problems"]].isna().all():
        yield from ((lead, 500.0) for lead in read_wfdb(folder / row.filename_hr).data)


def _ludb(folder: Path, name: str) -> Iterator[tuple[np.ndarray, float]]:
    yield from ((lead, 500.0) for lead in read_wfdb(folder / name).data)


def _pulses(folder: Path, name: str) -> Iterator[tuple[np.ndarray, float]]:
    recording = read_wfdb(folder / name, channels=["PLETH"])
    for span in _pieces(recording.n_samples, recording.sample_rate, 24):
        values = recording.data[0, span]
        beats = beat_agreement_template(values, recording.sample_rate, "ppg", (30, 220))
        if beats.valid and beats.evidence["template_correlation"] > 0.95:
            yield values, recording.sample_rate


def _breaths(folder: Path, name: str) -> Iterator[tuple[np.ndarray, float]]:
    recording, marks = (
        read_wfdb(folder / name, channels=["RESP"]),
        pd.read_csv(folder / f"{name}_breaths.csv"),
    )
    for span in _pieces(recording.n_samples, recording.sample_rate, 60):
        first, second = (
            marks[column][marks[column].between(span.start, span.stop)].to_numpy()
            for column in marks
        )
        if (
            min(len(first), len(second)) >= 3
            and abs(len(first) - len(second)) <= 1
            and np.diff(first).max() < 2.5 * np.median(np.diff(first))
        ):
            yield recording.data[0, span], recording.sample_rate


def _eegmat(folder: Path, name: str) -> Iterator[tuple[np.ndarray, float]]:
    recording = read_edf(folder / f"{name}.edf")
    scalp = recording.data[:19, : round(60 * recording.sample_rate)]  # padding follows the minute
    yield from ((channel, recording.sample_rate) for channel in scalp)
