"""How the rule for the mean would have done: walking forward, and fitted only to the past.

Windows overlap, so the interval of a saving is Newey and West's, over twice a window's length.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stopping.core.protocols import Result
from stopping.exact import Vector
from stopping.formatting import MISSING, counted
from stopping.report.blocks import Block, Table
from stopping.report.records import Record, named

if TYPE_CHECKING:
    from stopping.problems.prices.problem import Prices

_RIVALS = {
    "at_once": "Acting at once",
    "at_the_end": "Waiting to the end",
    "independent": "Taking prices as independent",
    "hindsight": "Hindsight",
}


class Saving(NamedTuple):
    """What a rival came to on average, and by how much the rule did better, with a 95% interval."""

    mean: float
    saving: float
    interval: tuple[float, float]


@dataclass(frozen=True, repr=False)
class Backtest(Result):
    problem: Prices
    windows: int
    #: What the rule came to on average.
    mean: float
    #: By rival: "at_once", "at_the_end", "independent" and "hindsight".
    against: Mapping[str, Saving]
    warnings: tuple[str, ...] = ()

    exact = False

    @property
    def saving(self) -> float:
        """Against acting at once."""
        return self.against["at_once"].saving

    @property
    def interval(self) -> tuple[float, float]:
        return self.against["at_once"].interval

    @cached_property
    def error_bound(self) -> float:  # type: ignore[override]
        return self.interval[1] - self.saving

    def sentence(self) -> str:
        amount, (low, high) = self.problem.words.amount, self.interval
        opening = (
            f"In a backtest on {counted(self.windows, 'window', 9)} of the history, fitted only "
            "to the past, the rule for the mean"
        )
        if low == high == 0:
            return f"{opening} always acted at once."
        side = "better" if self.saving >= 0 else "worse"
        return (
            f"{opening} did {amount(abs(self.saving), 3)} {side} than acting at once (95% "
            f"interval for the gain: {amount(low, 3)} to {amount(high, 3)})."
        )

    def blocks(self) -> list[Block]:
        amount, savings = self.problem.words.amount, list(self.against.values())
        columns = {
            "In the backtest": ["The rule", *map(_RIVALS.__getitem__, self.against)],
            f"Mean {self.problem.words.payoff}": amount.column(
                [self.mean, *(each.mean for each in savings)]
            ),
            "The rule gains": amount.column([None, *(each.saving for each in savings)], 5),
            "95% interval": [
                MISSING,
                *(" to ".join(amount(end, 3) for end in each.interval) for each in savings),
            ],
        }
        return [self.sentence(), Table.by_columns(columns)]

    def fields(self) -> Record:
        return (
            named(self, "windows", "mean", "saving", "interval")
            | {"against": [{"rival": name, **x._asdict()} for name, x in self.against.items()]}
            | super().fields()
        )

    def rows(self) -> Iterator[Record]:
        for rival, (mean, saving, (low, high)) in self.against.items():
            yield {"rival": rival, "mean": mean, "saving": saving, "low": low, "high": high}


def saving_over(own: Vector, rival: Vector, sign: int, steps: int) -> Saving:
    from scipy.special import stdtrit

    gains = sign * (own - rival)
    gaps, lags = gains - gains.mean(), min(2 * steps, len(gains) - 1)
    sums = np.convolve(gaps, np.ones(lags + 1))
    share = (lags + 1) / len(gains)
    # Centring takes about this share off the variance, and leaves about 1.5 / share degrees of
    # freedom.
    variance = sums @ sums / (lags + 1) / len(gains) ** 2 / max(1 - share, 0.1)
    margin = float(stdtrit(max(1.5 / share - 1, 1), 0.975)) * math.sqrt(variance)
    mean = float(gains.mean())
    return Saving(float(rival.mean()), mean, (mean - margin, mean + margin))
