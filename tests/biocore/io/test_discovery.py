from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest

from biocore import InputError, find_recordings
from biocore.io.discovery import survey

pytestmark = pytest.mark.usefixtures("here")
SAMPLES = "".join(f"{np.sin(k):.3f}\n" for k in range(60))


def write(path, text=f"ecg\n{SAMPLES}"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def test_names_like_those_of_notes_hide_no_recording():
    for name in ("RECORDS/a.csv", "license/b.csv", "Records.csv", "readme.1.csv"):
        write(f"in/{name}")
    np.savez("in/Records.npz", data=np.ones(9))
    assert len(find_recordings("in")) == 5


def test_linked_folders_are_followed_once():
    write("elsewhere/a.csv")
    Path("in").mkdir()
    Path("in/link").symlink_to("../elsewhere")
    Path("in/loop").symlink_to(".")
    found = survey("in")
    assert list(found.recordings) == ["in/link/a.csv"]
    assert found.skipped == {"in/loop": "the same folder as in"}


def test_a_broken_link_or_an_empty_file_is_left_to_fail():
    write("in/empty.csv", "")
    Path("in/gone.edf").symlink_to("nowhere")
    assert find_recordings("in") == ["in/empty.csv", "in/gone.edf"]


def test_every_file_is_a_recording_a_part_of_one_or_has_a_reason(write_wfdb):
    write_wfdb("in/1", np.ones((1, 9)), 100, ["II"])
    for name in ("1.atr", "lost.dat", "photo.jpg", ".hidden.csv", "README.txt"):
        write(f"in/{name}")
    write("in/1_breaths.csv", "first,second\n189,187\n")
    write("in/sub-1_physio.tsv", SAMPLES)
    write("in/sub-1_physio.json", "{}")
    edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 30, "Sleep stage W")]).write("in/stages.edf")
    found = survey("in")
    assert list(found.recordings) == ["in/1.hea", "in/sub-1_physio.tsv"]
    assert found.skipped == {
        "in/.hidden.csv": "hidden",
        "in/1_breaths.csv": "a table that describes the data set",
        "in/README.txt": "notes on the data set",
        "in/lost.dat": "a signal file without a header",
        "in/photo.jpg": "not in a format that we read",
        "in/stages.edf": "annotations without a signal",
    }


@pytest.mark.parametrize(
    "text",
    [
        "ID,Sex,Age\n1,F,51\n2,M,64\n",
        "My cohort;;\n\nrecord;rate;qt\na;60;400\nb;70;380\n",
        "ecg_id,QT,HR\n" + "".join(f"{k},400,60\n" for k in range(30)),
        "file,channel,start,stop,label\na.csv,II,0,10,usable\n",
        "onset\tduration\ttrial_type\n1\t2\trest\n",
    ],
)
def test_tables_about_a_data_set_are_no_recordings(text):
    write("in/a.csv")
    write("in/about.csv", text)
    assert list(survey("in").skipped) == ["in/about.csv"]
    assert find_recordings("in/about.csv") == ["in/about.csv"]


@pytest.mark.parametrize(
    "text",
    [
        SAMPLES,
        "subject,value\n" + "".join(f"7,{line}\n" for line in SAMPLES.split()),
        "Patient,Doe\nAge,50\ntime,value\n0,1\n0.01,2\n",
    ],
)
def test_a_text_recording_above_wfdb_records_is_read(write_wfdb, text):
    write_wfdb("in/below/1", np.ones((1, 9)), 100, ["II"])
    write("in/top.csv", text)
    assert find_recordings("in") == ["in/top.csv", "in/below/1.hea"]


def test_masks_are_no_recordings():
    write("in/a.csv")
    mask = np.arange(5000) > 10
    np.save("in/m.npy", mask)
    np.savez("in/m.npz", II=mask)
    table = pd.DataFrame({"II": mask.astype(np.uint8)})
    table.to_csv("in/m.csv", index=False)
    table.to_parquet("in/m.parquet")
    write("in/wakes_late.csv", "II\n" + "0\n" * 5000 + "10\n")
    assert find_recordings("in") == ["in/a.csv", "in/wakes_late.csv"]
    assert find_recordings(["in/a.csv", "in/m.csv"]) == ["in/a.csv"]


def test_a_folder_without_recordings_says_what_it_holds():
    write("in/photo.jpg")
    with pytest.raises(InputError, match=r"no recordings found; in/photo\.jpg"):
        survey("in")
