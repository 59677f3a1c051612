"""The public types, gathered under one name."""

from biocore import OptionalDependencyError, Recording, SignalType, source_name
from biosqi.indicators.indicator import IndicatorResult
from biosqi.result import AnalysisResult
from biosqi.window_table import ChannelResult, WindowResult
from biosqi.windowing import SignalWindow

__all__ = [
    "AnalysisResult",
    "ChannelResult",
    "IndicatorResult",
    "OptionalDependencyError",
    "Recording",
    "SignalType",
    "SignalWindow",
    "WindowResult",
    "source_name",
]
