"""biosqi through its Python interface."""

from functools import partial

import neurokit2 as nk
import numpy as np
from clocks import Row, against, timed
from inputs import signal

import biosqi
from biosqi.outputs.annotations import write_annotations
from biosqi.outputs.report import write_report

# Kind, seconds, rate, channels, and whether it is damaged.
CASES = [
    ("ecg", 3600, 360, 2, False),
    ("ecg", 3600, 360, 2, True),
    ("ecg", 600, 2000, 12, False),
    ("ppg", 3600, 25, 2, False),
    ("ppg", 3600, 125, 2, True),
    ("resp", 28800, 25, 1, True),
    ("eeg", 600, 256, 64, False),
    ("eeg", 600, 256, 256, False),
    ("generic", 3600, 100, 3, False),
]


def recording(kind, seconds, rate, channels=1, damaged=False):
    return biosqi.Recording(signal(kind, seconds, rate, channels, damaged), rate, signal_type=kind)


def mask_of(data):
    return biosqi.analyze(data).sample_mask()


def neurokit(windows):
    for window in windows:
        nk.ecg_quality(nk.ecg_clean(window, 360), sampling_rate=360, method="zhao2018")


def scoring():
    holter = recording("ecg", 1800, 360, 2)
    windows = holter.data[0, : 20 * 3600].reshape(20, -1)
    peer = partial(neurokit, windows)
    yield against("ecg, 30 min x 2", partial(mask_of, holter), "NeuroKit2", peer, 720 / 20)
    one_window = partial(mask_of, recording("ecg", 10, 360))
    yield against("ecg, one window", one_window, "NeuroKit2", partial(neurokit, windows[:1]))

    for kind, seconds, rate, channels, damaged in CASES:
        data = recording(kind, seconds, rate, channels, damaged)
        case = f"{kind}, {seconds} s at {rate} Hz x {channels}{', damaged' if damaged else ''}"
        taken = timed(partial(mask_of, data))
        yield Row(case, taken, f"{1e9 * taken / data.data.size:.0f} ns per sample")

    def live():
        stream = biosqi.QualityStream(360, "ecg")
        for chunk in np.split(holter.data[0, : 60 * 360], 600):
            stream.push(chunk)
            stream.take_mask()

    yield Row("stream, 1 min in chunks of 0.1 s", timed(live))


def outputs():
    day = recording("ecg", 86400, 125, 2, damaged=True)
    result = biosqi.analyze(day)
    cases = {
        "sample_mask": result.sample_mask,
        "segments": result.segments,
        "best_channel": result.best_channel,
        "summary": result.summary,
        "to_frame": result.to_frame,
        "100 window objects": lambda: result.windows[:100],
        "plot": result.plot,
        "save_results": partial(biosqi.save_results, result, "r.json"),
        "load_results": partial(biosqi.load_results, "r.json"),
        "report": partial(write_report, [[(day, result)]], "r.html"),
    }
    for form in ("wfdb", "edf", "mne"):
        cases[f"{form} annotations"] = partial(write_annotations, [result], "a.out", form)
    for name, work in cases.items():
        yield Row(f"24 h x 2, damaged: {name}", timed(work))
