"""A price history, in date order."""

import os
from collections.abc import Sequence, Set
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stopping.errors import InputError
from stopping.exact import Vector, is_labelled, is_table, must_be
from stopping.formatting import counted, label
from stopping.messages import Message, Setting
from stopping.probability.distribution import Distribution

SHORTEST = 20
_HISTORY, _DAY = Setting("history"), 86_400


class History(NamedTuple):
    #: With the account of how they were read.
    odds: Distribution
    prices: Vector
    warnings: tuple[str, ...]


def read_history(given: Any) -> History:
    """From a file, its odds as `load` gives them, a list, an array, a column or a frame."""
    if isinstance(given, History):
        return given
    if isinstance(given, str | os.PathLike):
        given = _from_file(os.fspath(given))
    if isinstance(given, Set):
        raise _unordered(given)
    dates = None
    if is_table(given) or is_labelled(given):
        from stopping.data.frames import in_date_order

        given, dates = in_date_order(given)
    odds = given if isinstance(given, Distribution) else Distribution.from_samples(given)
    sample = odds.origin.sample
    if sample is None or sample.series is None:
        raise _unordered(given)
    if sample.count < SHORTEST:
        cause = "The history has {count} prices, and a model needs at least {least}."
        raise InputError(cause, count=sample.count, least=SHORTEST, mend=_HISTORY)
    if len(odds) == 1:
        raise InputError(
            "The price is {price} at every step of the history, so there are no moves to fit.",
            price=label(odds.outcomes[0]),
            mend=_HISTORY,
        )
    of_the_reading = [
        note
        for note in odds.origin.warnings
        if "model" not in (s.name for s in Message(note).settings)
    ]
    return History(odds, sample.series, (*of_the_reading, *_spacing(dates or sample.dates or ())))


def _from_file(path: str) -> Distribution:
    from stopping.data.offers import read_offers

    try:
        return read_offers(path)
    except InputError as error:
        if not error.message.settings:
            raise
        cause = "{why} Give that to load(), and its result to Prices."
        raise InputError(cause, why=error.message) from None


def _unordered(given: object) -> InputError:
    wanted = "prices in order of time, such as a list or a data file"
    return must_be(_HISTORY, wanted, f"{given!r:.60}")


def _spacing(dates: Sequence[datetime] | Sequence[float]) -> list[str]:
    """Weekends and short holidays are no gaps in a daily series."""
    if len(dates) < 2:
        return []
    gaps = np.array([_seconds_between(*pair) for pair in pairwise(dates)])
    if not gaps.all():
        step = int(np.argmin(gaps))
        raise InputError(
            "Steps {first:,} and {second:,} of the history have the same date, {date}. Keep one "
            "price for each date.",
            first=step + 1,
            second=step + 2,
            date=_shown(dates[step]),
            mend=_HISTORY,
        )
    usual = float(np.median(gaps))
    long = np.flatnonzero(gaps > (4.5 * _DAY if usual == _DAY else 1.6 * usual))
    if not len(long):
        return []
    return [
        f"The history has {counted(len(long), 'gap', 9)}, the longest after "
        f"{_shown(dates[int(gaps.argmax())])}. Each is treated as one ordinary step."
    ]


def _seconds_between(earlier: Any, later: Any) -> float:
    gap = later - earlier
    return float(gap.total_seconds() if isinstance(earlier, datetime) else gap)


def _shown(date: datetime | float) -> str:
    return str(date).removesuffix(" 00:00:00") if isinstance(date, datetime) else f"{date:.15g}"
