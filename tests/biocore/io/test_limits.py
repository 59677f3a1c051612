"""Damaged files that would fill the memory, run code or reach the network are refused."""

import gzip
import shutil
import sys
import zipfile
from pathlib import Path

import edfio
import numpy as np
import pytest

from biocore import read_recording

pytestmark = pytest.mark.usefixtures("here")


def write_absurd_files():
    Path("huge.hea").write_text("huge 1 360 99999999999\nhuge.dat 16 200/mV 16 0 0 0 0 II\n")
    Path("huge.dat").write_bytes(bytes(100))
    edfio.Edf([edfio.EdfSignal(np.arange(100.0), 100)]).write("wide.edf")
    header = bytearray(Path("wide.edf").read_bytes())
    header[472:480] = b"99999999"
    Path("wide.edf").write_bytes(header)
    with Path("huge.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
        )
    zeros = gzip.compress((b"0." + b"0" * 300 + b"\n") * 30_000, compresslevel=9)
    Path("bomb.csv.gz").write_bytes(gzip.compress(b"ecg\n") + zeros * 500)
    Path("line.csv.gz").write_bytes(
        gzip.compress(b"ecg\n" + b"1\n" * 700) + gzip.compress(b"1" * 10_000_000) * 500
    )
    with (
        zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("data.npy", "w") as member,
    ):
        for _ in range(300):
            member.write(bytes(1 << 20))
    for name in ("bomb.xlsx", "bomb.zip"):
        shutil.copy("bomb.npz", name)
    with zipfile.ZipFile("bomb.zip", "a") as archive:
        archive.writestr("BVP.csv", "1600000000\n64\n0\n")
    Path("jump.csv").write_text(
        "time (s),ecg\n" + "".join(f"{i / 100 + 1e9 * (i > 200)},{i % 7}\n" for i in range(400))
    )
    entities = "".join(f'<!ENTITY e{i} "{f"&e{i - 1};" * 10}">' for i in range(1, 12))
    Path("entities.xml").write_text(f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e11;</a>')
    return {
        "huge.hea": "truncated",
        "wide.edf": "truncated",
        "huge.npy": "huge.npy",
        "bomb.csv.gz": "limit",
        "line.csv.gz": "limit",
        "bomb.npz": "limit",
        "bomb.xlsx": "limit",
        "bomb.zip": "limit",
        "jump.csv": "limit",
        "entities.xml": "entities",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_absurd_sizes_are_refused_under_a_memory_cap(python):
    causes = write_absurd_files()
    messages = python(f"""
import resource, biocore
resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)
for name in {list(causes)}:
    try:
        biocore.read_recording(name, sample_rate=None if name == "huge.hea" else 100)
    except ValueError as error:
        print(error)
""").splitlines()
    for (name, cause), message in zip(causes.items(), messages, strict=True):
        assert name in message
        assert cause in message
        assert "MemoryError" not in message


def test_a_sparse_hdf5_array_is_refused():
    h5py = pytest.importorskip("h5py")
    with h5py.File("sparse.h5", "w") as file:
        file.create_dataset("data", (10**11,), "f4", chunks=(1000,))
    with pytest.raises(ValueError, match=r"sparse\.h5.*limit"):
        read_recording("sparse.h5", sample_rate=100)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_nothing_is_unpickled(name, save):
    save(name, np.array([Trap()] * 3))
    with pytest.raises(ValueError, match=name):
        read_recording(name, sample_rate=1)
    assert not Path("unpickled").exists()


def test_only_local_paths_are_opened():
    with pytest.raises(ValueError, match="only local files"):
        read_recording(Path("a.hea").absolute().as_uri())
