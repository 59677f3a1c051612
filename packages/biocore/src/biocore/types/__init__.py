"""The recording types that both tools work on."""

from biocore.types.channel_types import SignalType, guess_type
from biocore.types.recording import LazyRecording, Recording, check_rate, source_name

__all__ = ["LazyRecording", "Recording", "SignalType", "check_rate", "guess_type", "source_name"]
