"""What is shown of a game, in the terminal and on the page alike."""

from dataclasses import replace
from typing import Any

from stopping.catalog.games import Game
from stopping.core.protocols import Plan
from stopping.core.requests import ReportOptions
from stopping.report.blocks import GAP, Block

_MOST_CHARTED = 5_000


def report_options(game: Game) -> ReportOptions:
    say, show = game.function("say"), game.function("show")
    return ReportOptions(game.title, rules=game.rules, say=say, show=show)


def is_solved_in_full(plan: Plan) -> bool:
    """A card is not, until its value is asked for: advice solves only what can still happen."""
    return "value" in vars(plan)


def plan_blocks(plan: Any, chosen: Game, in_full: bool) -> list[Block]:
    """For a game of rules, a chart if one covers it all, and otherwise the commonest positions."""
    if not hasattr(plan, "worth_in_words"):
        return list(plan.blocks())
    if not in_full:
        return [plan.worth_in_words()]
    from stopping.analysis.choosing_charts import chosen_chart
    from stopping.problems.process.words import strategy_table, summary

    say, show_state = chosen.function("say"), chosen.function("show")
    opening: list[Block] = [summary(plan, say, show_state), plan.worth_in_words(), GAP]
    chart = (
        chosen_chart(plan, replace(plan.positions, say=say))
        if plan.states <= _MOST_CHARTED
        else None
    )
    if chart and chart.chart.column_field and chart.is_whole and chart.fits_a_table:
        return [*opening, *chart.chart.grids, chart.chart.key()]
    return [*opening, strategy_table(plan.table(15), plan.problem.words, say, show_state)]
