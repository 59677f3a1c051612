from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from biocore import InputError
from biocore.viewer.sources import file_sources, find_files
from biosqi.cohort import Settings
from biosqi.viewer.start import quality_tool

THEIRS = """\
File;Channel;Start;Stop;Label;Subject;Comment
a;;0;20,5;good;p1;at rest
other.edf;Cz;1;2;bad;p2;blink
other.edf;Cz;3;4;;p2;ask Kim
"""


@pytest.fixture
def open_layers(here, holter):
    def open_layers(name="a.npz", names=("I", "II"), **reading):
        Path(name).parent.mkdir(exist_ok=True)
        np.savez(name, data=holter.data[:, :7500], fs=250, channel_names=names)
        (source,) = file_sources(find_files(name), reading)
        return quality_tool(Settings(), Path("labels.csv")).analyse(source, source.open())

    return open_layers


def label(layers, start, stop, name="unusable"):
    return layers.edit({"start": start, "stop": stop, "channels": [0], "label": name})


def rows():
    return sorted(pd.read_csv("labels.csv", keep_default_na=False).to_numpy().tolist())


def test_a_users_own_rows_and_columns_survive_an_edit_and_its_undo(open_layers):
    Path("labels.csv").write_text(THEIRS)
    layers = open_layers(channels=["I"])
    undo = label(layers, 5, 30)
    others = [
        ["other.edf", "Cz", 1, 2, "unusable", "p2", "blink"],
        ["other.edf", "Cz", 3, 4, "", "p2", "ask Kim"],
    ]
    assert rows() == [
        ["a", "", 0, 5, "usable", "p1", "at rest"],
        ["a", "I", 5, 30, "unusable", "p1", ""],
        ["a", "II", 5, 20.5, "usable", "p1", "at rest"],
        *others,
    ]
    layers.edit(undo)
    assert rows() == [["a", "", 0, 20.5, "usable", "p1", "at rest"], *others]


def test_viewers_share_a_table_and_files_of_one_name_stay_apart(open_layers):
    viewers = [open_layers(name) for name in ("a.npz", "one/a.npz", "two/a.npz")]
    for start, layers in enumerate([*viewers, viewers[0]]):
        label(layers, start, start + 0.5)
    assert [layers.row()["labels"] for layers in viewers] == [2, 1, 1]


def test_names_that_look_like_formulas_stay_text_and_are_found_again(open_layers):
    layers = open_layers("-a.npz", ["=I", "II"])
    label(layers, 1, 5)
    assert rows() == [["'-a.npz", "'=I", 1, 5, "unusable"]]
    label(layers, 0, 9, None)
    assert rows() == []


@pytest.mark.parametrize("text", ["time,II\n0,1\n", "file,start,stop,label\na,0,1,perhaps\n"])
def test_a_table_that_is_not_understood_is_refused_and_left_alone(open_layers, text):
    Path("labels.csv").write_text(text)
    with pytest.raises(InputError, match=r"labels\.csv"):
        open_layers()
    assert Path("labels.csv").read_text() == text
