"""Judging a model against labels."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader

from biocore import SignalType
from biocore.errors import InputError
from biocore.output import whole_file
from biosqi.analysis.settings import Options, check_model_applies
from biosqi.fusion import FusionModel, load_default_model
from biosqi.fusion.calibration import balanced_weights, reliability, score_figures
from biosqi.learning.labels import UNUSABLE, USABLE

_RESAMPLES = 500


def score_qualities(windows: pd.DataFrame, model: FusionModel | None) -> pd.Series:
    """Return the calibrated score of each of some `windows`, from its indicators' qualities.

    `model` scores the rows of its type; the others have their type's bundled one.

    >>> windows = pd.DataFrame({"waveform_trust": [0.5, 1.0], "vetoed": [False, True]})
    >>> score_qualities(windows, FusionModel("even", ["waveform_trust"], [2], -1)).tolist()
    [0.5, 0.0]
    """
    if "signal_type" not in windows:
        if model is None:
            raise InputError("the table has no signal_type column; give --signal-type or --model")
        return _predict(windows, model)
    check_model_applies(model, map(SignalType, windows.signal_type.unique()))
    scores = []
    for name, rows in windows.groupby("signal_type"):
        own_model = Options(model=model).model_for(SignalType(name))
        scores.append(_predict(rows, own_model or load_default_model(name)))
    return pd.concat(scores).reindex(windows.index)


def evaluate(
    labels: np.ndarray,
    scores: np.ndarray,
    subjects: np.ndarray,
    threshold: float = 0.5,
    seed: int = 0,
) -> pd.DataFrame:
    """Return each figure with a 95% interval from resampling whole subjects.

    Args:
        labels: 1 for usable, 0 for not.
        scores: Calibrated scores.
        subjects: Whose each row is. With only one subject, rows are resampled.
        threshold: The least score that is accepted.
        seed: Seeds the resampling.

    >>> evaluate(np.array([1, 1]), np.array([0.9, 0.2]), np.array(["a", "b"]))
                figure  value  low  high
    0  usable_accepted    0.5  0.0   1.0
    """
    unit, _ = pd.factorize(subjects)
    if not unit.any():
        unit = np.arange(len(labels))
    n_units = unit.max() + 1
    rng = np.random.default_rng(seed)
    resamples = []
    for _ in range(_RESAMPLES):
        times_drawn = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)
        resamples.append(_figures(labels, scores, times_drawn[unit], threshold))
    resampled = pd.DataFrame(resamples)
    values = _figures(labels, scores, np.ones(len(labels)), threshold)
    columns = {"value": values, "low": resampled.quantile(0.025), "high": resampled.quantile(0.975)}
    return pd.DataFrame(columns, index=list(values)).rename_axis("figure").reset_index()


def write_reliability_plot(
    labels: np.ndarray, scores: np.ndarray, figures: pd.DataFrame, path: str | os.PathLike[str]
) -> None:
    """Draw how often rows of each score are usable, as SVG, or as HTML with `evaluate`'s figures.

    >>> labels, scores = np.array([1, 1]), np.array([0.9, 0.2])
    >>> figures = evaluate(labels, scores, np.array(["a", "b"]))
    >>> write_reliability_plot(labels, scores, figures, "reliability.svg")
    """
    as_found = np.ones(len(labels))
    balanced = balanced_weights(labels) if 0 < labels.mean() < 1 else as_found
    curves = []
    for weights in (as_found, balanced):
        curves.append(list(zip(*reliability(labels, scores, weights), strict=True)))
    environment = Environment(loader=PackageLoader("biosqi.outputs", ""), autoescape=True)
    page = environment.get_template("reliability.html").render(
        curves=curves,
        n=len(labels),
        figures=figures.to_dict("records"),
        as_page=Path(path).suffix.lower() == ".html",
    )
    with whole_file(path) as draft:
        draft.write_text(page.strip(), encoding="utf-8")


def _predict(windows: pd.DataFrame, model: FusionModel) -> pd.Series:
    qualities = windows.reindex(columns=model.features).to_numpy(float)
    _, calibrated, _ = model.predict_rows(qualities)
    return calibrated * ~windows.vetoed


def _figures(
    labels: np.ndarray, scores: np.ndarray, weights: np.ndarray, threshold: float
) -> dict[str, float]:
    """Return those figures that the weighted rows allow: most need both labels."""
    accepted = {}
    for name, label in (("usable_accepted", USABLE), ("unusable_accepted", UNUSABLE)):
        own_weights = weights * (labels == label)
        if own_weights.any():
            accepted[name] = float(np.average(scores >= threshold, weights=own_weights))
    if len(accepted) < 2:
        return accepted
    return score_figures(labels, scores, weights, threshold) | accepted
