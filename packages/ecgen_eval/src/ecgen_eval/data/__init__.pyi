from .convert import ECGSource as ECGSource
from .convert import as_dataset as as_dataset
from .dataset import ECGDataset as ECGDataset
from .labels import load_labels as load_labels
from .loaders import load_ecg as load_ecg
from .loaders import load_ecg_folder as load_ecg_folder
from .loaders import load_ecg_npy as load_ecg_npy
from .loaders import load_ecg_wfdb as load_ecg_wfdb
