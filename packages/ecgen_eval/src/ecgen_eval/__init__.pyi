from .cohort import extract_files as extract_files
from .comparison.compare import compare as compare
from .comparison.compare import compare_many as compare_many
from .comparison.pairs.compare import PairedComparison as PairedComparison
from .comparison.pairs.compare import compare_pairs as compare_pairs
from .comparison.ranking import leaderboard as leaderboard
from .comparison.ranking_text import write_leaderboard as write_leaderboard
from .comparison.result import save_comparisons as save_comparisons
from .data import ECGDataset as ECGDataset
from .data import as_dataset as as_dataset
from .data import load_ecg as load_ecg
from .data import load_ecg_folder as load_ecg_folder
from .data import load_ecg_npy as load_ecg_npy
from .data import load_ecg_wfdb as load_ecg_wfdb
from .features.extractor import FeatureExtractor as FeatureExtractor
from .features.extractor import extract_features as extract_features
from .plots.holter import write_holter_report as write_holter_report
from .plots.record import plot_record as plot_record
from .plots.report import save_figures as save_figures
from .plots.report import write_report as write_report
from .rhythm import Rhythm as Rhythm
from .rhythm import analyze_rhythm as analyze_rhythm
from .validation.folder import validate as validate
from .viewer.start import view as view

__version__: str
