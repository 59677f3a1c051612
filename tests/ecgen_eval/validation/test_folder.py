from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wfdb

from biocore.simulation import simulate_ecg, simulate_ppg
from ecgen_eval import validate

FS = 250


@pytest.fixture
def annotated(here, write_wfdb):
    """Write a record with its .atr; `rhythms` maps seconds to notes."""

    def annotated(simulated, symbols=None, rhythms=None, name="in/one"):
        write_wfdb(name, simulated.recording.data, FS, simulated.recording.channel_names)
        symbols = symbols or ["N"] * len(simulated.rpeaks)
        marks = [(at, symbol, "") for at, symbol in zip(simulated.rpeaks, symbols, strict=True)]
        marks += [(FS * seconds, "+", note) for seconds, note in (rhythms or {}).items()]
        samples, symbols, notes = zip(*sorted(marks), strict=True)
        annotation = wfdb.Annotation(
            "one", "atr", np.array(samples), symbol=list(symbols), aux_note=list(notes)
        )
        wfdb.write_annotations(f"{name}.atr", annotation)

    return annotated


def counts(table, point):
    return table.set_index("point").loc[point, ["marked", "missed", "false"]].tolist()


def test_classes_are_counted_by_ec57_which_excuses_fusion_beats_called_ventricular(annotated):
    ecg = simulate_ecg(30, FS, rhythm="bigeminy", leads=["II", "V1"])
    symbols = np.where(ecg.ventricular, "V", "N")
    ventricular = np.flatnonzero(ecg.ventricular)
    symbols[ventricular[2:5]] = ["F", "F", "L"]
    symbols[ventricular[6] + 1] = "E"
    annotated(ecg, symbols.tolist())
    table = validate("in")
    assert counts(table, "V beats") == [len(ventricular) - 2, 1, 1]
    assert counts(table, "F beats") == [2, 2, 0]


def test_episodes_are_scored_by_number_and_duration_with_flutter_left_out(annotated):
    ecg = simulate_ecg(60, FS, rhythm="af", heart_rate=100, leads=["II", "V1"])
    annotated(ecg, rhythms={0: "(AFIB", 20: "(N", 30: "(AFIB", 45: "(AFL"})
    table = validate("in")
    assert counts(table, "atrial_fibrillation episodes") == [2, 0, 0]
    assert counts(table, "atrial_fibrillation seconds") == [35, 0, 10]
    assert counts(table, "atrial_flutter episodes") == [1, 1, 0]
    seconds = table.set_index("point").loc["atrial_fibrillation seconds"]
    assert seconds.precision_percent == pytest.approx(100 * 35 / 45, abs=0.5)


def test_a_file_that_marks_no_rhythms_makes_no_episode_false(annotated):
    annotated(simulate_ecg(30, FS, rhythm="af", heart_rate=100, leads=["II"]))
    assert not validate("in").point.str.contains("fibrillation").any()


def test_a_file_without_annotations_is_listed_and_a_broken_one_fails_alone(
    annotated, run, write_wfdb
):
    ecg = simulate_ecg(10, FS, leads=["II"])
    annotated(ecg)
    write_wfdb("in/pulse", simulate_ppg().data, 100, ["PLETH"])
    assert "pulse.hea" in run("ecgen-eval validate in -o v.csv").err
    annotated(ecg, name="in/two")
    Path("in/two.dat").unlink()
    assert "two" in run("ecgen-eval validate in -o v.csv", status=1).err
    assert counts(pd.read_csv("v.csv"), "Beats") == [len(ecg.rpeaks), 0, 0]


def test_a_folder_with_no_annotation_is_refused(refused, write_wfdb):
    write_wfdb("in/one", simulate_ecg(leads=["II"]).recording.data, 500, ["II"])
    assert "--annotator" in refused("ecgen-eval validate in -o v.csv")
