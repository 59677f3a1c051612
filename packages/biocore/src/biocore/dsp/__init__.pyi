from .filters import bandpass as bandpass
from .filters import highpass as highpass
from .gaps import bridge_gaps as bridge_gaps
from .peaks import find_peaks as find_peaks
from .peaks import snap_to_maximum as snap_to_maximum
from .resampling import resample as resample
