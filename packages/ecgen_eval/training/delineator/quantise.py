"""Turn the trained network into the one that ships, whose U-Net computes in 8 bits.

python packages/ecgen_eval/training/delineator/quantise.py DATA_FOLDER

That nearly halves its time. The stem and the head stay in floating point: the one keeps the result
independent of each lead's polarity, and the other places boundaries between samples.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
from onnxruntime import quantization

from ecgen_eval import load_ecg
from ecgen_eval.features.blocks import band_limit
from ecgen_eval.features.delineator.conditioning import condition

FLOAT_WEIGHTS = Path(__file__).with_name("float_weights.onnx")
MODELS = Path(__file__).resolve().parents[2] / "src/ecgen_eval/models"
SEED = 0
_N_STRIPS = 40
_HOLTER_SECONDS = 30
_TRUNK_LAYERS = ("first", "down", "context", "narrow", "up")


class Strips(quantization.CalibrationDataReader):
    """Inputs from the train split, on which the range of each layer's values is measured."""

    def __init__(self, folder: Path) -> None:
        self._inputs = ({"leads": condition(leads)[None, None]} for leads in _examples(folder))

    def get_next(self) -> dict[str, np.ndarray] | None:
        """Return the next input, or `None` after the last."""
        return next(self._inputs, None)


def _examples(folder: Path) -> Iterator[np.ndarray]:
    """Twelve leads and one of PTB-XL, and two of MIT-BIH, at the network's rate."""
    rng = np.random.default_rng(SEED)
    train = pd.read_csv(folder / "splits.csv", dtype=str).query("split == 'train'")
    for number in train.query("dataset == 'ptbxl'").record.astype(int)[:_N_STRIPS]:
        strip = load_ecg(folder / f"ptbxl/records500/00000/{number:05}_hr.hea")
        leads = band_limit(strip.data[0], strip.fs)
        yield leads
        yield leads[[rng.integers(len(leads))]]
    for name in train.query("dataset == 'mitdb'").record:
        holter = load_ecg(folder / f"mitdb/{name}.hea")
        size = round(_HOLTER_SECONDS * holter.fs)
        start = int(rng.integers(holter.n_timepoints - size))
        yield band_limit(holter.read(np.zeros(1, int), start, start + size)[0], holter.fs)


def trunk_nodes(model: onnx.ModelProto) -> list[str]:
    """Return the nodes from the trunk's first layer to its last. They lie in running order."""
    names = [node.name for node in model.graph.node]
    in_trunk = [
        k
        for k, name in enumerate(names)
        if any(part.partition(".")[0] in _TRUNK_LAYERS for part in name.split("/"))
    ]
    return names[in_trunk[0] : in_trunk[-1] + 1]


def quantise(folder: Path, output: Path) -> None:
    """Write the shipped network from `FLOAT_WEIGHTS`."""
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch, "prepared.onnx")
        quantization.quant_pre_process(FLOAT_WEIGHTS, prepared, skip_symbolic_shape=True)
        quantization.quantize_static(
            prepared,
            output,
            Strips(folder),
            nodes_to_quantize=trunk_nodes(onnx.load(prepared)),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # 7-bit weights, or processors without VNNI would saturate
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds splits.csv, ptbxl and mitdb")
    quantise(parser.parse_args().data, MODELS / "delineator.onnx")
