"""ecgen-eval through its Python interface."""

from functools import partial

import neurokit2 as nk
import numpy as np
import sleepecg
from tools import against, signal, timed, twelve_leads
from wfdb import processing

from biocore.leads import STANDARD_LEADS
from ecgen_eval import ECGDataset, compare, extract_features, plot_record
from ecgen_eval.features import AVAILABLE_BACKENDS, AVAILABLE_FEATURE_GROUPS
from ecgen_eval.features.qrs_detection import detect_rpeaks


def neurokit(recordings, rate):
    for leads in recordings:
        clean = [nk.ecg_clean(lead, rate) for lead in leads]
        peaks = nk.ecg_peaks(clean[1], rate)[1]["ECG_R_Peaks"]
        for lead in clean:
            nk.ecg_delineate(lead, peaks, rate, method="prominence")


def extract(data, rate=500, **options):
    return partial(
        extract_features, ECGDataset(data, STANDARD_LEADS[: data.shape[1]], rate), **options
    )


def extraction():
    many, holter = np.tile(twelve_leads(100), (5, 1, 1)), signal("ecg", 1800, 360, 2)
    yield against(
        "500 x 12 leads", extract(many), "NeuroKit2", partial(neurokit, many[:10], 500), 50
    )
    yield against("1 x 12 leads", extract(many[:1]), "NeuroKit2", partial(neurokit, many[:1], 500))
    yield against(
        "30 min x 2 leads",
        extract(holter[None], 360),
        "NeuroKit2",
        partial(neurokit, holter[None], 360),
    )
    beats = partial(detect_rpeaks, holter[0], 360, "native")
    yield against(
        "beats in 30 min", beats, "sleepecg", partial(sleepecg.detect_heartbeats, holter[0], 360)
    )
    yield against(
        "beats in 30 min",
        beats,
        "wfdb's XQRS",
        partial(processing.xqrs_detect, holter[0, :108000], 360, verbose=False),
        6,
    )
    cases = {
        "30 min x 2 leads, damaged": extract(signal("ecg", 1800, 360, 2, noisy=True)[None], 360),
        "500 x 1 lead": extract(many[:, :1].copy()),
        "500 x 12 leads of float32": extract(many.astype(np.float32)),
        "100 x 12 leads at 100 Hz": extract(twelve_leads(100, 100), 100),
        "100 x 12 leads at 2 kHz": extract(np.tile(twelve_leads(20, 2000), (5, 1, 1)), 2000),
        "100 x 12 leads of noise": extract(np.random.default_rng(0).normal(size=(100, 12, 5000))),
        **{
            f"100 x 12 leads, group {name}": extract(many[:100], features=name)
            for name in AVAILABLE_FEATURE_GROUPS
        },
        "100 x 12 leads, a user's group": extract(
            many[:100], features=lambda ctx: {"top": ctx.primary_signal.max()}
        ),
        **{
            f"10 x 12 leads, backend {name}": extract(many[:10], backend=name)
            for name in AVAILABLE_BACKENDS
        },
        "plot_record": partial(plot_record, ECGDataset(many, STANDARD_LEADS, 500), 0, "p.png"),
        "compare, 50 against 50": partial(
            compare, *(ECGDataset(x, STANDARD_LEADS, 500) for x in (many[:50], many[50:100]))
        ),
    }
    for name, work in cases.items():
        yield name, timed(work), ""
