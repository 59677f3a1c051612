"""What a finding can be about, and which findings merely follow from which."""

from enum import Enum, auto


class Topic(Enum):
    """In order of precedence: a topic can explain only those after it."""

    SAMPLE_SIZE = auto()
    COPIES = auto()
    COLLAPSE = auto()
    NORMALISED = auto()
    UNIT = auto()
    LEAD_ORDER = auto()
    POLARITY = auto()
    OUT_OF_STEP = auto()
    STOPS_BEATING = auto()
    UNMEASURABLE = auto()
    TIME_SCALE = auto()
    BLUR = auto()
    DEAD_LEAD = auto()
    LIMB_LAWS = auto()
    NOT_ONE_HEART = auto()
    NOISE = auto()
    GAIN = auto()
    CHANGE_OF_HEART = auto()
    NO_P = auto()
    IMPLAUSIBLE = auto()
    DRIFT = auto()
    SIZE_VARIATION = auto()
    RHYTHM = auto()
    ECTOPY = auto()
    SHAPE_VARIATION = auto()
    RR_VARIATION = auto()
    RR_ORDER = auto()
    INTERVAL_VARIATION = auto()
    LABELS = auto()
    REPEATS = auto()
    NARROW = auto()
    HEART_RATE = auto()
    RR_SPREAD = auto()
    QRS_DURATION = auto()
    PR = auto()
    P_DURATION = auto()
    QT = auto()
    QTC = auto()
    QRS_AXIS = auto()
    QRS_AMPLITUDE = auto()
    T_AMPLITUDE = auto()
    T_AXIS = auto()
    ST_LEVEL = auto()
    P_AMPLITUDE = auto()
    P_AXIS = auto()
    WANDER = auto()
    MEDIAN_BEAT = auto()
    SPECTRUM = auto()
    OUTLYING = auto()
    COVERAGE = auto()
    CLASSIFIER = auto()
    MMD = auto()


def _span(first: Topic, last: Topic) -> set[Topic]:
    return {topic for topic in Topic if first.value <= topic.value <= last.value}


# These scores take in the whole recording, so any fault that has a name moves them.
_OVERALL = _span(Topic.OUTLYING, Topic.MMD)
_WAVEFORM = {Topic.MEDIAN_BEAT, Topic.SPECTRUM} | _OVERALL
_AMPLITUDES = _span(Topic.QRS_AXIS, Topic.P_AXIS) | _WAVEFORM
_BEAT_TO_BEAT = _span(Topic.DRIFT, Topic.INTERVAL_VARIATION)
_P_WAVE = {Topic.PR, Topic.P_DURATION, Topic.P_AMPLITUDE, Topic.P_AXIS}
_FEATURES = _span(Topic.NARROW, Topic.MMD)
_ALL_MEASURED = {Topic.BLUR, Topic.DEAD_LEAD} | _span(Topic.NOISE, Topic.MMD)
_BEAT_TIMING = _span(Topic.RR_VARIATION, Topic.INTERVAL_VARIATION) | {Topic.RR_SPREAD}

# A fault that is corrected before the other checks, or whose recordings are left out of them,
# needs no entry: what those checks still find is a fault of its own.
CONSEQUENCES: dict[Topic, set[Topic]] = {
    # A few hearts, however often repeated, are too small a sample for any other test.
    Topic.COLLAPSE: set(Topic)
    - {Topic.UNIT, Topic.UNMEASURABLE, Topic.STOPS_BEATING, Topic.LIMB_LAWS},
    Topic.NORMALISED: {Topic.UNIT, Topic.GAIN, Topic.LIMB_LAWS, Topic.NARROW, Topic.LABELS}
    | _AMPLITUDES,
    Topic.OUT_OF_STEP: _span(Topic.STOPS_BEATING, Topic.MMD),
    Topic.STOPS_BEATING: {Topic.UNMEASURABLE, Topic.NO_P, Topic.IMPLAUSIBLE, Topic.RHYTHM}
    | _OVERALL,
    Topic.UNMEASURABLE: {Topic.NO_P, Topic.IMPLAUSIBLE, Topic.NOT_ONE_HEART} | _OVERALL,
    Topic.DEAD_LEAD: {Topic.LIMB_LAWS, Topic.NOT_ONE_HEART, Topic.NOISE, Topic.GAIN} | _AMPLITUDES,
    Topic.LIMB_LAWS: {Topic.NOT_ONE_HEART} | _AMPLITUDES,
    Topic.NOT_ONE_HEART: _OVERALL,
    Topic.TIME_SCALE: _ALL_MEASURED,
    Topic.BLUR: _ALL_MEASURED
    - {Topic.HEART_RATE, Topic.LABELS, Topic.REPEATS, Topic.CHANGE_OF_HEART},
    Topic.NOISE: _span(Topic.CHANGE_OF_HEART, Topic.INTERVAL_VARIATION) | _P_WAVE | _AMPLITUDES,
    Topic.GAIN: _OVERALL,
    Topic.CHANGE_OF_HEART: {Topic.NO_P, Topic.IMPLAUSIBLE} | _BEAT_TO_BEAT | _FEATURES,
    Topic.NO_P: {Topic.RHYTHM, Topic.ECTOPY, Topic.INTERVAL_VARIATION} | _P_WAVE | _WAVEFORM,
    Topic.IMPLAUSIBLE: _OVERALL,
    Topic.DRIFT: {Topic.SIZE_VARIATION, Topic.SHAPE_VARIATION} | _OVERALL,
    Topic.SIZE_VARIATION: {
        Topic.ECTOPY,
        Topic.SHAPE_VARIATION,
        Topic.INTERVAL_VARIATION,
        Topic.WANDER,
    }
    | _WAVEFORM,
    Topic.RHYTHM: _BEAT_TIMING | _OVERALL,
    Topic.ECTOPY: _BEAT_TIMING | _OVERALL,
    Topic.SHAPE_VARIATION: {Topic.INTERVAL_VARIATION} | _OVERALL,
    Topic.RR_VARIATION: _BEAT_TIMING | _OVERALL,
    Topic.REPEATS: {Topic.NARROW} | _OVERALL,
    Topic.NARROW: _OVERALL,
    Topic.HEART_RATE: {Topic.RR_SPREAD, Topic.QT} | _WAVEFORM,
    Topic.RR_SPREAD: _OVERALL,
    Topic.QRS_DURATION: _WAVEFORM,
    Topic.PR: {Topic.P_DURATION} | _WAVEFORM,
    Topic.P_DURATION: _WAVEFORM,
    Topic.QT: {Topic.QTC, Topic.ST_LEVEL} | _WAVEFORM,
    Topic.QTC: {Topic.ST_LEVEL} | _WAVEFORM,
    Topic.QRS_AXIS: {Topic.QRS_AMPLITUDE} | _WAVEFORM,
    Topic.QRS_AMPLITUDE: _WAVEFORM,
    Topic.T_AMPLITUDE: {Topic.T_AXIS, Topic.ST_LEVEL} | _WAVEFORM,
    Topic.T_AXIS: _WAVEFORM,
    Topic.ST_LEVEL: _WAVEFORM,
    Topic.P_AMPLITUDE: {Topic.P_AXIS} | _WAVEFORM,
    Topic.P_AXIS: _WAVEFORM,
    Topic.WANDER: _OVERALL,
    Topic.MEDIAN_BEAT: _WAVEFORM,
    Topic.SPECTRUM: _OVERALL,
    Topic.OUTLYING: _OVERALL,
    Topic.COVERAGE: _OVERALL,
    Topic.CLASSIFIER: _OVERALL,
}
