"""biosqi through its Python interface."""

from functools import partial

import neurokit2 as nk
import numpy as np
from tools import against, signal, timed

import biosqi
from biosqi.outputs.annotations import write_annotations
from biosqi.outputs.report import write_report


def recording(kind, seconds, rate, channels=1, noisy=False):
    return biosqi.Recording(signal(kind, seconds, rate, channels, noisy), rate, signal_type=kind)


def scoring():
    def zhao(windows):
        return [
            nk.ecg_quality(nk.ecg_clean(x, 360), sampling_rate=360, method="zhao2018")
            for x in windows
        ]

    holter = recording("ecg", 1800, 360, 2)
    windows = holter.data[0, : 20 * 3600].reshape(20, -1)
    yield against(
        "ecg, 30 min x 2 at 360 Hz",
        partial(biosqi.analyze, holter),
        "NeuroKit2",
        partial(zhao, windows),
        720 / 20,
    )
    yield against(
        "ecg, one window",
        partial(biosqi.analyze, recording("ecg", 10, 360)),
        "NeuroKit2",
        partial(zhao, windows[:1]),
    )
    for case in [
        ("ecg", 3600, 360, 2, False),
        ("ecg", 3600, 360, 2, True),
        ("ecg", 3600, 125, 1, False),
        ("ecg", 600, 2000, 12, False),
        ("ppg", 3600, 25, 2, False),
        ("ppg", 3600, 125, 2, True),
        ("resp", 28800, 25, 1, True),
        ("eeg", 600, 256, 64, False),
        ("eeg", 600, 1000, 64, True),
        ("generic", 3600, 100, 3, False),
    ]:
        data = recording(*case)
        seconds, rows = (
            timed(partial(biosqi.analyze, data)),
            biosqi.analyze(data).channel_scores.size,
        )
        name = "{}, {} s at {} Hz x {}".format(*case) + ", damaged" * case[4]
        yield (
            name,
            seconds,
            f"{1e6 * seconds / rows:.0f} us per window, {1e9 * seconds / data.data.size:.0f} ns per sample",
        )

    def live():
        stream = biosqi.QualityStream(360, "ecg")
        return [stream.push(chunk) for chunk in np.split(holter.data[0, :21600], 600)]

    yield "stream, 1 min in chunks of 0.1 s", timed(live), ""


def outputs():
    day = recording("ecg", 86400, 125, 2, noisy=True)
    result = biosqi.analyze(day)
    rows = (
        result.to_frame(indicators=True).dropna(axis=1, how="all").fillna({"cause": ""}).fillna(0)
    )
    names = list(rows)[list(rows).index("vetoed") + 1 :]
    for name, work in {
        "sample_mask": result.sample_mask,
        "segments": result.segments,
        "best_channel": result.best_channel,
        "summary": result.summary,
        "to_frame": result.to_frame,
        "100 window objects": lambda: result.windows[:100],
        "plot": result.plot,
        "save_results": lambda: biosqi.save_results(result, "r.json"),
        "load_results": lambda: biosqi.load_results("r.json"),
        **{
            f"{form} annotations": partial(write_annotations, [result], "a.out", form)
            for form in ("wfdb", "edf", "mne")
        },
        "report": lambda: write_report([[(day, result)]], "r.html"),
        "fit_fusion_model": lambda: biosqi.fit_fusion_model(rows[names], rows.usable, names),
    }.items():
        yield f"24 h x 2, damaged: {name}", timed(work), ""
