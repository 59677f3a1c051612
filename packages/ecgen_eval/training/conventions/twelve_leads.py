"""The twelve-lead strips of the train split, and where fitted numbers go."""

import argparse
import json
from pathlib import Path

import pandas as pd

from ecgen_eval import ECGDataset, load_ecg

MODELS = Path(__file__).resolve().parents[2] / "src/ecgen_eval/models"
FOLDS = 5  # each record is another patient's
CHAPMAN = "Chapman-Shaoxing (Zheng et al. 2020; CC BY 4.0)"
PTBXL = "PTB-XL (Wagner et al. 2020; CC BY 4.0)"


def data_folder(description: str | None) -> Path:
    """Return the command line's one argument."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data", type=Path, help="the folder that holds splits.csv, ptbxl and rhythm"
    )
    return parser.parse_args().data


def chapman(folder: Path) -> tuple[ECGDataset, pd.DataFrame]:
    """Return the strips, and a GE MUSE machine's figures for each."""
    table = pd.read_csv(folder / "rhythm/chapman/machine.csv", index_col="record")
    names = table.index[table.split == "train"]
    dataset = load_ecg([folder / f"rhythm/chapman/{name}.hea" for name in names])
    return dataset, table.loc[dataset.file_names]


def ptbxl(folder: Path) -> ECGDataset:
    """Return the strips at 500 Hz."""
    splits = pd.read_csv(folder / "splits.csv", dtype=str)
    numbers = splits.query("dataset == 'ptbxl' and split == 'train'").record.astype(int)
    return load_ecg(
        [folder / f"ptbxl/records500/{n // 1000 * 1000:05}/{n:05}_hr.hea" for n in numbers]
    )


def save(name: str, model: dict) -> None:
    """Write a model into the package, and show it."""
    text = json.dumps({"format_version": 1, **model}, indent=1)
    (MODELS / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    print(text)
