import json
import shlex

import pytest
from pytest import approx

import stopping as st
from stopping.catalog.games import farkle, pig
from stopping.cli import main


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr(farkle, "CAP", 1_000)  # The whole game is solved once, elsewhere.

    def command(line, status=0):
        with pytest.raises(SystemExit) as end:
            main(["game", *shlex.split(line)])
        out, err = capsys.readouterr()
        assert end.value.code == status, err
        return err if status else out

    return command


ADVICE = {
    "pig --have 19": "roll",
    "pig --have 250": "hold",
    "pig --have 22 --objective target:25": "roll",
    "pig --have 30 --objective target:25": "hold",
    "farkle --have 5,5,5,2,3,4": "set aside 3 for 500",
    "farkle --have x,x --points 275": "bank",
    "yahtzee --have '1 2 3 4 4' --category large-straight --rerolls 1": "hold 1 2 3 4",
    "yahtzee --have 1,2,3,4,4 --rerolls 2": "stop",
    "king-of-tokyo --have 3,3,2,2,X,x": "hold 3 3",
    "red-black --have 3,5": "draw",
    "red-black --have 26,3": "stop",
}


@pytest.mark.parametrize("line", ADVICE)
def test_advice_for_a_position_as_a_player_types_it(run, line):
    record = json.loads(run(f"{line} --json"))
    assert {"value", "value_exact", "exact", "error_bound", "warnings", "rules"} <= set(record)
    assert record["advice"]["action"] == ADVICE[line]


def test_a_game_prints_its_value_its_table_and_its_rules(run):
    printed = run("pig")
    assert all(text in printed for text in ("8.1418", "Next best", "Roll a d6"))
    assert "With 20: hold, though it is a tie." in run("pig --have 20")
    record = json.loads(run("pig --json"))
    assert (record["value"], record["value_exact"]) == (approx(8.141795), "492303203/60466176")


REFUSED = {
    "pgi": "no game 'pgi'",
    "pig --category chance": "--category is not for this game",
    "pig --have 3 --points 4": "--points is not for this game",
    "yahtzee --rerolls 1": "--rerolls goes with --have",
    "yahtzee --category pair": "no category 'pair'",
    "yahtzee --have 1,2,3": "five dice",
    "king-of-tokyo --have 1,2,3,x,x,x --rerolls 3": "3 rolls allow 2",
    "king-of-tokyo --have 1,2,3,4,5,6": "six dice",
    "farkle --have 2,3": "scores nothing",
    "farkle --have 1 --points -50": "at least 0",
    "red-black --have 27,0": "up to 26",
    "pig --have ''": "turn's total",
    "pig --objective robust-tv:0.1": "reroll problems only",
    "pig -o pig.txt": ".pdf",
}


@pytest.mark.parametrize("line", REFUSED)
def test_bad_options_are_refused(run, line):
    assert REFUSED[line] in run(line, status=2)


def test_a_game_writes_its_report(run, tmp_path):
    page, paper = tmp_path / "pig.html", tmp_path / "pig.pdf"
    assert f"Wrote {paper}" in run(f"pig --objective cvar:0.9 -o {page} -o {paper}")
    assert paper.read_bytes().startswith(b"%PDF")
    assert all(text in page.read_text() for text in ("One turn of Pig", "worst 90%", "Hold from"))


def test_a_report_grades_the_rules_that_it_is_given(tmp_path):
    def timid(total):
        return "hold" if total >= 10 else "roll"

    st.write_report(pig.problem(), page := tmp_path / "pig.html", policies=[timid])
    assert all(text in page.read_text() for text in ("Grading “timid”", "Loss in all"))
