"""Variations of a recording: other stretches, leads and rates, pauses, and real noise."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal.windows import tukey
from sources import Source, read_signal

from biocore.dsp import highpass, resample
from biocore.intervals import covered
from biocore.simulation import band_noise

_NOISE_RATE = 360.0


def crop(source: Source, seconds: float, rng: np.random.Generator) -> Source:
    """Return a stretch drawn at random."""
    length = min(int(seconds * source.fs), source.signal.shape[1])
    start = rng.integers(source.signal.shape[1] - length + 1)
    spans = {name: (spans - start).clip(0, length) for name, spans in source.spans.items()}
    part = replace(source, signal=source.signal[:, start : start + length], spans=spans)
    if source.beats is None:
        return part
    part.beats = source.beats - start
    return _keep_beats(part, (part.beats >= 0) & (part.beats < length))


def _keep_beats(source: Source, kept: np.ndarray) -> Source:
    classes = source.classes if isinstance(source.classes, str) else source.classes[kept]
    return replace(source, beats=source.beats[kept], classes=classes)


def vary_leads(source: Source, rng: np.random.Generator) -> Source:
    """Return one or two of the leads, or mixtures of them, at a slightly other pace."""
    signal = np.nan_to_num(source.signal).astype(np.float64)
    draw = rng.random()
    if len(signal) == 12:
        lead_ii, lead_v1 = 1, 6
        chosen = [lead_ii, lead_v1] if draw < 0.55 else rng.choice(12, 2, replace=False)
        signal = signal[chosen][: rng.choice([1, 2, 2, 2])]
    elif len(signal) > 1 and draw < 0.25:
        signal = signal[[rng.choice([0, 0, 1])]]
    elif len(signal) > 1 and draw < 0.6:
        signal = (np.eye(2) + rng.normal(0, 0.5, (2, 2))) @ signal[:2]
    return replace(source, signal=signal[:2], fs=source.fs * rng.lognormal(0, 0.08))


def qrs_heights(source: Source) -> np.ndarray:
    """Return each lead's usual peak-to-peak height, (leads, 1)."""
    signal = highpass(source.signal, source.fs, 1.0)
    parts = np.array_split(signal, max(1, int(signal.shape[1] / source.fs / 2)), axis=1)
    return np.median([np.ptp(part, axis=1, keepdims=True) for part in parts], axis=0)


def add_pause(source: Source, rng: np.random.Generator) -> Source:
    """Return the recording with a stretch of beats replaced by a quiet baseline."""
    fs, beats = source.fs, source.beats
    first = rng.integers(len(beats))
    after = np.searchsorted(beats, beats[first] + fs * np.exp(rng.uniform(0, 3)))
    start = max(0, int(beats[first] - fs * rng.choice([0.08, 0.25])))
    stop = int(beats[after] - 0.25 * fs) if after < len(beats) else source.signal.shape[1] - 1
    if stop - start < fs / 2 or len(beats) - (after - first) < 3:
        return source
    signal = source.signal.copy()
    quiet = np.linspace(signal[:, start], signal[:, stop], stop - start, axis=1)
    time = np.arange(stop - start) / fs
    # P waves, flutter waves or the spikes of a pacemaker that fails to capture.
    p_waves = np.exp(-(((time % rng.uniform(0.25, 1.2) - 0.12) / rng.uniform(0.01, 0.05)) ** 2))
    for lead, height in zip(quiet, qrs_heights(source), strict=True):
        hiss = band_noise(len(signal[0]), fs, 0.5, rng.uniform(8, 50), rng)[: len(lead)]
        lead += height * np.exp(rng.uniform(-6.5, -3)) * hiss
        lead += height * rng.choice([0, 1]) * rng.normal(0, 0.13) * p_waves
    signal[:, start:stop] = quiet
    return _keep_beats(replace(source, signal=signal), ~covered(beats, np.array([[start, stop]])))


def add_burst(source: Source, donor: Source, rng: np.random.Generator) -> Source:
    """Return the recording with a few seconds of the `donor`'s ventricular rhythm spliced in."""
    fs = source.fs
    n_leads, n_samples = source.signal.shape
    start = source.beats[rng.integers(len(source.beats))] + int(rng.uniform(0.15, 0.35) * fs)
    length = min(int(np.exp(rng.uniform(0.1, 2.0)) * fs), n_samples - start)
    if length < fs:
        return source
    pace = rng.lognormal(0, 0.1)
    waves = resample(donor.signal, donor.fs * pace, fs)[np.arange(n_leads) % len(donor.signal)]
    waves = highpass(waves, fs, 0.7)[:, rng.integers(waves.shape[1] - length) :][:, :length]
    heights = qrs_heights(source) * rng.lognormal(-0.1, 0.5) * rng.lognormal(0, 0.2, (n_leads, 1))
    waves *= heights / (np.ptp(waves, axis=1, keepdims=True) + 1e-9)

    signal = source.signal.copy()
    part = signal[:, start : start + length]
    waves += np.median(signal, axis=1, keepdims=True)
    part += tukey(length, 0.2 * fs / length) * (waves - part)
    burst = np.array([[start, start + length]])
    changed = replace(source, signal=signal, spans=source.spans | {"VT": burst})
    return _keep_beats(changed, ~covered(source.beats, burst))


class Noises:
    """Half an hour each of real electrode motion, muscle noise and wander."""

    def __init__(self, data: Path) -> None:
        self.real = {}
        for kind in ("em", "ma", "bw"):
            signal = np.nan_to_num(read_signal(data / "rhythm/noise" / kind)[0])
            seconds = signal[:, : -(signal.shape[1] % 360)].reshape(2, -1, 360)
            is_blanked = np.ptp(seconds, axis=2).min(axis=0) == 0
            kept = seconds[:, ~is_blanked].reshape(2, -1).astype(np.float64)
            self.real[kind] = kept / highpass(kept, _NOISE_RATE, 0.7).std(axis=1, keepdims=True)

    def draw(self, shape: tuple[int, int], fs: float, rng: np.random.Generator) -> np.ndarray:
        """Return (leads, samples) of one kind of noise, of unit SD above 0.7 Hz."""
        n_leads, n_samples = shape
        kind = rng.choice(["em", "ma", "bw", "band"], p=[0.58, 0.2, 0.1, 0.12])
        if kind == "band":
            low = np.exp(rng.uniform(-1, 2.5))
            high = min(low + rng.uniform(10, 50), 0.45 * fs)
            return np.array([band_noise(n_samples, fs, low, high, rng) for _ in range(n_leads)])
        noise = self.real[kind][rng.permutation(2)[:n_leads]]
        steps = np.arange(n_samples) * _NOISE_RATE / fs * rng.lognormal(0, 0.2)
        positions = rng.uniform(0, noise.shape[1] - steps[-1] - 2) + steps[:: rng.choice([1, -1])]
        whole = positions.astype(int)
        drawn = noise[:, whole] + (positions - whole) * (noise[:, whole + 1] - noise[:, whole])
        return drawn * rng.choice([-1, 1], (n_leads, 1))

    def add(self, source: Source, loudest: float, rng: np.random.Generator) -> Source:
        """Return the recording with noise throughout or in bursts, up to `loudest` QRS heights."""
        n_leads, n_samples = source.signal.shape
        level = np.exp(rng.uniform(np.log(0.02), np.log(loudest)))
        gains = level * qrs_heights(source) * rng.lognormal(0, 0.25, (n_leads, 1))
        if n_leads > 1 and rng.random() < 0.25:
            gains[rng.integers(n_leads)] *= 0.1
        noise = gains * self.draw(source.signal.shape, source.fs, rng)
        if rng.random() < 0.5:
            knots = np.arange(0, n_samples + 10 * source.fs, rng.uniform(1, 10) * source.fs)
            bursts = np.interp(np.arange(n_samples), knots, rng.normal(0, 4, len(knots)))
            noise *= bursts.clip(0, 1)
        return replace(source, signal=source.signal + noise)

    def alone(self, seconds: float, rng: np.random.Generator) -> Source:
        """Return a recording of nothing but noise, often in the band of fibrillation."""
        fs = rng.choice([128.0, 250.0, 500.0])
        shape = (rng.integers(1, 3), int(seconds * fs))
        signal = self.draw(shape, fs, rng)
        if rng.random() < 0.7:
            low = np.exp(rng.uniform(-2.5, 0.7))
            slope = rng.choice([0, 1, 2, 2])
            high = rng.uniform(8, 20 + 20 * slope)
            signal = np.array([band_noise(shape[1], fs, low, high, rng, slope) for _ in signal])
        subject = str(rng.integers(1000))
        spans = {"no ECG": np.array([[0, shape[1]]])}
        return Source("noise", subject, signal, fs, np.empty(0, int), spans=spans)

    def replace_signal(self, source: Source, rng: np.random.Generator) -> Source:
        """Return the recording with a stretch of noise alone, as when the electrodes come off."""
        n_samples = source.signal.shape[1]
        start, stop = np.sort(rng.uniform(-0.3, 1.3, 2).clip(0, 1) * n_samples).astype(int)
        noise = self.draw(source.signal.shape, source.fs, rng)
        noise *= qrs_heights(source) * np.exp(rng.uniform(-1.7, 0.5))
        signal = source.signal.copy()
        signal[:, start:stop] = noise[:, start:stop]
        lost = np.array([[start, stop]])
        changed = replace(source, signal=signal, spans=source.spans | {"no ECG": lost})
        return _keep_beats(changed, ~covered(source.beats, lost))
