"""The manual's accuracy figures: python tests/benchmarks/accuracy.py DATA [quality|rhythms|ecg]"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb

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


def evaluate(title, rows, work, *options):
    pd.DataFrame(rows, columns=["file", "channel", "start", "stop", "label", "subject"]).to_csv(
        work / "labels.csv", index=False
    )
    run(title, "biosqi", "evaluate", work / "labels.csv", *options)


def quality(data, work):
    """Each labelled clip becomes a file, and is judged by the mean score of its windows."""
    for path in sorted(data.glob("quality/*.npz")):
        clips, rows = dict(np.load(path)), []
        labels = clips.get("channel_label", clips["label"][:, None])
        for i in np.flatnonzero(clips["split"] != "train"):
            np.savez(
                work / f"{i}.npz", data=clips["signal"][i, :, : clips["length"][i]], fs=clips["fs"]
            )
            seconds = clips["length"][i] / clips["fs"]
            rows += [
                (f"{i}.npz", f"ch{k}", 0, seconds, label, clips["group"][i])
                for k, label in enumerate(labels[i])
                if label >= 0
            ]
        evaluate(path.stem, rows, work, "--by-interval", "-t", clips["signal_type"])


def rhythms(data, work):
    """The first lead of MIT-BIH, wherever its annotators marked one rhythm and no noise."""
    stretches = []
    for row in pd.read_csv(data / "splits.csv", dtype=str).query("dataset == 'mitdb'").itertuples():
        header, marks = (
            data / f"mitdb/{row.record}.hea",
            wfdb.read_annotations(data / f"mitdb/{row.record}.atr"),
        )
        table = pd.DataFrame(
            {
                "start": marks.sample / 360,
                "symbol": marks.symbol,
                "note": marks.aux_note,
                "subtype": marks.subtype,
            }
        )
        table["rhythm"] = table.note.where(table.symbol == "+").ffill().str.strip("\0").map(RHYTHMS)
        table["noisy"] = (table.subtype & 1).where(table.symbol == "~").ffill() == 1
        table["stop"] = table.start.shift(-1)
        lead = wfdb.read_header(header).signals[0].name
        stretches.append(
            table.query("stop > start and not noisy").assign(
                file=header, channel=lead, label=1, subject=row.subject, split=row.split
            )
        )
    for (rhythm, split), own in pd.concat(stretches).groupby(["rhythm", "split"]):
        evaluate(
            f"MIT-BIH, {rhythm}, {split} split",
            own[["file", "channel", "start", "stop", "label", "subject"]],
            work,
        )


def ecg(data, work):
    records = (
        pd.read_csv(data / "splits.csv", dtype=str)
        .query("split == 'check'")
        .groupby("dataset")
        .record
    )
    for title, name, options in (
        ("LUDB, 12 leads", "ludb", []),
        ("LUDB, 12 leads, hybrid", "ludb", ["--backend", "hybrid"]),
        ("LUDB, 12 leads, neurokit2", "ludb", ["--backend", "neurokit2"]),
        ("LUDB, 1 lead", "ludb", ["--each-lead"]),
        ("QT Database", "qtdb", []),
        ("MIT-BIH, both leads", "mitdb", []),
        ("MIT-BIH, each lead alone", "mitdb", ["--each-lead"]),
    ):
        run(
            title,
            "ecgen-eval",
            "validate",
            *(data / name / record for record in records.get_group(name)),
            *options,
        )
    run(
        "PTB-XL against the machine",
        "ecgen-eval",
        "features",
        data / "ptbxl/records500",
        "-o",
        work / "f.csv",
    )
    ours = (
        pd.read_csv(work / "f.csv")
        .set_index("record")
        .qt_interval_ms.rename(lambda name: int(name[:5]))
    )
    machine = pd.read_csv(data / "ptbxl/machine_qt.csv", index_col="ecg_id").QT_Int_Global
    error = (ours - machine).reindex(records.get_group("ptbxl").astype(int)).dropna()
    print(
        f"QT in {len(error)} records: mean {error.mean():.1f} ms, MAE {error.abs().mean():.1f} ms"
    )
    print(f"{(error.abs() <= 30).mean():.1%} within 30 ms")


if __name__ == "__main__":
    for section in (quality, rhythms, ecg):
        if section.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as folder:
                section(Path(sys.argv[1]).absolute(), Path(folder))
