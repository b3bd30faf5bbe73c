"""A pandas or polars column, with the dates that its index or its frame gives it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from stopping.data.cells import Column
from stopping.data.dates import is_date, order_by_date
from stopping.errors import InputError
from stopping.exact import is_table
from stopping.formatting import listed
from stopping.messages import Message


class InOrder(NamedTuple):
    values: Any
    #: If they are certain.
    dates: Sequence[datetime] | Sequence[float] | None = None


def in_date_order(given: Any) -> InOrder:
    """A frame or a pandas Series. One with no dates stays in the order that it has."""
    columns = {name: given[name] for name in given.columns} if is_table(given) else {}
    dated = {name: _texts(column) for name, column in columns.items() if _holds_dates(column)}
    if hasattr(given, "iloc") and _holds_dates(given.index):
        dated["the index"] = _texts(given.index)
    if len(dated) > 1:
        raise InputError(f"There are dates in {listed(map(str, dated))}. Keep only one of them.")
    values = _only_numbers(columns) if is_table(given) else given
    if not dated:
        return InOrder(values)
    (texts,) = dated.values()
    cells = Column()
    cells.add(texts)
    order = order_by_date(cells, [True] * len(texts), None)
    if isinstance(order, Message):
        raise InputError(
            "The order of the dates is unclear: some are missing, or they could be day first or "
            "month first. Parse them first, as pandas.to_datetime does."
        )
    return InOrder(values.to_numpy()[order.indices], order.moments)


def _texts(column: Any) -> tuple[str, ...]:
    """A pandas period, such as a quarter, stands for its start."""
    return tuple(str(getattr(cell, "start_time", cell)) for cell in column)


def _holds_dates(column: Any) -> bool:
    if _holds_numbers(column):
        return False
    first_texts = _texts(column.to_list()[:20])
    return 2 * sum(map(is_date, first_texts)) > len(first_texts)


def _holds_numbers(column: Any) -> bool:
    return np.asarray(column).dtype.kind in "iuf"


def _only_numbers(columns: dict[Any, Any]) -> Any:
    names = [name for name, column in columns.items() if _holds_numbers(column)]
    if len(names) != 1:
        raise InputError(
            "The frame must have one column of numbers, and it has {found}. Select the one that "
            "you mean, with its dates.",
            found=listed(map(repr, names), most=10) if names else "none",
        )
    return columns[names[0]]
