"""Each reader beside its library's own read."""

import tracemalloc
from functools import partial

import edfio
import h5py
import numpy as np
import pandas as pd
import scipy.io
import wfdb
from tools import against, signal, write_wfdb

from biocore import read_recording


def reading():
    for label, seconds in (("10 s", 10), ("2 h", 7200)):
        data = signal("ecg", seconds, 250, 3).round(3)
        table = pd.DataFrame(
            {"time": np.arange(data.shape[1]) / 250, "I": data[0], "II": data[1], "III": data[2]}
        )
        table.to_csv("a.csv", index=False)
        table.to_csv(
            "a.tsv.gz",
            sep="\t",
            decimal=",",
            index=False,
            compression={"method": "gzip", "compresslevel": 1},
        )
        table.assign(time=pd.to_datetime(table.time, unit="s").dt.strftime("%H:%M:%S.%f")).to_csv(
            "clock.csv", index=False
        )
        table.to_parquet("a.parquet")
        write_wfdb("a", data, 250)
        edfio.Edf(
            [edfio.EdfSignal(row, 250, label=f"ECG {k}") for k, row in enumerate(data)]
        ).write("a.edf")
        np.savez("a.npz", data=data, fs=250)
        scipy.io.savemat("a.mat5.mat", {"data": data, "fs": 250})
        with h5py.File("a.h5", "w") as file:
            file.update(data=data, fs=250)
        for path, (name, peer) in {
            "a.csv": ("pandas", pd.read_csv),
            "clock.csv": ("pandas", pd.read_csv),
            "a.tsv.gz": ("pandas", partial(pd.read_csv, sep="\t", decimal=",")),
            "a.hea": ("wfdb", partial(wfdb.read_record, layout="expanded")),
            "a.edf": (
                "edfio",
                lambda path: [channel.data for channel in edfio.read_edf(path).signals],
            ),
            "a.parquet": ("pandas", pd.read_parquet),
            "a.npz": ("NumPy", lambda path: np.load(path)["data"]),
            "a.mat5.mat": ("SciPy", scipy.io.loadmat),
            "a.h5": ("h5py", lambda path: h5py.File(path)["data"][:]),
        }.items():
            case, time, remark = against(
                f"{path}, {label} x 3", partial(read_recording, path), name, partial(peer, path)
            )
            tracemalloc.start()
            read_recording(path)
            yield (
                case,
                time,
                f"{remark}; memory {tracemalloc.get_traced_memory()[1] / data.nbytes:.1f} x the array",
            )
            tracemalloc.stop()
