"""Scoring whole recordings: each type's channels on their own, and then together."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

import numpy as np

from biocore import SignalType
from biocore.convert.sources import AnyRecording, Source, as_recording
from biosqi.analysis.across_channels import with_outliers
from biosqi.analysis.blocks import VALUES_PER_BLOCK, score_group, stack, unstack
from biosqi.analysis.scorer import TypeScorer, make_scorers
from biosqi.analysis.settings import Options, check_model_applies
from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel
from biosqi.profiles import SignalProfile
from biosqi.result import AnalysisResult
from biosqi.result.mixed_windows import mix_windows
from biosqi.result.verdicts import ChannelGroup, hidden_channel_warnings
from biosqi.window_table import WindowTable


def analyze(
    recording: Source,
    *,
    window_seconds: float | None = None,
    step_seconds: float | None = None,
    threshold: float = 0.5,
    model: FusionModel | None = None,
    include_partial: bool = True,
    profile: SignalProfile | None = None,
    aggregate: str = "median",
    purpose: str = "shape",
    species: str = "human",
    n_jobs: int | None = None,
    sample_rate: float | None = None,
    channel_names: Sequence[str] | None = None,
    signal_type: SignalType | str | None = None,
    unit: str | None = None,
    channels: Sequence[str] | None = None,
) -> AnalysisResult:
    """Judge every channel by its own type, in windows and to a quarter of a second.

    Args:
        recording: Anything that `biocore.as_recordings` takes, at one rate: a path, a `Recording`,
            an array, a DataFrame, a `wfdb.Record` or an MNE `Raw`. Files are read in blocks.
        window_seconds: By default that of each type's profile.
        step_seconds: By default the profile's, scaled with the window.
        threshold: The least calibrated score that is usable, for windows and samples alike.
        model: Judges the channels of the type that it was made for, in place of the bundled one.
        include_partial: Whether a shorter window covers the samples left at the end.
        profile: For the channels of its type or, if there are none, for all.
        aggregate: How a window's score follows from its channels': `median`, `worst` or `best`.
        purpose: For ECG, PPG and ABP, `shape` asks whether the waves can be trusted, and `rate`
            only whether the beats can be counted.
        species: `human`, `dog`, `rabbit`, `rat` or `mouse`.
        n_jobs: Cores to use; all by default. The result does not depend on it.
        sample_rate: Hz, for a source that states none.
        channel_names: A name for every channel, in place of the source's own.
        signal_type: The type of every channel, in place of the one that its name suggests.
        unit: The unit of every channel, in place of the source's own.
        channels: The names of the channels to judge; by default all.

    >>> from biocore.simulation import simulate_ecg
    >>> lead = simulate_ecg(20, 250, leads=["II"]).recording.data[0]
    >>> analyze(lead, sample_rate=250, signal_type="ecg").mask.tolist()
    [True, True, True]
    """
    options = Options(
        window_seconds=window_seconds,
        step_seconds=step_seconds,
        threshold=threshold,
        model=model,
        include_partial=include_partial,
        profile=profile,
        aggregate=aggregate,
        purpose=purpose,
        species=species,
        n_jobs=n_jobs,
    )
    recording = as_recording(
        recording,
        sample_rate=sample_rate,
        channel_names=channel_names,
        signal_type=signal_type,
        unit=unit,
        channels=channels,
    )
    check_model_applies(model, options.judged_types(recording.channel_types))
    return _analyze_alone(recording, options)


def analyze_each(recordings: Sequence[AnyRecording], **options: Any) -> list[AnalysisResult]:
    """Return what `analyze` gives for each of `recordings`, several times faster for short ones.

    `options` are the scoring options of `analyze`. A `model` judges the channels of its type, and
    is not refused where there are none: these may be the parts of one file.

    >>> from biocore.simulation import simulate_ppg
    >>> results = analyze_each([simulate_ppg(10, 64, seed=seed) for seed in range(3)])
    >>> [result.mask.tolist() for result in results]
    [[True], [True], [True]]
    """
    chosen = Options(**options)
    results = {}
    for positions in _stackable(recordings):
        alike = [recordings[position] for position in positions]
        if len(alike) == 1:
            results[positions[0]] = _analyze_alone(alike[0], chosen)
        else:
            results.update(zip(positions, _analyze_stacked(alike, chosen), strict=True))
    return [results[position] for position in sorted(results)]


def _analyze_alone(recording: AnyRecording, options: Options) -> AnalysisResult:
    scorers = make_scorers(recording, options)
    groups = [score_group(recording, scorer) for scorer in scorers]
    return _make_result(recording, scorers, groups)


def _analyze_stacked(alike: Sequence[AnyRecording], options: Options) -> Iterator[AnalysisResult]:
    stacked = stack(alike)
    (scorer,) = make_scorers(stacked, options)
    group = score_group(stacked, scorer)
    for k, recording in enumerate(alike):
        own_group = unstack(group, k * recording.n_channels, recording.n_channels)
        yield _make_result(recording, [scorer], [own_group])


def _stackable(recordings: Sequence[AnyRecording]) -> Iterator[tuple[int, ...]]:
    """Yield the positions of recordings that have one shape and type, and fit in a block."""
    alike: dict[Any, list[int]] = {}
    for position, recording in enumerate(recordings):
        if len(set(recording.channel_types)) > 1:
            yield (position,)
            continue
        key = (recording.n_samples, recording.channel_types, recording.sample_rate)
        alike.setdefault(key, []).append(position)
    for (n_samples, channel_types, _), positions in alike.items():
        n_values = max(1, n_samples * len(channel_types))
        yield from batched(positions, max(1, VALUES_PER_BLOCK // n_values), strict=False)


def _make_result(
    recording: AnyRecording, scorers: Sequence[TypeScorer], groups: Sequence[ChannelGroup]
) -> AnalysisResult:
    leading = scorers[0]
    options = leading.options
    groups = tuple(with_outliers(group, recording, options.n_jobs) for group in groups)
    tables = [group.windows for group in groups]
    windows = mix_windows(tables[0], tables, [group.channels for group in groups])
    warnings = [*recording.warnings, *_why_unjudged(recording, scorers, tables)]
    metadata = recording.metadata
    return AnalysisResult(
        source=recording.source,
        signal_type=leading.signal_type if len(groups) == 1 else SignalType.GENERIC,
        sample_rate=recording.sample_rate,
        channel_names=tuple(recording.channel_names),
        n_samples=recording.n_samples,
        window_seconds=leading.window_seconds,
        step_seconds=leading.step_seconds,
        threshold=options.threshold,
        windows=windows,
        model_name=", ".join(dict.fromkeys(table.model.name for table in tables)),
        warnings=(*warnings, *hidden_channel_warnings(windows)),
        groups=groups,
        start_time=metadata.get("start_time"),
        channel_numbers=tuple(metadata.get("channel_numbers", range(recording.n_channels))),
        offset_seconds=metadata.get("start_seconds", 0.0),
        purpose=options.purpose,
        species=options.species,
    )


def _why_unjudged(
    recording: AnyRecording, scorers: Sequence[TypeScorer], tables: Sequence[WindowTable]
) -> Iterator[str]:
    """Yield a warning for each type that has no windows, or some that cannot be judged."""
    if not recording.n_samples:
        yield "the recording is empty"
        return
    rate = recording.sample_rate
    for scorer, table in zip(scorers, tables, strict=True):
        kind = scorer.signal_type.value
        limits = scorer.profile.limits
        n_short = np.count_nonzero(table.columns["cause"][:, 0] == CAUSES.index("too_short"))
        if not len(table):
            yield f"the recording is shorter than one window of {kind}"
        elif rate < limits.least_rate:
            yield f"{kind} cannot be judged at {rate:g} Hz; it needs {limits.least_rate:g} Hz"
        elif n_short:
            yield (
                f"{n_short} of {len(table)} windows are too short to judge; "
                f"{kind} needs {limits.least_seconds:g} s"
            )
