import pandas as pd
import wfdb

from ecgen_eval.rhythm.annotations import marked_episodes, write_rhythm_annotations

FS = 100


def written(path, episodes):
    beats = pd.DataFrame({"r_sample": [50, 150, 250], "beat_class": ["N", "V", "S"]})
    table = pd.DataFrame(episodes, columns=["kind", "start_s", "stop_s"])
    write_rhythm_annotations(path, beats, table, FS)
    return wfdb.read_annotations(path)


def test_episodes_come_back_with_one_rhythm_at_a_time(tmp_path):
    episodes = [
        ("atrial_fibrillation", 0.0, 30.0),
        ("ventricular_tachycardia", 10.0, 12.0),
        ("unreadable", 40.0, 45.0),
        ("ventricular_fibrillation", 50.0, 60.0),
    ]
    marked = marked_episodes(written(tmp_path / "r.ann", episodes), 60 * FS)
    assert {kind: spans.tolist() for kind, spans in marked.items()} == {
        "atrial_fibrillation": [[0, 1000], [1200, 3000]],
        "ventricular_tachycardia": [[1000, 1200]],
        "unreadable": [[4000, 4500]],
        "ventricular_fibrillation": [[5000, 6000]],
    }


def test_beats_are_written_as_their_classes(tmp_path):
    annotation = written(tmp_path / "r.ann", [])
    assert annotation.symbol[-3:] == ["N", "V", "S"]
    assert annotation.sample[-3:].tolist() == [50, 150, 250]
    assert "ecgen-eval rhythm" in annotation.aux_note
