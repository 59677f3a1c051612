"""Loading the networks that come with the package."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def open_network(model: bytes) -> InferenceSession:
    """Load a network to run on the calling thread alone: callers spread batches over the cores."""
    import onnxruntime  # only when something is measured

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every input length ever seen
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def shipped_network(name: str) -> InferenceSession:
    """Return the network in models/NAME.onnx."""
    return open_network((files("ecgen_eval") / "models" / f"{name}.onnx").read_bytes())
