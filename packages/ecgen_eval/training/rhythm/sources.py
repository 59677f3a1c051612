"""The training records, with whatever their labels say about beats and rhythms.

Labels differ in what they tell, so each is a set of allowed answers: a beat in a strip diagnosed
with ventricular extrasystoles may be N, V or F.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb

from biocore.intervals import Spans, make_spans, merge_spans, runs

CREDITS = {
    "mitdb": "MIT-BIH Arrhythmia Database (Moody and Mark 2001; ODC-By)",
    "svdb": "MIT-BIH Supraventricular Arrhythmia Database (Greenwald 1990; ODC-By)",
    "vfdb": "MIT-BIH Malignant Ventricular Ectopy Database (Greenwald 1986; ODC-By)",
    "cudb": "Creighton University Ventricular Tachyarrhythmia Database (Nolle et al. 1986; ODC-By)",
    "chapman": "Chapman-Shaoxing ECG database (Zheng et al. 2020; CC BY 4.0)",
    "cinc2017": "CinC Challenge 2017 (Clifford et al.; ODC-By)",
    "cinc2015": "CinC Challenge 2015 (Clifford et al.; ODC-By)",
    "ludb": "LUDB 1.0.1 (Kalyakulina et al. 2020; ODC-By)",
    "ptbxl": "PTB-XL (Wagner et al. 2020; CC BY 4.0)",
    "simulated": "biocore.simulation",
    "noise": "MIT-BIH Noise Stress Test Database (Moody et al. 1984; ODC-By)",
}
N_FOLDS = 4
_ASYSTOLE_REPEATS = 4
SINUS, FIBRILLATION, FLUTTER = "sinus", "AF", "flutter"  # "sinus" is any rhythm but the other two
ANY_CLASS = "NSVFQ"
_CLASS_SYMBOLS = {"N": "NLRBej", "S": "AaJSn", "V": "VEr", "F": "F", "Q": "/f", ANY_CLASS: "Q?"}
_CLASS_OF_SYMBOL = {symbol: name for name, symbols in _CLASS_SYMBOLS.items() for symbol in symbols}
_SPAN_OF_NOTE = {
    "AFIB": FIBRILLATION,
    "AF": FIBRILLATION,
    "AFL": FLUTTER,
    "VT": "VT",
    "VFL": "VF",
    "VF": "VF",
    "VFIB": "VF",
    "ASYS": "asystole",
    "NOISE": "noise",
}
_IRREGULAR_CHANGE = 0.09
_ALL_LEADS_UNREADABLE = 48  # bits of a signal quality mark's subtype


@dataclass
class Source:
    """One recording.

    Attributes:
        signal: (leads, samples).
        beats: The labelled beats' samples. `None` leaves them to the delineator.
        classes: The allowed classes, as letters: per labelled beat, or one text for all beats.
        rhythm: The atrial rhythm outside `spans`; `None` if unknown.
        spans: Samples by name: AF, flutter, VT, VF, asystole, noise, "no ECG", and where the
            labels leave the ventricular rhythm "unknown" or the atrial one "irregular".
        is_clean: Whether the delineator's beats can serve as the truth.
    """

    dataset: str
    subject: str
    signal: np.ndarray
    fs: float
    beats: np.ndarray | None = None
    classes: np.ndarray | str = ANY_CLASS
    rhythm: str | None = None
    spans: dict[str, Spans] = field(default_factory=dict)
    is_clean: bool = True

    @property
    def fold(self) -> int:
        """The fold of the subject, so that nobody is in two."""
        return zlib.crc32(self.subject.encode()) % N_FOLDS

    def spans_of(self, *names: str) -> Spans:
        """Return the union of the spans with these names."""
        chosen = [self.spans[name] for name in names if name in self.spans]
        return merge_spans(np.concatenate([np.empty((0, 2)), *chosen]))


def load_sources(data: Path) -> list[Source]:
    """Read the train split of every data set."""
    readers = (_holters, _chapman, _cinc2017, _cinc2015, _ludb, _ptbxl)
    return [source for read in readers for source in read(data)]


def read_signal(path: Path, kind: str = "physical") -> tuple[np.ndarray, float]:
    """Return a WFDB record's (leads, samples) and its rate."""
    record = wfdb.read_record(path, layout="expanded", kind=kind)
    return np.array(record.signals.values, dtype=np.float32), record.metadata.fs


def _train_split(folder: Path, dataset: str) -> pd.DataFrame:
    splits = pd.read_csv(folder / "splits.csv", dtype=str)
    return splits[(splits.dataset == dataset) & (splits.split == "train")]


def _holters(data: Path) -> Iterator[Source]:
    for dataset in ("mitdb", "svdb", "vfdb", "cudb"):
        folder = data if dataset == "mitdb" else data / "rhythm"
        for row in _train_split(folder, dataset).itertuples():
            yield _holter(folder / dataset / row.record, dataset, row.subject)


def _holter(path: Path, dataset: str, subject: str) -> Source:
    signal, fs = read_signal(path)
    marks = wfdb.read_annotations(path.with_suffix(".atr"))
    fields = ("sample", "symbol", "aux_note", "subtype")
    table = pd.DataFrame({name: getattr(marks, name) for name in fields})
    source = Source(dataset, subject, signal, fs, spans=_labelled_spans(table, signal.shape[1]))
    if dataset == "vfdb":  # it has rhythms, but no beats
        source.is_clean = False
        return source
    beats = table[table.symbol.isin(_CLASS_OF_SYMBOL)]
    source.beats = beats["sample"].to_numpy()
    if dataset != "cudb":  # which marks every beat N
        source.classes = beats.symbol.map(_CLASS_OF_SYMBOL).to_numpy(str)
        source.rhythm = SINUS
    if dataset == "svdb":  # which marks no rhythms
        source.spans["irregular"] = _irregular_spans(source)
    return source


def _irregular_spans(source: Source) -> Spans:
    """Where even the intervals between N beats vary so much that the atria may be fibrillating."""
    is_normal = source.classes == "N"
    intervals = pd.Series(np.log(np.diff(source.beats))).where(is_normal[1:] & is_normal[:-1])
    changes = intervals.diff().abs().rolling(40, min_periods=10, center=True).median()
    return source.beats[runs(changes.to_numpy() > _IRREGULAR_CHANGE)]


def _labelled_spans(marks: pd.DataFrame, n_samples: int) -> dict[str, Spans]:
    """Rhythm, fibrillation and quality marks each last until the next of their own sort."""
    rhythms = marks[marks.symbol == "+"]
    brackets = marks[marks.symbol.isin(["[", "]"])]
    qualities = marks[marks.symbol == "~"]
    is_unreadable = qualities.subtype & _ALL_LEADS_UNREADABLE == _ALL_LEADS_UNREADABLE
    sorts = [
        (rhythms, rhythms.aux_note.astype(str).str.strip("(\0").map(_SPAN_OF_NOTE)),
        (brackets, brackets.symbol.map({"[": "VF"})),
        (qualities, is_unreadable.map({True: "noise"})),
    ]
    found: dict[str, list[np.ndarray]] = {}
    for changes, names in sorts:
        edges = np.append(changes["sample"], n_samples)
        for name, span in zip(names, make_spans(edges[:-1], edges[1:]), strict=True):
            if isinstance(name, str):
                found.setdefault(name, []).append(span)
    return {name: np.array(spans) for name, spans in found.items()}


def _allowed_classes(text: str, supraventricular: str, ventricular: str) -> str:
    """N, and the ectopic classes whose patterns a strip's diagnoses match."""
    allowed = "N"
    if re.search(supraventricular, text):
        allowed += "S"
    if re.search(ventricular, text):
        allowed += "VF"
    return allowed


def _chapman(data: Path) -> Iterator[Source]:
    folder = data / "rhythm/chapman"
    for row in pd.read_csv(folder / "machine.csv").query("split == 'train'").itertuples():
        yield Source(
            "chapman",
            row.record,
            *read_signal(folder / row.record),
            classes=_allowed_classes(row.findings, "APB|ABI", "VPB|VET"),
            rhythm={"AFIB": FIBRILLATION, "AFL": FLUTTER}.get(row.rhythm, SINUS),
        )


def _cinc2017(data: Path) -> Iterator[Source]:
    classes = {"N": "N", "A": "NVF", "O": "NSVF", "~": "NSVF"}
    rhythms = {"N": SINUS, "A": FIBRILLATION, "O": SINUS, "~": None}
    for path in (data / "rhythm/cinc2017.npz", data / "quality/ecg_cinc2017.npz"):
        clips = dict(np.load(path))
        for clip in np.flatnonzero(clips["split"] == "train"):
            note = clips["note"][clip]
            yield Source(
                "cinc2017",
                str(clips["group"][clip]),
                clips["signal"][clip, :, : clips["length"][clip]].astype(np.float32),
                float(clips["fs"]),
                classes=classes[note],
                rhythm=rhythms[note],
                is_clean=False,
            )


def _cinc2015(data: Path) -> Iterator[Source]:
    """False alarms are real artifact with no VT or VF; a true one's place is not marked."""
    folder = data / "rhythm/cinc2015"
    for row in pd.read_csv(folder / "alarms.csv").query("split == 'train'").itertuples():
        signal, fs = read_signal(folder / row.record)
        source = Source("cinc2015", row.record, signal, fs)
        source.is_clean = bool(row.true) and row.alarm == "asystole"
        if row.true and row.alarm != "asystole":
            source.spans["unknown"] = np.array([[0, signal.shape[1]]])
        yield from [source] * (_ASYSTOLE_REPEATS if source.is_clean else 1)


def _ludb(data: Path) -> Iterator[Source]:
    for name in _train_split(data, "ludb").record:
        notes = (data / f"ludb/{name}.hea").read_text()
        signal, fs = read_signal(data / "ludb" / name, "digital")  # its header gains are wrong
        classes = _allowed_classes(notes, "Atrial extrasystole", "Ventricular extrasystole")
        if "ventricular pacing" in notes:
            classes = classes.replace("N", "Q")
        rhythm = SINUS
        if "Atrial fibrillation" in notes:
            rhythm = FIBRILLATION
        elif "Atrial flutter" in notes:
            rhythm = FLUTTER
        yield Source("ludb", f"ludb {name}", signal, fs, classes=classes, rhythm=rhythm)


def _ptbxl(data: Path) -> Iterator[Source]:
    diagnoses = pd.read_csv(data / "ptbxl/ptbxl_database.csv", index_col="ecg_id").scp_codes
    for number in _train_split(data, "ptbxl").record.astype(int):
        codes = diagnoses[number]
        path = data / f"ptbxl/records500/{number // 1000 * 1000:05}/{number:05}_hr"
        classes = _allowed_classes(codes, "PAC'|SVARR|BIGU|TRIGU|PRC", "PVC|BIGU|TRIGU|PRC")
        rhythm = FIBRILLATION if "AFIB" in codes else FLUTTER if "AFLT" in codes else SINUS
        signal, fs = read_signal(path)
        source = Source("ptbxl", f"ptbxl {number}", signal, fs, classes=classes, rhythm=rhythm)
        if "PACE" in codes:
            source.classes = ANY_CLASS
            source.rhythm = None
        yield source
