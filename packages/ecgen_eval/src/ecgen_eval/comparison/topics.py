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


_OVERALL_SCORES = _span(Topic.OUTLYING, Topic.MMD)
_WAVEFORM = {Topic.MEDIAN_BEAT, Topic.SPECTRUM}
_AMPLITUDES = _span(Topic.QRS_AXIS, Topic.P_AXIS) | _WAVEFORM
_P_WAVE = {Topic.PR, Topic.P_DURATION, Topic.P_AMPLITUDE, Topic.P_AXIS}
_BEAT_FORM = {Topic.ECTOPY, Topic.SHAPE_VARIATION, Topic.INTERVAL_VARIATION}
_BEAT_TIMING = _span(Topic.RR_VARIATION, Topic.INTERVAL_VARIATION) | {Topic.RR_SPREAD}
_WITHIN_RECORDING = _span(Topic.CHANGE_OF_HEART, Topic.INTERVAL_VARIATION)
_MISREAD = {Topic.NO_P, Topic.IMPLAUSIBLE}
_ALL_MEASURED = {Topic.BLUR, Topic.DEAD_LEAD} | _span(Topic.NOISE, Topic.SPECTRUM)
_SIZES = {Topic.UNIT, Topic.GAIN, Topic.LIMB_LAWS, Topic.NARROW, Topic.LABELS} | _AMPLITUDES
_SURVIVES_BLUR = {Topic.HEART_RATE, Topic.LABELS, Topic.REPEATS, Topic.CHANGE_OF_HEART}
# A few hearts, however often repeated, are too small a sample for any test but these.
_SURVIVES_COLLAPSE = {Topic.UNIT, Topic.UNMEASURABLE, Topic.STOPS_BEATING, Topic.LIMB_LAWS}

_CONSEQUENCES: dict[Topic, set[Topic]] = {
    Topic.COLLAPSE: set(Topic) - _SURVIVES_COLLAPSE,
    Topic.NORMALISED: _SIZES,
    Topic.OUT_OF_STEP: _span(Topic.STOPS_BEATING, Topic.SPECTRUM),
    Topic.STOPS_BEATING: {Topic.UNMEASURABLE, Topic.RHYTHM} | _MISREAD,
    Topic.UNMEASURABLE: {Topic.NOT_ONE_HEART} | _MISREAD,
    Topic.TIME_SCALE: _ALL_MEASURED,
    Topic.BLUR: _ALL_MEASURED - _SURVIVES_BLUR,
    Topic.DEAD_LEAD: _span(Topic.LIMB_LAWS, Topic.GAIN) | _AMPLITUDES,
    Topic.LIMB_LAWS: {Topic.NOT_ONE_HEART} | _AMPLITUDES,
    Topic.NOISE: _WITHIN_RECORDING | _P_WAVE | _AMPLITUDES,
    Topic.CHANGE_OF_HEART: _WITHIN_RECORDING | _span(Topic.REPEATS, Topic.SPECTRUM),
    Topic.NO_P: {Topic.RHYTHM, Topic.ECTOPY, Topic.INTERVAL_VARIATION} | _P_WAVE | _WAVEFORM,
    Topic.DRIFT: {Topic.SIZE_VARIATION, Topic.SHAPE_VARIATION},
    Topic.SIZE_VARIATION: {Topic.WANDER} | _BEAT_FORM | _WAVEFORM,
    Topic.RHYTHM: _BEAT_TIMING,
    Topic.ECTOPY: _BEAT_TIMING,
    Topic.SHAPE_VARIATION: {Topic.INTERVAL_VARIATION},
    Topic.RR_VARIATION: _BEAT_TIMING,
    Topic.REPEATS: {Topic.NARROW},
    Topic.HEART_RATE: {Topic.RR_SPREAD, Topic.QT},
    Topic.PR: {Topic.P_DURATION},
    Topic.QT: {Topic.QTC, Topic.ST_LEVEL},
    Topic.QTC: {Topic.ST_LEVEL},
    Topic.QRS_AXIS: {Topic.QRS_AMPLITUDE},
    Topic.T_AMPLITUDE: {Topic.T_AXIS, Topic.ST_LEVEL},
    Topic.P_AMPLITUDE: {Topic.P_AXIS},
}
_SHAPES_THE_BEAT = (_span(Topic.HEART_RATE, Topic.P_AXIS) - {Topic.RR_SPREAD}) | {Topic.MEDIAN_BEAT}
# These are corrected before the other checks, or do not show in the signals as a whole.
_MOVES_NO_OVERALL_SCORE = {
    Topic.SAMPLE_SIZE,
    Topic.COPIES,
    Topic.UNIT,
    Topic.LEAD_ORDER,
    Topic.POLARITY,
    Topic.RR_ORDER,
    Topic.INTERVAL_VARIATION,
    Topic.LABELS,
}


def consequences(cause: Topic) -> set[Topic]:
    """Return the topics that a fault is expected to set off too.

    >>> Topic.QT in consequences(Topic.HEART_RATE), Topic.QTC in consequences(Topic.HEART_RATE)
    (True, False)
    """
    following = set(_CONSEQUENCES.get(cause, ()))
    if cause in _SHAPES_THE_BEAT:
        following |= _WAVEFORM
    if cause not in _MOVES_NO_OVERALL_SCORE:
        following |= _OVERALL_SCORES
    return following
