"""Recording types, readers and signal code shared by biosqi and ecgen-eval."""

from biocore import io
from biocore.lazy import lazy_exports

__version__ = "1.1.0"
__getattr__, __all__ = lazy_exports(
    {
        "biocore.errors": ["OptionalDependencyError", "RecordingWarning"],
        "biocore.io": io.__all__,
        "biocore.types": ["LazyRecording", "Recording", "SignalType", "source_name"],
    }
)
