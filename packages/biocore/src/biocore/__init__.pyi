from .convert import as_recording as as_recording
from .convert import as_recordings as as_recordings
from .errors import InputError as InputError
from .errors import NoWaveformError as NoWaveformError
from .errors import OptionalDependencyError as OptionalDependencyError
from .errors import RecordingWarning as RecordingWarning
from .io import find_recordings as find_recordings
from .io import open_recordings as open_recordings
from .io import read_csv as read_csv
from .io import read_edf as read_edf
from .io import read_numpy as read_numpy
from .io import read_recording as read_recording
from .io import read_recordings as read_recordings
from .io import read_wfdb as read_wfdb
from .types import LazyRecording as LazyRecording
from .types import Recording as Recording
from .types import SignalType as SignalType
from .types import source_name as source_name

__version__: str
