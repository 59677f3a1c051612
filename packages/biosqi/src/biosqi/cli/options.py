"""The options that biosqi's subcommands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from biocore.cli.options import ChannelAxis, Channels, Decimal, Key, SampleRate, Species

if TYPE_CHECKING:
    from biosqi.cohort import Settings, Tabulate


@dataclass(frozen=True)
class Reading:
    """How to read the files."""

    sample_rate: SampleRate = None
    signal_type: Annotated[
        str | None,
        Option(
            "--signal-type",
            "-t",
            metavar="TYPE",
            help="ecg, ppg, eeg, resp, abp, eda, emg, eog, aux or generic; "
            "by default from each channel's name.",
        ),
    ] = None
    channels: Channels = None
    channel_axis: ChannelAxis = None
    key: Key = None
    decimal: Decimal = None


@dataclass(frozen=True)
class Scoring:
    """How to score them."""

    window_seconds: Annotated[
        float | None,
        Option("--window", metavar="SECONDS", help="By default 10, or 30 for respiration."),
    ] = None
    step_seconds: Annotated[
        float | None, Option("--step", metavar="SECONDS", help="By default half the window.")
    ] = None
    threshold: Annotated[
        float, Option("--threshold", metavar="SCORE", help="The least score that is usable.")
    ] = 0.5
    model: Annotated[
        Path | None,
        Option("--model", metavar="FILE", help="From biosqi fit; by default each type's own."),
    ] = None
    purpose: Annotated[
        Literal["shape", "rate"],
        Option("--purpose", help="Whether the waves must be trusted, or only the beats counted."),
    ] = "shape"
    species: Species = "human"


def settings(reading: Reading, scoring: Scoring, jobs: int | None) -> Settings:
    """Return the library's settings, refusing bad ones once and not for every file."""
    from biocore.io.contents import ReadOptions
    from biosqi.analysis.settings import Options
    from biosqi.cohort import Settings
    from biosqi.fusion import FusionModel

    model = FusionModel.load(scoring.model) if scoring.model else None
    chosen = Settings(asdict(reading), asdict(scoring) | {"model": model, "n_jobs": jobs})
    ReadOptions(**chosen.reading)
    Options(**chosen.scoring)
    return chosen


def fingerprint(chosen: Settings, **others: Any) -> dict[str, Any]:
    """Return everything that a resumed job must have in common with the first run."""
    model = chosen.scoring["model"]
    return {
        **chosen.reading,
        **chosen.scoring,
        "model": model and model.to_dict(),
        "n_jobs": None,
        **others,
    }


def columns_of(tabulate: Tabulate) -> list[str]:
    """Return the columns of the tables that `tabulate` makes, from those of an empty recording."""
    from biocore import Recording
    from biosqi.analysis import analyze

    return list(tabulate([analyze(Recording([], sample_rate=100))]))
