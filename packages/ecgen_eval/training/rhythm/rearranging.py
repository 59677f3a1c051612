"""Rare rhythms made from real beats: one heart's beats are cut out and laid down at new times.

The databases have few people with flutter, long atrial runs or a pacemaker. This gives every
rhythm hundreds of shapes, so that the networks cannot learn a rhythm by its patient.
"""

from dataclasses import dataclass, field

import numpy as np
from sources import FIBRILLATION, FLUTTER, SINUS, Source

from biocore.simulation import band_noise

RATE = 360.0
_SECONDS = 40.0
_AFTER_QRS_S = 0.4


@dataclass(frozen=True)
class Heart:
    """One person's beats at `RATE`, each (leads, samples) and level at both ends.

    A P wave ends where its QRS starts; `normal` and `ventricular` start at the QRS onset.
    """

    subject: str
    p_waves: list[np.ndarray]
    normal: list[np.ndarray]
    ventricular: list[np.ndarray]


@dataclass
class _Plan:
    """Each beat's class and the interval before it, in seconds."""

    classes: list[str] = field(default_factory=list)
    intervals: list[float] = field(default_factory=list)
    rhythm: str = SINUS
    flutter_cycle: float = 0.2

    def add(self, beat_class: str, interval: float) -> None:
        self.classes.append(beat_class)
        self.intervals.append(max(interval, 0.25))

    @property
    def is_full(self) -> bool:
        return sum(self.intervals) > _SECONDS


def cut_heart(
    subject: str, signal: np.ndarray, bounds: np.ndarray, classes: np.ndarray
) -> Heart | None:
    """Cut beats from `signal` at `RATE`; `bounds` rows are P onset, QRS onset and QRS offset."""
    heart = Heart(subject, [], [], [])
    next_starts = np.append(np.fmin(bounds[1:, 0], bounds[1:, 1]), signal.shape[1])
    for (p_onset, onset, offset), next_start, name in zip(
        bounds, next_starts, classes, strict=True
    ):
        stop = min(offset + _AFTER_QRS_S * RATE, next_start)
        if not stop - onset > 0.36 * RATE:
            continue
        complex_ = _levelled(signal[:, int(onset) : int(stop)])
        if name == "V" and offset - onset > 0.12 * RATE:
            heart.ventricular.append(complex_)
        elif name == "N" and onset - p_onset > 0.1 * RATE:
            heart.normal.append(complex_)
            heart.p_waves.append(_levelled(signal[:, int(p_onset) : int(onset)]))
    return heart if len(heart.normal) >= 4 else None


def _levelled(wave: np.ndarray) -> np.ndarray:
    return wave - np.linspace(wave[:, 0], wave[:, -1], wave.shape[1], axis=1)


def rearrange(heart: Heart, rng: np.random.Generator) -> Source:
    """Return a recording of this heart in a rhythm drawn at random."""
    planners = [_sinus, _sinus, _atrial_ectopy, _atrial_ectopy, _fibrillation, _flutter]
    if len(heart.ventricular) >= 3:
        planners = [_paced, _paced, _ventricular_runs, _ventricular_runs, _fibrillation]
    plan = planners[rng.integers(len(planners))](rng)
    if plan.rhythm == FIBRILLATION and heart.ventricular:
        plan.classes = ["V" if rng.random() < 0.08 else name for name in plan.classes]
    signal, beats = _lay_down(heart, plan, rng)
    classes = np.array(plan.classes)
    return Source("rearranged", heart.subject, signal, RATE, beats, classes, plan.rhythm)


def broad_tachycardia(heart: Heart, rng: np.random.Generator) -> Source:
    """Return a fast rhythm with a QRS as wide as in bundle branch block, which is no VT."""
    slowness = rng.uniform(1.3, 1.9)  # of each beat, whose intervals are shortened to match
    plan = _Plan()
    usual = rng.uniform(0.43, 0.65) / slowness
    while not plan.is_full:
        plan.add("N", usual * rng.normal(1, 0.008))
    signal, beats = _lay_down(heart, plan, rng)
    classes = np.array(plan.classes)
    return Source("rearranged", heart.subject, signal, RATE / slowness, beats, classes, SINUS)


def paroxysm(heart: Heart, rng: np.random.Generator) -> Source:
    """Return a recording in which fibrillation or flutter takes turns with other rhythms."""
    atrial = _fibrillation if rng.random() < 0.8 else _flutter
    other = [_sinus, _sinus, _atrial_ectopy][rng.integers(3)]
    ventricular_share = rng.choice([0, 0.05, 0.25]) if heart.ventricular else 0
    signals = []
    beats = []
    classes = []
    spans: dict[str, list[list[int]]] = {}
    start = 0
    for planner in [atrial, other, atrial, other][rng.integers(2) :][:3]:
        plan = planner(rng)
        n_beats = rng.integers(10, 60)
        plan.intervals = plan.intervals[:n_beats]
        plan.classes = [
            "V"
            if interval < np.median(plan.intervals) and rng.random() < 2 * ventricular_share
            else name
            for name, interval in zip(plan.classes[:n_beats], plan.intervals, strict=True)
        ]
        signal, own_beats = _lay_down(heart, plan, rng)
        first = own_beats[0] - int(0.3 * RATE)
        stop = own_beats[-1] + int(rng.uniform(0.4, 0.8) * RATE)
        signals.append(signal[:, first:stop])
        beats.append(own_beats - first + start)
        classes += plan.classes
        spans.setdefault(plan.rhythm, []).append([start, start + signals[-1].shape[1]])
        start += signals[-1].shape[1]
    return Source(
        "rearranged",
        heart.subject,
        np.hstack(signals),
        RATE,
        np.concatenate(beats),
        np.array(classes),
        SINUS,
        {name: np.array(found) for name, found in spans.items()},
    )


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def _sinus(rng: np.random.Generator) -> _Plan:
    """With any depth of sinus arrhythmia, and sometimes blocked beats or arrests."""
    plan = _Plan()
    usual = _log_uniform(0.34, 1.7, rng)
    depth = rng.uniform(0, 0.2) * min(1, usual) ** 2
    breath_s = rng.uniform(3.5, 12)
    block_share = rng.choice([0, 0, 0.05, 0.25])
    while not plan.is_full:
        swing = depth * np.sin(2 * np.pi * sum(plan.intervals) / breath_s)
        interval = usual * (1 + swing + rng.normal(0, 0.005 + depth / 6))
        is_blocked = rng.random() < block_share
        plan.add("N", interval * rng.choice([1.8, 2, 2, 3, 4.5]) if is_blocked else interval)
    return plan


def _atrial_ectopy(rng: np.random.Generator) -> _Plan:
    plan = _Plan()
    usual = _log_uniform(0.62, 2.1, rng)
    coupling = min(usual * rng.uniform(0.5, 0.78), rng.uniform(0.6, 0.85))
    longest_run = rng.choice([1, 1, 3, 8, 8, 30])
    longest_rest = rng.choice([1, 2, 5, 15])
    jitter = rng.uniform(0.01, 0.06)
    while not plan.is_full:
        plan.add("N", usual * rng.uniform(1, 1.25))
        for _ in range(rng.integers(longest_rest)):
            plan.add("N", usual * rng.normal(1, 0.02))
        for _ in range(rng.integers(1, longest_run + 1)):
            plan.add("S", coupling * rng.normal(1, jitter))
    return plan


def _fibrillation(rng: np.random.Generator) -> _Plan:
    plan = _Plan(rhythm=FIBRILLATION)
    usual = _log_uniform(0.36, 1.3, rng)
    spread = rng.uniform(0.13, 0.28)
    while not plan.is_full:
        plan.add("N", usual * rng.lognormal(0, spread))
    return plan


def _flutter(rng: np.random.Generator) -> _Plan:
    plan = _Plan(rhythm=FLUTTER, flutter_cycle=rng.uniform(0.18, 0.27))
    ratios = [[2], [2], [4], [3], [2, 2, 3, 4], [2, 3, 4], [3, 4, 4, 5]][rng.integers(7)]
    jitter = 0.004 if len(ratios) == 1 else 0.025
    while not plan.is_full:
        plan.add("N", plan.flutter_cycle * rng.choice(ratios) + rng.normal(0, jitter))
    return plan


def _paced(rng: np.random.Generator) -> _Plan:
    """On demand: the heart's own beats come sooner than the pacemaker's."""
    plan = _Plan()
    escape = rng.uniform(0.65, 1.1)
    own_share = rng.choice([0, 0, 0.05, 0.3])
    jitter = rng.choice([0.002, 0.008, 0.025])
    while not plan.is_full:
        plan.add("Q", escape * rng.normal(1, jitter))
        if rng.random() < own_share:
            for _ in range(rng.integers(1, 5)):
                plan.add("N", escape * rng.uniform(0.7, 0.98))
    return plan


def _ventricular_runs(rng: np.random.Generator) -> _Plan:
    plan = _Plan()
    usual = _log_uniform(0.6, 1.1, rng)
    cycle = rng.uniform(0.28, 0.58)
    longest_run = rng.choice([4, 4, 10, 40])
    while not plan.is_full:
        plan.add("N", usual * rng.uniform(1.1, 1.6))
        for _ in range(rng.integers(1, 12)):
            plan.add("N", usual * rng.normal(1, 0.02))
        for _ in range(rng.integers(2, longest_run + 1)):
            plan.add("V", cycle * rng.normal(1, 0.04))
    return plan


def _lay_down(heart: Heart, plan: _Plan, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the signal, and the samples of its beats."""
    onsets = np.rint((0.3 + np.cumsum(plan.intervals)) * RATE).astype(int)
    n_leads = len(heart.normal[0])
    signal = np.zeros((n_leads, onsets[-1] + int(0.8 * RATE)))
    heights = np.ptp(heart.normal[0], axis=1, keepdims=True)
    ectopic_p_gains = rng.uniform(-1, 1, (n_leads, 1))
    ectopic_p_stretch = rng.uniform(0.65, 1.1)
    focus = _one_focus(heart.ventricular, rng)
    spike = _pacing_spike(heights, rng)
    recent = np.convolve(np.pad(plan.intervals, 2, "edge"), np.ones(5) / 5, "valid")
    beats = []
    for onset, name, interval in zip(onsets, plan.classes, recent, strict=True):
        choice = rng.integers(len(heart.normal))
        complex_ = focus[rng.integers(len(focus))] if name in "VQ" else heart.normal[choice]
        _add(signal, onset, _with_shorter_t(complex_, min(1, (interval / 0.75) ** 0.7)))
        beats.append(onset + int((0.07 if name in "VQ" else 0.045) * RATE))
        p_wave = heart.p_waves[choice]
        if name == "S":
            p_wave = ectopic_p_gains * _stretched(p_wave, ectopic_p_stretch)
        if name == "Q":
            _add(signal, onset - int(0.01 * RATE), spike * rng.uniform(0.7, 1.1))
        elif name != "V" and plan.rhythm == SINUS:
            _add(signal, onset - p_wave.shape[1], p_wave)

    p_heights = np.ptp(heart.p_waves[0], axis=1, keepdims=True)
    signal += p_heights * _atrial_waves(plan, signal.shape, rng)
    hiss = [band_noise(signal.shape[1], RATE, 0.3, 60, rng) for _ in signal]
    return signal + heights * _log_uniform(0.002, 0.015, rng) * np.array(hiss), np.array(beats)


def _one_focus(ventricular: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """The few ventricular beats most like one drawn at random."""
    if not ventricular:
        return []
    starts = np.array([beat[:, : int(0.3 * RATE)].ravel() for beat in ventricular])
    distances = np.linalg.norm(starts - starts[rng.integers(len(starts))], axis=1)
    return [ventricular[k] for k in np.argsort(distances)[: 1 + min(5, len(starts) // 4)]]


def _pacing_spike(heights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A pulse and its recharge, as blunted by a recorder."""
    pulse = np.append(1, -rng.uniform(0, 0.3) * np.exp(-np.arange(20) / rng.uniform(1, 6)))
    blunted = np.convolve(pulse, np.hanning(rng.integers(3, 8)))
    return heights * _log_uniform(0.15, 2, rng) * rng.normal(0, 1, heights.shape) * blunted


def _atrial_waves(plan: _Plan, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Fibrillation or flutter waves, in units of the P wave's height."""
    n_leads, n_samples = shape
    if plan.rhythm == FIBRILLATION:
        low = rng.uniform(3.5, 7)
        waves = [band_noise(n_samples, RATE, low, low + 3, rng) for _ in range(n_leads)]
        return _log_uniform(0.04, 0.35, rng) * np.array(waves)
    waves = np.zeros(shape)
    if plan.rhythm == FLUTTER:
        phase = 2 * np.pi * np.arange(n_samples) / (RATE * plan.flutter_cycle)
        for harmonic in (1, 2, 3):
            sizes = rng.uniform(0.25, 0.9, (n_leads, 1)) / harmonic**1.5
            waves += sizes * np.sin(harmonic * phase + rng.uniform(0, 2 * np.pi, (n_leads, 1)))
    return waves


def _with_shorter_t(complex_: np.ndarray, factor: float) -> np.ndarray:
    qrs, rest = np.split(complex_, [int(0.13 * RATE)], axis=1)
    return np.hstack([qrs, _stretched(rest, factor)])


def _stretched(wave: np.ndarray, factor: float) -> np.ndarray:
    positions = np.linspace(0, wave.shape[1] - 1, int(factor * wave.shape[1]))
    return np.array([np.interp(positions, np.arange(len(lead)), lead) for lead in wave])


def _add(signal: np.ndarray, start: int, wave: np.ndarray) -> None:
    signal[:, start : start + wave.shape[1]] += wave
