"""A plan for `Arrivals` in words and as a table."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from stopping.core import bars
from stopping.core.words import exactness_of, fallback_sentence, value_text
from stopping.exact import Vector
from stopping.formatting import figure, percent, round_step
from stopping.report.blocks import Block, Chart, Lead, Table

if TYPE_CHECKING:
    from stopping.problems.arrivals.plan import ArrivalsPlan
    from stopping.problems.arrivals.problem import Arrivals


def plan_blocks(plan: ArrivalsPlan) -> list[Block]:
    problem = plan.problem
    worth = f"The {plan.objective.meaning(problem.words)} is {value_text(plan)}."
    terms = " ".join([*problem.assumptions(), exactness_of(plan)])
    return [Lead(plan.summary), table(plan), f"{worth} {timing(plan)}", terms, chart(plan)]


def summary(plan: ArrivalsPlan) -> str:
    problem, deadline = plan.problem, float(plan.problem.deadline)
    first, middle, last = plan.stated_bars(np.array([0, deadline / 2, deadline]))
    opening = f"At first, {problem.words.keep} {bars.in_words(first, problem)}."
    if problem.take > 1:
        return f"{opening} {bars.moving(first, last, 'by the deadline', problem)}".rstrip()
    halfway = bars.moving(first, middle, after(problem, deadline / 2), problem)
    ending = bars.moving(middle, last, "by the deadline", problem)
    if math.isfinite(first + middle + last) and (first - middle) * (middle - last) > 0:
        return (
            f"{opening} {halfway[:-1]}, and to {problem.words.amount.in_full(last)} by the "
            "deadline."
        )
    return " ".join(filter(None, [opening, halfway, ending]))


def timing(plan: ArrivalsPlan) -> str:
    text, chance = plan.problem.clock.text, plan.deadline_chance
    sentence = f"It takes {text(plan.mean_time)} on average"
    if chance < 0.5:
        sentence += f", and half the time at most {text(plan.time_by(0.5))}"
    return f"{sentence}. The chance of reaching the deadline is {percent(chance)}."


def after(problem: Arrivals, time: float) -> str:
    return f"after {problem.clock.text(time)}" if time else "at the start"


def time_heading(problem: Arrivals) -> str:
    return f"{problem.clock.name.capitalize()}s gone" if problem.clock.name else "Time gone"


def calendar(problem: Arrivals, most: int) -> Vector:
    """Round times from the start to the deadline."""
    deadline, step = float(problem.deadline), round_step(problem.deadline / Fraction(most))
    times = [
        float(step * count) for count in range(most + 1) if step * count < deadline * (1 - 1e-9)
    ]
    return np.array([*times, deadline])


def table(plan: ArrivalsPlan, most: int = 13) -> Table:
    problem, times = plan.problem, calendar(plan.problem, most)
    columns = {time_heading(problem): [figure(time, 4) for time in times.tolist()]}
    for left in bars.places_shown(problem.take):
        stated = plan.stated_bars(times, problem.take - left)
        columns[bars.heading(left, problem.take, problem.words)] = [
            bars.in_a_cell(bar, problem) for bar in stated
        ]
    return Table.by_columns(columns)


def chart(plan: ArrivalsPlan) -> Chart:
    caption = "The break-even amount as the deadline comes near."
    return Chart(plan.draw, f"Line chart. {caption}", caption, height=2.7)


def assumptions(problem: Arrivals) -> Iterator[str]:
    words, clock = problem.words, problem.clock
    yield (
        f"{words.roll.plural.capitalize()} come at random, {figure(problem.rate)} {clock.each()} "
        f"on average, for {clock.text(problem.deadline)}."
    )
    if problem.take > 1:
        yield f"There are {problem.take:,} places to fill."
    if problem.cost:
        amount = words.amount(max(problem.cost, -problem.cost))
        yield f"Waiting {'costs' if problem.cost > 0 else 'earns'} {amount} {clock.each()}."
    else:
        yield "Waiting is free."
    if problem.discount != 1:
        yield f"Amounts are discounted by a factor of {figure(problem.discount, 7)} {clock.each()}."
    yield fallback_sentence(problem.fallback, problem.take, problem)
    yield f"A rejected {words.roll} is gone."
