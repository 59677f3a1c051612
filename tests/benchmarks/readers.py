"""Each reader beside its library's own read."""

import tracemalloc
from functools import partial

import edfio
import h5py
import mne
import numpy as np
import pandas as pd
import scipy.io
import wfdb
from clocks import against
from inputs import signal, write_wfdb

from biocore import read_recording

RATE = 250
LEADS = ["I", "II", "III"]
PEERS = {
    "a.csv": ("pandas", pd.read_csv),
    "clock.csv": ("pandas", pd.read_csv),
    "a.tsv.gz": ("pandas", partial(pd.read_csv, sep="\t", decimal=",")),
    "a.hea": ("wfdb", partial(wfdb.read_record, layout="expanded")),
    "a.edf": ("edfio", lambda path: [channel.data for channel in edfio.read_edf(path).signals]),
    "a.parquet": ("pandas", pd.read_parquet),
    "a.npz": ("NumPy", lambda path: np.load(path)["data"]),
    "b.mat": ("SciPy", scipy.io.loadmat),
    "a.h5": ("h5py", lambda path: h5py.File(path)["data"][:]),
    "a_raw.fif": ("MNE", partial(mne.io.read_raw_fif, preload=True, verbose="error")),
}


def write_every_format(data):
    seconds = np.arange(data.shape[1]) / RATE
    table = pd.DataFrame({"time": seconds, **dict(zip(LEADS, data, strict=True))})
    table.to_csv("a.csv", index=False)
    quick_gzip = {"method": "gzip", "compresslevel": 1}
    table.to_csv("a.tsv.gz", sep="\t", decimal=",", index=False, compression=quick_gzip)
    clock = pd.to_datetime(table.time, unit="s").dt.strftime("%H:%M:%S.%f")
    table.assign(time=clock).to_csv("clock.csv", index=False)
    table.to_parquet("a.parquet")
    write_wfdb("a", data, RATE)
    channels = [edfio.EdfSignal(row, RATE, label=f"ECG {k}") for k, row in enumerate(data)]
    edfio.Edf(channels).write("a.edf")
    np.savez("a.npz", data=data, fs=RATE)
    scipy.io.savemat("b.mat", {"data": data, "fs": RATE})
    with h5py.File("a.h5", "w") as file:
        file.update(data=data, fs=RATE)
    raw = mne.io.RawArray(data / 1000, mne.create_info(LEADS, RATE, "ecg"), verbose="error")
    raw.save("a_raw.fif", overwrite=True, verbose="error")


def peak_bytes(work):
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def reading():
    for length, seconds in (("10 s", 10), ("2 h", 7200)):
        data = signal("ecg", seconds, RATE, len(LEADS)).round(3)
        write_every_format(data)
        for path, (peer_name, peer) in PEERS.items():
            ours = partial(read_recording, path)
            row = against(f"{path}, {length} x 3", ours, peer_name, partial(peer, path))
            memory = f"memory {peak_bytes(ours) / data.nbytes:.1f} x the array"
            yield row._replace(remark=f"{row.remark}; {memory}")
