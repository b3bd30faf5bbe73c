"""A plan for `Learning` in words."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from stopping.core.words import discount_terms, exactness_of, value_text
from stopping.formatting import listed, percent
from stopping.report.blocks import Block, Chart, Lead

if TYPE_CHECKING:
    from stopping.problems.learning.plan import LearningPlan
    from stopping.problems.learning.problem import Learning


def plan_blocks(plan: LearningPlan) -> list[Block]:
    worth = f"The {plan.objective.meaning(plan.problem.words)} is {value_text(plan)}."
    return [
        Lead(plan.summary),
        f"{worth} {worth_of_knowing(plan)} {exactness_of(plan)}",
        chart(plan),
    ]


def kept_at_first(plan: LearningPlan) -> str:
    amount, scores = plan.problem.words.amount.in_full, sorted(plan.best.beliefs.scores)
    runs = [list(run) for keeps, run in groupby(scores, set(plan.kept).__contains__) if keeps]
    spans = (" to ".join(dict.fromkeys([amount(run[0]), amount(run[-1])])) for run in runs)
    return listed(spans, "or") or "nothing"


def summary(plan: LearningPlan) -> str:
    words = plan.problem.words
    return (
        f"On the first {words.roll}, {words.keep} {kept_at_first(plan)}. After that it depends on "
        "all that you have seen."
    )


def worth_of_knowing(plan: LearningPlan) -> str:
    amount = plan.problem.words.amount(plan.value_of_knowing, 4)
    return f"Knowing the odds from the start would be worth {amount} more on average."


def chart(plan: LearningPlan) -> Chart:
    words = plan.problem.words
    caption = f"What each choice is worth on the first {words.roll}, which also tells of the odds."
    return Chart(plan.draw, f"Line chart. {caption}", caption)


def assumptions(problem: Learning) -> Iterator[str]:
    words = problem.words
    candidates = (
        f"{odds.name or f'table {number}'} ({percent(prior)})"
        for number, (odds, prior) in enumerate(problem.candidates, 1)
    )
    yield (
        f"All the {words.roll.plural} have the same odds, which are those of "
        f"{listed(candidates, 'or')}."
    )
    yield f"Each {words.reroll} costs {words.amount.in_full(problem.cost)}."
    yield f"You have at most {words.roll.counted(problem.rolls, 9)}, and must then stop."
    if problem.recall:
        yield f"You may go back to your best {words.roll} so far."
    else:
        yield f"A rejected {words.roll} is gone."
    yield from discount_terms(problem.discount)
