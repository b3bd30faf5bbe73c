"""The two checks on a fitted model: walking forward through its history, and other histories."""

from __future__ import annotations

from collections import defaultdict
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from stopping.analysis.bootstrap import bootstrapped
from stopping.analysis.data_check import DataCheck
from stopping.analysis.solve import solve
from stopping.core.objectives import Mean
from stopping.core.requests import Refit
from stopping.errors import InputError, LimitError
from stopping.exact import Vector
from stopping.problems.prices.backtest import Backtest, saving_over
from stopping.problems.prices.fitting import Fit, fitted
from stopping.problems.prices.grading import carried, followed
from stopping.problems.prices.grid import COARSE
from stopping.problems.prices.history import SHORTEST
from stopping.problems.prices.induction import Criterion, Induction
from stopping.problems.prices.plan import PricesPlan

if TYPE_CHECKING:
    from numpy.random import Generator

    from stopping.problems.prices.problem import Prices

_MOST_REFITS, _LONGEST_RESAMPLED = 25, 20_000


def backtest_of(problem: Prices) -> Backtest | None:
    """None if the history has no room for two windows after the first fit."""
    prices, steps = problem.fit.prices, problem.steps
    starts = np.arange(max(SHORTEST, len(prices) // 5) - 1, len(prices) - steps)
    if not steps or len(starts) < 2 * steps:
        return None
    payoffs: dict[str, list[Vector]] = defaultdict(list)
    for block in np.array_split(starts, min(_MOST_REFITS, len(starts))):
        past, paths = prices[: block[0] + 1], prices[block + np.arange(steps + 1)[:, None]]
        by_step = np.array([problem.payoffs(step, row) for step, row in enumerate(paths)])
        payoffs["at_once"].append(problem.sign * by_step[0])
        payoffs["at_the_end"].append(problem.sign * by_step[-1])
        for name, model in (("own", problem.model), ("independent", "independent")):
            try:
                fit = fitted(past, model, in_logs=bool(past.min() > 0))
                plan = _roughly(problem, fit, paths.ravel())
                payoffs[name].append(followed(problem, plan.gaps, paths).payoffs)
            except (InputError, LimitError):  # The past gave no model, and so no reason to wait.
                payoffs[name].append(problem.sign * by_step[0])
        payoffs["hindsight"].append(problem.sign * by_step.max(axis=0))
    own = np.concatenate(payoffs.pop("own"))
    against = {
        name: saving_over(own, np.concatenate(parts), problem.sign, steps)
        for name, parts in payoffs.items()
    }
    return Backtest(problem, len(starts), float(own.mean()), against)


def check_of(plan: PricesPlan, resamples: int, generator: Generator) -> DataCheck:
    """The model is refitted to histories that are drawn from it, and solved for the mean."""
    problem, fit = plan.problem, plan.problem.fit
    if not isinstance(plan.objective, Mean):
        check = check_of(solve(problem), resamples, generator)
        note = "The bootstrap’s figures are those of the rule for the mean, and not of this one."
        return replace(check, warnings=(*check.warnings, note))
    if problem.is_timeless:
        return bootstrapped(
            plan,
            lambda: Refit(None, plan.value, plan.value),
            resamples,
            len(fit.prices),
            plan.value,
        )
    prices = [np.full(resamples, fit.prices[0])]
    for _ in range(min(len(fit.prices), _LONGEST_RESAMPLED) - 1):
        prices.append(fit.moved(prices[-1], generator))
    histories, grid = iter(np.array(prices).T), problem.grid(COARSE)
    now = np.array([float(problem.now)])

    def refit() -> Refit:
        other = _roughly(problem, fitted(next(histories), fit.model, fit.in_logs), now)
        return Refit(
            other.bar(), other.value, problem.sign * carried(problem, grid, other.gaps).mean
        )

    return bootstrapped(plan, refit, resamples, len(fit.prices), plan.value)


def _roughly(problem: Prices, fit: Fit, asked: Vector) -> PricesPlan:
    """A rule for the prices that will be `asked` about. One in logarithms takes a price of 0 or
    less as it does the lowest on its grid."""
    if not fit.noise > 0 and fit.model != "independent":
        raise InputError("The prices do not move.")
    if fit.in_logs:
        asked = np.where(asked > 0, asked, fit.prices.min())
    then = copy(problem)
    vars(then).update(fit=fit, now=float(asked[0]))
    grid = then.grid(COARSE, also=[asked.min(), asked.max()])
    found = Induction(then, grid, Criterion(Mean(), problem.sign))
    return PricesPlan(then, Mean(), found.value, 0.0, (), found)
