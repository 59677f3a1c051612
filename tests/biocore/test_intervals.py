import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from biocore import intervals

LENGTH = 24
masks = arrays(bool, LENGTH, elements=st.booleans(), fill=st.nothing())
bounds = st.lists(st.integers(0, LENGTH), min_size=2, max_size=2).map(sorted)


@given(masks, bounds)
def test_spans_give_back_any_part_of_their_mask(mask, part):
    start, stop = part
    spans = intervals.runs(mask)
    assert intervals.to_mask(spans, start, stop).tolist() == mask[start:stop].tolist()
    assert intervals.covered(np.arange(LENGTH), spans).tolist() == mask.tolist()
    assert intervals.overlap(np.array([part]), spans).tolist() == [mask[start:stop].sum()]


@given(masks, masks)
def test_span_arithmetic_agrees_with_that_of_masks(first_mask, second_mask):
    first = intervals.runs(first_mask)
    second = intervals.runs(second_mask)
    for spans, mask in [
        (intervals.merge_spans(np.concatenate([first, second])), first_mask | second_mask),
        (intervals.intersect(first, second), first_mask & second_mask),
        (intervals.subtract(first, second), first_mask & ~second_mask),
        (intervals.complement(first, 0, LENGTH), ~first_mask),
    ]:
        assert spans.tolist() == intervals.runs(mask).tolist()


def test_only_gaps_up_to_the_limit_are_joined():
    spans = np.array([[0.0, 1.0], [1.5, 2.0], [2.75, 3.0]])
    assert intervals.merge_spans(spans, max_gap=0.5).tolist() == [[0, 2], [2.75, 3]]
