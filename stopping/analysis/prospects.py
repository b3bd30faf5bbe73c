"""Where a rule's payoff is likely to fall.

Where its odds are too many to count, the mean and the spread still bound them, by the inequalities
of Chebyshev and Cantelli.
"""

import math
from typing import NamedTuple

from stopping.core.evaluation import Evaluation
from stopping.core.objectives import Objective, Target
from stopping.errors import StoppingError
from stopping.exact import Number


class LikelyRange(NamedTuple):
    """At least nine payoffs in ten fall within it."""

    low: Number
    high: Number


class Chance(NamedTuple):
    value: Number
    #: Whether the true chance may be smaller.
    is_a_ceiling: bool = False


def likely_range(played: Evaluation) -> LikelyRange | None:
    try:
        return LikelyRange(played.quantile(0.05), played.quantile(0.95))
    except StoppingError:
        reach = math.sqrt(10) * played.std
    if not math.isfinite(reach + played.mean):
        return None
    return LikelyRange(played.mean - reach, played.mean + reach)


def chance_of_worse_than(played: Evaluation, amount: Number) -> Chance:
    reached = measured(played, Target(amount))
    if reached is not None:
        return Chance(max(1 - reached, 0) if 1 - reached > 1e-12 else 0)
    lead = float(played.problem.sign * (played.mean - amount))
    if not lead > 0 or not math.isfinite(played.variance):
        return Chance(1, is_a_ceiling=True)
    return Chance(played.variance / (played.variance + lead**2), is_a_ceiling=True)


def measured(played: Evaluation, measure: Objective) -> Number | None:
    """None where it cannot be had."""
    try:
        return played.measure(measure)
    except StoppingError:
        return None
