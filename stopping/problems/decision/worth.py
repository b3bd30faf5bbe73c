"""What knowing is worth: the most that one would pay for a test, were it the only one."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from stopping.core.objectives import CARA, CVaR, Mean, Objective, Target
from stopping.core.protocols import Plan
from stopping.core.requests import Goal
from stopping.errors import InputError
from stopping.exact import Number, answer

if TYPE_CHECKING:
    from stopping.problems.decision.problem import Decision

_TEST = ("the test",)


def worth_of(
    problem: Decision, findings: Mapping[Hashable, Mapping[Hashable, Number]], objective: Objective
) -> Number:
    falls_by_the_cost = isinstance(objective, Mean | CARA | CVaR)
    if falls_by_the_cost:
        problem = _from_zero(problem)

    def plan_at(cost: Number) -> Plan:
        return problem.with_settings(tests={_TEST: (findings, cost)}).plan_for(Goal(objective))

    if falls_by_the_cost:
        free, without = plan_at(0), problem.with_settings(tests=None).plan_for(Goal(objective))
        gain: Number = problem.sign * (free.value - without.value)
        return gain if gain > free.error_bound + without.error_bound else answer(0, free.exact)

    def would_pay(cost: float) -> bool:
        try:
            return plan_at(cost).decision == _TEST
        except InputError:  # The user's utility fails at what would be left.
            return False

    amounts = [amount for row in problem.payoffs.values() for amount in row.values()]
    low, high = 0.0, float(max(amounts) - min(amounts))
    if not would_pay(0):
        return 0
    for _ in range(44):
        middle = (low + high) / 2
        if would_pay(middle):
            low = middle
        else:
            high = middle
    # Under a target, the limit is often the very cost at which one outcome stops reaching it.
    edges = (
        [problem.sign * (x - objective.payoff) for x in amounts]
        if isinstance(objective, Target)
        else []
    )
    return next(
        (edge for edge in edges if math.isclose(edge, low, rel_tol=1e-9)), float(f"{low:.11g}")
    )


def _from_zero(problem: Decision) -> Decision:
    """Without the offset that all its amounts share, in which a small gain would be lost."""
    least = min(amount for row in problem.payoffs.values() for amount in row.values())
    payoffs = {
        action: {state: amount - least for state, amount in row.items()}
        for action, row in problem.payoffs.items()
    }
    return problem.with_settings(payoffs=payoffs)
