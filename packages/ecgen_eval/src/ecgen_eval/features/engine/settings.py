"""The choices that shape a measurement, beside the backend."""

from dataclasses import dataclass

from biocore.errors import InputError
from ecgen_eval.features.engine.annotations import AnnotationSource

# How many times faster than a person's each heart runs: the factor that brings its resting RR, PR,
# QRS and QT into the human range. An animal is measured as if its sampling rate were divided by
# this, so the networks see a human-like ECG and every limit in seconds or Hz scales at once.
PACES = {"human": 1.0, "dog": 1.5, "rabbit": 2.75, "rat": 4.5, "mouse": 7.0}


@dataclass(frozen=True)
class Settings:
    """See `FeatureExtractor`, whose options these are once their files have been read."""

    species: str = "human"
    annotation_of: AnnotationSource | None = None

    def __post_init__(self) -> None:
        if self.species not in PACES:
            raise InputError(f"species must be one of {', '.join(PACES)}; got {self.species!r}")

    @property
    def pace(self) -> float:
        """The species' entry in `PACES`."""
        return PACES[self.species]
