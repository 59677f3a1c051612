import numpy as np
import pytest

from biosqi import analyze


def spans(table):
    return table[["start_seconds", "stop_seconds"]].to_numpy().round(2).tolist()


def test_samples_that_no_window_judged_are_not_assessed(clean):
    result = analyze(clean(seconds=33), window_seconds=10, step_seconds=15, include_partial=False)
    assert spans(result.segments().query("cause == 'not_assessed'")) == [[10, 15], [25, 33]]
    assert result.sample_mask().sum() == 20 * 250


def test_segments_tile_each_channel_and_agree_with_the_mask(result):
    table = result.segments()
    for mask, (_, own) in zip(result.sample_mask(), table.groupby("channel"), strict=True):
        np.testing.assert_equal(np.repeat(own.usable, own.stop - own.start).to_numpy(), mask)
    bad = table[~table.usable]
    assert (spans(bad), bad.cause.tolist()) == ([[20, 40], [70, 85]], ["muscle_noise", "flat_line"])
    assert bad.stop_time.iloc[0] == "2024-05-07T00:00:10.000"
    assert bad.mean_score.max() < 0.5 < table[table.usable].mean_score.min()


def test_padding_bridging_and_minimum_length(result):
    assert spans(result.segments(pad_seconds=2).query("not usable")) == [[18, 42], [68, 87]]
    assert spans(result.segments(bridge_seconds=20).query("not usable")) == [
        [70, 85]
    ]  # never across a flat line
    assert spans(result.segments(min_seconds=30).query("not usable")) == [[0, 40], [70, 85]]
    with pytest.raises(ValueError, match="0 or more"):
        result.segments(pad_seconds=-1)


def test_the_best_channel_avoids_the_damage(result):
    table = result.best_channel()
    best = np.repeat(table.channel.to_numpy(), table.stop - table.start)
    assert (len(best), set(best[5000:10000]), set(best[17500:21250])) == (30000, {"II"}, {"I"})
