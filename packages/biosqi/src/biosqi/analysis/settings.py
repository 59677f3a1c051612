"""The options of an analysis, checked once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from biocore import SignalType
from biocore.errors import InputError
from biocore.parallel import count_jobs
from biocore.types import check_rate
from biosqi.analysis.verdict import check_model, check_purpose
from biosqi.fusion import FusionModel
from biosqi.profiles import SignalProfile, get_profile
from biosqi.result import check_threshold
from biosqi.window_table import AGGREGATES


@dataclass(frozen=True)
class Options:
    """The scoring options of `analyze`. Those that no recording could be scored with are refused.

    >>> Options(threshold=2)
    Traceback (most recent call last):
    biocore.errors.InputError: threshold must lie in [0, 1]; got 2
    """

    window_seconds: float | None = None
    step_seconds: float | None = None
    threshold: float = 0.5
    model: FusionModel | None = None
    include_partial: bool = True
    profile: SignalProfile | None = None
    aggregate: str = "median"
    purpose: str = "shape"
    species: str = "human"
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        if self.window_seconds is not None:
            check_rate(self.window_seconds, "window_seconds (--window)")
        if self.step_seconds is not None:
            check_rate(self.step_seconds, "step_seconds (--step)")
        if self.aggregate not in AGGREGATES:
            choices = ", ".join(AGGREGATES)
            raise InputError(f"aggregate must be one of {choices}; got {self.aggregate!r}")
        if isinstance(self.model, FusionModel):
            check_model(self.model)
        elif self.model is not None:
            raise InputError(f"model must come from FusionModel.load or a fit; got {self.model!r}")
        check_threshold(self.threshold)
        check_purpose(self.purpose)
        get_profile(SignalType.GENERIC, self.species)
        count_jobs(self.n_jobs)

    def judged_types(self, channel_types: Sequence[SignalType]) -> Sequence[SignalType]:
        """Return what each channel is judged as: a `profile` that fits none holds for them all."""
        if self.profile and self.profile.signal_type not in channel_types:
            return [SignalType(self.profile.signal_type)] * len(channel_types)
        return channel_types

    def profile_for(self, signal_type: SignalType) -> SignalProfile:
        """Return the profile with which channels of a type are judged."""
        if self.profile and self.profile.signal_type == signal_type:
            return self.profile
        return get_profile(signal_type, self.species)

    def model_for(self, signal_type: SignalType) -> FusionModel | None:
        """Return the user's model if it applies to a type, and else `None` for the bundled one."""
        if self.model is None or self.model.signal_type == signal_type:
            return self.model
        # No model can have learnt from `aux`, which is rightly steady.
        names_no_type = self.model.signal_type is None and signal_type is not SignalType.AUX
        return self.model if names_no_type else None


def check_model_applies(model: FusionModel | None, channel_types: Iterable[SignalType]) -> None:
    """Raise `InputError` if `model` was made for a type that is not among `channel_types`."""
    if model is None or model.signal_type is None:
        return
    present = sorted({signal_type.value for signal_type in channel_types})
    if model.signal_type.value not in present:
        raise InputError(
            f"the model {model.name!r} is for {model.signal_type.value}, but the channels are "
            f"{', '.join(present)}; signal_type (--signal-type) says what they are"
        )
