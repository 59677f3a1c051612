from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from biocore import InputError
from biocore.io.discovery import survey
from biocore.jobs.checkpoint import Checkpoint
from biocore.jobs.tasks import File, Outcome, files_of

pytestmark = pytest.mark.usefixtures("here")
TASK = [File("a", "a")]


def checkpoint(resume=True, **settings):
    return Checkpoint(Path("out.csv"), settings, resume)


def test_an_outcome_comes_back_exactly():
    table = pd.DataFrame({"x": [0.1 + 0.2, np.nan], "text": ["é", None], "empty": ["", ""]})
    table = table.assign(n=[1, 2], flag=[True, False], small=np.float32(0.1))
    tables = {"all": table, "text": table[["text"]], "no rows": table[:0]}
    checkpoint().save(TASK, Outcome(tables, failures={"b": "b: empty"}, notes=["a: cut"]))
    loaded = checkpoint().load(TASK)
    assert (loaded.failures, loaded.notes) == ({"b": "b: empty"}, ["a: cut"])
    for name, expected in tables.items():
        assert loaded.tables[name].to_csv() == expected.to_csv()
    assert loaded.tables["all"].text.isna().tolist() == [False, True]


@pytest.mark.parametrize("keep", [0, 10, 300, -30])
def test_a_damaged_task_is_redone(keep):
    checkpoint().save(TASK, Outcome({"rows": pd.DataFrame({"x": np.arange(99.0)})}))
    (file,) = Path("out.csv.partial").glob("*.npz")
    file.write_bytes(file.read_bytes()[:keep])
    assert checkpoint().load(TASK) is None


def test_damaged_settings_lose_no_work_and_mix_none():
    checkpoint(window=5).save(TASK, Outcome())
    with pytest.raises(InputError, match=r"changed \(window\)"):
        checkpoint(window=8)
    Path("out.csv.partial/settings.json").write_text("{")
    assert checkpoint(window=5).load(TASK)
    assert checkpoint(window=8).load(TASK) is None


def test_starting_afresh_neither_uses_nor_deletes_earlier_work():
    checkpoint().save(TASK, Outcome())
    assert checkpoint(resume=False).load(TASK) is None
    assert checkpoint().load(TASK)


def test_a_task_is_redone_if_a_file_that_it_wrote_is_lost():
    Path("a.wave").touch()
    checkpoint().save(TASK, Outcome(written=["a.wave"]))
    assert checkpoint().load(TASK)
    Path("a.wave").unlink()
    assert checkpoint().load(TASK) is None


@pytest.mark.parametrize("changed", ["in/part.dat", "in/part.hea", "in/task-a_physio.json"])
def test_a_task_is_redone_if_a_segment_or_sidecar_changed(write_wfdb, changed):
    write_wfdb("in/part", np.ones((1, 9)), 100, ["II"])
    Path("in/whole.hea").write_text("whole/1 1 100 9\npart 9\n")
    Path("in/sub-1").mkdir()
    Path("in/sub-1/sub-1_task-a_physio.tsv").write_text("0.5\n0.7\n")
    Path("in/task-a_physio.json").write_text("{}")
    checkpoint().save(files_of(survey("in")), Outcome())
    assert checkpoint().load(files_of(survey("in")))
    with Path(changed).open("a") as file:
        file.write("\n")
    assert checkpoint().load(files_of(survey("in"))) is None


def test_removing_spares_other_files():
    checkpoint().save(TASK, Outcome())
    Path("out.csv.partial/mine.txt").touch()
    checkpoint().remove()
    assert [file.name for file in Path("out.csv.partial").iterdir()] == ["mine.txt"]
