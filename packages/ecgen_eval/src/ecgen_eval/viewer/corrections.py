"""From what the user asks for on the page to an edit of the beats."""

from dataclasses import fields

import numpy as np

from biocore.errors import InputError
from biocore.viewer.sources import Part
from biocore.viewer.tool import Query, Reply
from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.viewer.beat_list import NO_BEAT, NO_SHAPE, BeatList

_SNAP_SECONDS = 0.05  # a click this near to a deflection means it
_BASELINE_SECONDS = 0.3
_LEAST_RR_SECONDS = 0.1  # in human time


def to_edit(change: Query, beats: BeatList, leads: Part, pace: float) -> BeatList:
    """Return the edit that a `change` asks for.

    Args:
        change: A `class` (a letter, or `None` to remove) for the beat at a `sample`, for every
            beat of a `shape`, or for a new beat near `time` in a `channel`. Or else an earlier
            `as_change`.
        beats: As they are now.
        leads: The ECG.
        pace: That of the species, by which human times are divided.
    """
    if "samples" in change:
        edit = BeatList(**{name: np.array(column, np.int64) for name, column in change.items()})
        _check(edit, leads.n_samples)
        return edit
    beat_class = _class_of(change["class"])
    if "time" in change:
        sample = _deflection_near(leads, change["time"], change["channel"], pace)
        least_rr = _LEAST_RR_SECONDS / pace * leads.sample_rate
        if (np.abs(beats.samples - sample) < least_rr).any():
            raise InputError("There is a beat there already.")
        return BeatList(np.array([sample]), np.array([beat_class]), np.array([NO_SHAPE]))
    if "shape" in change:
        chosen = beats.select(beats.shapes == change["shape"])
    else:
        chosen = beats.select(beats.samples == change["sample"])
    return BeatList(chosen.samples, np.full(len(chosen.samples), beat_class), chosen.shapes)


def as_change(edit: BeatList) -> Reply:
    """Return an `edit` in the form that the page sends back to make it."""
    return {field.name: getattr(edit, field.name).tolist() for field in fields(edit)}


def _check(edit: BeatList, n_samples: int) -> None:
    is_in_order = (np.diff(edit.samples, prepend=-1, append=n_samples) > 0).all()
    if not is_in_order or not np.isin(edit.classes, [NO_BEAT, *BeatClass]).all():
        raise InputError("an edit needs rising samples within the recording, and their classes")


def _class_of(letter: str | None) -> int:
    if letter is None:
        return NO_BEAT
    if letter not in BeatClass.__members__:
        raise InputError(f"a beat's class must be N, S, V, F or Q; got {letter!r}")
    return BeatClass[letter]


def _deflection_near(leads: Part, time: float, channel: int, pace: float) -> int:
    """The sample near `time` that lies farthest from the baseline. Other signals use a lead."""
    rate = leads.sample_rate
    clicked = int(np.clip(round(time * rate), 0, leads.n_samples - 1))
    reach = round(_BASELINE_SECONDS / pace * rate)
    around = np.arange(max(clicked - reach, 0), min(clicked + reach + 1, leads.n_samples))
    row = channel if channel < leads.n_channels else 0
    signal = np.ma.masked_invalid(leads.read(int(around[0]), int(around[-1]) + 1)[row])
    is_near = np.abs(around - clicked) <= _SNAP_SECONDS / pace * rate
    heights = np.ma.filled(abs(signal - np.ma.median(signal)), 0) * is_near
    return int(around[heights.argmax()]) if heights.any() else clicked
