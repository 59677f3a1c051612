from .analysis import analyze as analyze
from .cohort import score_files as score_files
from .fusion import FusionModel as FusionModel
from .fusion import fit_fusion_model as fit_fusion_model
from .fusion import load_default_model as load_default_model
from .io import open_recordings as open_recordings
from .io import read_recording as read_recording
from .io import read_recordings as read_recordings
from .result import AnalysisResult as AnalysisResult
from .saving import load_results as load_results
from .saving import save_results as save_results
from .stream import QualityStream as QualityStream
from .types import Recording as Recording
from .types import SignalType as SignalType
from .viewer.start import view as view

__version__: str
