"""What a model learns from: real and simulated stretches of signal. Only train records are read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pandas as pd

from biosqi.profiles.traits import Band

type Generator = np.random.Generator

RUINED = 8.0  # the harm of a stretch that holds nothing of use


class Source(NamedTuple):
    """One channel's stretch of signal. It is clean unless `harm` or `verdict` says otherwise.

    Attributes:
        subject: Whose it is, for folds. Empty in a set with too few people to leave any out.
        values: The samples.
        rate: Hz.
        harm: (purposes, samples): the damage over what the purpose tolerates; NaN if unknown.
        cause: What to blame for that harm.
        verdict: Whether the whole clip is usable, where that is all that is known.
    """

    subject: str
    values: np.ndarray
    rate: float
    harm: np.ndarray | None = None
    cause: str | None = None
    verdict: bool | None = None


class Window(NamedTuple):
    """One example, with its `harm`, (purposes, samples), and each sample's index in `CAUSES`."""

    values: np.ndarray
    rate: float
    harm: np.ndarray
    causes: np.ndarray


type Change = Callable[[Window, Generator], Window]


class DataSet(NamedTuple):
    """Sources, and how examples are drawn from them.

    Attributes:
        share: Of the examples, against the other sets' shares.
        credit: Where it comes from, for the model's provenance.
        sources: Each is drawn equally often.
        physiology: Events that are no artifact, each with the chance that it is added.
        spoilt_share: The chance that an example is damaged on purpose.
        damage: The ways in which, where they are not the recipe's.
    """

    share: float
    credit: str
    sources: Sequence[Source]
    physiology: Sequence[tuple[float, Change]] = ()
    spoilt_share: float = 0.65
    damage: Sequence[tuple[float, Change]] = ()


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How one type's network is taught.

    Attributes:
        data_sets: By name.
        damage: Ways to spoil a window, each with its share.
        noise_credits: For the real artifacts among those, by name.
        rates: The sample rates of devices, Hz.
        highpass: The range of their high-pass filters, Hz; `None` if the level is kept.
        lowpass: The range of their low-pass filters, Hz.
        speeds: The range of factors by which a source is played faster.
        unit_size: The sources' unit, in the type's standard one.
        most_harm: In a window's verdict no sample counts for more, as no beat is lost twice.
        n_examples: How many windows to make.
        units: The network's width.
        spacings: One for each of its layers.
        steps: Of training.
    """

    data_sets: Mapping[str, DataSet]
    damage: Sequence[tuple[float, Change]]
    noise_credits: Mapping[str, str] = field(default_factory=dict)
    rates: Sequence[float]
    highpass: Band | None
    lowpass: Band
    speeds: Band = (0.8, 1.25)
    unit_size: float = 1.0
    most_harm: float = 4.0
    n_examples: int = 40_000
    units: int = 32
    spacings: Sequence[int] = (1, 2, 4, 1)
    steps: int = 3000


def log_uniform(low: float, high: float, rng: Generator) -> float:
    """Draw evenly on a log scale."""
    return low * (high / low) ** rng.random()


def pick[Item](items: Sequence[Item], rng: Generator) -> Item:
    """Draw one of `items`, each as likely as the next."""
    return items[rng.integers(len(items))]


def train_records(folder: Path, data_set: str) -> Iterator[tuple[Path, str]]:
    """Yield the path and the subject of each train record, by the `splits.csv` in `folder`."""
    splits = pd.read_csv(folder / "splits.csv", dtype=str)
    for row in splits[(splits.dataset == data_set) & (splits.split == "train")].itertuples():
        yield folder / data_set / row.record, f"{data_set} {row.subject}"


def train_clips(path: Path) -> Iterator[SimpleNamespace]:
    """Yield each train clip of an `.npz` set: its arrays, `subject` and `rate`."""
    arrays = dict(np.load(path))
    rate = float(arrays["fs"])
    for key in ("fs", "signal_type", "unit", "channel_names"):
        arrays.pop(key, None)
    for row in np.flatnonzero(arrays["split"] == "train"):
        clip = SimpleNamespace(**{key: array[row] for key, array in arrays.items()}, rate=rate)
        clip.signal = clip.signal[:, : clip.length].astype(float)
        clip.subject = f"{path.stem} {clip.group}"
        yield clip


def pieces(n_samples: int, rate: float, seconds: float) -> list[slice]:
    """Cut `n_samples` into pieces of `seconds`, which overlap by half."""
    length = round(seconds * rate)
    return [slice(start, start + length) for start in range(0, n_samples - length + 1, length // 2)]
