import json
from dataclasses import replace
from pathlib import Path

import pytest

from biocore import InputError
from biosqi import analyze, load_results, save_results


def test_saved_results_load_back_equal(result, clean, bedside, tmp_path):
    results = (result, analyze(clean("resp")), analyze(replace(clean(), data=[])), analyze(bedside))
    save_results(results, tmp_path / "new/r.json")
    assert load_results(tmp_path / "new/r.json") == results
    assert results[0] != results[1]
    (tmp_path / "r.json").write_text(json.dumps({"format": "biosqi-results", "format_version": 99}))
    with pytest.raises(ValueError, match="this release reads"):
        load_results(tmp_path / "r.json")


def test_files_of_format_version_1_keep_opening():
    (result,) = load_results(Path(__file__).with_name("results_v1.json"))
    assert [window.channels[0].cause for window in result.windows] == [
        None,
        "flat_line",
        "flat_line",
    ]
    assert result.sample_mask().sum() == 2500


def test_format_1_keeps_its_scores_and_its_mask_of_whole_windows(tmp_path):
    stored = json.loads(Path(__file__).with_name("results_v1.json").read_text())
    (old,) = stored["results"]
    old["faults"] = []
    old["n_samples"] = 5100
    (tmp_path / "old.json").write_text(json.dumps(stored))
    (result,) = load_results(tmp_path / "old.json")
    assert result.scores.tolist() == old["scores"]
    assert result.segments()[["stop", "cause"]].fillna("").to_numpy().tolist() == [
        [2500, ""],
        [5000, "flat_line"],
        [5100, "not_assessed"],
    ]
    indicator = result.windows[0].channels[0].indicators[1]
    assert indicator.value == old["columns"]["spectral_entropy.value"][0][0]
    save_results(result, tmp_path / "new.json")
    assert load_results(tmp_path / "new.json") == (result,)


def test_other_programs_find_the_verdicts_as_plain_json(result, tmp_path):
    save_results(result, tmp_path / "r.json")
    (stored,) = json.loads((tmp_path / "r.json").read_text())["results"]
    assert stored["scores"] == result.scores.tolist()
    assert stored["unusable"] == [[[5000, 10000, "muscle_noise"]], [[17500, 21250, "flat_line"]]]


@pytest.mark.parametrize("damage", [('"base64": "', '"base64": "AAAA'), ('"groups"', '"group"')])
def test_a_damaged_file_is_refused(result, tmp_path, damage):
    path = tmp_path / "r.json"
    save_results(result, path)
    path.write_text(path.read_text().replace(*damage))
    with pytest.raises(InputError, match="holds no results"):
        load_results(path)
