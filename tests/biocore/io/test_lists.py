from pathlib import Path

import pytest

from biocore import InputError
from biocore.io.lists import numbers, read_list

pytestmark = pytest.mark.usefixtures("here")
PATH = Path("labels.csv")


def test_names_in_windows_1252_are_refused_rather_than_merged():
    PATH.write_bytes("file,subject\na,Miller\nb,Müller\nc,Möller\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"labels\.csv: line 3 is not UTF-8"):
        read_list(PATH, ["file"])


@pytest.mark.parametrize(
    "cells",
    ["1,300.5 2,000 7.25", "1.300,5 2.000 7,25", "1\xa0300,5 2\xa0000 7,25", "1'300.5 2000 7.25"],
)
def test_thousands_separators_that_leave_no_doubt(cells):
    PATH.write_text("start;label\n" + "".join(f"{cell};x\n" for cell in cells.split(" ")), "utf-8")
    assert numbers(read_list(PATH, ["start", "label"]), "start", PATH).tolist() == [
        1300.5,
        2000,
        7.25,
    ]
