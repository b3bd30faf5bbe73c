"""The jobs that the page offers. Each field is a setting of a study, by the same name."""

import random
from datetime import date, timedelta
from typing import NamedTuple

from stopping.catalog.games import GAMES


class FormField(NamedTuple):
    name: str
    label: str
    #: What it holds when the page opens.
    example: str = ""
    hint: str = ""
    #: "text", "flag", "lines" (a list, one to a line), "area", "file" or "select".
    kind: str = "text"
    options: tuple[str, ...] = ()


class Job(NamedTuple):
    title: str
    usual: tuple[FormField, ...]
    #: These stay folded away.
    rare: tuple[FormField, ...] = ()
    #: Those that say how a file is to be read.
    of_a_file: tuple[FormField, ...] = ()

    @property
    def fields(self) -> dict[str, FormField]:
        return {field.name: field for field in (*self.usual, *self.rare, *self.of_a_file)}


def _made_up_prices() -> str:
    """Two years of weekly prices, which drift back toward 3.40."""
    draw, price, lines = random.Random(4), 3.4, ["week,made-up price"]
    for week in range(104):
        price += 0.35 * (3.4 - price) + draw.uniform(-0.15, 0.15)
        lines.append(f"{date(2023, 1, 2) + timedelta(weeks=week)},{price:.2f}")
    return "\n".join(lines)


def _select(name: str, label: str, *options: str) -> FormField:
    return FormField(name, label, kind="select", options=("", *options))


FILE = FormField("file", "Or drop a file here", hint="CSV, text or a workbook", kind="file")
PASTED = FormField("pasted", "Or paste numbers", kind="area")
_OWN = FormField("policy", "Your own rule", hint="Such as keep:75; one to a line", kind="lines")
_OBJECTIVE = FormField(
    "objective", "Play for", hint="The mean, or cvar:0.1, target:80, cara:0.1", kind="lines"
)
_MINIMIZE = FormField("minimize", "I am buying: less is better", kind="flag")
_DISCOUNT = FormField("discount", "Discount for each wait", hint="Such as 0.99")
_TITLE = FormField("title", "Title of the report")
_OF_DICE = (
    FormField("stats", "Stats in an array", hint="Such as 6"),
    FormField("require", "Redraw unless", hint="Such as max > 13; one to a line", kind="lines"),
    FormField("score", "What an array scores", hint="The total, unless you say"),
    FormField("values", "Names in the dice", hint="Such as mod=3; one to a line", kind="lines"),
    _select("dialect", "Dialect", "roll20", "foundry", "avrae"),
    FormField("depth", "Explosions to follow"),
)
_OF_A_FILE = (
    FormField("column", "Column", hint="By name or number"),
    _select("decimal", "Decimal mark", "point", "comma"),
    FormField("sheet", "Sheet"),
    FormField("table", "Table"),
    _select("header", "Header row", "yes", "no"),
    FormField("counts", "Column of counts"),
    FormField("date-column", "Date column"),
    _select("dates", "Date order", "day-first", "month-first"),
    _select("totals", "Total rows", "skip", "keep"),
    FormField("missing", "Codes for no value", hint="Such as -999; one to a line", kind="lines"),
    FormField("encoding", "Encoding", hint="Such as cp1250"),
)

JOBS = {
    "odds": Job(
        "The odds of a roll",
        (
            FormField("source", "Dice", "4d6kh3", "Such as 2d20kh1 + 5, 3d6! or 8d10cs>=7"),
            FormField("at", "Roll in hand", hint="Says how lucky it is"),
        ),
        (
            FormField("bands", "Named ranges", hint="Such as miss<=6,partial<=9,hit"),
            *_OF_DICE,
            _TITLE,
        ),
    ),
    "reroll": Job(
        "Keep or reroll",
        (
            FormField("source", "What you roll", "icewind-puzzle", "Dice such as 3d6, or dnd-5e"),
            FormField("cost", "Cost of a reroll", "1", "In points of the roll"),
            FormField("rolls", "Most rolls in all", hint="Leave it empty for no limit"),
            _OWN,
            FormField("have", "Roll in hand", hint="For advice"),
        ),
        (
            FormField("rerolls", "Rerolls so far"),
            _OBJECTIVE,
            FormField("recall", "I may go back to an earlier roll", kind="flag"),
            _MINIMIZE._replace(label="Less is better"),
            _DISCOUNT,
            *_OF_DICE,
            _TITLE,
        ),
    ),
    "offers": Job(
        "Sell, buy or hire",
        (
            FormField("source", "What offers are like", "normal(400000, 25000)", "Mean and spread"),
            FILE,
            PASTED._replace(label="Or paste past offers"),
            FormField("cost", "Cost of waiting", "2000", "For one more offer, or as 1500/month"),
            FormField("rolls", "Most offers in all", "12", "Leave it empty for no limit"),
            _MINIMIZE,
            FormField("unit", "Unit", "$"),
            _OWN._replace(hint="Such as keep:410000; one to a line"),
            FormField("have", "Offer in hand", hint="For advice"),
        ),
        (
            FormField("noun", "What to call one", "offer", "Such as quote or candidate"),
            FormField("rerolls", "Earlier offers"),
            FormField("take", "Places to fill"),
            FormField("taken", "Places filled so far"),
            FormField("fallback", "Fallback", hint="What you get if none is accepted"),
            FormField("arrivals", "Rate of offers", hint="If they come at random, as 2/month"),
            FormField("for", "Time until the deadline", hint="Such as 6month"),
            FormField("after", "Time gone", hint="Such as 10week"),
            _OBJECTIVE,
            FormField("recall", "Earlier offers stay open", kind="flag"),
            _DISCOUNT,
            _TITLE,
        ),
        _OF_A_FILE,
    ),
    "prices": Job(
        "Time a purchase",
        (
            FILE._replace(label="Drop a price history here"),
            PASTED._replace(label="Or paste prices", example=_made_up_prices()),
            FormField("steps", "Periods that you may wait", "12"),
            _MINIMIZE._replace(example="yes"),
            FormField("unit", "Unit", "$"),
            _OWN._replace(hint="Such as keep:3.30; one to a line"),
            FormField("have", "Price in hand", hint="For advice"),
        ),
        (
            FormField(
                "model", "Model", "auto", "", "select", ("auto", "reverting", "walk", "independent")
            ),
            FormField("now", "Price today", hint="The last one, unless you say"),
            FormField("after", "Periods gone"),
            FormField("cost", "Cost of waiting a period"),
            _OBJECTIVE,
            _DISCOUNT,
            FormField("noun", "What to call a price"),
            _TITLE,
        ),
        _OF_A_FILE,
    ),
    "game": Job(
        "Advice in a game",
        (
            FormField("game", "Game", "blackjack", kind="select", options=GAMES),
            FormField(
                "have", "Position", "A,7,vs,9", "The rules, under the answer, say how to type one"
            ),
            FormField("rerolls", "Rerolls so far"),
        ),
        (
            FormField("used", "Filled boxes", hint="On a card, such as ones=3,chance"),
            FormField("points", "Points so far", hint="In a turn of Farkle"),
            FormField("set", "House rules", hint="Such as goal=50; one to a line", kind="lines"),
            FormField("objective", "Play for", hint="The mean, or target:25, cvar:0.5"),
        ),
    ),
    "study": Job(
        "Open a study",
        (
            FormField(
                "study",
                "The study",
                'format = 1\nsource = "d20"\n\n[problem]\nrolls = 3\n',
                "Type it, or drop a .toml file",
                "area",
            ),
            FILE._replace(label="Drop a study here, or the file that it reads", hint=""),
        ),
    ),
}
#: The job that the page opens on.
FIRST = "reroll"
