"""Fitting a model to labelled windows, and judging a model against them."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader

from biocore.errors import InputError
from biocore.output import whole_file
from biosqi.fusion import FusionModel, fit_fusion_model, load_default_model
from biosqi.fusion.calibration import balanced_weights, reliability, score_figures
from biosqi.indicators.registry import INDICATOR_NAMES

_RESAMPLES = 500
_LEAST_VALID_SHARE = 0.5  # of the windows, for an indicator to become a feature


def fit_to_windows(windows: pd.DataFrame, name: str, seed: int = 0) -> FusionModel:
    """Fit a model to the table of `labelled_windows`. Vetoed windows fail under any model, so they teach nothing."""
    if "signal_type" in windows and len(kinds := sorted(set(windows.signal_type))) > 1:
        raise InputError(f"a model is for one signal type, but the labels cover {', '.join(kinds)}")
    judged = windows[~windows.vetoed]
    features = [
        name
        for name in INDICATOR_NAMES
        if name in judged and judged[name].notna().mean() >= _LEAST_VALID_SHARE
    ]
    if not features:
        raise InputError(
            "no labelled window is left to learn from: all are flat, clipped, missing or too short"
        )
    groups = (
        judged.subject.factorize()[0]
        if "subject" in judged and judged.subject.nunique() > 1
        else None
    )
    model = fit_fusion_model(
        judged[features].fillna(0.5),
        judged.label,
        features,
        name=name,
        random_state=seed,
        groups=groups,
    )
    return replace(
        model,
        provenance={
            "labels": "supplied by the user",
            **model.provenance,
            "n_vetoed": int(windows.vetoed.sum()),
        },
    )


def score_windows(windows: pd.DataFrame, model: FusionModel | None) -> pd.Series:
    """Return the calibrated score of each row of `labelled_windows`; by default under its type's bundled model."""
    if model is None and "signal_type" not in windows:
        raise InputError("the table has no signal_type column; give --signal-type or --model")
    scores = pd.Series(0.0, windows.index)
    for kind, rows in [(None, windows)] if model else windows.groupby("signal_type"):
        own = model or load_default_model(kind)
        scores[rows.index] = (
            own.predict_rows(rows.reindex(columns=own.features).to_numpy(float))[1] * ~rows.vetoed
        )
    return scores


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
    """

    def figures(weight: np.ndarray) -> dict[str, float]:
        present = [label for label in (1, 0) if weight[labels == label].any()]
        accepted = {
            f"{'usable' if label else 'unusable'}_accepted": np.average(
                scores >= threshold, weights=weight * (labels == label)
            )
            for label in present
        }
        return (
            score_figures(labels, scores, weight, threshold) if len(present) == 2 else {}
        ) | accepted

    rng, subject = np.random.default_rng(seed), pd.factorize(subjects)[0]
    subject = subject if subject.max() else np.arange(len(labels))
    n = subject.max() + 1
    resampled = pd.DataFrame(
        [
            figures(np.bincount(rng.integers(n, size=n), minlength=n)[subject])
            for _ in range(_RESAMPLES)
        ]
    )
    table = pd.DataFrame(
        {
            "value": figures(np.ones(len(labels))),
            "low": resampled.quantile(0.025),
            "high": resampled.quantile(0.975),
        },
        index=list(figures(np.ones(len(labels)))),
    )
    return table.rename_axis("figure").reset_index()


def write_reliability_plot(
    labels: np.ndarray, scores: np.ndarray, figures: pd.DataFrame, path: str | os.PathLike[str]
) -> None:
    """Draw how often windows of each score are usable, as SVG, or as HTML with the figures."""
    balanced = balanced_weights(labels) if 0 < labels.mean() < 1 else np.ones(len(labels))
    curves = [
        list(zip(*reliability(labels, scores, weight), strict=True))
        for weight in (np.ones(len(labels)), balanced)
    ]
    template = Environment(
        loader=PackageLoader("biosqi.outputs", ""), autoescape=True
    ).get_template("reliability.html")
    with whole_file(path) as draft:
        page = template.render(
            curves=curves,
            n=len(labels),
            figures=figures.to_dict("records"),
            as_page=Path(path).suffix.lower() == ".html",
        )
        draft.write_text(page.strip(), encoding="utf-8")
