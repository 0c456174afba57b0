import pytest

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files import Comparison, parse_comparisons


def test_a_log_of_votes_keeps_its_ties_and_workers():
    log = b"round,worker,Winner,left,right\n1,w1,TIE,NA,007\n1,,right,007,b\n1,w2,NA,b,NA\n"
    parsed = parse_comparisons(log, "answers.csv")
    assert parsed.comparisons == [
        Comparison("NA", "007", "tie", "w1"),
        Comparison("007", "b", "right"),
        Comparison("b", "NA", "right", "w2"),
    ]
    assert parsed.items == ["NA", "007", "b"]


def test_names_that_an_export_guarded_against_formulas_come_back_as_they_were():
    parsed = parse_comparisons(b"left,right,winner\n'@ann,'Tis,left\n", "answers.csv")
    assert parsed.items == ["@ann", "'Tis"]


def test_a_count_repeats_its_row():
    parsed = parse_comparisons(b"Votes\nwinner;loser;count\na;b;2.0\nb;a;1\nc;a;0\n", "wins.csv")
    assert parsed.comparisons == [Comparison("a", "b", "left")] * 2 + [Comparison("b", "a", "left")]


def test_rows_without_a_vote_are_reported():
    parsed = parse_comparisons(b"left,right,winner\na,b,\na,a,left\na,b,left\n", "votes.csv")
    assert len(parsed.comparisons) == 1
    assert parsed.warnings == [
        "Left out for having no vote: row 2.",
        "Left out for comparing an item with itself: row 3.",
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a,b\n1,2\n", "Name the columns: left, right, winner; or winner, loser"),
        (b"winner,loser\n", "no rows"),
        (b"left,right,winner\na,b,c\n", "Row 2 has “c” as its winner"),
        (b"winner,loser\na,\n", "Row 2 has no loser"),
        (b"winner,loser,count\na,b,NaN\n", "“NaN” as its count"),
        (b"winner,loser,count\na,b,1\nTotal,all,1\n", "Row 3 looks like a row of totals"),
        (b"winner,loser,count\na,b,-1\n", "whole number"),
        (b"winner;loser;count\na;b;1.000\n", "no thousands separator"),
    ],
)
def test_a_bad_row_is_refused_with_the_cause(data, cause):
    with pytest.raises(InvalidInputError, match=cause):
        parse_comparisons(data, "votes.csv")


def test_a_huge_count_is_refused():
    with pytest.raises(LimitError):
        parse_comparisons(b"winner,loser,count\na,b,1e18\n", "votes.csv")
