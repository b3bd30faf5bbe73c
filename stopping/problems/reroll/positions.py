"""The positions of a `Reroll`: each score, after each number of rerolls."""

from __future__ import annotations

from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from stopping import limits
from stopping.core.positions import Field, Positions
from stopping.errors import UnsupportedError
from stopping.exact import Vector
from stopping.problems.reroll.solvers.model import Model

if TYPE_CHECKING:
    from stopping.problems.reroll.plan import RerollPlan

_MOST_POSITIONS = 200_000


def positions_of(plan: RerollPlan) -> Positions:
    """With no last roll, they go on until the rule and the cost have stopped changing."""
    model, words = plan.solution.model, plan.problem.words
    if model.curve or plan.constraints:
        cause = (
            "Continuous offers and constraints give no list of positions: the bars are the rule."
        )
        raise UnsupportedError(cause)
    steps = model.last
    if steps is None:
        steps = 1 + max(plan.rule.starts[-1], model.steady)
    limits.check(steps * model.tails.size, _MOST_POSITIONS, "positions")
    scores = [model.outcome(index) for index in range(model.tails.size)]
    states = [(score, rerolls) for rerolls in range(steps) for score in scores]
    weighings = [plan.solution.weigh(x, t) for t in range(steps) for x in model.tails.scores]
    gaps = np.array([abs(float(each.keep - each.reroll)) for each in weighings])
    best = 2 * np.arange(len(states)) + np.array([each.lean < 0 for each in weighings], dtype=int)
    regrets = np.repeat(gaps, 2)
    regrets[best] = 0
    visits_under = partial(_visits, Model.of(plan.problem, exact=False))
    visits = visits_under(best)
    return Positions(
        states=states,
        first=2 * np.arange(len(states) + 1),
        actions=["keep", "reroll"] * len(states),
        regrets=regrets,
        best=best,
        visits=np.ones(len(states)) if visits is None else visits,
        fields=(
            Field("score", words.score, itemgetter(0), words.amount.in_full, words.amount.decimals),
            Field("rerolls", words.rejection.plural, itemgetter(1)),
        ),
        visits_under=visits_under,
        say={"keep": words.keep, "reroll": words.to_reroll}.__getitem__,
    )


def _visits(model: Model, chosen: Vector) -> Vector | None:
    """With no last roll, the last row stands for all later steps, as it does without recall."""
    chances = model.tails.chances
    held, rows, onward = chances, [], 0.0
    for goes_on in (chosen % 2).reshape(-1, len(chances)):
        rows.append(held)
        going = held * goes_on * model.granted * model.discount
        onward = float(going.sum() / held.sum()) if held.any() else 0.0
        held = chances * going.sum()
        if model.recall:
            held = going * np.cumsum(chances) + chances * (np.cumsum(going) - going)
    if model.last is None:
        if onward > 1 - 1e-15:
            return None
        rows[-1] = rows[-1] / (1 - onward)
    return np.ravel(rows)
