"""Rolls as chats and character sheets have them: names, prompts and words around the dice."""

import json
from fractions import Fraction

import pytest

import stopping as st
from stopping.messages import as_option

SHEET = {"mod": 3, "Strength_Mod": -1, "abilities": {"str": {"mod": 4}}, "n": 2, "third": "1/3"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("d20+@mod", "d20+3"),
        ("d20-@{strength_mod}", "d20--1"),
        ("d20 + @abilities.str.mod[STR]", "d20+4"),
        ("@{n}d@{mod}", "2d3"),
        ("(@n)d6kh@n", "2d6kh2"),
        ("4dFro=@strength_mod", "4d{-1..1}ro==-1"),
        ("d{@strength_mod..@mod}", "d{-1..3}"),
        ("d{@third,1}min@third", "d{(1/3),1}min(1/3)"),
        ("@strength_mod**2", "(-1)**2"),
        ("d20+?{Extra|3}", "d20+3"),
        ("d20+?{Mod|9}", "d20+3"),
        ("d20+?{ MOD }", "d20+3"),
        ("?{# of dice|2}d6", "2d6"),
        ("?{Bonus|1+2}*2", "1+2*2"),
        ("?{Dice|2}d6+?{Dice}", "2d6+2"),
        ("?{Roll|Normal,1d20|Advantage,2d20kh1}+?{Bonus|@{mod}}", "d20+3"),
        ("?{Best|{d4,d6}kh1}", "{d4,d6}kh1"),
        ("?{A|?{B|2}}d6", "2d6"),
    ],
)
def test_names_and_prompts_stand_for_their_numbers(text, name):
    odds = st.dice(text, values=SHEET)
    assert (odds.name, odds) == (name, st.dice(name))


def test_a_choice_of_a_prompt_goes_by_its_label():
    attack = "?{Roll|Normal,1d20|Advantage,2d20kh1}"
    assert st.dice(attack, values={"roll": "advantage"}).name == "2d20kh1"


def test_a_default_and_a_misspelt_answer_are_both_reported():
    default, idle = st.dice("d20+?{Extra|3}", values={"extar": 5}).origin.warnings
    assert "'Extra' takes its default, '3'" in default
    assert "no effect on 'extar'" in idle


def test_every_missing_name_is_listed():
    with pytest.raises(st.NotationError) as refusal:
        st.dice("d20+@mod+@{selected|bab}+?{Extra}+@n fire", values={"n": 1})
    mend = refusal.value.message.worded(as_option).splitlines()[-1]
    assert mend.endswith("--set mod=1 --set 'selected|bab=1' --set extra=1.")


@pytest.mark.parametrize("values", [{"mod": "x"}, {"mod": None}, [3], {"mod": 1, "MOD": 2}])
def test_bad_values_are_refused(values):
    with pytest.raises(st.InputError, match=r"value"):
        st.dice("d20+@mod", values=values)


@pytest.mark.parametrize(
    ("text", "name", "skipped"),
    [
        ("2d6+3 # fire (2d6 more on a crit", "2d6+3", "# fire (2d6"),
        ("/r 1d20+5 Roll for Initiative", "d20+5", "Roll for Initiative"),
        ("2d6 damage", "2d6", "damage"),
        ("2d6 sad", "2d6", "sad"),
        ("4d6 drop lowest strength", "4d6dl1", "strength"),
        ("[[1d20+2 &{tracker}]]", "d20+2", "&{tracker}"),
        ("8d6sd", "8d6", "sd"),
        ("@{character_name} hits for [[2d6]] damage!", "2d6", "damage!"),
        ("&{template:default} {{name=Axe}} {{attack=[[1d20+5]]}}", "d20+5", "template"),
    ],
)
def test_what_changes_no_odds_is_skipped_and_named(text, name, skipped):
    odds = st.dice(text)
    (note,) = odds.origin.warnings
    assert odds.name == name
    assert skipped in note


@pytest.mark.parametrize(
    "text",
    [
        *("d20 with advantage", "d20 adv", "4d6 drop lowst", "4d6 reroll ones", "2d6 plus 3"),
        *("d6 exploding", "2d6 fire + d4", "2d6 x 2", "6#4d6", "d6 + bonus", "d20+#bonus"),
        *("[[d6]] + bonus", "d4 and [[d6]] fire", "max([[d6]], fire", "[[d6]]r1 fire"),
        *("hit [[d20]] for [[d6]]", "?{Extra|3", "d20+@", "[[d20]] plus 5", "[[d20]] advantage"),
        *("[[d6]] x 2", "2 x [[d6]] fire"),
    ],
)
def test_words_that_may_change_the_odds_are_not_skipped(text):
    with pytest.raises(st.NotationError):
        st.dice(text)


@pytest.mark.parametrize("text", ["[[1d20cs20+7]]", "1d20cs20+7", "/r 3d6cs6", "{4d10+2}>9"])
def test_plain_text_warns_where_roll20_means_otherwise(text):
    (note,) = st.dice(text).origin.warnings
    assert "dialect='roll20'" in note


def test_a_plain_count_of_successes_has_no_warning():
    assert st.dice("(@n)d20cs>=11", values={"n": 1}).origin.warnings == ()


def test_prompts_that_double_the_text_are_refused():
    text = "?{p0|1}" + "".join(f"+?{{p{n + 1}|?{{p{n}}}+?{{p{n}}}}}" for n in range(40))
    with pytest.raises(st.LimitError):
        st.dice(text)


def test_values_go_wherever_dice_text_does():
    values = {"n": 2, "mod": 3}
    assert st.pool("(@n)d6", values={"n": 2}).total() == st.dice("2d6")
    stats = st.array(["(@n)d6", "d6+@mod"], values=values).score()
    assert stats == st.load("(@n)d6; d6+@mod", values=values) == st.dice("3d6+3")
    assert stats.origin.warnings == ()
    assert st.array("d6+?{Extra|3}", 2, minimums=5).score().origin.warnings
    assert st.pool("?{Dice|2}d6").largest_set().origin.warnings
    assert st.solve(st.Hold("(@n)d6", sum, rolls=2, values={"n": 2})).value == Fraction(17, 2)


@pytest.mark.parametrize(
    "line",
    [
        "dist {} d12",
        "solve {} --cost 1",
        "compare {} --cost 1",
        "sweep {} --vary cost=1..2",
        "wait {} --at-least 8",
        "trails d6 {} --rounds 3",
        "reach {}+round --goal 20",
        "streak --chance ({})>6 --length 2 --trials 5",
    ],
)
def test_every_command_takes_set(line, printed):
    named = printed(line.format("d6+@mod") + " --set mod=3")
    assert named.replace("@mod", "3") == printed(line.format("d6+3"))


def test_a_study_stores_values_and_an_option_changes_one(printed, tmp_path):
    study = tmp_path / "attack.toml"
    printed(f"dist d6+@a.b+@c --set a.b=0.5 --set c=1/3 --save-study {study}")
    assert st.load(study).mean() == Fraction(13, 3)
    assert json.loads(printed(f"dist {study} --set C=2 --json"))["distributions"][0]["mean"] == 6
    study.write_text('format = 1\n[source]\nname = "d6+@a.b"\nvalues.a.b = 0.1')
    assert st.load(study).mean() == Fraction(18, 5)


@pytest.mark.parametrize(
    "text", ["/br d20+2", "/selfroll d20+2", "[[/gmr d20+2 # Stealth]]", "[[/r d20 # Stealth]]+2"]
)
def test_hidden_rolls_and_comments_within_inline_rolls(text):
    assert st.dice(text, dialect="foundry").mean() == Fraction(25, 2)


@pytest.mark.parametrize("word", ["disadv", "squared", "maximized", "maximised", "minimum"])
def test_a_word_that_changes_the_roll_is_not_flavour(word):
    with pytest.raises(st.NotationError):
        st.dice(f"2d6 {word}")
