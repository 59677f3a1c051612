"""The options that ecgen-eval's subcommands share."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from typer import Option

from biocore.cli.options import ChannelAxis, Channels, Decimal, Key, SampleRate

Backend = Annotated[
    str | None,
    Option("--backend", metavar="NAME", help="native (the default), hybrid, neurokit2 or scipy."),
]
Lead = Annotated[
    str, Option("--lead", metavar="NAME", help="The lead in which a beat's time is taken.")
]
MaxSamples = Annotated[
    int | None,
    Option("--max-samples", metavar="N", min=1, help="Take only the first N recordings."),
]


@dataclass(frozen=True)
class Loading:
    """How to read the files."""

    fs: SampleRate = None
    unit: Annotated[
        str | None, Option("--unit", metavar="UNIT", help="mV, uV or V, for files that state none.")
    ] = None
    lead_names: Annotated[
        str | None,
        Option("--lead-names", metavar="I,II,...", help="The leads in their stored order."),
    ] = None
    channels: Channels = None
    channel_axis: ChannelAxis = None
    key: Key = None
    decimal: Decimal = None

    def keywords(self) -> dict[str, Any]:
        """Return the loaders' options."""
        return asdict(self) | {
            "lead_names": self.lead_names and [name.strip() for name in self.lead_names.split(",")]
        }
