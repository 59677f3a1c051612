"""ecgen-eval through its Python interface."""

from functools import partial

import neurokit2 as nk
import numpy as np
import sleepecg
from clocks import Row, against, timed
from inputs import holter, signal, twelve_leads

import ecgen_eval
from biocore.leads import STANDARD_LEADS
from ecgen_eval.features import AVAILABLE_BACKENDS
from ecgen_eval.features.qrs_detection import detect_rpeaks


def neurokit(recordings, rate):
    for leads in recordings:
        clean = [nk.ecg_clean(lead, rate) for lead in leads]
        _, found = nk.ecg_peaks(clean[1], rate)
        for lead in clean:
            nk.ecg_delineate(lead, found["ECG_R_Peaks"], rate, method="prominence")


def dataset(data, rate=500):
    return ecgen_eval.ECGDataset(data, STANDARD_LEADS[: data.shape[1]], rate)


def extract(data, rate=500, **options):
    return partial(ecgen_eval.extract_features, dataset(data, rate), **options)


def extraction():
    many = np.tile(twelve_leads(100), (5, 1, 1))
    long = holter(1800)[None]
    peer = "NeuroKit2"
    yield against("500 x 12 leads", extract(many), peer, partial(neurokit, many[:10], 500), 50)
    yield against("1 x 12 leads", extract(many[:1]), peer, partial(neurokit, many[:1], 500))
    yield against("30 min x 2 leads", extract(long, 360), peer, partial(neurokit, long, 360))
    beats = partial(detect_rpeaks, long[0, 0], 360, "native")
    their_beats = partial(sleepecg.detect_heartbeats, long[0, 0], 360)
    yield against("beats in 30 min", beats, "sleepecg", their_beats)

    cases = {
        "30 min x 2 leads, damaged": extract(signal("ecg", 1800, 360, 2, damaged=True)[None], 360),
        "500 x 1 lead": extract(many[:, :1].copy()),
        "100 x 12 leads at 100 Hz": extract(twelve_leads(100, 100), 100),
        "100 x 12 leads at 2 kHz": extract(np.tile(twelve_leads(20, 2000), (5, 1, 1)), 2000),
        "100 x 12 leads of noise": extract(np.random.default_rng(0).normal(size=(100, 12, 5000))),
        "100 x 12 leads, global boundaries": extract(many[:100], boundaries="global"),
        "100 x 12 leads, a user's group": extract(
            many[:100], features=lambda ctx: {"top": ctx.primary_signal.max()}
        ),
        "plot_record": partial(ecgen_eval.plot_record, dataset(many), 0, "p.png"),
    }
    for name in AVAILABLE_BACKENDS:
        cases[f"10 x 12 leads, backend {name}"] = extract(many[:10], backend=name)
    for case, work in cases.items():
        yield Row(case, timed(work))


def rhythms():
    def every_table(recordings):
        rhythm = ecgen_eval.analyze_rhythm(recordings)
        return rhythm.beats, rhythm.episodes, rhythm.summary, rhythm.trends()

    cases = {
        "10 s x 12 leads": dataset(twelve_leads(1)),
        "100 x 12 leads": dataset(twelve_leads(100)),
        "30 min x 2 leads": dataset(holter(1800)[None], 360),
        "24 h x 2 leads": dataset(holter(86400)[None], 360),
    }
    for case, recordings in cases.items():
        yield Row(
            f"analyze_rhythm with every table, {case}", timed(partial(every_table, recordings))
        )


def comparisons():
    real = dataset(twelve_leads(200)[:100])
    synthetic = dataset(twelve_leads(200)[100:])
    denoised = dataset(0.9 * real.data)
    compared = [ecgen_eval.compare(real, synthetic), ecgen_eval.compare(real, denoised)]
    cases = {
        "compare, 100 against 100": partial(ecgen_eval.compare, real, synthetic),
        "compare_pairs, 100 pairs": partial(ecgen_eval.compare_pairs, real, denoised),
        "leaderboard of two": partial(ecgen_eval.leaderboard, compared),
    }
    for case, work in cases.items():
        yield Row(case, timed(work))
