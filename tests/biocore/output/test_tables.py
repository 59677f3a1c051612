import errno
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from biocore.cli.terminal import printable
from biocore.io.lists import numbers, read_list
from biocore.output import table_writer, whole_file, write_table

pytestmark = pytest.mark.usefixtures("here")
READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "parquet": pd.read_parquet,
    "json": pd.read_json,
}


@pytest.mark.parametrize("suffix", READERS)
def test_tables_are_written_in_parts_into_new_folders(suffix):
    with table_writer(Path(f"new/folder/a.{suffix}")) as write:
        write(pd.DataFrame({"text": np.array([None], object), "x": [np.nan]}))
        write(pd.DataFrame({"text": ["é"], "x": [-0.5]}))
    table = READERS[suffix](f"new/folder/a.{suffix}")
    assert table.iloc[0].isna().all()
    assert table.iloc[1].tolist() == ["é", -0.5]


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(here):
    def write():
        with whole_file("a.csv") as draft:
            draft.write_text("half")
            raise OSError(errno.ENOSPC, "")

    Path("a.csv").write_text("earlier")
    with pytest.raises(OSError, match=r"No space left.*a\.csv"):
        write()
    assert [path.read_text() for path in here.iterdir()] == ["earlier"]


def test_formulas_stay_text_and_numbers_stay_numbers():
    write_table(pd.DataFrame({"=name": ["=1+1", "@x", "ok"], "value": [-1, 2, 3]}), "a.csv")
    assert Path("a.csv").read_text() == "'=name,value\n'=1+1,-1\n'@x,2\nok,3\n"


def test_control_characters_do_not_reach_the_terminal():
    assert printable("a\x1b[2J\u202eé") == "a\\x1b[2J\\u202eé"


@pytest.mark.parametrize(
    "text",
    [
        "file,start\na,1.5\n",
        "\ufeffMy labels;\n\nFILE;Start ;\r\n;;\na;1,5;\n\n",
        '"file"\t"start"\n"a"\t"1.5"',
    ],
)
def test_lists_as_people_save_them(text):
    Path("a.csv").write_text(text, encoding="utf-8")
    table = read_list(Path("a.csv"), ["file", "start"])
    assert (table.file.tolist(), numbers(table, "start", Path("a.csv")).tolist()) == (["a"], [1.5])
