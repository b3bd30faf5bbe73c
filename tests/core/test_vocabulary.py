"""A problem that is given other words is never spoken of as dice."""

import html
import re

import pytest

import stopping as st

DICE_WORDS = re.compile(
    r"\b(?:(?:re)?roll(?:s|ed|ing)?|keep(?:s|ing)?|kept|games?|players?)\b", re.I
)


OFFERS = st.Distribution.from_samples([12, 7, 15, 9, 11, 18, 8, 13, 10, 14])
TERMS = [
    {"cost": 1},
    {"rolls": 4, "minimize": True},
    {"cost": [1, 0.5], "recall": True, "rolls": 3, "discount": 0.9, "reroll_chance": 0.9},
]


@pytest.mark.parametrize("terms", TERMS)
def test_results_and_reports(terms, tmp_path):
    problem = st.Reroll(OFFERS, **terms)
    plan = st.write_report(
        problem, tmp_path / "report.html", objective="cvar:0.3", policies=["first"]
    )
    page = re.sub(
        r"(?s)<(style|script)>.*?</\1>", "", (tmp_path / "report.html").read_text("utf-8")
    )
    shown = [
        html.unescape(re.sub(r'class="[^"]*"', "", page)),
        plan,
        plan.advise(99, 1),
        st.evaluate(problem, "naive"),
        st.compare(problem, runs=100),
        st.simulate(problem, runs=100),
        st.sweep(problem, rolls=(2, 4)),
        st.check_data(plan, resamples=10),
    ]
    text = " ".join(map(str, shown))
    assert ("price" if problem.minimize else "offer") in text and "rejections" in text
    assert DICE_WORDS.findall(text) == []


@pytest.mark.parametrize(
    "ask",
    [
        lambda: st.Reroll(OFFERS, cost=-1),
        lambda: st.solve(st.Reroll(OFFERS, rolls=2)).advise(1, 5).action,
        lambda: st.solve(st.Reroll(st.load("normal(0,1)"))),
        lambda: st.solve(st.Reroll(OFFERS, rolls=2), method="lp"),
    ],
)
def test_errors(ask):
    with pytest.raises(st.StoppingError, match="offers") as refusal:
        ask()
    assert DICE_WORDS.findall(refusal.value.message.worded(lambda setting: "")) == []
