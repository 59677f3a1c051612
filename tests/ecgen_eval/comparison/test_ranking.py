import pandas as pd
import pytest

from biocore.errors import InputError
from ecgen_eval import compare, compare_many, leaderboard, write_leaderboard
from ecgen_eval.demo import cohort

NAME = "=cmd|_a_ <b>50%</b> & [x]\n\\input{y}"


@pytest.fixture(scope="module")
def results(sets):
    real, other, train = (dataset.select_leads(["II", "V5"]) for dataset in sets)
    generators = {"good": other, NAME: cohort(24, 4, longer_qt_ms=80), "dead": 0 * other.data}
    return compare_many(real, generators, train=train, fs=250)


@pytest.fixture(scope="module")
def board(results):
    return leaderboard(results)


def test_a_good_generator_is_within_the_intervals_of_real_and_a_bad_one_is_not(board):
    assert board.generator.tolist() == ["good", NAME, "dead", "real against real"]
    good, bad, dead, real = (row for _, row in board.iterrows())
    assert good.n_drawn == bad.n_drawn == real.n_drawn == 12
    for score in ("interval_distance", "mmd", "frechet_distance"):
        assert real[f"{score}_low"] < good[score] < real[f"{score}_high"]
    assert bad.interval_distance_low > real.interval_distance_high
    assert (dead.measurable_share, dead.findings) == (0, "measurability")
    assert pd.isna(dead.mmd)
    assert 0 == good.copied_share < good.copied_share_high < 0.15


def test_names_stay_text_in_every_format(board, tmp_path):
    for suffix in ("csv", "md", "tex"):
        write_leaderboard(board, tmp_path / f"board.{suffix}")
    assert pd.read_csv(tmp_path / "board.csv").generator[1] == "'" + NAME
    markdown = (tmp_path / "board.md").read_text()
    assert r"| \=cmd\|\_a\_ \<b\>50\%\<\/b\> \& \[x\] \\input\{y\} |" in markdown
    latex = (tmp_path / "board.tex").read_text()
    assert r"=cmd\textbar{}\_a\_ \textless{}b\textgreater{}50\%" in latex
    assert r"\& {[}x] \textbackslash{}input\{y\}" in latex


def test_generators_that_met_different_real_sets_are_not_ranked_together(results):
    with pytest.raises(InputError, match="same real set"):
        leaderboard([results[0], compare(cohort(3, 1), cohort(3, 2))])
