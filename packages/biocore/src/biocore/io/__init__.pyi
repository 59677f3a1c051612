from .discovery import find_recordings as find_recordings
from .readers import open_recordings as open_recordings
from .readers import read_csv as read_csv
from .readers import read_edf as read_edf
from .readers import read_numpy as read_numpy
from .readers import read_recording as read_recording
from .readers import read_recordings as read_recordings
from .readers import read_wfdb as read_wfdb
