"""The choices that shape a measurement, beside the backend."""

from collections.abc import Collection
from dataclasses import dataclass

from biocore.errors import InputError
from ecgen_eval.features.supplied.annotation_sources import AnnotationSource
from ecgen_eval.features.supplied.masks import MaskSource
from ecgen_eval.features.supplied.source import Source

BOUNDARY_CONVENTIONS = ("median", "global")
# How many times faster than a person's each heart runs: the factor that brings its resting RR, PR,
# QRS and QT into the human range. An animal is measured as if its sampling rate were divided by
# this, so the networks see a human-like ECG and every limit in seconds or Hz scales at once.
PACES = {"human": 1.0, "dog": 1.5, "rabbit": 2.75, "rat": 4.5, "mouse": 7.0}


@dataclass(frozen=True)
class Settings:
    """The options of `FeatureExtractor`, once their files have been read."""

    boundaries: str = "median"
    species: str = "human"
    mask: MaskSource | None = None
    annotations: AnnotationSource | None = None

    def __post_init__(self) -> None:
        _check_choice("boundaries", self.boundaries, BOUNDARY_CONVENTIONS)
        _check_choice("species", self.species, PACES)

    @property
    def pace(self) -> float:
        """The species' entry in `PACES`."""
        return PACES[self.species]

    @property
    def sources(self) -> dict[str, Source]:
        """What the user supplied, by option."""
        by_option = {"mask": self.mask, "from_annotations": self.annotations}
        return {option: source for option, source in by_option.items() if source}


def _check_choice(option: str, value: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option} must be one of {', '.join(choices)}; got {value!r}")
