"""A strategy in words, and as a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from stopping.analysis.choosing_charts import chosen_chart
from stopping.analysis.position_words import Show, moves_in_words
from stopping.core.vocabulary import Vocabulary
from stopping.formatting import MISSING, capital, figure, in_words, percent
from stopping.report.blocks import Table

if TYPE_CHECKING:
    from stopping.problems.process.plan import ProcessPlan, Visit

#: A boundary in more letters than this is no summary.
_LONGEST_HEADLINE = 330
_MOST_TO_SURVEY = 20_000


def strategy_table(
    visits: Sequence[Visit], words: Vocabulary, say: Show = in_words, show: Show = in_words
) -> Table:
    rows = []
    for state, count, advice in visits:
        runner_up = MISSING
        if len(advice) > 1:
            gap = "a tie" if advice.tie else advice.worth_text(1)
            runner_up = f"{say(advice[1].action)} ({gap})"
        position = show(state) + advice.position.removeprefix(in_words(state))
        rows.append(
            (position, say(advice.action), runner_up, advice.worth_text(0), figure(count, 3))
        )
    header = words.position.capitalize(), "Best", "Next best", "Worth", "Visits"
    return Table(header, rows, text_columns=3)


def summary(plan: ProcessPlan, say: Show = in_words, show: Show = in_words) -> str:
    """A boundary if there is one; or else the first move, and those that follow if they are few."""
    start, noun = plan.start, plan.problem.words.position
    if plan.states > _MOST_TO_SURVEY:
        first = "" if start is None else f"{capital(say(plan.action(start)))} first. "
        return f"{first}The best move depends on the {noun}."
    positions = replace(plan.positions, say=say)
    if not len(positions):
        return "There is no choice to make."
    chosen = chosen_chart(plan, positions)
    if chosen and not chosen.scope and 0 < len(chosen.chart.boundary) <= _LONGEST_HEADLINE:
        return chosen.chart.boundary
    if start is not None and start in positions.states:
        first = capital(say(plan.action(start)))
        if (positions.visits > 0).sum() == 1:
            return f"{first}."
        later = moves_in_words(positions, show, besides=start)
        return f"{first}. Then {later}." if later else f"{first}. Later moves depend on the {noun}."
    moves = moves_in_words(positions, show)
    if moves:
        return f"{capital(moves)}."
    index = int(positions.visits.argmax())
    best = say(positions.actions[positions.best[index]])
    return (
        f"The best move depends on the {noun}. At the commonest, "
        f"{show(positions.states[index])}, {best}."
    )


def constraint_sentences(
    plan: ProcessPlan, say: Show = in_words, show: Show = in_words
) -> Iterator[str]:
    solved, words = plan.solved, plan.problem.words
    for index in getattr(solved, "coins", ()):
        advice = solved.advice_with_earnings(index)
        position = show(solved.state_of(index)) + advice.position.removeprefix(
            in_words(solved.state_of(index))
        )
        yield (
            f"At {position}, decide at random: {say(advice.action)} with a chance of "
            f"{percent(advice.chance, 4)}, and otherwise {say(advice[1].action)}."
        )
    for limit in plan.constraints:
        price = plan.shadow_prices[limit.name]
        effect = (
            f"Its shadow price is {figure(price, 6)} a unit." if price else "That costs nothing."
        )
        yield f"The {limit.meaning(words)} is {limit.demand(words)}. {effect}"
