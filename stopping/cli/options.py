"""The options that commands share. Each means the same thing wherever it appears."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from stopping import limits
from stopping.errors import InputError

Command = TypeVar("Command", bound=Callable[..., Any])


def option(names: str, metavar: str, help: str, **more: Any) -> Callable[[Command], Command]:
    """An option whose value stays text, for the library to read. With no `metavar` it is a flag."""
    kind: dict[str, Any] = {"metavar": metavar} if metavar else {"is_flag": True, "default": None}
    return click.option(*names.split(), help=help, **kind, **more)


def together(*options: Any) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for each in reversed(options):
            command = each(command)
        return command

    return decorate


def by_name(_context: object, _option: object, given: tuple[str, ...]) -> dict[str, str] | None:
    pairs = [entry.rpartition("=") for entry in given]
    if not all(name.strip() for name, _, _ in pairs):
        raise InputError("--set takes a name and its number, as in --set mod=3.")
    return {name: value for name, _, value in pairs} or None


values = option(
    "--set values",
    "NAME=X",
    "The number for @NAME in dice text. Repeatable.",
    multiple=True,
    callback=by_name,
)
dialect = option("--dialect", "NAME", "Read dice as roll20, foundry or avrae does.")
layout = together(
    option("--sheet", "NAME", "The sheet of a workbook, by name or number."),
    option("--table", "N", "Which of a file's tables to read, from 1; or all, as one."),
    option("--header/--no-header", "", "Whether the table's first row holds names."),
    option("--encoding", "NAME", "A text file's encoding, such as cp1250 or shift-jis."),
)
source = together(
    dialect,
    values,
    option("--depth", "N", "Follow an explosion at most N times."),
    option("--stats", "N", "Roll an array of N stats with these dice."),
    option(
        "--require", "RULE", "Redraw arrays that fail a rule such as 'max > 13'.", multiple=True
    ),
    option("--score", "RULE", "What an array scores. [default: total]"),
    option("--minimums", "LIST", "The least for each stat, such as 12,3,9,3,13,17."),
    option("--under-minimum", "HOW", "redraw-stat (default), raise or redraw-array."),
    option("--point-costs", "LIST", "The point-buy cost of every stat: 3:-9,4:-6 and so on."),
    option("--column", "NAME", "The column of a data file, by name or number."),
    option("--counts", "NAME", "A column that says how often each value was seen."),
    option("--totals", "HOW", "What to do with rows that look like totals: skip or keep."),
    option("--date-column", "NAME", "The column that puts the rows in order."),
    option("--dates", "ORDER", "How to read 01/02/2025: day-first or month-first."),
    option("--decimal", "MARK", "The file's decimal mark: point or comma."),
    option("--missing", "CODE", "Skip a code for no value, such as -999.", multiple=True),
    layout,
)
rate = option("--rate", "RATE", "How fast you roll, such as 15/s.")
problem = together(
    option("--cost", "C", "The cost of a reroll: 1, 1/900, or a schedule 1,2,3."),
    option("--rolls --offers rolls", "N", "At most N rolls or offers in all; the last one binds."),
    option("--recall/--no-recall", "", "Keeping pays the best roll so far."),
    option("--discount", "D", "Each reroll multiplies what follows by D."),
    option("--reroll-chance", "P", "A reroll is granted with chance P."),
    option("--minimize/--maximize", "", "To minimize, the score is a price: less is better."),
    rate,
    option("--for", "TIME", "With --rate or --arrivals: the time you have, such as 10min."),
    option("--arrivals", "RATE", "Offers come at random, as 2/month; auto reads the file's dates."),
    option("--model", "M", "Fit a price history: auto, reverting, walk or independent."),
    option("--steps", "N", "With --model: the periods that you may wait."),
    option("--now", "X", "With --model: the price today. [default: the last]"),
    option("--take", "N", "The places to fill. [default: 1]"),
    option("--fallback", "X", "What a place pays if it is unfilled at the end."),
    option("--point-worth", "TIME", "With --rate: the time that one point is worth."),
    option("--noun", "WORD", "What to call a draw, such as offer, quote or candidate."),
    option("--unit", "UNIT", "The unit of the amounts, such as '$' or hours."),
)
goal = together(
    option(
        "--objective",
        "O",
        "mean (default), cara:0.1, cvar:0.1, target:80, robust-tv:0.05 or robust-kl:0.05.",
        multiple=True,
    ),
    option("--max-mean-rerolls", "B", "At most B rerolls on average.", multiple=True),
    option("--max-chance-worse-than", "L:E", "Such as 70:0.01.", multiple=True),
    option("--min-cvar", "LEVEL:FLOOR", "Such as 0.1:72.", multiple=True),
)
policies = option(
    "--policy",
    "P",
    "optimal, naive, first, keep:75, better-odds[:0.1] or any objective; "
    "or with a name, Current=keep:75. Repeatable.",
    multiple=True,
)


def _notes(_context: object, _option: object, given: tuple[str, ...]) -> tuple[str, ...]:
    """A study holds the text itself, so a file is read at once."""
    if not any(map(_names_a_text_file, given)):
        return given
    from stopping.data.decoding import decoded
    from stopping.data.files import read_bytes

    return tuple(
        decoded(read_bytes(note, limits.STUDY_BYTES), mend="Save it as UTF-8.")[0]
        if _names_a_text_file(note)
        else note
        for note in given
    )


def _names_a_text_file(note: str) -> bool:
    return note.lower().endswith((".txt", ".md")) and (" " not in note or os.path.isfile(note))


page = together(
    option("--brief/--full", "", "The decision alone, on one sheet."),
    option(
        "--notes",
        "TEXT",
        "Your own paragraph, or a .txt file of them. Repeatable.",
        multiple=True,
        callback=_notes,
    ),
)
vary = together(
    option(
        "--vary",
        "NAME=LOW..HIGH",
        "A numeric setting, or a name in the dice; or NAME=1,2,5. Repeatable.",
        multiple=True,
    ),
    option("--tornado", "", "Vary each setting in turn, and rank them."),
)
seed = option("--seed", "N", "The random seed. [default: 0]")
jobs = option("--jobs", "N", "Share the work among N processes.")
plot = option("--plot", "FILE", "Write a picture to a .png, .svg or .pdf file.")
csv = option("--csv", "FILE", "Write the table to a CSV file.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
ending = together(option("--save-study", "FILE", "Save these options as a .toml study."), as_json)
