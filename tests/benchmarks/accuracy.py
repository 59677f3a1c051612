"""The manual's accuracy figures: python tests/benchmarks/accuracy.py DATA [SECTION ...]"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb

LABEL_COLUMNS = ["file", "channel", "start", "stop", "label", "subject"]
RHYTHMS = {
    "(N": "sinus",
    "(AFIB": "atrial fibrillation",
    "(AFL": "atrial flutter",
    "(B": "bigeminy",
    "(T": "trigeminy",
    "(P": "paced",
    "(VT": "ventricular tachycardia",
}


def run(title, program, *arguments):
    print(f"\n{title}", flush=True)
    subprocess.run([Path(sys.executable).with_name(program), *map(str, arguments)], check=False)


def check_records(folder, data_set):
    """The rows of the folder's splits.csv that nothing was trained on."""
    splits = pd.read_csv(folder / "splits.csv", dtype=str)
    return splits[(splits.dataset == data_set) & (splits.split == "check")]


def evaluate(title, labels, work, *options):
    pd.DataFrame(labels, columns=LABEL_COLUMNS).to_csv(work / "labels.csv", index=False)
    run(title, "biosqi", "evaluate", work / "labels.csv", *options)


def quality(data, work):
    """Each labelled clip becomes a file, and is judged by the mean score of its windows."""
    for path in sorted(data.glob("quality/*.npz")):
        clips = dict(np.load(path))
        labels = clips.get("channel_label", clips["label"][:, None])
        rows = []
        for clip in np.flatnonzero(clips["split"] != "train"):
            length = clips["length"][clip]
            file = f"{clip}.npz"
            np.savez(work / file, data=clips["signal"][clip, :, :length], fs=clips["fs"])
            seconds = length / clips["fs"]
            for channel, label in enumerate(labels[clip]):
                if label >= 0:
                    rows.append((file, f"ch{channel}", 0, seconds, label, clips["group"][clip]))
        evaluate(path.stem, rows, work, "--by-interval", "-t", clips["signal_type"])


def clean_stretches(header):
    """The first lead from each mark to the next, wherever its annotators marked no noise."""
    description = wfdb.read_header(header)
    marks = wfdb.read_annotations(header.with_suffix(".atr"))
    symbols = pd.Series(marks.symbol)
    rhythm_notes = pd.Series(marks.aux_note).where(symbols == "+").ffill()
    noisy_leads = pd.Series(marks.subtype & 1).where(symbols == "~").ffill()
    table = pd.DataFrame({"start": marks.sample / description.fs})
    table["stop"] = table.start.shift(-1)
    table["rhythm"] = rhythm_notes.str.strip("\0").map(RHYTHMS)
    clean = table[(table.stop > table.start) & (noisy_leads != 1)]
    return clean.assign(file=header, channel=description.signals[0].name, label=1)


def arrhythmias(data, work):
    """How much of each of MIT-BIH's rhythms biosqi accepts."""
    stretches = [
        clean_stretches(data / f"mitdb/{row.record}.hea").assign(subject=row.subject)
        for row in check_records(data, "mitdb").itertuples()
    ]
    for rhythm, labels in pd.concat(stretches).groupby("rhythm"):
        evaluate(f"MIT-BIH, {rhythm}", labels, work)


def validate(title, folder, data_set, *options):
    paths = [folder / data_set / name for name in check_records(folder, data_set).record]
    run(title, "ecgen-eval", "validate", *paths, *options)


def waves(data, work):
    validate("LUDB, 12 leads", data, "ludb")
    validate("LUDB, 12 leads, hybrid", data, "ludb", "--backend", "hybrid")
    validate("LUDB, 12 leads, neurokit2", data, "ludb", "--backend", "neurokit2")
    validate("LUDB, 1 lead", data, "ludb", "--each-lead")
    validate("QT Database", data, "qtdb")


def rhythms(data, work):
    validate("MIT-BIH", data, "mitdb")
    for data_set in ("svdb", "cudb", "vfdb", "nstdb"):
        validate(data_set, data / "rhythm", data_set)


def machine(data, work):
    """The QT against an ECG machine's, with both kinds of boundary."""
    ids = check_records(data, "ptbxl").record.astype(int)
    reference = pd.read_csv(data / "ptbxl/machine_qt.csv", index_col="ecg_id").QT_Int_Global
    output = work / "features.csv"
    for boundaries in ("median", "global"):
        options = ("--boundaries", boundaries, "-o", output)
        run(f"PTB-XL, {boundaries}", "ecgen-eval", "features", data / "ptbxl/records500", *options)
        table = pd.read_csv(output)
        ours = table.qt_interval_ms.set_axis(table.record.str.removesuffix("_hr").astype(int))
        error = (ours - reference).reindex(ids).dropna()
        print(f"QT in {len(error)} records: mean {error.mean():.1f} ms")
        print(f"MAE {error.abs().mean():.1f} ms; {(error.abs() <= 30).mean():.1%} within 30 ms")


SECTIONS = {
    section.__name__: section for section in (quality, arrhythmias, waves, rhythms, machine)
}

if __name__ == "__main__":
    for name in sys.argv[2:] or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            SECTIONS[name](Path(sys.argv[1]).absolute(), Path(scratch))
