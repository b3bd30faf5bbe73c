"""The graph of a duel, and of one side of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from stopping.engine.explore import explore
from stopping.engine.graph import END, Graph
from stopping.engine.rules import Rules
from stopping.errors import InputError, UnsupportedError
from stopping.exact import Vector
from stopping.formatting import label
from stopping.problems.duel.sides import facing

if TYPE_CHECKING:
    from stopping.problems.duel.problem import Duel


def explored(duel: Duel, exact: bool | None) -> Graph:
    rules = Rules(
        duel.start, duel.actions, duel.words, max_states=duel.max_states, takes_turns=True
    )
    game = explore(rules, exact)
    ends = game.targets == END
    is_wrong = np.where(ends, (game.amounts < 0) | (game.amounts > 1), game.amounts != 0)
    if not is_wrong.any():
        return game
    edge = int(is_wrong.argmax())
    drawing = np.flatnonzero(game.lottery == game.source[edge])
    where = game.show(int(game.owner[drawing[0]]) if len(drawing) else END)
    if ends[edge]:
        share = label(game.stated.amounts[edge])
        raise InputError(f"A share must be from 0 to 1, not {share}.\n{where}")
    raise InputError(f"A Duel has no rewards along the way.\n{where}")


@dataclass(frozen=True, eq=False)
class Facing:
    """Rules whose whole graph is known."""

    duel: Duel
    theirs: Vector

    def __call__(self, state: object) -> Mapping[Any, object]:
        raise UnsupportedError("These rules can only be solved whole.")

    def graph_of(self, rules: Rules, exact: bool | None) -> Graph:
        game = self.duel.game if exact is None else explored(self.duel, exact)
        return facing(game, self.theirs).graph
